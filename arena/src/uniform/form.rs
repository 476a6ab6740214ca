//! The ways in which an attribute can have a field packed.

use std::marker::PhantomData;

use uniform_arena_layout::{Extent, Layout};

use super::pack::Uniform;
use super::unpack::Unpack;
use crate::error::Result;

/// [`Uniform`], for a field with the attribute that `Form` stands for.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not fit this field's `#[uniform(…)]` attribute",
    label = "cannot be packed in that way",
    note = "glam's types: turn on uniform-arena's feature for your version of glam, which is \
            `glam` for 0.34, and `glam-030` to `glam-033` for 0.30 to 0.33",
    note = "`id` takes an `Id<T>`, an `OwnedId<T>` or an `Option` of either, and no other \
            attribute takes those",
    note = "`rows` takes `Affine3A`, `Affine3`, `Mat4`, and `[[f32; ROWS]; 4]` with 3 or 4 rows",
    note = "`vector` takes `[S; 2]` to `[S; 4]`, and `array` and `packed` take any `[S; N]`, \
            where `S` is `f32`, `i32`, `u32` or `bool`",
    note = "`packed` also takes arrays of `u8`, `i8`, `u16` and `i16`, and `bitflags` takes a type \
            from `bitflags!` 2 with at most 32 unsigned bits",
    note = "`matrix` takes `[f32; 9]`, `[f32; 16]` and `[[f32; ROWS]; COLUMNS]` with 3 or 4 rows; \
            for two rows, use `columns`",
    note = "`mint` takes a type with `IntoMint`, under the `mint` feature; nalgebra and cgmath \
            lack it, so name their target, as in `into = mint::Vector3<f32>`",
    note = "`into = T` needs a second attribute if `T` does, as in `into = [f32; 3], vector`"
)]
pub trait PackAs<Form> {
    const EXTENT: Extent;

    fn pack(&self, out: &mut [u8]);

    fn layout() -> Layout;
}

/// [`Unpack`], for a field with the attribute that `Form` stands for.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read back through this field's `#[uniform(…)]` attribute",
    label = "its packing has no inverse",
    note = "`into = T` and `mint` need `From` in both directions",
    note = "a reference cannot be unpacked; a `Box` can",
    note = "an `OwnedId` cannot be unpacked; an `Id` can"
)]
pub trait UnpackAs<Form>: PackAs<Form> + Sized {
    fn unpack(bytes: &[u8]) -> Result<Self>;
}

/// A struct whose field at `INDEX`, a `Field`, is packed through a function.
pub trait PackField<Field, const INDEX: usize> {
    const EXTENT: Extent;

    fn pack(field: &Field, out: &mut [u8]);

    fn layout() -> Layout;
}

/// An array whose elements lie at a fixed stride when it is packed as `Form`.
#[diagnostic::on_unimplemented(
    message = "`field!` cannot index this `{Self}`",
    note = "a path goes through derived structs and arrays; vectors and matrices are written whole"
)]
pub trait Indexed<Form> {
    type Item;
    type ItemForm;
    const LEN: usize;
    const STRIDE: usize;
}

/// No attribute.
pub enum AsItself {}
/// `#[uniform(vector)]`.
pub enum AsVector {}
/// `#[uniform(matrix)]`.
pub enum AsMatrix {}
/// `#[uniform(array)]`.
pub enum AsArray {}
/// `#[uniform(packed)]`.
pub enum AsPacked {}
/// `#[uniform(columns)]`.
pub enum AsColumns {}
/// `#[uniform(rows)]`.
pub enum AsRows {}
/// `#[uniform(id)]`.
pub enum AsId {}
/// `#[uniform(bitflags)]`.
pub enum AsBitflags {}
/// `#[uniform(mint)]`.
pub enum AsMint {}
/// `#[uniform(into = Target)]`, with the form that packs the `Target`.
pub struct Via<Target, Form>(PhantomData<(Target, Form)>);
/// `#[uniform(with = …)]`, on the field at `INDEX` of an `Owner`.
pub struct With<Owner, const INDEX: usize>(PhantomData<Owner>);
/// A pointer to something that is packed as `Form`.
pub struct Behind<Form>(PhantomData<Form>);
/// An array whose elements are packed as `Form`.
pub struct Each<Form>(PhantomData<Form>);

/// A form that an array hands on to its elements, unless it fits the array itself.
pub trait Inherited {
    type ByElement;
}

macro_rules! inherited {
    ($($form:ty),+) => {$(
        impl Inherited for $form {
            type ByElement = Self;
        }
    )+};
}
inherited!(AsVector, AsMatrix, AsArray, AsPacked, AsColumns, AsRows, AsId);

impl<Form> Inherited for Each<Form> {
    type ByElement = Form;
}

impl<T: Uniform> PackAs<AsItself> for T {
    const EXTENT: Extent = <T as Uniform>::EXTENT;

    #[inline]
    fn pack(&self, out: &mut [u8]) {
        Uniform::pack(self, out);
    }

    fn layout() -> Layout {
        <T as Uniform>::layout()
    }
}

impl<T: Unpack> UnpackAs<AsItself> for T {
    #[inline]
    fn unpack(bytes: &[u8]) -> Result<Self> {
        Unpack::unpack(bytes)
    }
}

impl<T: Clone + Into<Target>, Target: PackAs<Form>, Form> PackAs<Via<Target, Form>> for T {
    const EXTENT: Extent = Target::EXTENT;

    #[inline]
    fn pack(&self, out: &mut [u8]) {
        Target::pack(&self.clone().into(), out);
    }

    fn layout() -> Layout {
        Target::layout()
    }
}

#[diagnostic::do_not_recommend]
impl<T, Target, Form> UnpackAs<Via<Target, Form>> for T
where
    T: Clone + Into<Target>,
    Target: UnpackAs<Form> + Into<T>,
{
    #[inline]
    fn unpack(bytes: &[u8]) -> Result<Self> {
        Target::unpack(bytes).map(Target::into)
    }
}

#[diagnostic::do_not_recommend]
impl<T, Owner: PackField<T, INDEX>, const INDEX: usize> PackAs<With<Owner, INDEX>> for T {
    const EXTENT: Extent = Owner::EXTENT;

    #[inline]
    fn pack(&self, out: &mut [u8]) {
        Owner::pack(self, out);
    }

    fn layout() -> Layout {
        Owner::layout()
    }
}
