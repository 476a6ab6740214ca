//! Types of many sizes, each with its packed bytes worked out apart from the library.

use glam::{UVec3, UVec4};
use uniform_arena::{FieldPath, Uniform, field};

pub trait Sample: Uniform + Sized + Send + Sync + 'static {
    /// How many words it has. They lie back to back under std140.
    const WORDS: u32;

    fn new(seed: u32) -> Self;

    /// The path to a row, if the type is made of rows.
    fn row(_: usize) -> Option<FieldPath<Self, UVec4>> {
        None
    }

    /// In whole rows of 16 bytes.
    fn packed(seed: u32) -> Vec<u8> {
        let mut bytes: Vec<u8> =
            (0..Self::WORDS).flat_map(|n| word(seed, n).to_le_bytes()).collect();
        bytes.resize(Self::size(), 0);
        bytes
    }

    fn size() -> usize {
        (Self::WORDS as usize * 4).next_multiple_of(16)
    }
}

/// No byte is zero, so none can pass for padding.
fn word(seed: u32, n: u32) -> u32 {
    seed.wrapping_mul(0x9e37_79b9).wrapping_add(n.wrapping_mul(0x85eb_ca6b)) | 0x8080_8080
}

impl Sample for u32 {
    const WORDS: u32 = 1;

    fn new(seed: u32) -> Self {
        word(seed, 0)
    }
}

impl Sample for UVec3 {
    const WORDS: u32 = 3;

    fn new(seed: u32) -> Self {
        Self::new(word(seed, 0), word(seed, 1), word(seed, 2))
    }
}

impl<const N: usize> Sample for [UVec4; N] {
    const WORDS: u32 = 4 * N as u32;

    fn new(seed: u32) -> Self {
        let row = |row| std::array::from_fn(|column| word(seed, (row * 4 + column) as u32));
        std::array::from_fn(|n| UVec4::from_array(row(n)))
    }

    fn row(index: usize) -> Option<FieldPath<Self, UVec4>> {
        Some(field!(Self, [index]))
    }
}

/// How many types [`with_sample`] chooses from.
pub const KINDS: u8 = 7;

/// Evaluates `$body` with `$T` as a type of 4, 12, 48, 128, 256, 272 or 1,024 bytes.
macro_rules! with_sample {
    ($kind:expr, $T:ident => $body:expr) => {
        with_sample!($kind, $T => $body, 0: u32, 1: glam::UVec3, 2: [glam::UVec4; 3],
            3: [glam::UVec4; 8], 4: [glam::UVec4; 16], 5: [glam::UVec4; 17], _: [glam::UVec4; 64])
    };
    ($kind:expr, $T:ident => $body:expr, $($number:tt: $ty:ty),+) => {
        match $kind {
            $($number => {
                type $T = $ty;
                $body
            })+
        }
    };
}
pub(super) use with_sample;
