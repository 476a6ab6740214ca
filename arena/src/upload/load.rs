//! One upload: its memory, its commands, and what must be sent again if it is lost.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use web_time::Instant;
use wgpu::{Buffer, CommandEncoder, MapMode};

use super::command::{Command, FlushReport};
use super::witness::Witness;
use crate::plan::Changes;
use crate::pool::Identity;
use crate::store::Idle;

/// A buffer that is filled on the CPU and copied from.
#[derive(Debug)]
pub(super) struct Chunk {
    pub buffer: Buffer,
    /// A small chunk is filled here first, so that a flush can send it as queue writes instead.
    pub draft: Box<[u8]>,
    pub used: u64,
    /// Whether it has been flushed since it was free, and so cannot be written.
    pub is_closed: bool,
    /// Whether it has served an earlier upload.
    pub is_reused: bool,
    pub idle: Idle,
}

impl Chunk {
    pub fn bytes(&self) -> u64 {
        self.buffer.size() + self.draft.len() as u64
    }
}

/// What an upload carries of a pool.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PoolCargo {
    /// Some of the 64 slots from `first` on.
    Slots { first: u32, mask: u64 },
    /// The bounds in some of the 64 places from `first` on.
    Bounds { first: u32, mask: u64 },
    /// All of its old buffer, to a larger one.
    Everything,
}

/// How far a load has been filled.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Level {
    pub commands: usize,
    pub report: FlushReport,
}

/// The mappings of a load that wgpu has answered.
#[derive(Debug, Default)]
struct Answers {
    count: AtomicUsize,
    any_failed: AtomicBool,
}

#[derive(Debug, Default)]
pub(crate) struct Load {
    /// The timeline's number, once it is flushed.
    pub number: u64,
    pub(super) recorded: Option<Instant>,
    pub values: Changes,
    pub pools: Vec<(Identity, PoolCargo)>,
    /// How many dropped loads it stands in for.
    pub repeats: u32,
    pub(super) chunks: Vec<Chunk>,
    pub(super) commands: Vec<Command>,
    pub(super) report: FlushReport,
    /// Where the arena's values begin. What comes before is of lists, whose source is out of reach.
    pub(super) lists_end: Level,
    pub(super) witness: Option<Witness>,
    pub(super) is_witnessed: bool,
    pub(super) idle: Idle,
    mappings: usize,
    answers: Arc<Answers>,
}

impl Load {
    pub(super) fn level(&self) -> Level {
        Level { commands: self.commands.len(), report: self.report }
    }

    pub(super) fn cut_to(&mut self, level: Level) {
        self.commands.truncate(level.commands);
        self.report = level.report;
    }

    /// Records the commands, and has wgpu map the buffers again once they have run.
    pub(super) fn record(&mut self, encoder: &mut CommandEncoder, maps_chunks: bool) {
        Command::record_all(&self.commands, encoder, |chunk| &self.chunks[chunk].buffer);
        let witness = self.witness.as_ref().filter(|_| self.is_witnessed);
        witness.inspect(|witness| witness.record(encoder));

        let chunks = self.chunks.iter().filter(|_| maps_chunks);
        let chunks = chunks.map(|chunk| (&chunk.buffer, MapMode::Write));
        let mut mappings = 0;
        for (buffer, mode) in chunks.chain(witness.map(|it| (&it.buffer, MapMode::Read))) {
            let answers = Arc::clone(&self.answers);
            encoder.map_buffer_on_submit(buffer, mode, .., move |outcome| {
                answers.any_failed.fetch_or(outcome.is_err(), Ordering::Relaxed);
                answers.count.fetch_add(1, Ordering::Release);
            });
            mappings += 1;
        }
        self.mappings = mappings;
    }

    /// Whether the GPU is done with it. It must have been submitted.
    pub(super) fn is_back(&self) -> bool {
        self.answers.count.load(Ordering::Acquire) == self.mappings
    }

    /// Whether it ran, once it [is back](Self::is_back). None if its buffers are lost.
    pub(super) fn has_run(&mut self) -> Option<bool> {
        self.answers.count.store(0, Ordering::Relaxed);
        match &mut self.witness {
            _ if self.answers.any_failed.load(Ordering::Relaxed) => None,
            Some(witness) if self.is_witnessed => witness.has_run(),
            _ => Some(true),
        }
    }

    /// Puts the lists of `lost`, whose encoder was dropped, before all that it has itself.
    pub(super) fn repeat(&mut self, mut lost: Self) {
        lost.cut_to(lost.lists_end);
        if !lost.commands.is_empty() {
            self.commands.iter_mut().for_each(|command| command.shift_chunk(lost.chunks.len()));
            self.commands.splice(..0, lost.commands);
            self.chunks.splice(..0, lost.chunks);
            self.pools.extend(lost.pools);
            self.repeats = self.repeats.max(lost.repeats + 1);
            self.report = lost.report.and(self.report);
        }
    }

    /// Empties all but its chunks.
    pub(super) fn clear(&mut self) {
        self.cut_to(Level::default());
        self.values.clear();
        self.pools.clear();
        self.repeats = 0;
    }
}
