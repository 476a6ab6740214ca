//! Playing a script frame by frame, and looking at the buffer wherever it draws.

use uniform_arena::{Arena, FlushReport, Route};
use wgpu::{Buffer, CommandEncoder};

use super::book::Book;
use super::samples::with_sample;
use super::script::{Frame, Order, Script, Step};
use crate::support::Gpu;

/// What the scripts came across, so that a test can tell that it proved something.
#[derive(Debug, Default)]
pub struct Seen {
    pub routes: Vec<Route>,
    pub refusals: usize,
    pub draws_from_replaced_buffers: usize,
    pub scatters_past_one_binding: usize,
}

/// A draw's stand-in: a copy of the whole buffer, recorded where the draw would be.
struct Draw {
    copy: Buffer,
    epoch: u64,
    /// Each record that it may read, and the bytes that it should find there.
    expected: Vec<(usize, Vec<u8>)>,
}

pub struct Run<'a> {
    pub arena: Arena,
    pub book: Book,
    pub ceiling: Option<usize>,
    pub hidden_room: bool,
    pub seen: &'a mut Seen,
    /// The device in use, and the one that `rebuild` moves to.
    gpus: [&'a Gpu; 2],
    free_copies: bool,
    order: Order,
    encoder: CommandEncoder,
    draws: Vec<Draw>,
    /// Neither submitted nor dropped, which is how a rejected submit looks to the arena.
    rejected: Vec<CommandEncoder>,
    last_seed: u32,
}

pub fn play(script: &Script, gpus: &[Gpu; 2], route: Option<Route>, seen: &mut Seen) {
    let mut builder = Arena::builder().capacity(script.capacity);
    if let Some(ceiling) = script.ceiling {
        builder = builder.ceiling(ceiling);
    }
    let alignment = gpus[0].device.limits().min_uniform_buffer_offset_alignment as usize;
    let mut run = Run {
        arena: gpus[0].build(builder),
        book: Book::new(alignment),
        ceiling: script.ceiling.map(|ceiling| ceiling as usize / alignment * alignment),
        hidden_room: false,
        seen,
        gpus: gpus.each_ref(),
        free_copies: script.free_copies,
        order: Order::Flush,
        encoder: gpus[0].encoder(),
        draws: Vec::new(),
        rejected: Vec::new(),
        last_seed: 0,
    };
    run.arena.force_route(route);
    script.frames.iter().for_each(|frame| run.frame(frame));
    run.frame(&Frame { order: Order::Flush, steps: Vec::new(), drawn: true });
}

impl Run<'_> {
    pub fn seed(&mut self) -> u32 {
        self.last_seed += 1;
        self.last_seed
    }

    fn frame(&mut self, frame: &Frame) {
        self.arena.begin_frame();
        self.book.begin_frame();
        self.book.check(&self.arena);
        self.hidden_room = false;
        self.order = frame.order;
        if self.free_copies {
            self.arena.costs_mut().per_copy = 0.0;
        }

        frame.steps.iter().for_each(|step| self.step(step));
        if frame.drawn {
            self.draw();
        }
        self.submit();
        let capacity = self.arena.stats().capacity as usize;
        assert!(self.ceiling.is_none_or(|ceiling| capacity <= ceiling));
    }

    fn step(&mut self, step: &Step) {
        match *step {
            Step::Add { kind, count, push } => {
                with_sample!(kind, T => (0..count).for_each(|_| self.add::<T>(push)));
            }
            Step::AddPrefix { len, push } => self.add_prefix(len, push),
            Step::AddBatch { kind, window, capacity, push } => {
                with_sample!(kind, T => self.add_batch::<T>(window, capacity, push));
            }
            Step::PushChunks { kind, count, chunk_len } => {
                with_sample!(kind, T => self.push_chunks::<T>(count, chunk_len));
            }
            Step::Change { first, step, count, how } => {
                self.choose(first, step, count).into_iter().for_each(|n| self.change_one(n, how));
            }
            Step::Remove { first, step, count } => {
                self.choose(first, step, count).into_iter().for_each(|n| self.remove_one(n));
            }
            Step::Clear => self.clear(),
            Step::Reserve { kind, count } => with_sample!(kind, T => self.reserve::<T>(count)),
            Step::Shrink => self.arena.shrink_to_fit().unwrap(),
            Step::Draw => self.draw(),
            Step::Submit => self.submit(),
            Step::DropEncoder => drop(self.abandon()),
            Step::RejectSubmit => {
                let encoder = self.abandon();
                self.rejected.push(encoder);
                self.arena.resend_all();
            }
            Step::Rebuild { drop_first } => {
                self.gpus.reverse();
                let _kept = Some(self.abandon()).filter(|_| !drop_first);
                let epoch = self.arena.epoch();
                self.arena.rebuild(&self.gpus[0].device, &self.gpus[0].queue).unwrap();
                assert_ne!(self.arena.epoch(), epoch);
            }
        }
    }

    fn draw(&mut self) {
        if self.order == Order::FlushInto {
            let report = self.arena.flush_into(&mut self.encoder).unwrap();
            self.flushed(report);
        }
        // wgpu checks each binding's offset and size against the buffer.
        let mut pass = self.encoder.begin_compute_pass(&Default::default());
        for record in &self.book.records {
            record.judge(record.held.bind(&self.arena, &mut pass));
        }
        drop(pass);

        let copy = self.gpus[0].copy_out(&mut self.encoder, self.arena.buffer());
        let expected = self.book.readable().map(|(n, record)| (n, self.book.image(record)));
        self.draws.push(Draw { copy, epoch: self.arena.epoch(), expected: expected.collect() });
    }

    fn submit(&mut self) {
        let gpu = self.gpus[0];
        if self.order == Order::Flush && !self.draws.is_empty() {
            let report = self.arena.flush().unwrap();
            self.flushed(report);
            // In this order every draw sees the latest bytes.
            for (n, bytes) in self.draws.iter_mut().flat_map(|draw| &mut draw.expected) {
                *bytes = self.book.image(&self.book.records[*n]);
            }
        }
        gpu.submit(std::mem::replace(&mut self.encoder, gpu.encoder()));
        gpu.wait();

        for (number, draw) in self.draws.drain(..).enumerate() {
            self.seen.draws_from_replaced_buffers += usize::from(draw.epoch != self.arena.epoch());
            let found = draw.copy.get_mapped_range(..).unwrap();
            for (n, bytes) in &draw.expected {
                let offset = self.book.records[*n].offset;
                let found = &found[offset..][..bytes.len()];
                assert_eq!(found, bytes, "draw {number} of the submit, at offset {offset}");
            }
        }
    }

    fn flushed(&mut self, report: FlushReport) {
        assert_eq!(report.route == Route::Clean, report.commands == 0, "{report:?}");
        assert_eq!(report.route == Route::Clean, report.uploaded_bytes == 0, "{report:?}");
        if report.route != Route::Clean && !self.seen.routes.contains(&report.route) {
            self.seen.routes.push(report.route);
        }
        let binding = self.gpus[0].device.limits().max_storage_buffer_binding_size;
        if report.route == Route::Scatter && self.book.end() as u64 > binding {
            self.seen.scatters_past_one_binding += 1;
        }
        self.book.check(&self.arena);
    }

    fn abandon(&mut self) -> CommandEncoder {
        self.draws.clear();
        std::mem::replace(&mut self.encoder, self.gpus[0].encoder())
    }
}
