//! The `Unpack` trait: std140 bytes in, Rust values out.

use std::any::type_name;
use std::array;

use uniform_arena_layout::Extent;

use super::pack::Uniform;
use crate::error::{Error, Result};

/// A value that can be read back from its packed bytes.
///
/// [Derive](macro@crate::Unpack) it beside `Uniform`. [`Arena::get`](crate::Arena::get) unpacks a
/// handle's value.
///
/// ```
/// use {glam::Vec3, uniform_arena::{Uniform, Unpack}};
///
/// #[derive(Uniform, Unpack, Debug, PartialEq)]
/// struct Lamp { id: u32, color: Vec3 }
///
/// let lamp = Lamp { id: 7, color: Vec3::X };
/// let mut bytes = [0; Lamp::SIZE];
/// lamp.pack(&mut bytes);
/// assert_eq!(Lamp::unpack(&bytes)?, lamp);
/// assert!(Lamp::unpack(&bytes[..16]).is_err());
/// # Ok::<(), uniform_arena::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read back",
    label = "not `Unpack`",
    note = "glam's types: turn on uniform-arena's feature for your version of glam, which is \
            `glam` for 0.34, and `glam-030` to `glam-033` for 0.30 to 0.33",
    note = "your own types: add `#[derive(Unpack)]` beside `Uniform`",
    note = "a reference cannot be unpacked; a `Box` can"
)]
pub trait Unpack: Uniform + Sized {
    /// Reads the first [`SIZE`](Uniform::SIZE) bytes, which may have any alignment. Padding is
    /// ignored, and any number but zero is `true`.
    ///
    /// # Errors
    ///
    /// [`Error::BadBytes`] if there are fewer, or a number is no value of its enum.
    fn unpack(bytes: &[u8]) -> Result<Self>;
}

/// The bytes of a `T` that takes up `extent`.
#[inline]
pub fn take<T>(bytes: &[u8], extent: Extent) -> Result<&[u8]> {
    let short = || too_short(type_name::<T>(), extent.size, bytes.len());
    bytes.get(..extent.size as usize).ok_or_else(short)
}

#[cold]
fn too_short(rust: &'static str, size: u64, got: usize) -> Error {
    let problem = format!("it takes {size} bytes, and got {got}; give all of them, padding too");
    Error::BadBytes { rust, problem: problem.into() }
}

/// The error for a `number` that no `T` is packed as.
#[cold]
pub fn no_such_value<T>(number: u32) -> Error {
    let problem = format!("{number} is none of its values; unpack a `u32` where any may occur");
    Error::BadBytes { rust: type_name::<T>(), problem: problem.into() }
}

/// `array::try_from_fn`, which is not stable yet.
#[inline]
pub(super) fn try_array<T, const N: usize>(
    mut element: impl FnMut(usize) -> Result<T>,
) -> Result<[T; N]> {
    let mut first_error = None;
    let elements = array::from_fn(|index| {
        element(index).map_err(|error| _ = first_error.get_or_insert(error)).ok()
    });
    match first_error {
        Some(error) => Err(error),
        None => Ok(elements.map(|element| element.expect("no element failed"))),
    }
}
