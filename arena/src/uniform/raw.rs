//! Hand-padded structs, stored as they are.

use bytemuck::Pod;
use uniform_arena_layout::{Extent, Layout, Rules, Scalar};

use super::array::{Element, array_extent};
use super::pack::Uniform;
use super::unpack::{Unpack, take};
use crate::error::Result;

const ROW: Extent = Extent::vector(Scalar::U32, 4);

/// The room of `size` bytes whose members are unknown.
pub(super) const fn opaque_extent(size: u64) -> Extent {
    array_extent(ROW, size.div_ceil(ROW.size) as usize)
}

pub(super) fn opaque_layout(extent: Extent) -> Layout {
    Layout::array(Rules::Std140, Layout::vector(Scalar::U32, 4), extent.size / ROW.size)
}

/// Stores a hand-padded [`Pod`] byte for byte, so that a renderer can move over one struct at a
/// time.
///
/// Zeros fill it up to a multiple of 16 bytes. The padding inside it stays your job: its
/// [`layout`](Uniform::layout) is just an array of `vec4u`.
///
/// ```
/// use uniform_arena::{Raw, Uniform};
///
/// #[repr(C)]
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// struct Light { position: [f32; 3], _pad: u32, color: [f32; 3] }
///
/// let light = Light { position: [1.0; 3], _pad: 0, color: [0.5; 3] };
/// let mut bytes = [0xff; Raw::<Light>::SIZE];
/// Raw(light).pack(&mut bytes);
/// assert_eq!(bytes.split_at(28), (bytemuck::bytes_of(&light), &[0; 4][..]));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Raw<T>(pub T);

#[diagnostic::do_not_recommend]
impl<T: Pod> Uniform for Raw<T> {
    const EXTENT: Extent = opaque_extent(size_of::<T>() as u64);
    const IS_OPAQUE: bool = true;

    #[inline]
    fn pack(&self, out: &mut [u8]) {
        let (used, padding) = out[..Self::SIZE].split_at_mut(size_of::<T>());
        used.copy_from_slice(bytemuck::bytes_of(&self.0));
        padding.fill(0);
    }

    fn layout() -> Layout {
        opaque_layout(Self::EXTENT)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Pod> Unpack for Raw<T> {
    #[inline]
    fn unpack(bytes: &[u8]) -> Result<Self> {
        let bytes = take::<Self>(bytes, Self::EXTENT)?;
        Ok(Self(bytemuck::pod_read_unaligned(&bytes[..size_of::<T>()])))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Pod> Element for Raw<T> {}
