//! The Rust values that can be set by name.

use std::array;

use uniform_arena_layout::{Kind, Layout, Scalar};

use crate::error::Result;

/// A Rust value that can be written to a member of a [`Record`](super::Record), and read back.
///
/// | WGSL | Rust |
/// | --- | --- |
/// | `f32`, `i32`, `u32`, `f16` | The same. `u32` also takes `bool`. |
/// | A vector | An array of scalars, or a glam vector. |
/// | A matrix | An array of columns, or a glam matrix. With no gap after a column, also a flat array. |
/// | An array | An array of the same length. |
/// | Anything, structs too | [`Dynamic`](super::Dynamic). |
///
/// Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be set or read by name",
    note = "use a scalar, a vector, a matrix or an array of those; \
            set a struct member by member, or as a `reflect::Dynamic`"
)]
pub trait Value: sealed::Value {}

#[diagnostic::do_not_recommend]
impl<V: sealed::Value> Value for V {}

pub(crate) mod sealed {
    use super::{Layout, Result, Scalar};

    pub trait Value: Sized {
        /// Whether it is what Rust makes of `1` or `[1, 2]`.
        const MAY_BE_LITERAL: bool = false;

        /// Whether the type suits `layout`, if `numbers` are the right kind.
        fn fits(layout: &Layout, numbers: Numbers) -> bool;

        /// Refuses a value whose type fits, and which does not. `path` is for the error.
        #[inline]
        fn check(&self, _layout: &Layout, _path: &str) -> Result<()> {
            Ok(())
        }

        /// Leaves padding as it is.
        fn write(&self, layout: &Layout, out: &mut [u8]);

        fn read(layout: &Layout, bytes: &[u8]) -> Self;
    }

    /// A value whose type says all about it, so that it can be in an array.
    pub trait Static: Value {
        /// What it is, if it is one number.
        const SCALAR: Option<Scalar> = None;
    }

    #[derive(Clone, Copy, PartialEq, Eq)]
    pub enum Numbers {
        SameKind,
        AnyKind,
    }
}

use sealed::{Numbers, Static};

/// A shader reads a Rust `bool` as a `u32`.
pub(super) fn same_kind(a: Scalar, b: Scalar) -> bool {
    a == b || matches!((a, b), (Scalar::Bool, Scalar::U32) | (Scalar::U32, Scalar::Bool))
}

macro_rules! scalars {
    ($($ty:ty = $scalar:ident, $to_bytes:expr, $from_bytes:expr;)+) => {$(
        impl sealed::Value for $ty {
            const MAY_BE_LITERAL: bool = matches!(Scalar::$scalar, Scalar::I32);

            fn fits(layout: &Layout, numbers: Numbers) -> bool {
                let Kind::Scalar(there) = *layout.kind() else { return false };
                numbers == Numbers::AnyKind || same_kind(there, Scalar::$scalar)
            }

            #[inline]
            fn write(&self, _: &Layout, out: &mut [u8]) {
                out[..Scalar::$scalar.size() as usize].copy_from_slice(&$to_bytes(*self));
            }

            #[inline]
            fn read(_: &Layout, bytes: &[u8]) -> Self {
                let bytes = &bytes[..Scalar::$scalar.size() as usize];
                $from_bytes(array::from_fn(|index| bytes[index]))
            }
        }

        impl Static for $ty {
            const SCALAR: Option<Scalar> = Some(Scalar::$scalar);
        }
    )+};
}
scalars! {
    f32 = F32, f32::to_le_bytes, f32::from_le_bytes;
    i32 = I32, i32::to_le_bytes, i32::from_le_bytes;
    u32 = U32, u32::to_le_bytes, u32::from_le_bytes;
    bool = Bool, |on| u32::from(on).to_le_bytes(), |bytes| u32::from_le_bytes(bytes) != 0;
}
#[cfg(feature = "half")]
scalars!(half::f16 = F16, half::f16::to_le_bytes, half::f16::from_le_bytes;);

/// How the elements of a Rust array lie in a layout that it fits.
enum Spacing<'a> {
    /// Scalars side by side, this many bytes each.
    Dense(usize),
    /// The stride, and what to give each element. A column is given its matrix.
    Strided(usize, &'a Layout),
}

#[inline]
fn spacing<V: Static>(layout: &Layout) -> Spacing<'_> {
    match (layout.kind(), V::SCALAR) {
        (Kind::Array { element, stride, .. }, _) => Spacing::Strided(*stride as usize, element),
        (_, Some(scalar)) => Spacing::Dense(scalar.size() as usize),
        (Kind::Matrix { stride, .. }, None) => Spacing::Strided(*stride as usize, layout),
        _ => unreachable!("only an array or a matrix holds more than scalars"),
    }
}

impl<V: Static, const N: usize> sealed::Value for [V; N] {
    const MAY_BE_LITERAL: bool = V::MAY_BE_LITERAL;

    fn fits(layout: &Layout, numbers: Numbers) -> bool {
        let holds = |len: u64, element: &Layout| len == N as u64 && V::fits(element, numbers);
        match *layout.kind() {
            Kind::Vector { scalar, len, .. } => holds(len.into(), &Layout::scalar(scalar)),
            Kind::Matrix { scalar, columns, rows, stride, .. } => {
                let is_dense = stride == scalar.size() * u64::from(rows);
                holds(columns.into(), &Layout::vector(scalar, rows))
                    || is_dense && holds((columns * rows).into(), &Layout::scalar(scalar))
            }
            Kind::Array { ref element, len, .. } => holds(len, element),
            _ => false,
        }
    }

    #[inline]
    fn write(&self, layout: &Layout, out: &mut [u8]) {
        match spacing::<V>(layout) {
            Spacing::Dense(size) => {
                for (scalar, out) in self.iter().zip(out[..N * size].chunks_exact_mut(size)) {
                    scalar.write(layout, out);
                }
            }
            Spacing::Strided(stride, inner) => {
                for (index, element) in self.iter().enumerate() {
                    element.write(inner, &mut out[index * stride..]);
                }
            }
        }
    }

    #[inline]
    fn read(layout: &Layout, bytes: &[u8]) -> Self {
        match spacing::<V>(layout) {
            Spacing::Dense(size) => {
                let bytes = &bytes[..N * size];
                array::from_fn(|index| V::read(layout, &bytes[index * size..]))
            }
            Spacing::Strided(stride, inner) => {
                array::from_fn(|index| V::read(inner, &bytes[index * stride..]))
            }
        }
    }
}

impl<V: Static, const N: usize> Static for [V; N] {}
