//! The model proper: a list of what was added, and what should be true of each.

use std::collections::BTreeMap;
use std::rc::Rc;

use uniform_arena::{Arena, Error, Group, Result};

use super::entries::Held;
use super::script::Life;

/// How many of the oldest, and of the newest, gone entries are kept to try their handles.
const GONE_KEPT: usize = 20;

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
    /// Rises from each record to the next.
    pub number: u32,
    pub held: Box<dyn Held>,
    pub state: State,
    pub life: Life,
    pub offset: usize,
    pub room: Room,
    /// Shared with the snapshots that were taken since it was last written to.
    pub bytes: Rc<Vec<u8>>,
    /// The most bytes that it has had. What a batch gains, no earlier flush can show.
    pub longest: usize,
    /// A group that shows it, and the number of the other record in that group.
    pub group: Option<(Group, u32)>,
}

impl Record {
    /// Demands that a call with this handle succeeded if it is live, and was refused if not.
    pub fn judge<T>(&self, result: Result<T>) -> Option<T> {
        let is_dead = self.state != State::Live;
        match result {
            Ok(value) if !is_dead => Some(value),
            Err(Error::Expired { .. }) if is_dead && self.life == Life::Pushed => None,
            Err(Error::Stale { .. }) if is_dead && self.life == Life::Inserted => None,
            other => panic!("{:?} value at {}: {:?}", self.state, self.offset, other.err()),
        }
    }
}

/// What the buffer must hold for one entry.
pub struct Stored {
    pub offset: usize,
    pub bytes: Rc<Vec<u8>>,
    /// The zeros that follow. A batch's unused elements are not promised, so it has some only
    /// when it is full.
    pub padding: usize,
    pub longest: usize,
}

pub struct Book {
    pub records: Vec<Record>,
    pub alignment: usize,
    /// Start to end of every entry that is not gone.
    taken: BTreeMap<usize, usize>,
    /// For each row of 16 bytes, whether an entry that is gone left its bytes there.
    vacated: Vec<bool>,
}

impl Book {
    pub fn new(alignment: usize) -> Self {
        Self { records: Vec::new(), alignment, taken: BTreeMap::new(), vacated: Vec::new() }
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
            let expires = record.state == State::Live && record.life == Life::Pushed;
            if record.state == State::Removed || expires {
                record.state = State::Gone;
                self.taken.remove(&record.offset);
                let rows = record.offset / 16..(record.offset + record.bytes.len()) / 16;
                self.vacated.resize(self.vacated.len().max(rows.end), false);
                self.vacated[rows].fill(true);
            }
        }
        let gone = self.records.len() - self.taken.len();
        let (forgotten, mut seen) = (GONE_KEPT..gone.saturating_sub(GONE_KEPT), 0);
        self.records.retain(|record| {
            seen += usize::from(record.state == State::Gone);
            record.state != State::Gone || !forgotten.contains(&(seen - 1))
        });
    }

    /// Whether the padding of `record` lies on bytes that are not zero yet, which from now on
    /// are its concern.
    pub fn claim_padding(&mut self, record: &Record) -> bool {
        let end = record.offset + record.room.size.next_multiple_of(self.alignment);
        let row = |offset: usize| (offset / 16).min(self.vacated.len());
        let (first, padding, end) =
            (row(record.offset), row(record.offset + record.room.size), row(end));
        let is_recycled = self.vacated[padding..end].contains(&true);
        self.vacated[first..end].fill(false);
        is_recycled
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
        let readable = self.records.iter().filter(|record| record.state != State::Gone);
        let ends = readable.map(|record| record.offset + record.room.reach.max(record.room.size));
        ends.max().unwrap_or(0).next_multiple_of(self.alignment)
    }

    pub fn live(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| record.state == State::Live)
    }

    /// What a flush must leave in the buffer, for each record that is not gone.
    pub fn snapshot(&self) -> Vec<Option<Stored>> {
        let stored = |record: &Record| {
            let (len, size) = (record.bytes.len(), record.room.size);
            let padding =
                if len == size { size.next_multiple_of(self.alignment) - size } else { 0 };
            Stored {
                offset: record.offset,
                bytes: Rc::clone(&record.bytes),
                padding,
                longest: record.longest,
            }
        };
        self.records.iter().map(|r| (r.state != State::Gone).then(|| stored(r))).collect()
    }

    /// Compares the CPU side, which must have taken in every writer's sets.
    pub fn check(&self, arena: &Arena) {
        for record in &self.records {
            assert_eq!(record.held.contained_in(arena), record.state == State::Live);
            if let Some(offset) = record.judge(record.held.offset(arena)) {
                assert_eq!(offset as usize, record.offset, "a value moved");
            }
            if let Some(bytes) = record.judge(record.held.bytes(arena)) {
                assert!(bytes == &record.bytes[..], "the CPU's bytes at {}", record.offset);
            }
        }
        assert_eq!(arena.len(), self.live().count());

        let stats = arena.stats();
        let live_bytes: usize = self.live().map(|record| record.bytes.len()).sum();
        assert_eq!(stats.live_bytes as usize, live_bytes);
        assert!(stats.capacity as usize >= self.end(), "a binding ends past the buffer");
    }
}
