//! The store itself, and writing to it.

use std::ops::Range;

use super::logs::Logs;
use super::shadow::Shadow;
use super::slots::{Slot, Slots};
use super::space::{Request, Space};
use crate::plan::{Changes, runs};

#[derive(Debug, Default)]
pub(crate) struct Store {
    pub(super) alignment: u32,
    pub(super) space: Space,
    pub(super) slots: Slots,
    pub(super) shadow: Shadow,
    pub logs: Logs,
    /// Requests, each with a capacity, that no slab has had room for since slots last came free.
    pub(super) searched: Vec<(Request, u32)>,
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

    /// Whether any of `slots`, in the block of `first`, has changed since the last commit.
    #[inline(always)]
    pub fn has_changed(&self, first: Slot, slots: Range<u32>) -> bool {
        let is_dirty = || {
            let block = self.shadow.block(first.block);
            block.is_dirty(slots.start..slots.end.min(block.len))
        };
        !self.shadow.is_clean() && is_dirty()
            || self.logs.look_at(first.offset, &self.shadow, |_| ()).is_some()
    }

    /// Whether the value in `slot` is `bytes`, once the delivered logs are applied.
    pub fn holds(&self, slot: Slot, bytes: &[u8]) -> bool {
        let stored = || self.shadow.block(slot.block).bytes(slot.index..slot.index + 1) == bytes;
        self.logs.look_at(slot.offset, &self.shadow, |set| set == bytes).unwrap_or_else(stored)
    }

    /// Assumes that the GPU has seen nothing.
    pub fn mark_all(&mut self) {
        self.shadow.mark_lost(0..self.capacity(), true);
    }

    /// Takes back `changes` that were committed and never arrived. What lies in their place now
    /// may be other values, which are then sent once more than they need.
    pub fn mark_lost(&mut self, changes: &Changes) {
        let capacity = self.capacity();
        let values = changes.values.iter().flat_map(|it| runs(it.mask).map(|run| it.span(run)));
        let spans = values.chain(changes.parts.iter().cloned()).map(|span| (span, false));
        for (span, is_stale) in spans.chain(changes.stale.iter().map(|it| (it.clone(), true))) {
            if span.start < capacity {
                self.shadow.mark_lost(span, is_stale);
            }
        }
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
