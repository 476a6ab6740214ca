//! Making the calls that add, change and remove, on the arena and the model alike.

use proptest::sample::Index;
use uniform_arena::{Arena, Error, Result};

use super::book::{Record, Room, State};
use super::entries::{Held, JOINTS, Joint, Prefix, Single, With, joints};
use super::run::Run;
use super::samples::Sample;
use super::script::Change;

impl Run<'_> {
    pub fn add<T: Sample>(&mut self, push: bool) {
        let (seed, room) = (self.seed(), self.slots::<T>(1));
        let call = if push { Arena::push } else { Arena::insert };
        if let Some(handle) = self.take_room(room, |arena| call(arena, &T::new(seed))) {
            self.record(With(handle, Single), push, room, T::packed(seed));
        }
    }

    pub fn add_prefix(&mut self, len: usize, push: bool) {
        let (joints, bytes) = joints(self.seed(), len);
        let call =
            if push { Arena::push_prefix::<_, JOINTS> } else { Arena::insert_prefix::<_, JOINTS> };
        if !(1..=JOINTS).contains(&len) {
            return assert!(matches!(
                call(&mut self.arena, &joints),
                Err(Error::OutOfRange { .. })
            ));
        }
        let room = Room { size: bytes.len(), reach: JOINTS * Joint::size(), align: 1 };
        if let Some(handle) = self.take_room(room, |arena| call(arena, &joints)) {
            self.record(With(handle, Prefix), push, room, bytes);
        }
    }

    pub fn add_batch<T: Sample>(&mut self, window: u32, capacity: usize, push: bool) {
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
        let call = if push { Arena::push_batch } else { Arena::insert_batch };
        if let Some(batch) = self.take_room(room, |arena| call(arena, &layout, capacity)) {
            self.record(With(batch, layout), push, room, Vec::new());
            self.change_one(self.book.records.len() - 1, Change::Whole(capacity * 2 % 97));
        }
    }

    /// The second chunk is left unfilled, and must be zero.
    pub fn push_chunks<T: Sample>(&mut self, count: usize, chunk_len: usize) {
        let base = self.seed();
        let seed = |index: usize| base ^ (index as u32) << 20;
        let pushes = self.take_room(self.slots::<T>(count.max(1)), |arena| {
            let (pushes, chunks) = arena.push_chunks::<T>(count, chunk_len)?;
            for (_, mut chunk) in chunks.into_iter().enumerate().filter(|&(n, _)| n != 1) {
                chunk.fill_with(|index| T::new(seed(index)));
            }
            Ok(pushes)
        });
        for (index, handle) in pushes.iter().flat_map(|pushes| pushes.iter()).enumerate() {
            let filled = index / chunk_len != 1;
            let bytes = if filled { T::packed(seed(index)) } else { vec![0; T::size()] };
            self.record(With(handle, Single), true, self.slots::<T>(1), bytes);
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
                (0..count).for_each(|_| self.add::<T>(false));
                assert_eq!((self.arena.epoch(), self.arena.len()), (epoch, len + count));
            }
            Err(Error::Full { .. }) if self.ceiling.is_some() => {
                assert_eq!(self.fingerprint(), before);
            }
            Err(error) => panic!("{error}"),
        }
    }

    pub fn change_one(&mut self, index: usize, how: Change) {
        let seed = self.seed();
        let record = &mut self.book.records[index];
        let result = record.held.change(&mut self.arena, how, seed, &mut record.bytes);
        record.judge(result);
    }

    pub fn remove_one(&mut self, index: usize) {
        let record = &mut self.book.records[index];
        let result = record.held.remove(&mut self.arena);
        if record.pushed && record.state == State::Live {
            assert!(matches!(result, Err(Error::RemovedPush { .. })));
        } else if record.judge(result).is_some() {
            record.state = State::Removed;
        }
    }

    pub fn clear(&mut self) {
        self.arena.clear();
        let live = self.book.records.iter_mut().filter(|record| record.state == State::Live);
        live.for_each(|record| record.state = State::Removed);
    }

    /// Starts at a live entry where there is one, and goes on over live and dead alike.
    pub fn choose(&self, first: Index, step: usize, count: usize) -> Vec<usize> {
        let all = 0..self.book.records.len();
        let live: Vec<_> =
            all.clone().filter(|&n| self.book.records[n].state == State::Live).collect();
        let first = if live.is_empty() { 0 } else { *first.get(&live) };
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
                self.seen.refusals += 1;
                None
            }
            (Err(error), _) => panic!("{error}"),
        }
    }

    fn fingerprint(&self) -> (u64, usize, u64) {
        (self.arena.epoch(), self.arena.len(), self.arena.stats().free_bytes)
    }

    fn record(&mut self, held: impl Held + 'static, pushed: bool, room: Room, bytes: Vec<u8>) {
        let offset = held.offset(&self.arena).unwrap() as usize;
        let held = Box::new(held);
        self.book.add(Record { held, state: State::Live, pushed, offset, room, bytes });
    }
}
