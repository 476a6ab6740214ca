//! Pushing lists and pools, and drawing what they show.

use std::cell::RefCell;
use std::ops::Range;
use std::panic::resume_unwind;
use std::rc::Rc;

use fastrand::Rng;
use uniform_arena::{Access, Arena, Declarations, Error, List, Pool, Result};
use wgpu::{BindGroupLayout, CommandEncoder, RenderPass};

use super::coverage::{Mechanism, STAGED_EARLY};
use super::draws::Draw;
use super::probe::{PIXELS, Pass, Probe};
use super::run::Run;
use super::samples::{Planned, Sample, element_seed, panics, with_failing_pack, with_sample};
use super::script::Order;
use super::script::lists::{Edit, Ids, ListStep, Manner};

/// A pass draws this many of the frame's lists, beside the newest.
const SAMPLE: usize = 3;

/// A list or a whole pool, with the values that a shader must find in it.
pub struct Shown {
    drawable: Box<dyn Drawable>,
    size: usize,
    /// See [`Sample::ROW`].
    row: &'static str,
    bytes: Vec<u8>,
}

impl Shown {
    pub fn new<T: Sample>(drawable: impl Drawable + 'static, bytes: Vec<u8>) -> Self {
        Self { drawable: Box::new(drawable), size: T::size(), row: T::ROW, bytes }
    }

    fn len(&self) -> usize {
        self.bytes.len() / self.size
    }

    fn try_to_draw(&self, arena: &Arena, pass: &mut Pass<'_>, range: Range<usize>) -> Result<()> {
        self.drawable.draw(arena, &mut pass.wgpu, range, &mut |_, _| panic!("it must be refused"))
    }
}

