//! A set of slot numbers.

use std::ops::Range;

/// One bit per slot of a block.
#[derive(Debug, Default)]
pub(crate) struct Bits {
    /// All of a slab's, so that marking one follows no pointer.
    first: u64,
    rest: Box<[u64]>,
}

impl Bits {
    pub fn new(slots: u32) -> Self {
        Self { first: 0, rest: vec![0; slots.saturating_sub(1) as usize / 64].into() }
    }

    #[inline]
    pub fn insert(&mut self, slot: u32) {
        if slot < 64 {
            self.first |= 1 << slot;
        } else {
            self.rest[slot as usize / 64 - 1] |= 1 << (slot % 64);
        }
    }

    #[inline]
    pub fn contains(&self, slot: u32) -> bool {
        self.word(slot as usize / 64) >> (slot % 64) & 1 == 1
    }

    pub fn insert_all(&mut self, slots: Range<u32>) {
        masks(slots).for_each(|(word, mask)| *self.word_mut(word) |= mask);
    }

    #[inline]
    pub fn remove_all(&mut self, slots: Range<u32>) {
        masks(slots).for_each(|(word, mask)| *self.word_mut(word) &= !mask);
    }

    #[inline]
    pub fn any_in(&self, slots: Range<u32>) -> bool {
        masks(slots).any(|(word, mask)| self.word(word) & mask != 0)
    }

    pub fn clear(&mut self) {
        self.first = 0;
        self.rest.fill(0);
    }

    #[inline]
    pub fn count(&self) -> u32 {
        self.rest.iter().fold(self.first.count_ones(), |sum, word| sum + word.count_ones())
    }

    /// Calls `visit` with runs of members, in order. No run crosses a multiple of 64.
    #[inline]
    pub fn for_each_run(&self, mut visit: impl FnMut(Range<u32>)) {
        for word in 0..self.rest.len() + 1 {
            let base = word as u32 * 64;
            runs(self.word(word)).for_each(|run| visit(base + run.start..base + run.end));
        }
    }

    /// Like [`for_each_run`](Self::for_each_run), for those of `slots` that are not members.
    #[inline]
    pub fn for_each_gap(&self, slots: Range<u32>, mut visit: impl FnMut(Range<u32>)) {
        for (word, mask) in masks(slots) {
            let base = word as u32 * 64;
            runs(!self.word(word) & mask).for_each(|run| visit(base + run.start..base + run.end));
        }
    }

    #[inline]
    fn word(&self, index: usize) -> u64 {
        index.checked_sub(1).map_or(self.first, |index| self.rest[index])
    }

    #[inline]
    fn word_mut(&mut self, index: usize) -> &mut u64 {
        index.checked_sub(1).map_or(&mut self.first, |index| &mut self.rest[index])
    }
}

/// The runs of set bits in `word`, lowest first.
#[inline]
pub(crate) fn runs(mut word: u64) -> impl Iterator<Item = Range<u32>> {
    std::iter::from_fn(move || {
        (word != 0).then(|| {
            // Adding the lowest set bit carries through its run and stops just past the end.
            let carried = word.wrapping_add(word & word.wrapping_neg());
            let run = word.trailing_zeros()..carried.trailing_zeros();
            word &= carried;
            run
        })
    })
}

/// The words that hold `bits`, each with the mask of those it holds.
#[inline]
pub(crate) fn masks(bits: Range<u32>) -> impl Iterator<Item = (usize, u64)> {
    let mut next = bits.start;
    std::iter::from_fn(move || {
        (next < bits.end).then(|| {
            let (word, shift) = (next / 64, next % 64);
            let len = (bits.end - next).min(64 - shift);
            next += len;
            (word as usize, (u64::MAX >> (64 - len)) << shift)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_reach_both_ends_of_a_word() {
        assert_eq!(runs(0).count(), 0);
        assert_eq!(runs(u64::MAX).next(), Some(0..64));
        assert_eq!(runs(1 << 63 | 0b1101).collect::<Vec<_>>(), [0..1, 2..4, 63..64]);
    }

    #[test]
    fn ranges_cross_words() {
        let mut bits = Bits::new(200);
        bits.insert_all(60..130);
        bits.remove_all(62..66);
        let mut seen = Vec::new();
        bits.for_each_run(|run| seen.push(run));
        assert_eq!(seen, [60..62, 66..128, 128..130]);
        seen.clear();
        bits.for_each_gap(50..140, |gap| seen.push(gap));
        assert_eq!(seen, [50..60, 62..64, 64..66, 130..140]);
        assert_eq!(bits.count(), 66);
        assert!(bits.any_in(0..61) && !bits.any_in(62..66) && !bits.any_in(130..200));
    }
}
