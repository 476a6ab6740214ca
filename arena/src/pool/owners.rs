//! Which of a pool's values are owned, and which have lost their owners.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::slot_set::SlotSet;

/// What the owners of one value share.
#[derive(Debug)]
pub(super) struct Claim {
    index: u32,
    inbox: Arc<Inbox>,
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut slots = self.inbox.slots.lock();
        slots.push(self.index);
        self.inbox.has_news.store(true, Ordering::Release);
    }
}

/// The slots whose claims were dropped. One may have gone to another value since.
#[derive(Debug, Default)]
struct Inbox {
    slots: Mutex<Vec<u32>>,
    /// Whether a claim was dropped since the pool last removed such values.
    has_news: AtomicBool,
}

/// The values that have no owner left, but are still in their slots.
#[derive(Clone, Debug, Default)]
pub(super) struct Dropped {
    pub slots: SlotSet,
    pub count: usize,
}

#[derive(Debug, Default)]
pub(super) struct Owners {
    /// By slot, as far as the last that was ever owned.
    claims: Vec<Option<Weak<Claim>>>,
    inbox: Arc<Inbox>,
    /// What the pool has taken from the inbox, and has yet to deal with.
    taken: Vec<u32>,
    /// An iterator keeps the one that it started with.
    dropped: Mutex<Arc<Dropped>>,
    /// Those of them that the pool's readers have not been told of.
    pub untold: Mutex<SlotSet>,
}

impl Owners {
    /// A share in the value in a slot, unless it has had owners and lost them.
    #[inline]
    pub fn share(&mut self, index: u32) -> Option<Arc<Claim>> {
        if self.claims.len() <= index as usize {
            self.claims.resize(index as usize + 1, None);
        }
        let known = &mut self.claims[index as usize];
        if let Some(claim) = known {
            return claim.upgrade();
        }
        let claim = Arc::new(Claim { index, inbox: Arc::clone(&self.inbox) });
        *known = Some(Arc::downgrade(&claim));
        Some(claim)
    }

    #[inline]
    pub fn has_news(&self) -> bool {
        self.inbox.has_news.load(Ordering::Acquire)
    }

    #[inline]
    pub fn is_dropped(&self, index: u32) -> bool {
        let claim = self.claims.get(index as usize).and_then(Option::as_ref);
        claim.is_some_and(|claim| claim.strong_count() == 0)
    }

    /// Those that have been dropped by now.
    pub fn dropped(&self) -> Arc<Dropped> {
        let mut known = self.dropped.lock();
        for index in self.inbox.slots.lock().drain(..) {
            if self.is_dropped(index) && !known.slots.contains(index) {
                let Dropped { slots, count } = Arc::make_mut(&mut known);
                slots.add(index);
                *count += 1;
                self.untold.lock().add(index);
            }
        }
        Arc::clone(&known)
    }

    /// The slot of a value without owners, which the pool must then empty. Only once there is none
    /// does it end the news, so a destructor that panics loses nothing.
    pub fn next_dropped(&mut self) -> Option<u32> {
        loop {
            while let Some(index) = self.taken.pop() {
                if self.is_dropped(index) {
                    return Some(index);
                }
            }
            let known = self.dropped.get_mut();
            if known.count > 0 {
                self.taken.extend(known.slots.iter());
                continue;
            }
            let mut inbox = self.inbox.slots.lock();
            if inbox.is_empty() {
                self.inbox.has_news.store(false, Ordering::Release);
                return None;
            }
            std::mem::swap(&mut self.taken, &mut inbox);
        }
    }

    /// Frees a slot of its owners, whose drop then means nothing.
    #[inline]
    pub fn forget(&mut self, index: u32) {
        let Some(Some(_)) = self.claims.get_mut(index as usize).map(Option::take) else { return };
        let known = self.dropped.get_mut();
        if known.slots.contains(index) {
            let Dropped { slots, count } = Arc::make_mut(known);
            slots.remove(index);
            *count -= 1;
        }
    }

    /// Gives back what the slots from `count` on took. None of them has a value.
    pub fn shrink_to(&mut self, count: u32) {
        self.claims.truncate(count as usize);
        self.claims.shrink_to_fit();
        self.taken.shrink_to_fit();
        self.untold.get_mut().shrink_to(count);
        self.inbox.slots.lock().shrink_to_fit();
        Arc::make_mut(self.dropped.get_mut()).slots.shrink_to(count);
    }
}
