//! A set of a pool's slots.

use crate::plan::{Changes, Marks};

/// A bit for each slot.
#[derive(Clone, Debug, Default)]
pub(crate) struct SlotSet {
    pub(super) words: Vec<u64>,
    /// False only if no bit is set, which spares an unchanged pool the search.
    pub(super) maybe_any: bool,
}

impl SlotSet {
    /// The set must have a word for `index`.
    #[inline(always)]
    pub(super) fn insert(&mut self, index: u32) {
        self.words[(index / u64::BITS) as usize] |= 1 << (index % u64::BITS);
        self.maybe_any = true;
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, index: u32) {
        self.words[(index / u64::BITS) as usize] &= !(1 << (index % u64::BITS));
    }

    #[inline]
    pub fn contains(&self, index: u32) -> bool {
        let word = self.words.get((index / u64::BITS) as usize);
        word.is_some_and(|word| word >> (index % u64::BITS) & 1 == 1)
    }

    pub fn len(&self) -> usize {
        self.masks().map(|(_, mask)| mask.count_ones() as usize).sum()
    }

    /// Each group of 64 slots that has a member: its first slot, and a bit for each member.
    #[inline]
    pub fn masks(&self) -> impl Iterator<Item = (u32, u64)> {
        let words = if self.maybe_any { &self.words[..] } else { &[] };
        (0..).step_by(u64::BITS as usize).zip(words.iter().copied()).filter(|&(_, mask)| mask != 0)
    }

    /// Adds one item of [`masks`](Self::masks).
    pub fn insert_mask(&mut self, first: u32, mask: u64) {
        let word = (first / u64::BITS) as usize;
        self.words.resize(self.words.len().max(word + 1), 0);
        self.words[word] |= mask;
        self.maybe_any = true;
    }

    pub fn insert_all(&mut self, other: &Self) {
        if other.maybe_any {
            self.words.resize(self.words.len().max(other.words.len()), 0);
            self.words.iter_mut().zip(&other.words).for_each(|(word, more)| *word |= more);
            self.maybe_any = true;
        }
    }

    pub fn clear(&mut self) {
        if std::mem::take(&mut self.maybe_any) {
            self.words.fill(0);
        }
    }

    /// Drops the slots from `count` on.
    pub fn truncate(&mut self, count: u32) {
        self.words.truncate(count.div_ceil(u64::BITS) as usize);
        if let Some(last) = self.words.get_mut((count / u64::BITS) as usize) {
            *last &= (1 << (count % u64::BITS)) - 1;
        }
    }

    /// Lists its slots, of `size` bytes each, as the changes of an upload.
    pub fn list(&self, size: u32, changes: &mut Changes) {
        changes.clear();
        changes.values.extend(self.masks().map(|(first, mask)| Marks {
            offset: first * size,
            stride: size,
            size,
            mask,
            block: 0,
            first,
        }));
        changes.count();
    }
}
