//! Scalars side by side: vectors, and arrays that are packed four to a vector.

use uniform_arena_layout::{Extent, Layout, Rules};

use super::array::array_extent;
use super::form::{AsItself, AsPacked, AsVector, Indexed, PackAs, UnpackAs};
use super::pack::Uniform;
use super::scalar::Component;
use super::through::through;
use super::unpack::{Unpack, take, try_array};
use crate::error::Result;

/// What every library's vectors are converted to.
pub(super) struct Vector<S, const N: usize>(pub [S; N]);

#[diagnostic::do_not_recommend]
impl<S: Component, const N: usize> Uniform for Vector<S, N> {
    const EXTENT: Extent = Extent::vector(S::SCALAR, N as u8);

    #[inline]
    fn pack(&self, out: &mut [u8]) {
        pack_densely(&self.0, &mut out[..Self::SIZE]);
    }

    fn layout() -> Layout {
        Layout::vector(S::SCALAR, N as u8)
    }
}

#[diagnostic::do_not_recommend]
impl<S: Component + Unpack, const N: usize> Unpack for Vector<S, N> {
    #[inline]
    fn unpack(bytes: &[u8]) -> Result<Self> {
        unpack_densely(bytes, <Self as Uniform>::EXTENT).map(Self)
    }
}

/// Fills `out` with `components`, and then with zeros.
#[inline]
fn pack_densely<S: Component, const N: usize>(components: &[S; N], out: &mut [u8]) {
    let (used, rest) = out.split_at_mut(N * S::SIZE);
    for (component, out) in components.iter().zip(used.chunks_exact_mut(S::SIZE)) {
        component.pack(out);
    }
    rest.fill(0);
}

#[inline]
fn unpack_densely<S: Unpack, const N: usize>(bytes: &[u8], extent: Extent) -> Result<[S; N]> {
    let bytes = take::<[S; N]>(bytes, extent)?;
    try_array(|index| Unpack::unpack(&bytes[index * S::SIZE..]))
}

macro_rules! plain_vectors {
    ($($scalar:ty),+) => {$(
        plain_vectors!($scalar; 2, 3, 4);
    )+};
    ($scalar:ty; $($len:literal),+) => {$(
        through!(impl[] AsVector, [$scalar; $len] => Vector<$scalar, $len>, |v| Vector(*v), |v| v.0);
    )+};
}
plain_vectors!(f32, i32, u32, bool);
#[cfg(feature = "half")]
plain_vectors!(half::f16);

macro_rules! packed_arrays {
    ($($scalar:ty),+) => {$(
        #[diagnostic::do_not_recommend]
        impl<const N: usize> PackAs<AsPacked> for [$scalar; N] {
            const EXTENT: Extent = array_extent(<Vector<$scalar, 4> as Uniform>::EXTENT, N.div_ceil(4));

            #[inline]
            fn pack(&self, out: &mut [u8]) {
                pack_densely(self, &mut out[..<Self as PackAs<AsPacked>>::EXTENT.size as usize]);
            }

            fn layout() -> Layout {
                let row = <Vector<$scalar, 4> as Uniform>::layout();
                Layout::array(Rules::Std140, row, N.div_ceil(4) as u64)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<const N: usize> UnpackAs<AsPacked> for [$scalar; N] {
            #[inline]
            fn unpack(bytes: &[u8]) -> Result<Self> {
                unpack_densely(bytes, <Self as PackAs<AsPacked>>::EXTENT)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<const N: usize> Indexed<AsPacked> for [$scalar; N] {
            type Item = $scalar;
            type ItemForm = AsItself;
            const LEN: usize = N;
            const STRIDE: usize = <$scalar>::SIZE;
        }
    )+};
}
packed_arrays!(f32, i32, u32, bool);
