//! Playing a script frame by frame.

use std::rc::Rc;

use uniform_arena::diagnostics::Costs;
use uniform_arena::{Arena, Route};

use super::book::Book;
use super::coverage::{Coverage, Mechanism, Mechanisms};
use super::draws::Draw;
use super::encoders::{Encoder, Flushed};
use super::lists::Lists;
use super::pools::{AnyPool, new_pool};
use super::probe::Probe;
use super::samples::{with_failing_pack, with_sample};
use super::script::lists::{Ids, ListStep, Manner};
use super::script::{Frame, Order, Planning, Script, Step};

pub struct Run<'a> {
    pub arena: Arena,
    pub book: Book,
    pub pools: Vec<Box<dyn AnyPool>>,
    pub lists: Lists,
    /// A second arena that draws the same pools, and its device.
    pub other: (&'a Probe, Arena),
    pub ceiling: Option<usize>,
    /// Whether this frame took room that no handle shows.
    pub hidden_room: bool,
    /// The device in use, and the one that `rebuild` moves to.
    pub probes: [&'a Probe; 2],
    pub order: Order,
    /// In the order in which they will be submitted.
    pub encoders: Vec<Encoder>,
    /// This frame's last flush, unless the arena has had to start over since.
    pub last_flush: Option<Rc<Flushed>>,
    /// Draws that the GPU may not have finished.
    pub submitted: Vec<Draw>,
    /// What the next flush will have to deal with.
    pub pending: Mechanisms,
    pub coverage: &'a mut Coverage,
    default_costs: Costs,
    planning: Planning,
    last_seed: u32,
}

pub fn play(script: &Script, probes: &[Probe; 2], coverage: &mut Coverage) {
    let mut builder = Arena::builder().capacity(script.capacity);
    if let Some(ceiling) = script.ceiling {
        builder = builder.ceiling(ceiling);
    }
    if let Some(access) = script.lists.access {
        builder = builder.list_access(access);
    }
    if let Some(window) = script.lists.window {
        builder = builder.list_window(window);
    }
    let mut arena = probes[0].gpu.build(builder);
    let alignment = probes[0].gpu.device.limits().min_uniform_buffer_offset_alignment as usize;
    let mut run = Run {
        default_costs: *arena.costs_mut(),
        arena,
        book: Book::new(alignment),
        pools: script.lists.pools.iter().map(|&size| new_pool(size)).collect(),
        lists: Lists::default(),
        other: (&probes[1], probes[1].gpu.arena()),
        ceiling: script.ceiling.map(|ceiling| ceiling as usize / alignment * alignment),
        hidden_room: false,
        probes: probes.each_ref(),
        order: Order::Flush,
        encoders: Vec::new(),
        last_flush: None,
        submitted: Vec::new(),
        pending: Mechanisms::new(),
        coverage,
        planning: Planning::DefaultCosts,
        last_seed: 0,
    };
    for frame in &script.frames {
        (0..frame.repeats).for_each(|_| run.frame(frame));
    }
    // Whatever the script left unflushed must still arrive.
    let last = script.frames.last().expect("a script has frames").clone();
    let push = |pool: usize| Step::List(ListStep::PushPool(pool, Ids::All, Manner::Honest));
    let with_draw = |pool: usize| [push(pool), Step::FlushNewEncoder];
    let steps = (0..run.pools.len()).flat_map(with_draw).collect();
    run.frame(&Frame { steps, ends_with_flush: true, waits: true, ..last });
}

impl Run<'_> {
    pub fn seed(&mut self) -> u32 {
        self.last_seed += 1;
        self.last_seed
    }

    /// Which of the two an upload that is staged now must be, if the route is forced.
    pub fn forced(&self, by_copies: Mechanism, by_scatter: Mechanism) -> Option<Mechanism> {
        let Planning::Forced(route) = self.planning else { return None };
        Some(if route == Route::Scatter { by_scatter } else { by_copies })
    }

    fn frame(&mut self, frame: &Frame) {
        self.arena.begin_frame();
        self.book.begin_frame();
        self.book.check(&self.arena);
        self.expire_lists();
        (self.hidden_room, self.last_flush) = (false, None);
        (self.order, self.planning) = (frame.order, frame.planning);
        self.set_costs();
        self.begin_encoder();

        frame.steps.iter().for_each(|step| self.step(step));

        if frame.ends_with_flush && self.order == Order::FlushInto {
            self.flush();
        }
        if frame.ends_with_flush || self.order == Order::FlushInto {
            let mut encoders: Vec<_> = (0..self.encoders.len()).collect();
            encoders.sort_by_key(|n| frame.recording_order[n % frame.recording_order.len()]);
            for encoder in encoders {
                self.draw(encoder);
                self.draw_lists(encoder);
                self.copy_buffer(encoder);
            }
        }
        self.submit(self.encoders.len());
        self.encoders.clear();
        if frame.waits {
            self.wait_and_judge();
        }
        let capacity = self.arena.stats().capacity as usize;
        assert!(self.ceiling.is_none_or(|ceiling| capacity <= ceiling));
    }

    fn step(&mut self, step: &Step) {
        let encoders = self.encoders.len();
        match *step {
            Step::Write(write) => self.write(write),
            Step::WriteAndPanic(write, successes) => {
                if with_failing_pack(successes, || self.write(write)) {
                    self.pending.insert(Mechanism::PanickingPack);
                }
            }
            Step::List(step) => self.list_step(step),
            Step::Remove(choice) => self.remove(choice),
            Step::Clear => self.clear(),
            Step::Reserve { size, count } => with_sample!(size, T => self.reserve::<T>(count)),
            Step::Grow => self.grow(),
            Step::Shrink => self.arena.shrink_to_fit().unwrap(),
            Step::Flush => self.flush(),
            Step::FlushNewEncoder => {
                self.begin_encoder();
                self.flush();
            }
            Step::FlushAndDrop => {
                self.step(&Step::FlushNewEncoder);
                self.drop_encoder(encoders);
            }
            Step::FlushTooEarly => self.flush_too_early(),
            Step::Force(route) => {
                self.planning = Planning::Forced(route);
                self.set_costs();
            }
            Step::SwitchOrder => self.switch_order(),
            Step::Draw { encoder, copies_buffer } => {
                self.draw(encoder.index(encoders));
                self.draw_lists(encoder.index(encoders));
                if copies_buffer {
                    self.copy_buffer(encoder.index(encoders));
                }
            }
            Step::Submit(last) => self.submit(last.index(encoders) + 1),
            Step::DropEncoder(encoder) => self.drop_encoder(encoder.index(encoders)),
            Step::RejectSubmit(encoder) => self.reject_submit(encoder.index(encoders)),
            Step::ResendAll => self.resend_all(),
            Step::Rebuild { drops_first } => {
                self.wait_and_judge();
                let _dropped_later =
                    Some(std::mem::take(&mut self.encoders)).filter(|_| !drops_first);
                self.rebuild();
            }
        }
    }

    fn rebuild(&mut self) {
        self.probes.reverse();
        let (gpu, epoch) = (&self.probes[0].gpu, self.arena.epoch());
        self.arena.rebuild(&gpu.device, &gpu.queue).unwrap();
        assert_ne!(self.arena.epoch(), epoch);
        self.book.records.iter_mut().for_each(|record| record.group = None);
        self.last_flush = None;
        self.expire_lists();
        self.set_costs();
        self.begin_encoder();
    }

    fn set_costs(&mut self) {
        let mut costs = self.default_costs;
        if let Planning::ScaledCosts([cache, powers @ ..]) = self.planning {
            costs.cache_bytes = (f64::from(costs.cache_bytes) * 2f64.powi(cache)) as u32;
            let prices = [
                &mut costs.per_copy,
                &mut costs.per_copied_byte,
                &mut costs.per_cached_byte,
                &mut costs.per_scatter,
                &mut costs.per_record,
                &mut costs.per_scattered_byte,
            ];
            prices.into_iter().zip(powers).for_each(|(price, power)| *price *= 2f64.powi(power));
        }
        *self.arena.costs_mut() = costs;
        self.arena.force_route(match self.planning {
            Planning::Forced(route) => Some(route),
            _ => None,
        });
    }
}
