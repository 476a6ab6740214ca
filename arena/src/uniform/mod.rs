//! The `Uniform` trait: Rust values in, std140 bytes out.

/// Packs a type by converting it to a proxy, and unpacks it by converting back.
macro_rules! through {
    (impl[$($generics:tt)*] Uniform, $($rest:tt)+) => {
        through!(@both [$($generics)*] $crate::Uniform, $crate::Unpack, $($rest)+);
    };
    (impl[$($generics:tt)*] $form:ty, $($rest:tt)+) => {
        through!(
            @both [$($generics)*] $crate::__derive::PackAs<$form>, $crate::__derive::UnpackAs<$form>,
            $($rest)+
        );
    };
    (@both [$($generics:tt)*] $pack:path, $unpack:path, $ty:ty => $proxy:ty, $to:expr, $back:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $pack for $ty {
            const EXTENT: $crate::layout::Extent = <$proxy as $crate::Uniform>::EXTENT;

            #[inline]
            fn pack(&self, out: &mut [u8]) {
                let convert: fn(&Self) -> $proxy = $to;
                <$proxy as $crate::Uniform>::pack(&convert(self), out);
            }

            fn layout() -> $crate::layout::Layout {
                <$proxy as $crate::Uniform>::layout()
            }
        }

        through!(@back [$($generics)*] $unpack, $ty => $proxy, $back);
    };
    (@back [$($generics:tt)*] $unpack:path, $ty:ty => $proxy:ty, $back:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $unpack for $ty
        where
            $proxy: $crate::Unpack,
        {
            #[inline]
            fn unpack(bytes: &[u8]) -> $crate::Result<Self> {
                let convert: fn($proxy) -> Self = $back;
                let bytes = $crate::__derive::take::<Self>(bytes, <$proxy as $crate::Uniform>::EXTENT)?;
                <$proxy as $crate::Unpack>::unpack(bytes).map(convert)
            }
        }
    };
}

mod array;
#[cfg(any(feature = "encase-012", feature = "encase-013"))]
pub(crate) mod encase;
#[doc(hidden)]
mod flags;
#[doc(hidden)]
mod form;
mod glam;
mod matrix;
#[cfg(feature = "mint")]
mod mint;
mod narrow;
mod pointer;
mod raw;
#[doc(hidden)]
mod scalar;
#[doc(hidden)]
mod structure;
#[doc(hidden)]
mod tail;
mod unpack;
mod vector;

pub use array::Element;
pub use raw::Raw;
pub use unpack::Unpack;

use crate::layout::{Extent, Layout};

/// A value that can be packed for a uniform buffer, as std140.
///
/// [Derive](macro@crate::Uniform) it for your structs and enums. The derive's page lists the types
/// that have it already.
///
/// ```
/// use {glam::Vec3, uniform_arena::Uniform};
///
/// #[derive(Uniform)]
/// struct Lamp { id: u32, color: Vec3 }
///
/// let mut bytes = [0xff; Lamp::SIZE];
/// Lamp { id: 7, color: Vec3::ZERO }.pack(&mut bytes);
/// assert_eq!(bytes[..8], [7, 0, 0, 0, 0, 0, 0, 0]);
/// assert_eq!(Lamp::layout().members()[1].offset, 16);
/// println!("{}", Lamp::layout().memory_map());
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be packed for a shader",
    label = "not a `Uniform`",
    note = "numbers: shaders have `f32`, `i32` and `u32`, and no `f64`, `usize` or `u8`; \
            `#[uniform(packed)]` puts `[u8; 4]` or `[u16; 2]` in one `u32`",
    note = "`Vec<T>`: the size is fixed, so use `[T; MAX]` with `#[uniform(prefix)]`, or a `Pool`",
    note = "`Mat2`, `Affine2`: backends disagree on two rows; `#[uniform(columns)]` gives each \
            column a `vec4`, and `#[uniform(packed)]` puts a 2×2 in one",
    note = "your own types: add `#[derive(Uniform)]`, or wrap a hand-padded `Pod` in `Raw`",
    note = "another glam version: turn on its feature, such as `glam-033`",
    note = "other libraries: add `#[uniform(bitflags)]`, `#[uniform(mint)]`, \
            `#[uniform(into = T)]` or `#[uniform(with = function, into = T)]`",
    note = "to leave a field out, add `#[uniform(skip)]`"
)]
pub trait Uniform {
    /// Its size and alignment under std140.
    const EXTENT: Extent;

    /// How many bytes [`pack`](Self::pack) writes.
    const SIZE: usize = Self::EXTENT.size as usize;

    /// Writes all of the first [`SIZE`](Self::SIZE) bytes of `out`, padding as zeros.
    ///
    /// # Panics
    ///
    /// If `out` is shorter than that.
    fn pack(&self, out: &mut [u8]);

    /// Where each of its members lies.
    fn layout() -> Layout;
}

/// What the output of the derive and of `field!` calls. None of it is public API.
#[doc(hidden)]
pub mod __derive {
    pub use super::flags::{flag_bits, named_flags};
    pub use super::form::*;
    pub use super::scalar::{Component, Constants};
    pub use super::structure::*;
    pub use super::tail::*;
    pub use super::unpack::{no_such_value, take};
    pub use crate::Result;
    pub use crate::field::Steps;
    pub use crate::layout::{Extent, Layout, Scalar};
}
