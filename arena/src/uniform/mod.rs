//! The `Uniform` trait: Rust values in, std140 bytes out.

use uniform_arena_layout::{Extent, Layout};

/// A value that can be packed for a uniform buffer.
pub trait Uniform {
    /// Its size and alignment under std140.
    const EXTENT: Extent;

    /// How many bytes [`pack`](Self::pack) writes.
    const SIZE: usize = Self::EXTENT.size as usize;

    /// Writes all of the first [`SIZE`](Self::SIZE) bytes of `out`, padding as zeros.
    ///
    /// # Panics
    ///
    /// If `out` is shorter than that.
    fn pack(&self, out: &mut [u8]);

    /// Where each of its members lies.
    fn layout() -> Layout;
}
