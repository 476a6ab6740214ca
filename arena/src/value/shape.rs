//! The kind and size of a binding.

use crate::plan::ROW;
use crate::uniform::Uniform;

/// The kind and size of a binding: all that a bind group layout needs to know about a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// In bytes, and a whole number of rows.
    pub(crate) size: u64,
    /// For a storage array, the size of one element.
    pub(crate) storage_element: Option<u32>,
}

impl Shape {
    /// A uniform binding that holds one `T`.
    #[inline]
    pub const fn of<T: Uniform>() -> Self {
        Self::uniform(T::EXTENT.size)
    }

    /// Sizes are rounded up to a row, as WebGL2 demands of a uniform block.
    #[inline]
    pub(crate) const fn uniform(size: u64) -> Self {
        let size = if size == 0 { 1 } else { size };
        Self { size: size.next_multiple_of(ROW as u64), storage_element: None }
    }

    /// A storage array whose elements have `size` bytes.
    pub(crate) const fn storage(size: u32) -> Self {
        Self { size: size as u64, storage_element: Some(size) }
    }
}
