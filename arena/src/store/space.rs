//! The parts of the buffer that belong to no block.

use std::collections::{BTreeMap, BTreeSet};

use crate::plan::Span;

/// The coarsest offset alignment that a device may need.
const COARSEST: u32 = 256;

/// Room wanted for a block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub len: u64,
    pub align: u32,
    /// How far past the block's start a binding reads, if that is beyond the block's end.
    pub reach: u64,
}

impl Request {
    pub fn new(len: u64) -> Self {
        Self { len, align: 1, reach: 0 }
    }

    /// Where the block would start in `hole`, if it fits there.
    pub fn place(self, hole: &Span, capacity: u32) -> Option<u32> {
        let start = hole.start.next_multiple_of(self.align);
        let fits = |len: u64, end: u32| u64::from(start).saturating_add(len) <= u64::from(end);
        (fits(self.len, hole.end) && fits(self.reach, capacity)).then_some(start)
    }
}

/// A best-fit allocator that joins neighbouring holes. It is asked once per block, not per value.
#[derive(Debug, Default)]
pub(crate) struct Space {
    capacity: u32,
    /// Start to end.
    by_start: BTreeMap<u32, u32>,
    /// The start modulo [`COARSEST`], the length, and the start. Holes that agree in the first lose
    /// equally much to an alignment, so a search can skip all that are then too short.
    by_len: BTreeSet<(u32, u32, u32)>,
}

impl Space {
    pub fn capacity(&self) -> u32 {
        self.capacity
    }

    pub fn holes(&self) -> impl Iterator<Item = Span> {
        self.by_start.iter().map(|(&start, &end)| start..end)
    }

    /// The lengths of the holes of at least `len` bytes.
    pub fn lengths_from(&self, len: u32) -> impl Iterator<Item = u32> {
        self.phases()
            .flat_map(move |phase| self.in_phase(phase, len).rev())
            .map(|hole| hole.end - hole.start)
    }

    pub fn longest_hole(&self) -> u32 {
        let longest = self.phases().filter_map(|phase| self.in_phase(phase, 0).next_back());
        longest.map(|hole| hole.end - hole.start).max().unwrap_or(0)
    }

    /// The end of the last block.
    pub fn used_end(&self) -> u32 {
        match self.by_start.last_key_value() {
            Some((&start, &end)) if end == self.capacity => start,
            _ => self.capacity,
        }
    }

    /// The capacity at which `request` fits behind the last block.
    pub fn capacity_for(&self, request: Request) -> u64 {
        let start = self.used_end().next_multiple_of(request.align);
        u64::from(start).saturating_add(request.len.max(request.reach))
    }

    pub fn fits(&self, request: Request) -> bool {
        self.find(request, self.capacity).is_some()
    }

    pub fn take(&mut self, request: Request) -> Option<Span> {
        let (hole, start) = self.find(request, self.capacity)?;
        let taken = start..start + request.len as u32;
        self.forget(&hole);
        self.record(hole.start..taken.start);
        self.record(taken.end..hole.end);
        Some(taken)
    }

    pub fn give(&mut self, mut span: Span) {
        let before = self.by_start.range(..span.start).next_back();
        if let Some((&start, _)) = before.filter(|&(_, &end)| end == span.start) {
            self.forget(&(start..span.start));
            span.start = start;
        }
        if let Some(&end) = self.by_start.get(&span.end) {
            self.forget(&(span.end..end));
            span.end = end;
        }
        self.record(span);
    }

    /// `capacity` must be at least [`used_end`](Self::used_end).
    pub fn resize(&mut self, capacity: u32) {
        let used_end = self.used_end();
        self.forget(&(used_end..self.capacity));
        self.record(used_end..capacity);
        self.capacity = capacity;
    }

    /// The best hole for `request`, and where it would start there, if bindings may reach as far
    /// as `capacity`.
    pub fn find(&self, request: Request, capacity: u32) -> Option<(Span, u32)> {
        let best_in = |phase: u32| {
            let lost = phase.next_multiple_of(request.align.min(COARSEST)) - phase;
            let len = u32::try_from(request.len).ok()?.checked_add(lost)?;
            let mut holes = self.in_phase(phase, len);
            holes.find_map(|hole| request.place(&hole, capacity).map(|start| (hole, start)))
        };
        self.phases().filter_map(best_in).min_by_key(|(hole, start)| (hole.len(), *start))
    }

    /// The values that the starts of holes take modulo [`COARSEST`].
    fn phases(&self) -> impl Iterator<Item = u32> {
        let from = |phase: u32| self.by_len.range((phase, 0, 0)..).next().map(|hole| hole.0);
        std::iter::successors(from(0), move |phase| from(phase + 1))
    }

    fn in_phase(&self, phase: u32, least_len: u32) -> impl DoubleEndedIterator<Item = Span> {
        let holes = self.by_len.range((phase, least_len, 0)..(phase + 1, 0, 0));
        holes.map(|&(_, len, start)| start..start + len)
    }

    fn record(&mut self, hole: Span) {
        if !hole.is_empty() {
            self.by_start.insert(hole.start, hole.end);
            self.by_len.insert((hole.start % COARSEST, hole.end - hole.start, hole.start));
        }
    }

    fn forget(&mut self, hole: &Span) {
        self.by_start.remove(&hole.start);
        self.by_len.remove(&(hole.start % COARSEST, hole.end - hole.start, hole.start));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn space(capacity: u32) -> Space {
        let mut space = Space::default();
        space.resize(capacity);
        space
    }

    #[test]
    fn freed_neighbours_join() {
        let mut space = space(300);
        let [a, b, c] = [(); 3].map(|()| space.take(Request::new(100)).unwrap());
        space.give(a);
        space.give(c);
        assert!(!space.fits(Request::new(101)));
        space.give(b);
        assert_eq!(space.take(Request::new(300)), Some(0..300));
    }

    #[test]
    fn a_block_is_aligned_and_its_binding_stays_inside_the_buffer() {
        let mut space = space(1024);
        space.take(Request::new(32));
        let request = Request { len: 32, align: 256, reach: 768 };
        assert_eq!(space.take(request), Some(256..288));
        assert_eq!(space.take(request), None);
        assert_eq!(space.capacity_for(request), 512 + 768);
    }
}
