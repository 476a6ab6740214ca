//! The CPU side of an arena. It works on plain integers and knows nothing of wgpu.
//!
//! The buffer is cut into *blocks*, each a row of equal slots. A *slab* is a block whose slots are
//! handed out singly; an *array* (a batch, say) is handed out whole. [`Slots`] says who owns
//! what, and [`Shadow`] holds the bytes and knows which of them the GPU has yet to see.

mod block;
mod logs;
mod room;
mod shadow;
mod slots;
mod space;
#[cfg(test)]
mod tests;
mod usage;

use std::ops::Range;

pub(crate) use block::{Block, Geometry};
pub(crate) use logs::{Log, Logs};
pub(crate) use shadow::Shadow;
use slots::Slots;
pub(crate) use slots::{Lifetime, Slot};
pub(crate) use space::Request;
use space::Space;

use crate::plan::Changes;

/// Memory that has not been used for this many frames, a second at 60 Hz, is released.
pub(crate) const IDLE_FRAMES: u64 = 60;

#[derive(Debug, Default)]
pub(crate) struct Store {
    alignment: u32,
    space: Space,
    slots: Slots,
    shadow: Shadow,
    pub logs: Logs,
    /// Requests, each with a capacity, that no slab has had room for since slots last came free.
    searched: Vec<(Request, u32)>,
}

impl Store {
    pub fn new(alignment: u32, capacity: u32) -> Self {
        let mut store = Self { alignment, ..Self::default() };
        store.resize(capacity);
        store
    }

    pub fn alignment(&self) -> u32 {
        self.alignment
    }

    pub fn capacity(&self) -> u32 {
        self.space.capacity()
    }

    /// `capacity` must be at least the [`reach`](Self::reach).
    pub fn resize(&mut self, capacity: u32) {
        self.space.resize(capacity);
        self.shadow.truncate(capacity);
    }

    #[inline]
    pub fn shadow(&self) -> &Shadow {
        &self.shadow
    }

    /// The bytes `part` of a live value, to be overwritten and sent by the next flush.
    #[inline(always)]
    pub fn write(&mut self, slot: Slot, part: Range<usize>) -> &mut [u8] {
        self.apply_logs();
        self.shadow.write(slot.block, slot.index, part)
    }

    /// Like [`write`](Self::write), for whole elements of an array.
    pub fn write_elements(&mut self, array: Slot, elements: Range<u32>) -> &mut [u8] {
        self.shadow.write_all(array.block, elements)
    }

    /// Has `fill` write up to `len` elements and count them, and only then makes them the array's.
    pub fn replace_elements(&mut self, array: Slot, len: u32, fill: impl FnOnce(&mut [u8]) -> u32) {
        self.shadow.replace_all(array.block, len, fill);
    }

    pub fn set_len(&mut self, array: Slot, len: u32) {
        self.shadow.set_len(array.block, len);
    }

    /// Runs before every write, flush and new frame, so that the later write always wins and no
    /// logged slot can have been reused.
    #[inline(always)]
    pub fn apply_logs(&mut self) {
        if self.logs.any_delivered() {
            self.logs.apply(&mut self.shadow);
        }
    }

    /// Assumes that the GPU has seen nothing.
    pub fn mark_all(&mut self) {
        self.shadow.mark_all();
    }

    /// Lists what the GPU has yet to see.
    pub fn changes(&mut self, changes: &mut Changes) {
        self.apply_logs();
        self.shadow.changes(changes);
    }

    /// Notes that all of the [`changes`](Self::changes) are on their way.
    pub fn commit(&mut self) {
        self.shadow.commit(self.space.used_end());
    }

    /// How many bytes a new buffer must be given to stand in for the current one.
    pub fn flushed_len(&self) -> u32 {
        self.shadow.flushed_end().min(self.space.used_end())
    }

    pub fn begin_frame(&mut self) {
        self.apply_logs();
        self.free_finished_slots();
        self.shadow.begin_frame();
        self.logs.begin_frame();
    }
}
