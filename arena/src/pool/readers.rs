//! What an arena needs of a pool, to keep a copy of it or to list it.

use std::any::type_name;
use std::borrow::Borrow;

use super::changed::{Backlog, Reads};
use super::collection::Pool;
use super::id::Id;
use super::identity::Identity;
use super::slot_set::SlotSet;
use crate::error::{Error, Result};

/// The memory for a list's indices grows by a page.
const INDICES_AT_ONCE: usize = 1024;

const CACHE_LINE: usize = 64;

/// Past this much of a value, the processor sees for itself what comes next.
const PREFETCHED_BYTES: usize = 256;

impl<T> Pool<T> {
    /// The value in a slot, which may lie past the last. One whose owners are gone is still here,
    /// though [`id_at`](Self::id_at) leaves it out.
    #[inline(always)]
    pub(crate) fn at(&self, index: u32) -> Option<&T> {
        self.slots.get(index as usize)?.as_ref()
    }

    /// The id of what [`at`](Self::at) finds.
    #[inline]
    pub(crate) fn stored_id_at(&self, index: u32) -> Option<Id<T>> {
        self.occupied.contains(index).then(|| self.generations.id(index))
    }

    /// Starts to bring a slot into the cache, or the start of a large one. It need not exist.
    #[inline(always)]
    pub(crate) fn prefetch(&self, index: u32) {
        let slot = self.slots.as_ptr().wrapping_add(index as usize).cast::<u8>();
        let last = size_of::<Option<T>>().clamp(1, PREFETCHED_BYTES) - 1;
        for offset in (0..last).step_by(CACHE_LINE).chain([last]) {
            branches::prefetch_read_data::<u8, 0>(slot.wrapping_add(offset));
        }
    }

    pub(crate) fn identity(&self) -> Identity {
        self.generations.identity()
    }

    /// The slots in which [`at`](Self::at) finds a value.
    pub(crate) fn occupied(&self) -> &SlotSet {
        &self.occupied
    }

    /// A backlog that starts with every value, and gains each later change: one of a skipped field
    /// too, and the drop of a value's last owner.
    pub(crate) fn add_reader(&self) -> Backlog {
        self.changed.lock().add_reader(&self.occupied, Reads::Everything)
    }

    /// A backlog that starts with every value, and gains each slot whose packed bytes may differ.
    pub(crate) fn add_reader_of_bytes(&self) -> Backlog {
        self.changed.lock().add_reader(&self.occupied, Reads::Bytes)
    }

    /// Brings every backlog up to date. None may be locked.
    pub(crate) fn hand_over_changes(&self) {
        let mut changed = self.changed.lock();
        if let Some(owners) = self.owners.as_ref().filter(|owners| owners.has_news()) {
            owners.dropped();
            let mut untold = owners.untold.lock();
            changed.same_bytes.insert_all(&untold);
            untold.clear();
        }
        changed.hand_over();
    }

    /// Writes the indices of `ids` to `memory` from `start` on, unless the pool lacks one of them.
    /// Returns where they end. It stops soon after `most`, since `ids` may be endless.
    #[inline(always)]
    pub(crate) fn find_indices(
        &self,
        mut ids: impl Iterator<Item: Borrow<Id<T>>>,
        memory: &mut Vec<u32>,
        start: usize,
        most: usize,
    ) -> Result<usize> {
        let mut len = start;
        loop {
            match fill(&mut memory[len..], &mut ids, self.generations.checker()) {
                Ok(count) => len += count,
                Err((id, count)) => return Err(self.refuse_listed(id, len + count - start)),
            }
            if len < memory.len() || len - start > most {
                return Ok(len);
            }
            memory.try_reserve(INDICES_AT_ONCE).map_err(|_| no_memory(len - start))?;
            memory.resize(len + INDICES_AT_ONCE, 0);
        }
    }

    #[cold]
    fn refuse_listed(&self, id: Id<T>, position: usize) -> Error {
        let (position, foreign) = (position as u64, !self.generations.issued(id));
        Error::DeadId { pool: type_name::<T>(), position, index: id.index(), foreign }
    }
}

/// Counts the indices that it writes, up to a dead id. On its own, and filling a slice where it
/// could push, the loop stays in registers.
#[inline(never)]
fn fill<T>(
    places: &mut [u32],
    ids: &mut impl Iterator<Item: Borrow<Id<T>>>,
    is_live: impl Fn(Id<T>) -> bool,
) -> Result<usize, (Id<T>, usize)> {
    for (count, place) in places.iter_mut().enumerate() {
        let Some(id) = ids.next().map(|id| *id.borrow()) else { return Ok(count) };
        if !is_live(id) {
            return Err((id, count));
        }
        *place = id.index();
    }
    Ok(places.len())
}

#[cold]
fn no_memory(ids: usize) -> Error {
    let problem = |_| format!("this program has no memory for a list of more than {ids} ids");
    Error::out_of_range(
        "ids of a list",
        ids + 1,
        0..ids + 1,
        "split it, and see that it ends",
        problem,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_reader_of_everything_learns_of_an_equal_value_and_of_a_drop() {
        let mut pool = Pool::new();
        let (equal, owned) = (pool.insert(1_u32), pool.insert_owned(2));
        pool.insert(3);
        let readers = [pool.add_reader(), pool.add_reader_of_bytes()];
        let news = |pool: &Pool<u32>| {
            pool.hand_over_changes();
            readers.each_ref().map(|reader| std::mem::take(&mut *reader.slots()).len())
        };
        assert_eq!(news(&pool), [3, 3]);
        pool.set_if_changed(equal, 1);
        drop(owned);
        assert_eq!([news(&pool), news(&pool)], [[2, 0], [0, 0]]);
    }
}
