//! A set of a pool's slots.

use std::ops::Range;

use crate::plan::{Changes, Marks, ones};

/// The bits of a word.
pub(super) const WORD: u32 = u64::BITS;

/// A bit for each slot. Visiting or clearing it skips 4,096 slots at a time where it has none.
#[derive(Clone, Debug, Default)]
pub(crate) struct SlotSet {
    words: Vec<u64>,
    /// A bit for each word, which is clear only if that word is 0.
    summary: Vec<u64>,
}

impl SlotSet {
    /// Gives the set a word for `index`.
    #[inline]
    pub(super) fn make_room(&mut self, index: u32) {
        let word = (index / WORD) as usize;
        if word >= self.words.len() {
            self.resize(word + 1);
        }
    }

    /// The set must have a word for `index`.
    #[inline(always)]
    pub(super) fn insert(&mut self, index: u32) {
        self.add_to_word(index / WORD, 1 << (index % WORD));
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, index: u32) {
        let word = index / WORD;
        let mask = &mut self.words[word as usize];
        *mask &= !(1 << (index % WORD));
        if *mask == 0 {
            self.summary[(word / WORD) as usize] &= !(1 << (word % WORD));
        }
    }

    #[inline]
    pub fn contains(&self, index: u32) -> bool {
        self.mask(index / WORD) >> (index % WORD) & 1 == 1
    }

    pub fn len(&self) -> usize {
        self.masks().map(|(_, mask)| mask.count_ones() as usize).sum()
    }

    pub fn first(&self) -> Option<u32> {
        self.first_from(0)
    }

    /// One past its last member.
    pub fn end(&self) -> u32 {
        let groups = self.summary.iter().enumerate().rev().filter(|&(_, &used)| used != 0);
        let mut words =
            groups.flat_map(|(group, _)| (0..WORD).rev().map(move |it| group as u32 * WORD + it));
        let last = words.find(|&word| self.mask(word) != 0);
        last.map_or(0, |word| (word + 1) * WORD - self.mask(word).leading_zeros())
    }

    /// Each group of 64 slots that has a member: its first slot, and a bit for each member.
    #[inline]
    pub fn masks(&self) -> impl Iterator<Item = (u32, u64)> {
        let mut words = self.all_words();
        std::iter::from_fn(move || self.next_mask(&mut words))
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.masks().flat_map(|(first, mask)| ones(mask).map(move |bit| first + bit))
    }

    /// Adds one item of [`masks`](Self::masks).
    #[inline]
    pub fn insert_mask(&mut self, first: u32, mask: u64) {
        self.make_room(first);
        self.add_to_word(first / WORD, mask);
    }

    /// Adds `index`, whether or not the set has a word for it.
    #[inline]
    pub fn add(&mut self, index: u32) {
        self.insert_mask(index, 1 << (index % WORD));
    }

    pub fn insert_all(&mut self, other: &Self) {
        other.masks().for_each(|(first, mask)| self.insert_mask(first, mask));
    }

    pub fn clear(&mut self) {
        for (words, used) in self.words.chunks_mut(WORD as usize).zip(&mut self.summary) {
            ones(std::mem::take(used)).for_each(|word| words[word as usize] = 0);
        }
    }

    /// Drops the slots from `count` on.
    pub fn truncate(&mut self, count: u32) {
        let words = count.div_ceil(WORD);
        truncate_bits(&mut self.words, count);
        truncate_bits(&mut self.summary, words);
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

    /// Truncates it, and gives the memory back.
    pub(super) fn shrink_to(&mut self, count: u32) {
        self.truncate(count);
        self.words.shrink_to_fit();
        self.summary.shrink_to_fit();
    }

    /// The members among the 64 slots of `word`.
    #[inline]
    pub(super) fn mask(&self, word: u32) -> u64 {
        self.words.get(word as usize).copied().unwrap_or(0)
    }

    pub(super) fn all_words(&self) -> Range<u32> {
        0..self.words.len() as u32
    }

    /// The first item of [`masks`](Self::masks) within `words`, which then start behind it.
    #[inline]
    pub(super) fn next_mask(&self, words: &mut Range<u32>) -> Option<(u32, u64)> {
        while let Some(word) = words.next() {
            let mask = self.words[word as usize];
            if mask != 0 {
                return Some((word * WORD, mask));
            }
            let later = self.summary[(word / WORD) as usize] >> (word % WORD) >> 1;
            words.start += later.trailing_zeros().min(WORD - 1 - word % WORD);
        }
        None
    }

    /// The first member, if none lies below `lowest`.
    #[inline]
    pub(super) fn first_from(&self, lowest: u32) -> Option<u32> {
        let (first, mask) = self.next_mask(&mut (lowest / WORD..self.all_words().end))?;
        Some(first + mask.trailing_zeros())
    }

    /// The words, for a caller that adds only members of `allowed`.
    pub(super) fn words_mut(&mut self, allowed: &Self) -> &mut [u64] {
        self.summary.iter_mut().zip(&allowed.summary).for_each(|(used, more)| *used |= more);
        &mut self.words
    }

    #[inline(always)]
    fn add_to_word(&mut self, word: u32, mask: u64) {
        self.words[word as usize] |= mask;
        self.summary[(word / WORD) as usize] |= 1 << (word % WORD);
    }

    fn resize(&mut self, words: usize) {
        self.words.resize(words, 0);
        self.summary.resize(words.div_ceil(WORD as usize), 0);
    }
}

fn truncate_bits(words: &mut Vec<u64>, count: u32) {
    words.truncate(count.div_ceil(WORD) as usize);
    if let Some(last) = words.get_mut((count / WORD) as usize) {
        *last &= (1 << (count % WORD)) - 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_reads_only_the_words_that_the_summary_names() {
        let mut set = SlotSet::default();
        set.make_room(999_999);
        (0..1_000_000).for_each(|index| set.insert(index));
        (0..1_000_000).filter(|index| index % 10_000 != 70).for_each(|index| set.remove(index));
        assert_eq!(set.summary.iter().map(|used| used.count_ones()).sum::<u32>(), 100);

        // Members that only a search of every word would find. Each 64th word is always read.
        let unnamed = set.words.iter_mut().enumerate().filter(|(at, _)| at % 64 != 0);
        let kept = |word: usize| word > 0 && (word * 64 + 63 - 70) % 10_000 < 64;
        let hidden = unnamed.filter(|&(at, _)| at > 1 && !kept(at) && !kept(at - 1));
        assert!(hidden.map(|(_, word)| *word = !0).count() > 15_000);
        assert_eq!(set.len(), 100);
    }
}
