//! Finding the lists that a change to their pool spoils.

use smallvec::SmallVec;

use super::placed::{Entry, Start};
use crate::pool::SlotSet;
use crate::store::FastMap;

/// Filing an index costs about as much as looking at it this many times.
const SEARCHES_BEFORE_FILING: u32 = 16;

/// This frame's lists of one copy of a pool, by their positions among all lists.
///
/// A mirror searches them once. A program that changes and lists node after node would search them
/// thousands of times, so they are then filed under their slots.
#[derive(Debug, Default)]
pub(super) struct Listings {
    unfiled: Vec<usize>,
    by_slot: FastMap<u32, SmallVec<[usize; 2]>>,
    searches: u32,
}

impl Listings {
    pub fn add(&mut self, position: usize) {
        self.unfiled.push(position);
    }

    /// Whether none is left for sure. A filed list counts even when it has expired.
    pub fn is_empty(&self) -> bool {
        self.unfiled.is_empty() && self.by_slot.is_empty()
    }

    /// Those that show one of `changed`. Some may come twice.
    pub fn showing(
        &mut self,
        changed: &SlotSet,
        entries: &[Entry],
        log: &[u32],
    ) -> SmallVec<[usize; 8]> {
        let start_of = |position: usize| entries[position].placed().map(|list| &list.start);
        let mut found = SmallVec::new();
        self.searches = self.searches.saturating_add(1);
        if self.searches > SEARCHES_BEFORE_FILING {
            self.unfiled.retain(|&position| {
                let Some(Start::Indices { logged, .. }) = start_of(position) else { return true };
                for &slot in &log[logged.clone()] {
                    self.by_slot.entry(slot).or_default().push(position);
                }
                false
            });
            for slot in changed.iter() {
                let Some(lists) = self.by_slot.get_mut(&slot) else { continue };
                lists.retain(|&mut position| start_of(position).is_some());
                found.extend_from_slice(lists);
            }
        }
        found.extend(self.unfiled.iter().copied().filter(|&position| match start_of(position) {
            Some(Start::Indices { logged, .. }) => {
                log[logged.clone()].iter().any(|&slot| changed.contains(slot))
            }
            Some(Start::Culled { shown, .. }) => shown.iter().any(|slot| changed.contains(slot)),
            _ => false,
        }));
        found
    }

    pub fn forget_expired(&mut self, entries: &[Entry]) {
        self.unfiled.retain(|&position| entries[position].placed().is_some());
    }

    pub fn clear(&mut self) {
        if self.by_slot.is_empty() {
            self.by_slot.shrink_to_fit();
        }
        self.by_slot.clear();
        self.unfiled.clear();
        self.searches = 0;
    }
}