pub type DrawInstances<'a> = &'a mut dyn FnMut(&mut RenderPass<'_>, Range<u32>);

pub trait Drawable {
    fn is_list(&self) -> bool;

    /// Declares `fn element(instance: u32)`, for group 0.
    fn declare(&self, arena: &Arena) -> (String, BindGroupLayout);

    fn draw(
        &self,
        arena: &Arena,
        pass: &mut RenderPass<'_>,
        range: Range<usize>,
        draw: DrawInstances<'_>,
    ) -> Result<()>;
}

impl<T: Sample> Drawable for List<T> {
    fn is_list(&self) -> bool {
        true
    }

    fn declare(&self, arena: &Arena) -> (String, BindGroupLayout) {
        let layout = arena.list_layout::<T>().unwrap();
        let source = Declarations::new().list(&layout, 0, "element").wgsl().unwrap();
        (source, layout.bind_group_layout())
    }

    fn draw(
        &self,
        arena: &Arena,
        pass: &mut RenderPass<'_>,
        range: Range<usize>,
        draw: DrawInstances<'_>,
    ) -> Result<()> {
        arena.draw_list(pass, 0, self, range, draw)
    }
}

/// A pool that the shader indexes by instance.
pub struct Bound<T>(pub Rc<RefCell<Pool<T>>>);

impl<T: Sample> Drawable for Bound<T> {
    fn is_list(&self) -> bool {
        false
    }

    fn declare(&self, arena: &Arena) -> (String, BindGroupLayout) {
        let source = Declarations::new().pool::<T>(0, "element").wgsl().unwrap();
        (source, arena.pool_layout::<T>().unwrap())
    }

    fn draw(
        &self,
        arena: &Arena,
        pass: &mut RenderPass<'_>,
        range: Range<usize>,
        draw: DrawInstances<'_>,
    ) -> Result<()> {
        arena.bind_pool(pass, 0, &self.0.borrow())?;
        draw(pass, range.start as u32..range.end as u32);
        Ok(())
    }
}

/// Yields `items`, in the given manner.
pub fn misbehaving<I>(items: Vec<I>, manner: Manner) -> impl Iterator<Item = I> {
    struct Misbehaving<I>(std::vec::IntoIter<I>, Manner);

    impl<I> Iterator for Misbehaving<I> {
        type Item = I;

        fn next(&mut self) -> Option<I> {
            if matches!(self.1, Manner::Panics { with_left } if self.0.len() <= with_left) {
                resume_unwind(Box::new(Planned));
            }
            self.0.next()
        }

        fn size_hint(&self) -> (usize, Option<usize>) {
            let exactly = |len: usize| (len, Some(len));
            match self.1 {
                Manner::GivesNoHint => (0, None),
                Manner::ClaimsFewer => exactly(self.0.len() / 3),
                Manner::ClaimsMore => exactly(self.0.len() * 2 + 9),
                Manner::ClaimsNoEnd => (usize::MAX, None),
                _ => exactly(self.0.len()),
            }
        }
    }

    Misbehaving(items.into_iter(), manner)
}

/// The lists that can be tried.
#[derive(Default)]
pub struct Lists {
    /// This frame's, in order.
    pub current: Vec<Rc<Shown>>,
    /// How many of the first may have expired, by a rejected submit or a pool that was pushed again.
    pub lost: usize,
    /// One that is expired, and one of another arena.
    expired: Option<Rc<Shown>>,
    foreign: Option<Rc<Shown>>,
}

impl Run<'_> {
    pub fn list_step(&mut self, step: ListStep) {
        let mut random = Rng::with_seed(self.seed().into());
        let pools = self.pools.len();
        match step {
            ListStep::Edit(pool, edit) => {
                let pool = &mut self.pools[pool % pools];
                if matches!(edit, Edit::Replace(_)) && pool.history().is_pushed {
                    self.pending.insert(Mechanism::DroppedPool);
                }
                pool.edit(edit, &mut random);
            }
            ListStep::PushPool(pool, ids, manner) => {
                self.surviving(manner, |run| run.push_pool(pool % pools, ids, manner, &mut random));
            }
            ListStep::PushValues { size, count, manner } => {
                self.surviving(
                    manner,
                    |run| with_sample!(size, T => run.push_values::<T>(count, manner)),
                );
            }
            ListStep::OtherArena(pool) => self.draw_in_other_arena(pool % pools, &mut random),
        }
    }

    /// As `begin_frame` and `rebuild` do.
    pub fn expire_lists(&mut self) {
        let list = self.lists.current.drain(..).rfind(|shown| shown.drawable.is_list());
        self.lists.expired = list.or(self.lists.expired.take());
        self.lists.lost = 0;
        self.pending.retain(|mechanism| !STAGED_EARLY.contains(mechanism));
        self.pools.iter_mut().for_each(|pool| pool.history().is_pushed = false);
    }

    fn surviving(&mut self, manner: Manner, push: impl FnOnce(&mut Self)) {
        let panicked = match manner {
            Manner::PackPanics { after } => with_failing_pack(after, || push(self)),
            _ => panics(|| push(self)),
        };
        self.pending.extend(match manner {
            Manner::Honest | Manner::GivesNoHint => None,
            Manner::Panics { .. } => panicked.then_some(Mechanism::PanickingIterator),
            Manner::PackPanics { .. } => panicked.then_some(Mechanism::PanickingPack),
            _ => Some(Mechanism::WrongHint),
        });
    }

    fn push_pool(&mut self, pool: usize, ids: Ids, manner: Manner, random: &mut Rng) {
        let history = self.pools[pool].history();
        if history.is_pushed && history.events.contains(&Mechanism::PoolChange) {
            // The model of orders pushes again under open passes.
            self.submit(self.encoders.len());
            self.lists.lost = self.lists.current.len();
        }
        let result = self.pools[pool].push(&mut self.arena, ids, manner, random);
        let too_large = self.exceeds_storage(self.pools[pool].bytes());
        let route = self.forced(Mechanism::PoolByCopies, Mechanism::PoolByScatter);
        let history = self.pools[pool].history();
        match result {
            Ok(Some(shown)) => {
                history.is_pushed = true;
                let is_list = shown.drawable.is_list();
                let has_copy = !is_list
                    || self.arena.list_layout::<u32>().unwrap().access() == Access::Storage;
                if has_copy && history.events.contains(&Mechanism::PoolChange) {
                    self.pending.extend(route);
                }
                self.pending.append(&mut history.events);
                self.pending.insert(if is_list {
                    Mechanism::PoolList
                } else {
                    Mechanism::BoundPool
                });
                self.lists.current.push(Rc::new(shown));
            }
            Ok(None) => {}
            Err(Error::DeviceLimit { available: 0, .. }) if self.exceeds_storage(1) => {
                assert!(matches!(ids, Ids::NoList), "a list needs no storage");
            }
            Err(Error::DeviceLimit { .. })
                if too_large
                    || matches!(ids, Ids::Random(count) if self.exceeds_storage(count * 4)) =>
            {
                self.coverage.refusals += 1;
            }
            other => panic!("{ids:?} of a pool gave {:?}", other.err()),
        }
    }

    fn push_values<T: Sample>(&mut self, count: usize, manner: Manner) {
        let seed = self.seed();
        let seeds = (0..count).map(|index| element_seed(seed, index));
        let values = misbehaving(seeds.clone().map(T::new).collect(), manner);
        match self.arena.push_values::<T>(values) {
            Ok(list) => {
                assert_eq!(list.len(), count);
                let bytes = seeds.map(T::packed).collect::<Vec<_>>().concat();
                self.lists.current.push(Rc::new(Shown::new::<T>(list, bytes)));
                self.pending.insert(Mechanism::ValueList);
            }
            Err(Error::DeviceLimit { .. }) if self.exceeds_storage(count * T::size()) => {
                let access = self.arena.list_layout::<T>().unwrap().access();
                assert_eq!(access, Access::Storage);
                self.coverage.refusals += 1;
            }
            Err(error) => panic!("{error}"),
        }
    }

    fn exceeds_storage(&self, bytes: usize) -> bool {
        bytes as u64 > self.probes[0].gpu.device.limits().max_storage_buffer_binding_size
    }

    /// A whole frame of a second arena, which takes the pool's changes from the first.
    fn draw_in_other_arena(&mut self, pool: usize, random: &mut Rng) {
        if self.exceeds_storage(self.pools[pool].bytes()) && !self.exceeds_storage(1) {
            return;
        }
        let (probe, arena) = &mut self.other;
        arena.begin_frame();
        let shown = self.pools[pool].push(arena, Ids::All, Manner::Honest, random);
        let shown = Rc::new(shown.unwrap().expect("its ids are live"));
        let mut encoder = probe.gpu.encoder();
        arena.flush_into(&mut encoder).unwrap();
        let draws = record(probe, arena, &mut encoder, vec![(&shown, 0..shown.len())]);
        probe.gpu.submit(encoder);
        probe.gpu.wait();
        draws.into_iter().for_each(|draw| _ = draw.judge());

        self.lists.foreign = Some(shown);
        let events = &mut self.pools[pool].history().events;
        if events.contains(&Mechanism::PoolChange) {
            events.insert(Mechanism::OtherArena);
        }
    }

    /// Records passes that read all of the newest list that `encoder` may draw, and parts of others.
    pub fn draw_lists(&mut self, encoder: usize) {
        let mut random = Rng::with_seed(self.seed().into());
        let (encoder, all) = (&mut self.encoders[encoder], &self.lists.current);
        let served = match self.order {
            Order::Flush => all.len(),
            Order::FlushInto => encoder.served_by.as_ref().map_or(0, |flush| flush.lists),
        };
        let drawable: Vec<_> = all[..served].iter().skip(self.lists.lost).collect();
        let Some(&newest) = drawable.last() else { return };

        let mut parts = vec![(newest, 0..newest.len())];
        for _ in 0..SAMPLE.min(drawable.len()) {
            let shown = drawable[random.usize(..drawable.len())];
            let start = random.usize(..=shown.len()) * usize::from(random.bool());
            parts.push((shown, start..shown.len().min(start + random.usize(..400))));
        }
        let (probe, arena) = (self.probes[0], &self.arena);
        for mut draw in record(probe, arena, &mut encoder.wgpu, parts) {
            draw.sees = encoder.served_by.clone();
            encoder.draws.push(draw);
        }
        probe.record(&mut encoder.wgpu, |pass| self.lists.try_misuses(arena, pass));
    }
}

