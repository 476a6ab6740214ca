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

/// What a reader keeps in step with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reads {
    /// The packed bytes of each slot.
    Bytes,
    /// Skipped fields too, and whether the value's owners are gone.
    Everything,
}

/// A change costs one bit here, however many readers there are.
#[derive(Debug, Default)]
pub(super) struct Changed {
    pub marks: SlotSet,
    /// The slots whose packed bytes are as they were, but which may differ otherwise.
    pub same_bytes: SlotSet,
    backlogs: Vec<(Backlog, Reads)>,
}

impl Changed {
    pub fn add_reader(&mut self, occupied: &SlotSet, reads: Reads) -> Backlog {
        self.hand_over();
        self.forget_orphans();
        let slots = Arc::new(Mutex::new(occupied.clone()));
        self.backlogs.push((Backlog(Arc::clone(&slots)), reads));
        Backlog(slots)
    }

    pub fn hand_over(&mut self) {
        // A pool of meshes has a reader for each pool of objects, and is asked by each of them.
        if self.marks.first().or(self.same_bytes.first()).is_some() {
            self.forget_orphans();
            for (backlog, reads) in &self.backlogs {
                let mut slots = backlog.slots();
                slots.insert_all(&self.marks);
                if *reads == Reads::Everything {
                    slots.insert_all(&self.same_bytes);
                }
            }
        }
        self.marks.clear();
        self.same_bytes.clear();
    }

    #[inline]
    pub fn make_room(&mut self, index: u32) {
        self.marks.make_room(index);
        self.same_bytes.make_room(index);
    }

    /// Forgets the slots from `count` on, once the readers have learnt that they were emptied.
    pub fn shrink_to(&mut self, count: u32) {
        self.hand_over();
        self.marks.shrink_to(count);
        self.same_bytes.shrink_to(count);
    }

    fn forget_orphans(&mut self) {
        self.backlogs.retain(|(backlog, _)| !backlog.is_orphaned());
    }
}
