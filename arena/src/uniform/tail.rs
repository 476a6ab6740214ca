//! Values that end in an array, of which only the first elements need be stored.

use uniform_arena_layout::Rules;

use super::form::{AsItself, PackAs};
use super::pack::Uniform;

/// Where the array lies in its value.
#[derive(Clone, Copy)]
pub struct Tail {
    pub start: usize,
    pub stride: usize,
    pub len: usize,
    /// The offset of the field that has `#[uniform(count)]`.
    pub count: Option<usize>,
}

/// An array, or a struct whose last field has `#[uniform(prefix)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not end in an array that can be stored in part",
    note = "give its last field, an array, `#[uniform(prefix)]`"
)]
pub trait EndsInArray {
    const TAIL: Tail;
}

/// An [`EndsInArray`] whose array is a `[T; N]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not end in an array of `{T}` that can be stored in part",
    note = "give its last field, an array, `#[uniform(prefix)]`"
)]
pub trait EndsIn<T, const N: usize>: EndsInArray {
    /// Fills one stride.
    fn pack_element(element: &T, out: &mut [u8]);
}

#[diagnostic::do_not_recommend]
impl<T: Uniform, const N: usize> EndsInArray for [T; N] {
    const TAIL: Tail = Tail {
        start: 0,
        stride: Rules::Std140.stride(<T as Uniform>::EXTENT) as usize,
        len: N,
        count: None,
    };
}

impl<T: Uniform, const N: usize> EndsIn<T, N> for [T; N] {
    #[inline]
    fn pack_element(element: &T, out: &mut [u8]) {
        pack_padded::<T, AsItself>(element, out);
    }
}

/// Fills `out` with `value`, and then with zeros.
#[inline]
pub fn pack_padded<T: PackAs<Form>, Form>(value: &T, out: &mut [u8]) {
    let (used, padding) = out.split_at_mut(T::EXTENT.size as usize);
    value.pack(used);
    padding.fill(0);
}

/// The types that `#[uniform(count)]` takes. A count has the same bytes in each.
#[diagnostic::on_unimplemented(message = "a `count` is a `u32` or an `i32`, and not `{Self}`")]
pub trait Count {}

impl Count for u32 {}
impl Count for i32 {}

pub const fn count_at<T: Count>(offset: usize) -> usize {
    offset
}
