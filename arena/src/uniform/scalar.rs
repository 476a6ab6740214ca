//! Scalars.

use super::Uniform;
use super::form::{AsArray, PackAs};
use crate::layout::{Extent, Layout, Scalar};

/// A scalar, or an enum that is packed as one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a shader's scalar",
    note = "use `f32`, `i32`, `u32` or `bool`"
)]
pub trait Component: Uniform {
    const SCALAR: Scalar;
}

macro_rules! scalar {
    ($ty:ty, $scalar:ident, $bits:expr) => {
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
    };
}

scalar!(f32, F32, f32::to_bits);
scalar!(i32, I32, i32::cast_unsigned);
scalar!(u32, U32, u32::from);
scalar!(bool, Bool, u32::from);
#[cfg(feature = "half")]
scalar!(half::f16, F16, half::f16::to_bits);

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
