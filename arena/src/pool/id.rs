//! The name of a value in a pool.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU64;

use crate::__derive::Component;
use crate::Uniform;
use crate::handle::About;
use crate::layout::{Extent, Layout, Scalar};

pub(super) const NUMBER_BITS: u32 = 22;
pub(crate) const INDEX_SHIFT: u32 = NUMBER_BITS + u16::BITS;
pub(super) const INDEX_BITS: u32 = u64::BITS - INDEX_SHIFT;

/// Names one value in a [`Pool`](crate::Pool).
///
/// It is 8 bytes, and so is an `Option` of it. Once its value is gone it is dead for good: it never
/// comes to name another value, in its own pool or any other. Ids sort by their index.
///
/// As a field of a [`Uniform`] it packs as its [index](Self::index), a `u32`, with which a shader
/// can read a [bound pool](crate::Arena::bind_pool). Nothing checks that such a field is still live.
pub struct Id<T> {
    /// From the top: the index, the slot's generation, and the pool's number, which is never 0.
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

impl<T> Uniform for Id<T> {
    const EXTENT: Extent = u32::EXTENT;

    #[inline]
    fn pack(&self, out: &mut [u8]) {
        self.index().pack(out);
    }

    fn layout() -> Layout {
        u32::layout()
    }
}

impl<T> Component for Id<T> {
    const SCALAR: Scalar = Scalar::U32;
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
