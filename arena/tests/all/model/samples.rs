//! Types of many sizes, each with its packed bytes worked out apart from the library, and with a
//! `pack` that can be made to panic part of the way through.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use glam::{UVec3, UVec4};
use uniform_arena::layout::{Extent, Layout};
use uniform_arena::{Chunk, Element, FieldPath, Uniform, field};

pub trait Sample: Uniform + PartialEq + Sized + Send + Sync + 'static {
    /// How many words it has. They lie back to back under std140.
    const WORDS: usize;

    /// WGSL for the `row` of a `value`, as a `vec4u`.
    const ROW: &str;

    fn new(seed: u32) -> Self;

    /// The path to a row, if the type is made of rows.
    fn row(_: usize) -> Option<FieldPath<Self, Row>> {
        None
    }

    /// In whole rows of 16 bytes.
    fn packed(seed: u32) -> Vec<u8> {
        let mut words = vec![0; Self::size() / 4];
        (0..Self::WORDS).for_each(|n| words[n] = word(seed, n).to_le());
        bytemuck::cast_slice(&words).to_vec()
    }

    fn size() -> usize {
        (Self::WORDS * 4).next_multiple_of(16)
    }
}

/// No byte is zero, so none can pass for padding.
fn word(seed: u32, n: usize) -> u32 {
    seed.wrapping_mul(0x9e37_79b9).wrapping_add((n as u32).wrapping_mul(0x85eb_ca6b)) | 0x8080_8080
}

/// Packs as its vector does, and then panics if [`with_failing_pack`] says that its turn has come.
#[derive(PartialEq)]
pub struct Fallible<V>(V);

pub type Row = Fallible<UVec4>;

thread_local!(static PACKS_BEFORE_PANIC: Cell<Option<usize>> = const { Cell::new(None) });

/// The payload of the panics that the model causes.
pub struct Planned;

impl<V: Uniform> Uniform for Fallible<V> {
    const EXTENT: Extent = V::EXTENT;

    fn pack(&self, out: &mut [u8]) {
        self.0.pack(out);
        match PACKS_BEFORE_PANIC.take() {
            // Unlike `panic!`, this prints nothing.
            Some(0) => resume_unwind(Box::new(Planned)),
            Some(left) => PACKS_BEFORE_PANIC.set(Some(left - 1)),
            None => {}
        }
    }

    fn layout() -> Layout {
        V::layout()
    }
}

impl Element for Row {}

/// Runs `work`, in which the `pack` that follows `successes` others panics. Says whether it did.
pub fn with_failing_pack(successes: usize, work: impl FnOnce()) -> bool {
    PACKS_BEFORE_PANIC.set(Some(successes));
    let panicked = panics(work);
    PACKS_BEFORE_PANIC.set(None);
    panicked
}

/// Says whether `work` ended in a [`Planned`] panic. Any other is passed on.
pub fn panics(work: impl FnOnce()) -> bool {
    match catch_unwind(AssertUnwindSafe(work)) {
        Err(payload) if !payload.is::<Planned>() => resume_unwind(payload),
        outcome => outcome.is_err(),
    }
}

/// Fills `chunks` until a `pack` panics, and lists the elements that were packed.
pub fn fill<T: Sample>(chunks: Vec<Chunk<'_, T>>, seed: u32) -> Vec<usize> {
    let mut packed = Vec::new();
    let mut value = |index: usize| {
        packed.push(index);
        T::new(element_seed(seed, index))
    };
    if panics(|| chunks.into_iter().for_each(|mut chunk| chunk.fill_with(&mut value))) {
        packed.pop();
    }
    packed
}

impl Sample for Fallible<u32> {
    const WORDS: usize = 1;
    const ROW: &str = "vec4u(value, 0, 0, 0)";

    fn new(seed: u32) -> Self {
        Self(word(seed, 0))
    }
}

impl Sample for Fallible<UVec3> {
    const WORDS: usize = 3;
    const ROW: &str = "vec4u(value, 0)";

    fn new(seed: u32) -> Self {
        Self(UVec3::new(word(seed, 0), word(seed, 1), word(seed, 2)))
    }
}

impl<const N: usize> Sample for [Row; N] {
    const WORDS: usize = 4 * N;
    const ROW: &str = "value[row]";

    fn new(seed: u32) -> Self {
        std::array::from_fn(|row| {
            let word = |column: usize| word(seed, row * 4 + column);
            Fallible(UVec4::new(word(0), word(1), word(2), word(3)))
        })
    }

    fn row(index: usize) -> Option<FieldPath<Self, Row>> {
        Some(field!(Self, [index]))
    }
}

/// The seed of element `index` of an array.
pub fn element_seed(seed: u32, index: usize) -> u32 {
    seed ^ (index as u32).reverse_bits()
}

/// The sizes of the types that [`with_sample`] chooses from.
pub const SIZES: [usize; 7] = [4, 12, 48, 128, 256, 272, 1024];

/// Evaluates `$body` with `$T` as the type of `$size` bytes.
macro_rules! with_sample {
    ($size:expr, $T:ident => $body:expr) => {{
        use $crate::model::samples::{Fallible, Row};
        with_sample!($size, $T => $body, 4: Fallible<u32>, 12: Fallible<glam::UVec3>, 48: [Row; 3],
            128: [Row; 8], 256: [Row; 16], 272: [Row; 17], 1024: [Row; 64])
    }};
    ($size:expr, $T:ident => $body:expr, $($bytes:literal: $ty:ty),+) => {
        match $size {
            $($bytes => {
                type $T = $ty;
                $body
            })+
            size => unreachable!("no sample has {size} bytes"),
        }
    };
}
pub(super) use with_sample;
