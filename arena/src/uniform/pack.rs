//! The `Uniform` trait: Rust values in, std140 bytes out.

use uniform_arena_layout::{Extent, Layout};

/// A value that can be packed for a uniform buffer, as std140.
///
/// [Derive](macro@crate::Uniform) it for your structs and enums. The derive's page lists the types
/// that have it already.
///
/// ```
/// use {glam::Vec3, uniform_arena::Uniform};
///
/// #[derive(Uniform)]
/// struct Lamp { id: u32, color: Vec3 }
///
/// let mut bytes = [0xff; Lamp::SIZE];
/// Lamp { id: 7, color: Vec3::ZERO }.pack(&mut bytes);
/// assert_eq!(bytes[..8], [7, 0, 0, 0, 0, 0, 0, 0]);
/// assert_eq!(Lamp::layout().members()[1].offset, 16);
/// println!("{}", Lamp::layout().memory_map());
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be packed for a shader",
    label = "not a `Uniform`",
    note = "glam's types: turn on uniform-arena's feature for your version of glam, which is \
            `glam` for 0.34, and `glam-030` to `glam-033` for 0.30 to 0.33",
    note = "`Id<T>`: add `#[uniform(id)]` for a `vec2u` that shaders can check, or store \
            `id.index()` in a `u32`",
    note = "numbers: shaders have `f32`, `i32` and `u32`, and no `f64`, `usize` or `u8`; \
            `#[uniform(packed)]` puts `[u8; 4]` or `[u16; 2]` in one `u32`",
    note = "`Vec<T>`: the size is fixed, so use `[T; MAX]` with `#[uniform(prefix)]`, or a `Pool`",
    note = "`Mat2`, `Affine2`: backends disagree on two rows; `#[uniform(columns)]` gives each \
            column a `vec4`, and `#[uniform(packed)]` puts a 2×2 in one",
    note = "your own types: add `#[derive(Uniform)]`, or wrap a hand-padded `Pod` in `Raw`",
    note = "other libraries: add `#[uniform(bitflags)]`, `#[uniform(mint)]`, \
            `#[uniform(into = T)]` or `#[uniform(with = function, into = T)]`",
    note = "to leave a field out, add `#[uniform(skip)]`"
)]
pub trait Uniform {
    /// Its size and alignment under std140.
    const EXTENT: Extent;

    /// How many bytes [`pack`](Self::pack) writes.
    const SIZE: usize = Self::EXTENT.size as usize;

    /// Whether its [`layout`](Self::layout) only stands in for members that are unknown.
    #[doc(hidden)]
    const IS_OPAQUE: bool = false;

    /// Writes all of the first [`SIZE`](Self::SIZE) bytes of `out`, padding as zeros.
    ///
    /// # Panics
    ///
    /// If `out` is shorter than that.
    fn pack(&self, out: &mut [u8]);

    /// Where each of its members lies.
    fn layout() -> Layout;
}
