//! Scalars.

use std::array;

use uniform_arena_layout::{Extent, Layout, Scalar};

use super::form::{AsArray, PackAs, UnpackAs};
use super::pack::Uniform;
use super::unpack::{Unpack, take};
use crate::error::Result;

/// A scalar, or an enum that is packed as one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a shader's scalar",
    note = "use `f32`, `i32`, `u32` or `bool`"
)]
pub trait Component: Uniform {
    const SCALAR: Scalar;
}

/// An enum, or a set of flags, whose values have names.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no named values",
    note = "derive `Uniform` for an enum, or with `#[uniform(bitflags)]` inside `bitflags!`"
)]
pub trait Constants {
    /// What shaders call the type.
    const NAME: &'static str;

    fn constants() -> impl IntoIterator<Item = (&'static str, u32)>;
}

macro_rules! scalar {
    ($ty:ty, $scalar:ident, $bits:expr, $from_bytes:expr) => {
        impl Component for $ty {
            const SCALAR: Scalar = Scalar::$scalar;
        }

        #[diagnostic::do_not_recommend]
        impl Uniform for $ty {
            const EXTENT: Extent = Extent::scalar(Self::SCALAR);

            #[inline]
            fn pack(&self, out: &mut [u8]) {
                out[..Self::SIZE].copy_from_slice(&$bits(*self).to_le_bytes());
            }

            fn layout() -> Layout {
                Layout::scalar(Self::SCALAR)
            }
        }

        #[diagnostic::do_not_recommend]
        impl Unpack for $ty {
            #[inline]
            fn unpack(bytes: &[u8]) -> Result<Self> {
                let bytes = take::<Self>(bytes, <Self as Uniform>::EXTENT)?;
                Ok($from_bytes(array::from_fn(|index| bytes[index])))
            }
        }
    };
}

scalar!(f32, F32, f32::to_bits, f32::from_le_bytes);
scalar!(i32, I32, i32::cast_unsigned, i32::from_le_bytes);
scalar!(u32, U32, u32::from, u32::from_le_bytes);
scalar!(bool, Bool, u32::from, |bytes| u32::from_le_bytes(bytes) != 0);
#[cfg(feature = "half")]
scalar!(half::f16, F16, half::f16::to_bits, half::f16::from_le_bytes);

#[diagnostic::do_not_recommend]
impl<S: Component> PackAs<AsArray> for S {
    const EXTENT: Extent = <S as Uniform>::EXTENT;

    #[inline]
    fn pack(&self, out: &mut [u8]) {
        Uniform::pack(self, out);
    }

    fn layout() -> Layout {
        <S as Uniform>::layout()
    }
}

#[diagnostic::do_not_recommend]
impl<S: Component + Unpack> UnpackAs<AsArray> for S {
    #[inline]
    fn unpack(bytes: &[u8]) -> Result<Self> {
        Unpack::unpack(bytes)
    }
}
