//! Visiting a pool's values.

use std::fmt;
use std::iter::FusedIterator;
use std::ops::Range;
use std::slice;
use std::sync::Arc;

use super::collection::Pool;
use super::generations::Generations;
use super::id::Id;
use super::owners::Dropped;
use super::slot_set::{SlotSet, WORD};

impl<T> Pool<T> {
    /// Every value with its id, by rising index.
    #[inline]
    pub fn iter(&self) -> Iter<'_, T> {
        let dropped = self.dropped();
        let left = self.len_without(dropped.as_deref());
        let indices = Indices::new(&self.occupied, self.occupied.all_words(), dropped);
        Iter { indices, slots: &self.slots, generations: &self.generations, left }
    }

    /// Like [`iter`](Self::iter). Each value that it yields counts as changed.
    #[inline]
    pub fn iter_mut(&mut self) -> IterMut<'_, T> {
        self.remove_dropped();
        let changed = self.changed.get_mut().marks.words_mut(&self.occupied);
        IterMut::new(&mut self.slots, changed, 0, &self.occupied, &self.generations)
    }

    /// The id of every value, by rising index.
    #[inline]
    pub fn ids(&self) -> impl ExactSizeIterator<Item = Id<T>> + Clone {
        // Not through the values, which would bring each into the cache.
        let Iter { mut indices, generations, left, .. } = self.iter();
        (0..left).map(move |_| generations.id(indices.next().expect("they were counted")))
    }

    /// Every value, by rising index.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &T> + Clone {
        self.iter().map(|(_, value)| value)
    }

    /// Like [`values`](Self::values). Each value that it yields counts as changed.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.iter_mut().map(|(_, value)| value)
    }

    /// Splits [`iter_mut`](Self::iter_mut) into parts for threads. Each covers `slots` slots,
    /// rounded up to a multiple of 64.
    ///
    /// ```
    /// # use {glam::Vec4, uniform_arena::Pool};
    /// let mut sparks: Pool<Vec4> = std::iter::repeat_n(Vec4::ZERO, 10_000).collect();
    /// std::thread::scope(|scope| {
    ///     for chunk in sparks.chunks_mut(2500) {
    ///         scope.spawn(|| chunk.for_each(|(_, spark)| spark.y += 1.0));
    ///     }
    /// });
    /// assert!(sparks.values().all(|spark| spark.y == 1.0));
    /// ```
    pub fn chunks_mut(&mut self, slots: usize) -> impl ExactSizeIterator<Item = IterMut<'_, T>> {
        self.remove_dropped();
        // Whole words of marks, so that no two threads share one.
        let words = slots.clamp(1, self.slots.len().max(1)).div_ceil(WORD as usize);
        let (occupied, generations) = (&self.occupied, &self.generations);
        let changed = self.changed.get_mut().marks.words_mut(occupied);
        let parts = self.slots.chunks_mut(words * WORD as usize).zip(changed.chunks_mut(words));
        parts.enumerate().map(move |(part, (slots, changed))| {
            IterMut::new(slots, changed, (part * words) as u32, occupied, generations)
        })
    }
}

/// The occupied slots within some words, without those whose owners are gone.
#[derive(Clone, Debug)]
struct Indices<'a> {
    occupied: &'a SlotSet,
    dropped: Option<Arc<Dropped>>,
    words: Range<u32>,
    /// The first slot of the word at hand, and what is left of that word.
    first: u32,
    mask: u64,
}

impl<'a> Indices<'a> {
    #[inline]
    fn new(occupied: &'a SlotSet, words: Range<u32>, dropped: Option<Arc<Dropped>>) -> Self {
        Self { occupied, dropped, words, first: 0, mask: 0 }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        while self.mask == 0 {
            (self.first, self.mask) = self.occupied.next_mask(&mut self.words)?;
            if let Some(dropped) = &self.dropped {
                self.mask &= !dropped.slots.mask(self.first / WORD);
            }
        }
        let index = self.first + self.mask.trailing_zeros();
        self.mask &= self.mask - 1;
        Some(index)
    }
}

/// The values of a pool with their ids. It comes from [`Pool::iter`].
#[derive(Debug)]
#[must_use]
pub struct Iter<'a, T> {
    indices: Indices<'a>,
    slots: &'a [Option<T>],
    generations: &'a Generations,
    left: usize,
}

impl<'a, T> Iterator for Iter<'a, T> {
    type Item = (Id<T>, &'a T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        let index = self.indices.next()?;
        Some((self.generations.id(index), self.slots[index as usize].as_ref()?))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<T> ExactSizeIterator for Iter<'_, T> {}

impl<T> FusedIterator for Iter<'_, T> {}

impl<T> Clone for Iter<'_, T> {
    fn clone(&self) -> Self {
        Self { indices: self.indices.clone(), ..*self }
    }
}

/// Values of a pool with their ids, to be changed. It comes from [`Pool::iter_mut`] or
/// [`Pool::chunks_mut`].
#[derive(Debug)]
#[must_use]
pub struct IterMut<'a, T> {
    indices: Indices<'a>,
    /// The slots from `next_index` on.
    slots: slice::IterMut<'a, Option<T>>,
    next_index: u32,
    /// The marks, from `first_word` on.
    changed: &'a mut [u64],
    first_word: u32,
    generations: &'a Generations,
}

impl<'a, T> IterMut<'a, T> {
    #[inline]
    fn new(
        slots: &'a mut [Option<T>],
        changed: &'a mut [u64],
        first_word: u32,
        occupied: &'a SlotSet,
        generations: &'a Generations,
    ) -> Self {
        let indices = Indices::new(occupied, first_word..first_word + changed.len() as u32, None);
        let (slots, next_index) = (slots.iter_mut(), first_word * WORD);
        Self { indices, slots, next_index, changed, first_word, generations }
    }
}

impl<'a, T> Iterator for IterMut<'a, T> {
    type Item = (Id<T>, &'a mut T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let index = self.indices.next()?;
        let value = self.slots.nth((index - self.next_index) as usize)?.as_mut()?;
        self.next_index = index + 1;
        self.changed[(index / WORD - self.first_word) as usize] |= 1 << (index % WORD);
        Some((self.generations.id(index), value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.slots.len()))
    }
}

impl<T> FusedIterator for IterMut<'_, T> {}

impl<'a, T> IntoIterator for &'a Pool<T> {
    type Item = (Id<T>, &'a T);
    type IntoIter = Iter<'a, T>;

    fn into_iter(self) -> Iter<'a, T> {
        self.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut Pool<T> {
    type Item = (Id<T>, &'a mut T);
    type IntoIter = IterMut<'a, T>;

    fn into_iter(self) -> IterMut<'a, T> {
        self.iter_mut()
    }
}

impl<T> Extend<T> for Pool<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        values.into_iter().for_each(|value| _ = self.insert(value));
    }
}

impl<T> FromIterator<T> for Pool<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut pool = Self::new();
        pool.extend(values);
        pool
    }
}

impl<T: fmt::Debug> fmt::Debug for Pool<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}
