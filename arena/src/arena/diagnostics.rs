//! A look inside, for benchmarks and debug views. Needs the `diagnostics` feature.

use std::ops::Range;

use super::state::Arena;
pub use crate::plan::Costs;
use crate::plan::Route;
use crate::store::Lifetime;

/// What a part of the buffer holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SlotState {
    /// An inserted value that the GPU has.
    Live,
    /// An inserted value that the next flush will send.
    Dirty,
    /// A value pushed this frame.
    Pushed,
    /// A value removed this frame.
    Removed,
    /// Nothing. The unused capacity of a batch counts too.
    Free,
}

/// A look inside. These calls need the `diagnostics` feature.
impl Arena {
    /// Makes every flush take `route`, or gives the choice back to the planner.
    ///
    /// A scatter that the device cannot run falls back to copies, and merged copies that come to a
    /// single copy are reported as [`Route::OneCopy`].
    pub fn force_route(&mut self, route: Option<Route>) {
        self.uploader.pricing.forced = route;
    }

    /// The planner's cost model, to read or to override. It is chosen for the device, and
    /// [`rebuild`](Self::rebuild) chooses it again.
    pub fn costs_mut(&mut self) -> &mut Costs {
        &mut self.uploader.pricing.costs
    }

    /// The whole buffer, as consecutive ranges of bytes in different states.
    pub fn slot_map(&self) -> Vec<(Range<u32>, SlotState)> {
        let mut used = Vec::new();
        for allocation in self.store.allocations() {
            for slot in allocation.slots {
                let state = match allocation.lifetime {
                    None => SlotState::Removed,
                    Some(Lifetime::Frame) => SlotState::Pushed,
                    Some(_) if allocation.block.is_dirty(slot..slot + 1) => SlotState::Dirty,
                    Some(_) => SlotState::Live,
                };
                let geometry = allocation.block.geometry;
                extend(&mut used, geometry.offset_of(slot)..geometry.offset_of(slot + 1), state);
            }
        }
        used.sort_unstable_by_key(|(range, _)| range.start);

        let (mut map, mut end) = (Vec::new(), 0);
        for (range, state) in used {
            extend(&mut map, end..range.start, SlotState::Free);
            end = range.end;
            extend(&mut map, range, state);
        }
        extend(&mut map, end..self.store.capacity(), SlotState::Free);
        map
    }
}

fn extend(map: &mut Vec<(Range<u32>, SlotState)>, range: Range<u32>, state: SlotState) {
    match map.last_mut() {
        _ if range.is_empty() => {}
        Some((last, last_state)) if last.end == range.start && *last_state == state => {
            last.end = range.end;
        }
        _ => map.push((range, state)),
    }
}
