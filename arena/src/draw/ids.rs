//! The id of each slot of a pool, by which a shader tells a live id from a dead one.

use crate::plan::{Changes, Marks, ROW, Span, ones};
use crate::pool::{INDEX_SHIFT, Pool, SlotSet};
use crate::upload::{Out, Source};

/// An upload moves whole rows.
pub(super) const IDS_IN_A_ROW: u32 = ROW / size_of::<u64>() as u32;

/// A pool's ids as an array of `vec2u`, with zeros for a vacant slot.
pub(super) struct Ids<'a, T>(pub &'a Pool<T>);

impl<T> Ids<'_, T> {
    fn at(&self, index: u32) -> u64 {
        self.0.stored_id_at(index).map_or(0, |id| id.bits())
    }

    fn put_row(&self, row: u32, out: &mut Out<'_>) {
        let first = row * IDS_IN_A_ROW;
        (first..first + IDS_IN_A_ROW).for_each(|index| out.put(&self.at(index).to_le_bytes()));
    }
}

impl<T> Source for Ids<'_, T> {
    const HOLDS_VALUES: bool = false;

    fn write_span(&self, span: Span, out: &mut Out<'_>) {
        (span.start / ROW..span.end / ROW).for_each(|row| self.put_row(row, out));
    }

    fn write_values(&self, values: &[Marks], out: &mut Out<'_>) {
        for marks in values {
            ones(marks.mask).for_each(|row| self.put_row(marks.first + row, out));
        }
    }
}

/// What the GPU has been sent of them. Most changes to a value leave its id alone.
#[derive(Debug, Default)]
pub(super) struct SentIds {
    by_slot: Vec<u64>,
    /// Kept for its memory.
    rows: SlotSet,
}

impl SentIds {
    /// Lists the rows in which one of `slots` has another id now.
    pub fn list_changes<T>(&mut self, ids: &Ids<'_, T>, slots: &SlotSet, changes: &mut Changes) {
        self.rows.clear();
        for index in slots.iter() {
            if self.by_slot.get(index as usize).copied().unwrap_or(0) != ids.at(index) {
                self.rows.add(index / IDS_IN_A_ROW);
            }
        }
        self.rows.list(ROW, changes);
    }

    /// Notes that the rows which were last listed are on their way.
    pub fn commit<T>(&mut self, ids: &Ids<'_, T>) {
        for row in self.rows.iter() {
            let slots = row * IDS_IN_A_ROW..(row + 1) * IDS_IN_A_ROW;
            self.by_slot.resize(self.by_slot.len().max(slots.end as usize), 0);
            slots.for_each(|index| self.by_slot[index as usize] = ids.at(index));
        }
    }

    /// Assumes that the GPU has something else in these slots: the id of a neighbour, say.
    pub fn lose(&mut self, first: u32, mask: u64) {
        for index in ones(mask).map(|slot| first + slot) {
            if let Some(sent) = self.by_slot.get_mut(index as usize) {
                *sent = u64::from(index ^ 1) << INDEX_SHIFT | 1;
            }
        }
    }
}
