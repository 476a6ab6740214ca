//! Making the calls that add, change and remove, on the arena and the model alike.

use std::rc::Rc;

use uniform_arena::{Arena, Error, Result};

use super::book::{Record, Room, State};
use super::coverage::Mechanism;
use super::entries::{Held, JOINTS, Joint, Prefix, Single, With, joints};
use super::run::Run;
use super::samples::{Sample, element_seed, fill, with_sample};
use super::script::{Change, Choice, Life, Write};

impl Run<'_> {
    pub fn write(&mut self, write: Write) {
        match write {
            Write::Add { size, count, life } => {
                with_sample!(size, T => (0..count).for_each(|_| self.add::<T>(life)));
            }
            Write::AddPrefix { len, life } => self.add_prefix(len, life),
            Write::AddBatch { size, window, capacity, life } => {
                with_sample!(size, T => self.add_batch::<T>(window, capacity, life));
            }
            Write::PushChunks { size, count, chunk_len } => {
                with_sample!(size, T => self.push_chunks::<T>(count, chunk_len));
            }
            Write::Change(choice, how) => {
                self.choose(choice).into_iter().for_each(|index| self.change(index, how));
            }
        }
    }

    fn add<T: Sample>(&mut self, life: Life) {
        let (seed, room) = (self.seed(), self.slots::<T>(1));
        let call = if life == Life::Pushed { Arena::push } else { Arena::insert };
        if let Some(handle) = self.take_room(room, |arena| call(arena, &T::new(seed))) {
            self.record(With(handle, Single), life, room, T::packed(seed));
            self.pending.insert(if life == Life::Pushed {
                Mechanism::Push
            } else {
                Mechanism::Insert
            });
        }
    }

    fn add_prefix(&mut self, len: usize, life: Life) {
        let (joints, mut bytes) = joints(self.seed(), len);
        // An empty prefix still takes a row.
        bytes.resize(bytes.len().max(16), 0);
        let call = if life == Life::Pushed {
            Arena::push_prefix::<_, JOINTS>
        } else {
            Arena::insert_prefix::<_, JOINTS>
        };
        if len > JOINTS {
            return assert!(matches!(
                call(&mut self.arena, &joints),
                Err(Error::OutOfRange { .. })
            ));
        }
        let room = Room { size: bytes.len(), reach: JOINTS * Joint::size(), align: 1 };
        if let Some(handle) = self.take_room(room, |arena| call(arena, &joints)) {
            self.record(With(handle, Prefix), life, room, bytes);
            self.pending.insert(Mechanism::Prefix);
        }
    }

    fn add_batch<T: Sample>(&mut self, window: u32, capacity: usize, life: Life) {
        let layout = match self.arena.batch_layout::<T>(window) {
            Err(Error::BadOption { .. }) if T::size() > window as usize => return,
            layout => layout.unwrap(),
        };
        let (stride, window_len) = (layout.stride() as usize, layout.window_len() as usize);
        assert!(stride >= T::size() && stride * window_len <= window as usize);
        assert_eq!(stride * window_len % self.book.alignment, 0);

        let slots = capacity.max(1);
        let reach = slots.next_multiple_of(window_len) * stride;
        let room = Room { size: slots * stride, reach, align: 256 };
        let call = if life == Life::Pushed { Arena::push_batch } else { Arena::insert_batch };
        if let Some(batch) = self.take_room(room, |arena| call(arena, &layout, capacity)) {
            self.record(With(batch, layout), life, room, Vec::new());
            let len = if capacity.is_multiple_of(2) { capacity } else { capacity * 2 % 97 };
            self.change(self.book.records.len() - 1, Change::Whole(len));
        }
    }

    /// The second chunk is left unfilled, and must be zero.
    fn push_chunks<T: Sample>(&mut self, count: usize, chunk_len: usize) {
        let (seed, mut filled) = (self.seed(), Vec::new());
        let pushes = self.take_room(self.slots::<T>(count.max(1)), |arena| {
            let (pushes, mut chunks) = arena.push_chunks::<T>(count, chunk_len)?;
            chunks.retain(|chunk| chunk.indices().start != chunk_len);
            filled = fill(chunks, seed);
            Ok(pushes)
        });
        for (index, handle) in pushes.iter().flat_map(|pushes| pushes.iter()).enumerate() {
            let bytes = match filled.binary_search(&index) {
                Ok(_) => T::packed(element_seed(seed, index)),
                Err(_) => vec![0; T::size()],
            };
            self.record(With(handle, Single), Life::Pushed, self.slots::<T>(1), bytes);
            self.pending.insert(Mechanism::PushChunks);
        }
        // No handle shows where an empty block lies.
        self.hidden_room |= count == 0;
    }

    /// Reserves, and then holds the arena to its word.
    pub fn reserve<T: Sample>(&mut self, count: usize) {
        let before = self.fingerprint();
        match self.arena.reserve::<T>(count) {
            Ok(()) => {
                let (epoch, len) = (self.arena.epoch(), self.arena.len());
                (0..count).for_each(|_| self.add::<T>(Life::Inserted));
                assert_eq!((self.arena.epoch(), self.arena.len()), (epoch, len + count));
            }
            Err(Error::Full { .. }) if self.ceiling.is_some() => {
                assert_eq!(self.fingerprint(), before);
            }
            Err(error) => panic!("{error}"),
        }
    }

    /// Replaces the buffer, unless it is at its ceiling or has grown large enough to slow the test.
    pub fn grow(&mut self) {
        let stats = self.arena.stats();
        if stats.capacity < (256 << 10).max(stats.live_bytes * 8) {
            let count = stats.free_bytes as usize / self.book.alignment + 1;
            match self.arena.reserve::<u32>(count) {
                Err(Error::Full { .. }) if self.ceiling.is_some() => {}
                result => result.unwrap(),
            }
        }
    }

    fn change(&mut self, index: usize, how: Change) {
        let seed = self.seed();
        let record = &mut self.book.records[index];
        let result =
            record.held.change(&mut self.arena, how, seed, Rc::make_mut(&mut record.bytes));
        record.longest = record.longest.max(record.bytes.len());
        self.pending.extend(record.judge(result).flatten());
    }

    pub fn remove(&mut self, choice: Choice) {
        for index in self.choose(choice) {
            let is_flushed = self.is_flushed(index);
            let record = &mut self.book.records[index];
            let result = record.held.remove(&mut self.arena);
            if record.life == Life::Pushed && record.state == State::Live {
                assert!(matches!(result, Err(Error::RemovedPush { .. })));
            } else if record.judge(result).is_some() {
                record.state = State::Removed;
                self.pending.extend((!is_flushed).then_some(Mechanism::ChangedThenRemoved));
            }
        }
    }

    pub fn clear(&mut self) {
        self.arena.clear();
        let live = self.book.records.iter_mut().filter(|record| record.state == State::Live);
        live.for_each(|record| record.state = State::Removed);
    }

    /// Starts at a live entry where there is one, and goes on over live and dead alike.
    fn choose(&self, Choice { first, step, count }: Choice) -> Vec<usize> {
        let all = 0..self.book.records.len();
        let live: Vec<_> =
            all.clone().filter(|&n| self.book.records[n].state == State::Live).collect();
        let first = first.filter(|_| !live.is_empty()).map_or(0, |first| *first.get(&live));
        (first..all.end).step_by(step).take(count).collect()
    }

    fn slots<T: Sample>(&self, count: usize) -> Room {
        let size = (count - 1) * T::size().next_multiple_of(self.book.alignment) + T::size();
        Room { size, reach: size, align: 1 }
    }

    /// A call may fail only if no gap under the ceiling would hold it, and must change nothing.
    fn take_room<T>(
        &mut self,
        room: Room,
        call: impl FnOnce(&mut Arena) -> Result<T>,
    ) -> Option<T> {
        let before = (self.arena.epoch(), self.arena.len());
        match (call(&mut self.arena), self.ceiling) {
            (Ok(value), _) => Some(value),
            (Err(Error::Full { .. }), Some(ceiling)) => {
                assert!(self.hidden_room || !self.book.has_room(room, ceiling), "{room:?} fits");
                assert_eq!((self.arena.epoch(), self.arena.len()), before);
                self.coverage.refusals += 1;
                None
            }
            (Err(error), _) => panic!("{error}"),
        }
    }

    fn fingerprint(&self) -> (u64, usize, u64) {
        (self.arena.epoch(), self.arena.len(), self.arena.stats().free_bytes)
    }

    fn record(&mut self, held: impl Held + 'static, life: Life, room: Room, bytes: Vec<u8>) {
        let record = Record {
            number: self.seed(),
            offset: held.offset(&self.arena).unwrap() as usize,
            held: Box::new(held),
            state: State::Live,
            life,
            room,
            longest: bytes.len(),
            bytes: Rc::new(bytes),
            group: None,
        };
        if self.book.claim_padding(&record) {
            self.pending.insert(Mechanism::RecycledRoom);
        }
        self.book.add(record);
    }
}
