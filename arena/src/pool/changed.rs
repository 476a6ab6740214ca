//! Handing a pool's changes to each of those that keep something in step with it.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use super::slot_set::SlotSet;

/// The slots that have changed since one reader, such as an arena's copy, last took them.
#[derive(Debug)]
pub(crate) struct Backlog(Arc<Mutex<SlotSet>>);

impl Backlog {
    /// What the pool has handed over so far. The reader clears it once it has dealt with it.
    pub fn slots(&self) -> MutexGuard<'_, SlotSet> {
        self.0.lock()
    }

    /// Whether the other end is gone: for a reader, the pool.
    pub fn is_orphaned(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }
}

/// A change costs one bit here, however many readers there are.
#[derive(Debug, Default)]
pub(super) struct Changed {
    pub marks: SlotSet,
    backlogs: Vec<Backlog>,
}

impl Changed {
    pub fn add_reader(&mut self, occupied: &SlotSet) -> Backlog {
        self.hand_over();
        let slots = Arc::new(Mutex::new(occupied.clone()));
        self.backlogs.push(Backlog(Arc::clone(&slots)));
        Backlog(slots)
    }

    pub fn hand_over(&mut self) {
        self.backlogs.retain(|backlog| !backlog.is_orphaned());
        self.backlogs.iter().for_each(|backlog| backlog.slots().insert_all(&self.marks));
        self.marks.clear();
    }
}
