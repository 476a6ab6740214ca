//! The model proper: a list of everything ever added, and what should be true of each.

use std::collections::BTreeMap;

use uniform_arena::{Arena, Error, Result};

use super::entries::Held;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Live,
    /// Its handle is dead, but draws may read it until the next frame.
    Removed,
    Gone,
}

/// The room that an entry needs.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// The bytes that it can hold. From there to the alignment is padding.
    pub size: usize,
    /// How far from its start its bindings reach.
    pub reach: usize,
    /// The coarsest alignment that it may ask for.
    pub align: usize,
}

pub struct Record {
    pub held: Box<dyn Held>,
    pub state: State,
    pub pushed: bool,
    pub offset: usize,
    pub room: Room,
    pub bytes: Vec<u8>,
}

impl Record {
    /// Demands that a call with this handle succeeded if it is live, and was refused if not.
    pub fn judge<T>(&self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) if self.state == State::Live => Some(value),
            Err(Error::Expired { .. }) if self.state != State::Live && self.pushed => None,
            Err(Error::Stale { .. }) if self.state != State::Live && !self.pushed => None,
            other => panic!("{:?} value at {}: {:?}", self.state, self.offset, other.err()),
        }
    }
}

pub struct Book {
    pub records: Vec<Record>,
    pub alignment: usize,
    /// Start to end of every entry that is not gone.
    taken: BTreeMap<usize, usize>,
}

impl Book {
    pub fn new(alignment: usize) -> Self {
        Self { records: Vec::new(), alignment, taken: BTreeMap::new() }
    }

    pub fn add(&mut self, record: Record) {
        let start = record.offset;
        let end = start + record.room.size.next_multiple_of(self.alignment);
        assert_eq!(start % self.alignment, 0, "a misaligned slot");
        let clash = self.taken.range(..end).next_back().filter(|&(_, &taken)| taken > start);
        assert_eq!(clash, None, "{start}..{end} overlaps a slot that may be drawn");
        self.taken.insert(start, end);
        self.records.push(record);
    }

    pub fn begin_frame(&mut self) {
        for record in &mut self.records {
            if record.state == State::Removed || record.state == State::Live && record.pushed {
                record.state = State::Gone;
                self.taken.remove(&record.offset);
            }
        }
    }

    pub fn has_room(&self, room: Room, ceiling: usize) -> bool {
        let gap_starts = [0].into_iter().chain(self.taken.values().copied());
        let gap_ends = self.taken.keys().copied().chain([ceiling]);
        gap_starts.zip(gap_ends).any(|(start, end)| {
            let start = start.next_multiple_of(room.align);
            start + room.size <= end && start + room.reach <= ceiling
        })
    }

    /// Where the last entry, or its binding, ends.
    pub fn end(&self) -> usize {
        let ends = self.readable().map(|(_, r)| r.offset + r.room.reach.max(r.room.size));
        ends.max().unwrap_or(0).next_multiple_of(self.alignment)
    }

    pub fn live(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| record.state == State::Live)
    }

    pub fn readable(&self) -> impl Iterator<Item = (usize, &Record)> {
        self.records.iter().enumerate().filter(|(_, record)| record.state != State::Gone)
    }

    /// What the buffer holds from an entry's offset on. The unused elements of a batch are not
    /// promised, so its padding counts only when it is full.
    pub fn image(&self, record: &Record) -> Vec<u8> {
        let mut image = record.bytes.clone();
        if image.len() == record.room.size {
            image.resize(image.len().next_multiple_of(self.alignment), 0);
        }
        image
    }

    /// Compares the CPU side, which must have taken in every writer's sets.
    pub fn check(&self, arena: &Arena) {
        for record in &self.records {
            assert_eq!(record.held.contained_in(arena), record.state == State::Live);
            if let Some(offset) = record.judge(record.held.offset(arena)) {
                assert_eq!(offset as usize, record.offset, "a value moved");
            }
            if let Some(bytes) = record.judge(record.held.bytes(arena)) {
                assert!(bytes == record.bytes, "the CPU's bytes at {}", record.offset);
            }
        }
        assert_eq!(arena.len(), self.live().count());

        let stats = arena.stats();
        let live_bytes: usize = self.live().map(|record| record.bytes.len()).sum();
        assert_eq!(stats.live_bytes as usize, live_bytes);
        assert!(stats.capacity as usize >= self.end(), "a binding ends past the buffer");
    }
}
