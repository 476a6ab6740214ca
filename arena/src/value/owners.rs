//! Counting the owners of values, wherever they are dropped.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::store::{FastMap, Slot};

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
    claims: FastMap<Slot, Claims>,
    /// The slots whose count has been down to 0 since the frame began.
    dropped: Vec<Slot>,
}

#[derive(Debug, Default)]
struct Claims {
    count: usize,
    /// Whether every group that shows the value owns it.
    belongs_to_groups: bool,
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
        self.ledger.lock().claims.entry(slot).or_default().count += 1;
        Owner::new(slot, &self.ledger)
    }

    /// The first owner of a value that no caller has inserted, and so none will remove.
    pub fn add_for_groups(&self, slot: Slot) -> Owner {
        LEDGERS.lock().entry(self.arena).or_insert_with(|| Arc::downgrade(&self.ledger));
        self.ledger.lock().claims.insert(slot, Claims { count: 1, belongs_to_groups: true });
        Owner::new(slot, &self.ledger)
    }

    /// Calls `remove` with each slot that has lost its last owner.
    pub fn drain(&self, mut remove: impl FnMut(Slot)) {
        let Ledger { claims, dropped } = &mut *self.ledger.lock();
        let before = dropped.len();
        for slot in dropped.drain(..) {
            if claims.get(&slot).is_some_and(|claims| claims.count == 0) {
                claims.remove(&slot);
                remove(slot);
            }
        }
        // After a spike, and not in a steady frame, whose drops are about as many as the last's.
        if dropped.capacity() > 4 * (before + claims.len()).max(256) {
            dropped.shrink_to_fit();
            claims.shrink_to_fit();
        }
    }

    pub fn release_idle(&self) {
        let Ledger { claims, dropped } = &mut *self.ledger.lock();
        dropped.shrink_to_fit();
        claims.shrink_to_fit();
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
        ledger.lock().claims.get_mut(&key.slot).filter(|it| it.belongs_to_groups)?.count += 1;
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
        let Some(ledger) = self.ledger.upgrade() else { return };
        let Ledger { claims, dropped } = &mut *ledger.lock();
        let count = &mut claims.get_mut(&self.slot).expect("a claim is counted").count;
        *count -= 1;
        if *count == 0 {
            dropped.push(self.slot);
        }
    }
}
