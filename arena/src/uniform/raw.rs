//! Hand-padded structs, stored as they are.

use bytemuck::Pod;

use super::array::array_extent;
use super::{Element, Uniform};
use crate::layout::{Extent, Layout, Rules, Scalar};

const ROW: Extent = Extent::vector(Scalar::U32, 4);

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

impl<T: Pod> Raw<T> {
    const ROWS: usize = size_of::<T>().div_ceil(ROW.size as usize);
}

#[diagnostic::do_not_recommend]
impl<T: Pod> Uniform for Raw<T> {
    const EXTENT: Extent = array_extent(ROW, Self::ROWS);

    #[inline]
    fn pack(&self, out: &mut [u8]) {
        let (used, padding) = out[..Self::SIZE].split_at_mut(size_of::<T>());
        used.copy_from_slice(bytemuck::bytes_of(&self.0));
        padding.fill(0);
    }

    fn layout() -> Layout {
        Layout::array(Rules::Std140, Layout::vector(Scalar::U32, 4), Self::ROWS as u64)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Pod> Element for Raw<T> {}