impl Lists {
    fn try_misuses(&self, arena: &Arena, pass: &mut Pass<'_>) {
        if let Some(expired) = &self.expired {
            let result = expired.try_to_draw(arena, pass, 0..expired.len());
            assert!(matches!(result, Err(Error::ExpiredList { .. })), "{result:?}");
        }
        if let Some(foreign) = &self.foreign {
            let result = foreign.try_to_draw(arena, pass, 0..foreign.len());
            assert!(matches!(result, Err(Error::Foreign { .. })), "{result:?}");
        }
        for list in self.current[self.lost..].iter().filter(|shown| shown.drawable.is_list()) {
            let result = list.try_to_draw(arena, pass, 0..list.len() + 1);
            assert!(matches!(result, Err(Error::OutOfRange { .. })), "{result:?}");
        }
    }
}

/// Draws each part, in as few passes as the picture's size allows.
fn record(
    probe: &Probe,
    arena: &Arena,
    encoder: &mut CommandEncoder,
    mut parts: Vec<(&Rc<Shown>, Range<usize>)>,
) -> Vec<Draw> {
    let mut draws = Vec::new();
    while !parts.is_empty() {
        let mut expected = Vec::new();
        let result = probe.record(encoder, |pass| {
            while let Some((shown, range)) = parts.pop() {
                let rows = shown.size as u32 / 16;
                let end = range.end.min(range.start + pass.room_for(rows) as usize);
                let found_at = read(pass, arena, shown, range.start..end);
                let bytes = &shown.bytes[range.start * shown.size..end * shown.size];
                expected.push((found_at, bytes.to_vec()));
                if end < range.end {
                    return parts.push((shown, end..range.end));
                }
            }
        });
        expected.retain(|_| probe.runs_shaders());
        draws.push(Draw::of_lists(result, expected));
    }
    draws
}

/// Draws a point for each row of each value, and says where in the picture's bytes the first is.
///
/// Instances start anywhere, so each draw's vertices make up the difference, modulo the picture.
fn read(pass: &mut Pass<'_>, arena: &Arena, shown: &Shown, range: Range<usize>) -> usize {
    let rows = shown.size as u32 / 16;
    let places = PIXELS / rows;
    let (declared, group) = shown.drawable.declare(arena);
    let source = format!(
        "{declared}
         fn read_row(vertex: u32, instance: u32) -> Reading {{
             var value = element(instance);
             let row = vertex % {rows};
             let place = (vertex / {rows} + instance % {places}) % {places};
             return Reading(place * {rows} + row, {});
         }}",
        shown.row
    );
    let first = pass.begin_values(source, &group, rows, range.len() as u32);
    let mut next = first;
    let mut draw = |pass: &mut RenderPass<'_>, instances: Range<u32>| {
        let vertex = (next + places - instances.start % places) % places * rows;
        next += instances.len() as u32;
        pass.draw(vertex..vertex + rows, instances);
    };
    shown.drawable.draw(arena, &mut pass.wgpu, range.clone(), &mut draw).unwrap();
    assert_eq!((next - first) as usize, range.len(), "the instances cover the range");
    first as usize * shown.size
}
