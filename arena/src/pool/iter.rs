//! Visiting a pool's values.

use std::iter::FusedIterator;
use std::slice;

use super::collection::{Pool, Slot};
use super::generations::Generations;
use super::id::Id;

impl<T> Pool<T> {
    /// Every value with its id, by rising index.
    pub fn iter(&self) -> Iter<'_, T> {
        Iter { slots: self.slots.iter(), generations: &self.generations, left: self.len() }
    }

    /// Like [`iter`](Self::iter). Each value that it yields counts as changed.
    pub fn iter_mut(&mut self) -> IterMut<'_, T> {
        let changed = &mut self.changed.get_mut().marks;
        changed.maybe_any = true;
        IterMut::new(&mut self.slots, &mut changed.words, &self.generations, 0)
    }

    /// The id of every value, by rising index.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = Id<T>> + Clone {
        self.iter().map(|(id, _)| id)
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
        // Whole words of marks, so that no two threads share one.
        let words = slots.clamp(1, self.slots.len().max(1)).div_ceil(u64::BITS as usize);
        let slots = words * u64::BITS as usize;
        let (changed, generations) = (&mut self.changed.get_mut().marks, &self.generations);
        changed.maybe_any = true;
        let parts = self.slots.chunks_mut(slots).zip(changed.words.chunks_mut(words)).enumerate();
        parts.map(move |(part, (own, words))| IterMut::new(own, words, generations, part * slots))
    }
}

/// The values of a pool with their ids. It comes from [`Pool::iter`].
#[derive(Debug)]
#[must_use]
pub struct Iter<'a, T> {
    slots: slice::Iter<'a, Slot<T>>,
    generations: &'a Generations,
    left: usize,
}

impl<'a, T> Iterator for Iter<'a, T> {
    type Item = (Id<T>, &'a T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        let value = self.slots.find_map(Slot::value)?;
        let index = self.generations.by_slot.len() - self.slots.len() - 1;
        Some((self.generations.id(index as u32), value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<T> ExactSizeIterator for Iter<'_, T> {}

impl<T> FusedIterator for Iter<'_, T> {}

impl<T> Clone for Iter<'_, T> {
    fn clone(&self) -> Self {
        Self { slots: self.slots.clone(), ..*self }
    }
}

/// Values of a pool with their ids, to be changed. It comes from [`Pool::iter_mut`] or
/// [`Pool::chunks_mut`].
#[derive(Debug)]
#[must_use]
pub struct IterMut<'a, T> {
    slots: std::iter::Enumerate<slice::IterMut<'a, Slot<T>>>,
    /// The marks of those slots.
    changed: &'a mut [u64],
    generations: &'a Generations,
    first: usize,
}

impl<'a, T> IterMut<'a, T> {
    fn new(
        slots: &'a mut [Slot<T>],
        changed: &'a mut [u64],
        generations: &'a Generations,
        first: usize,
    ) -> Self {
        Self { slots: slots.iter_mut().enumerate(), changed, generations, first }
    }
}

impl<'a, T> Iterator for IterMut<'a, T> {
    type Item = (Id<T>, &'a mut T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (at, value) = self.slots.find_map(|(at, slot)| Some((at, slot.value_mut()?)))?;
        self.changed[at / u64::BITS as usize] |= 1 << (at % u64::BITS as usize);
        Some((self.generations.id((self.first + at) as u32), value))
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
