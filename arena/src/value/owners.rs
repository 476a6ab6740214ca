//! Counting the owners of values, wherever they are dropped.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::store::Slot;

/// A claim on a slot of one arena, whatever it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub(crate) arena: NonZeroU32,
    pub(crate) slot: Slot,
}

/// The ledgers of the arenas that have inserted a group's pending value. A group is made with no
/// arena at hand, and must still find the owners of such a value.
static LEDGERS: Mutex<BTreeMap<NonZeroU32, Weak<Mutex<Ledger>>>> = Mutex::new(BTreeMap::new());

#[derive(Debug, Default)]
struct Ledger {
    /// By block and index. A hash map would miss the cache twice as often.
    claims: Vec<Vec<Option<Claims>>>,
    /// The slot of each claim that was dropped in this frame. It is counted down at the end, where
    /// no lock keeps the cache misses from overlapping.
    dropped: Vec<Slot>,
}

#[derive(Clone, Debug)]
struct Claims {
    slot: Slot,
    count: u32,
    /// Whether every group that shows the value owns it.
    belongs_to_groups: bool,
}

impl Ledger {
    /// None if the value was never owned, or if it was removed and another is owned in its place.
    fn claims_on(&mut self, slot: Slot) -> Option<&mut Claims> {
        let place = self.claims.get_mut(slot.block as usize)?.get_mut(slot.index as usize)?;
        place.as_mut().filter(|claims| claims.slot == slot)
    }

    /// Counts one more claim on a live value.
    fn add(&mut self, slot: Slot) -> &mut Claims {
        let (block, index) = (slot.block as usize, slot.index as usize);
        self.claims.resize_with(self.claims.len().max(block + 1), Vec::new);
        let places = &mut self.claims[block];
        places.resize(places.len().max(index + 1), None);
        places[index].take_if(|claims| claims.slot != slot);
        let claims =
            places[index].get_or_insert(Claims { slot, count: 0, belongs_to_groups: false });
        claims.count += 1;
        claims
    }

    /// Lets go of a slot's claims, and of its block's table if they were the last.
    fn forget(&mut self, slot: Slot) {
        let places = &mut self.claims[slot.block as usize];
        places[slot.index as usize] = None;
        while places.pop_if(|place| place.is_none()).is_some() {}
        if places.is_empty() {
            *places = Vec::new();
        }
    }

    fn shrink_to_fit(&mut self) {
        while self.claims.pop_if(|places| places.is_empty()).is_some() {}
        self.claims.shrink_to_fit();
        self.dropped.shrink_to_fit();
    }
}

/// Who owns the values of one arena.
#[derive(Debug)]
pub(crate) struct Owners {
    arena: NonZeroU32,
    ledger: Arc<Mutex<Ledger>>,
}

impl Owners {
    pub fn new(arena: NonZeroU32) -> Self {
        Self { arena, ledger: Arc::default() }
    }

    pub fn add(&self, slot: Slot) -> Owner {
        self.ledger.lock().add(slot);
        Owner::new(slot, &self.ledger)
    }

    /// The first owner of a value that no caller has inserted, and so none will remove.
    pub fn add_for_groups(&self, slot: Slot) -> Owner {
        LEDGERS.lock().entry(self.arena).or_insert_with(|| Arc::downgrade(&self.ledger));
        self.ledger.lock().add(slot).belongs_to_groups = true;
        Owner::new(slot, &self.ledger)
    }

    /// Calls `remove` with each slot that has lost its last owner.
    pub fn drain(&self, mut remove: impl FnMut(Slot)) {
        let ledger = &mut *self.ledger.lock();
        let before = ledger.dropped.len();
        while let Some(slot) = ledger.dropped.pop() {
            let Some(claims) = ledger.claims_on(slot) else { continue };
            claims.count -= 1;
            if claims.count == 0 {
                ledger.forget(slot);
                remove(slot);
            }
        }
        // After a spike, and not in a steady frame, whose drops are about as many as the last's.
        if ledger.dropped.capacity() > 4 * before.max(256) {
            ledger.shrink_to_fit();
        }
    }

    pub fn release_idle(&self) {
        self.ledger.lock().shrink_to_fit();
    }
}

impl Drop for Owners {
    fn drop(&mut self) {
        LEDGERS.lock().remove(&self.arena);
    }
}

/// One share in a value. Its clones take no lock.
#[derive(Clone, Debug)]
pub struct Owner {
    _claim: Arc<Claim>,
}

impl Owner {
    /// A share in the value of `key`, if that belongs to the groups that show it.
    pub(crate) fn for_group(key: Key) -> Option<Self> {
        let ledger = LEDGERS.lock().get(&key.arena)?.upgrade()?;
        ledger.lock().claims_on(key.slot).filter(|it| it.belongs_to_groups)?.count += 1;
        Some(Self::new(key.slot, &ledger))
    }

    fn new(slot: Slot, ledger: &Arc<Mutex<Ledger>>) -> Self {
        Self { _claim: Arc::new(Claim { slot, ledger: Arc::downgrade(ledger) }) }
    }
}

#[derive(Debug)]
struct Claim {
    slot: Slot,
    /// Weak, since a value may outlive its arena.
    ledger: Weak<Mutex<Ledger>>,
}

impl Drop for Claim {
    fn drop(&mut self) {
        if let Some(ledger) = self.ledger.upgrade() {
            ledger.lock().dropped.push(self.slot);
        }
    }
}
