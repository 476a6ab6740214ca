//! Arrays of 8-bit and 16-bit integers, side by side in `u32`s.

use std::array;

use uniform_arena_layout::{Extent, Layout, Scalar};

use super::form::{AsPacked, PackAs, UnpackAs};
use super::raw::{opaque_extent, opaque_layout};
use super::unpack::take;
use crate::error::Result;

const WORD: usize = size_of::<u32>();

/// The fewest words that hold `bytes`: a `u32`, a vector, or an array of `vec4u`.
const fn extent_of_words(bytes: usize) -> Extent {
    match bytes.div_ceil(WORD) {
        words @ 1..=4 => Extent::vector(Scalar::U32, words as u8),
        _ => opaque_extent(bytes as u64),
    }
}

fn layout_of_words(extent: Extent) -> Layout {
    match extent.size as usize / WORD {
        1 => Layout::scalar(Scalar::U32),
        words @ 2..=4 => Layout::vector(Scalar::U32, words as u8),
        _ => opaque_layout(extent),
    }
}

// Little-endian bytes put the first element in the lowest bits, where `unpack4x8unorm` reads `x`.
macro_rules! narrow_arrays {
    ($($integer:ty),+) => {$(
        #[diagnostic::do_not_recommend]
        impl<const N: usize> PackAs<AsPacked> for [$integer; N] {
            const EXTENT: Extent = extent_of_words(size_of::<Self>());

            #[inline]
            fn pack(&self, out: &mut [u8]) {
                let out = &mut out[..<Self as PackAs<AsPacked>>::EXTENT.size as usize];
                let (used, rest) = out.split_at_mut(size_of::<Self>());
                for (integer, out) in self.iter().zip(used.chunks_exact_mut(size_of::<$integer>())) {
                    out.copy_from_slice(&integer.to_le_bytes());
                }
                rest.fill(0);
            }

            fn layout() -> Layout {
                layout_of_words(<Self as PackAs<AsPacked>>::EXTENT)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<const N: usize> UnpackAs<AsPacked> for [$integer; N] {
            #[inline]
            fn unpack(bytes: &[u8]) -> Result<Self> {
                let bytes = take::<Self>(bytes, <Self as PackAs<AsPacked>>::EXTENT)?;
                Ok(array::from_fn(|index| {
                    let start = index * size_of::<$integer>();
                    <$integer>::from_le_bytes(array::from_fn(|byte| bytes[start + byte]))
                }))
            }
        }
    )+};
}
narrow_arrays!(u8, i8, u16, i16);
