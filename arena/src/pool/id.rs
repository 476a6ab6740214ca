//! The name of a value in a pool.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU64;

use crate::uniform::About;

pub(super) const NUMBER_BITS: u32 = 22;
pub(crate) const INDEX_SHIFT: u32 = NUMBER_BITS + u16::BITS;
pub(super) const INDEX_BITS: u32 = u64::BITS - INDEX_SHIFT;

/// Names one value in a [`Pool`](crate::Pool).
///
/// It is 8 bytes, and so is an `Option` of it. Once its value is gone it is dead for good: it never
/// comes to name another value, in its own pool or any other. Ids sort by their index.
///
/// As a field with `#[uniform(id)]` it packs as a `vec2u`, with which a shader can read a
/// [bound pool](crate::Arena::bind_pool), and finds zeros once the value is gone. Its
/// [index](Self::index) takes half the room, but names whatever comes to fill the slot.
pub struct Id<T> {
    /// From the top: the index, the slot's generation, and a number of the pool's, never 0.
    bits: NonZeroU64,
    about: About<T>,
}

impl<T> Id<T> {
    #[inline]
    pub(super) fn new(index: u32, generation: u16, pool: u32) -> Self {
        let bits = u64::from(index) << INDEX_SHIFT | u64::from(generation) << NUMBER_BITS;
        let bits = NonZeroU64::new(bits | u64::from(pool)).expect("pools are numbered from 1");
        Self { bits, about: PhantomData }
    }

    #[inline]
    pub(super) fn from_bits(bits: u64) -> Option<Self> {
        NonZeroU64::new(bits).map(|bits| Self { bits, about: PhantomData })
    }

    /// Its slot in the pool, and in the array that shaders read. A removed value's slot is reused.
    #[inline]
    pub fn index(self) -> u32 {
        (self.bits.get() >> INDEX_SHIFT) as u32
    }

    /// What a shader compares to tell it from every other id. The index is its top bits.
    #[inline]
    pub(crate) fn bits(self) -> u64 {
        self.bits.get()
    }

    #[inline]
    pub(super) fn generation(self) -> u16 {
        (self.bits.get() >> NUMBER_BITS) as u16
    }

    #[inline]
    pub(super) fn pool(self) -> u32 {
        self.bits.get() as u32 % (1 << NUMBER_BITS)
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.bits == other.bits
    }
}

impl<T> Eq for Id<T> {}

impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.bits.cmp(&other.bits)
    }
}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Id(index {}, generation {}, pool {})",
            self.index(),
            self.generation(),
            self.pool()
        )
    }
}
