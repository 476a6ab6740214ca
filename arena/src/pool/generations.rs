//! Issuing ids, and telling the live ones from all others.

use parking_lot::Mutex;

use super::id::{INDEX_BITS, Id, NUMBER_BITS};

/// The generation of a slot that is used up. No id has it.
const RETIRED: u16 = u16::MAX;

/// A number is not given to a pool that would start with less than half of the generations.
const LATEST_START: u16 = u16::MAX / 2;

/// Tells a pool from every other that the process ever has.
///
/// A dropped pool's number is used again, so that few bits serve for good. Its heir starts above
/// every generation that it issued, and so refuses all of its ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Identity {
    pub number: u32,
    first_generation: u16,
}

struct Identities {
    last_number: u32,
    unused: Vec<Identity>,
}

static IDENTITIES: Mutex<Identities> =
    Mutex::new(Identities { last_number: 0, unused: Vec::new() });

#[derive(Debug)]
pub(super) struct Generations {
    pub identity: Identity,
    /// For a slot with a value, the generation of its id. For a vacant one, that of its next id,
    /// which nobody holds yet. So one comparison checks an id, in a table small enough for the cache.
    pub by_slot: Vec<u16>,
}

impl Generations {
    pub fn new() -> Self {
        let Identities { last_number, unused } = &mut *IDENTITIES.lock();
        let identity = unused.pop().unwrap_or_else(|| {
            assert!(
                *last_number + 1 < 1 << NUMBER_BITS,
                "{last_number} pools are the most at a time"
            );
            *last_number += 1;
            Identity { number: *last_number, first_generation: 0 }
        });
        Self { identity, by_slot: Vec::new() }
    }

    /// Tells whether an id is live. It holds all that it needs, so that a loop reloads nothing.
    #[inline(always)]
    pub fn checker<T>(&self) -> impl Fn(Id<T>) -> bool {
        let (number, by_slot) = (self.identity.number, &self.by_slot[..]);
        move |id| id.pool() == number && by_slot.get(id.index() as usize) == Some(&id.generation())
    }

    pub fn issued<T>(&self, id: Id<T>) -> bool {
        id.pool() == self.identity.number && id.generation() >= self.identity.first_generation
    }

    #[inline]
    pub fn id<T>(&self, index: u32) -> Id<T> {
        Id::new(index, self.by_slot[index as usize], self.identity.number)
    }

    /// Returns the new slot's index.
    #[inline]
    pub fn add_slot(&mut self) -> u32 {
        let index = self.by_slot.len() as u32;
        assert!(index < 1 << INDEX_BITS, "{index} slots are the most that a pool can have");
        self.by_slot.push(self.identity.first_generation);
        index
    }

    /// Kills a slot's id, and says whether the slot can have another.
    #[inline]
    pub fn advance(&mut self, index: u32) -> bool {
        let generation = &mut self.by_slot[index as usize];
        *generation += 1;
        *generation != RETIRED
    }
}

impl Drop for Generations {
    fn drop(&mut self) {
        let newest = self.by_slot.iter().copied().fold(self.identity.first_generation, u16::max);
        if newest < LATEST_START {
            IDENTITIES
                .lock()
                .unused
                .push(Identity { first_generation: newest + 1, ..self.identity });
        }
    }
}
