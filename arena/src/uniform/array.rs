//! Arrays at std140's stride.

use uniform_arena_layout::{Extent, Layout, Rules};

use super::form::{AsItself, Each, Indexed, Inherited, PackAs, UnpackAs};
use super::pack::Uniform;
use super::unpack::{Unpack, take, try_array};
use crate::error::Result;

/// A [`Uniform`] whose arrays have only one meaning: anything but a scalar.
///
/// The derive implements it for structs. Add it beside a `Uniform` that you implement by hand.
///
/// Shaders have no empty arrays, so this does not compile:
///
/// ```compile_fail,E0080
/// # use uniform_arena::Uniform;
/// const SIZE: usize = <[glam::Mat4; 0]>::SIZE;
/// ```
#[diagnostic::on_unimplemented(
    message = "an array of `{Self}` needs an attribute that says how shaders see it",
    label = "a vector, a matrix or an array?",
    note = "glam's types: turn on uniform-arena's feature for your version of glam, which is \
            `glam` for 0.34, and `glam-030` to `glam-033` for 0.30 to 0.33",
    note = "`Id<T>`: add `#[uniform(id)]` for a `vec2u` that shaders can check, or store \
            `id.index()` in a `u32`",
    note = "`#[uniform(vector)]` makes `[f32; 3]` a `vec3`, in 12 bytes",
    note = "`#[uniform(matrix)]` makes `[[f32; 4]; 4]` or `[f32; 16]` a `mat4x4`, in 64 bytes",
    note = "`#[uniform(array)]` keeps it an array, at 16 bytes for each scalar",
    note = "`#[uniform(packed)]` puts four scalars in each `vec4` of an array",
    note = "`#[uniform(columns)]` gives each column of a two-row matrix a `vec4`",
    note = "an element that is a struct of your own needs `#[derive(Uniform)]`"
)]
pub trait Element: Uniform {}

pub(super) const fn array_extent(element: Extent, len: usize) -> Extent {
    assert!(len > 0, "shaders have no empty arrays; give this one an element");
    Rules::Std140.array(element, len as u64)
}

#[diagnostic::do_not_recommend]
impl<Form: Inherited, T: PackAs<Form::ByElement>, const N: usize> PackAs<Form> for [T; N] {
    const EXTENT: Extent = array_extent(T::EXTENT, N);

    #[inline]
    fn pack(&self, out: &mut [u8]) {
        let size = <Self as PackAs<Form>>::EXTENT.size as usize;
        for (element, slot) in self.iter().zip(out[..size].chunks_exact_mut(size / N)) {
            let (used, padding) = slot.split_at_mut(T::EXTENT.size as usize);
            element.pack(used);
            padding.fill(0);
        }
    }

    fn layout() -> Layout {
        Layout::array(Rules::Std140, T::layout(), N as u64)
    }
}

#[diagnostic::do_not_recommend]
impl<Form: Inherited, T: UnpackAs<Form::ByElement>, const N: usize> UnpackAs<Form> for [T; N] {
    #[inline]
    fn unpack(bytes: &[u8]) -> Result<Self> {
        let bytes = take::<Self>(bytes, <Self as PackAs<Form>>::EXTENT)?;
        try_array(|index| T::unpack(&bytes[index * <Self as Indexed<Form>>::STRIDE..]))
    }
}

impl<T: Element, const N: usize> Uniform for [T; N] {
    const EXTENT: Extent = <Self as PackAs<Each<AsItself>>>::EXTENT;

    #[inline]
    fn pack(&self, out: &mut [u8]) {
        <Self as PackAs<Each<AsItself>>>::pack(self, out);
    }

    fn layout() -> Layout {
        <Self as PackAs<Each<AsItself>>>::layout()
    }
}

impl<T: Element + Unpack, const N: usize> Unpack for [T; N] {
    #[inline]
    fn unpack(bytes: &[u8]) -> Result<Self> {
        <Self as UnpackAs<Each<AsItself>>>::unpack(bytes)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize> Element for [T; N] {}

#[diagnostic::do_not_recommend]
impl<Form: Inherited, T: PackAs<Form::ByElement>, const N: usize> Indexed<Form> for [T; N] {
    type Item = T;
    type ItemForm = Form::ByElement;
    const LEN: usize = N;
    const STRIDE: usize = Rules::Std140.stride(T::EXTENT) as usize;
}

#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize> Indexed<AsItself> for [T; N] {
    type Item = T;
    type ItemForm = AsItself;
    const LEN: usize = N;
    const STRIDE: usize = <Self as Indexed<Each<AsItself>>>::STRIDE;
}
