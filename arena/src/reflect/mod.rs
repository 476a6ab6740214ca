//! Layouts read from shaders: a check of your types against a hand-written shader, and values set by
//! name with no Rust type. Needs the `reflect` feature.

mod compare;
mod dynamic;
mod gl;
mod migrate;
mod path;
mod record;
mod schema;
mod source;
pub(crate) mod value;

pub use compare::{Difference, Found};
pub use dynamic::Dynamic;
pub(crate) use migrate::carry;
pub(crate) use path::Use;
pub use path::{Locator, Path};
pub(crate) use record::AsRecord;
pub use record::Record;
pub use schema::Schema;
pub use source::Source;
pub use value::Value;

use crate::{Result, Uniform};

/// Checks that the variable or struct called `name` reads a packed `T` as it was meant. The variable
/// may be a uniform, an immediate or a storage block.
///
/// [`Schema::check`] has the rules, and [`Source`] reads files, GLSL, macros and imports.
///
/// ```
/// use uniform_arena::{Uniform, reflect};
///
/// #[derive(Uniform)]
/// struct Material { metallic: f32, roughness: f32 }
///
/// let shader = "struct Material { roughness: f32, metallic: f32 }
///               @group(0) @binding(0) var<uniform> material: Material;";
/// let error = reflect::check::<Material>(shader, "material").unwrap_err();
/// assert!(error.to_string().contains(
///     "`metallic` is f32 at offset 0 in Rust, and f32 at offset 4 in the shader"
/// ));
/// ```
///
/// # Errors
///
/// Those of [`Schema::from_wgsl`] and [`Schema::check`].
pub fn check<T: Uniform>(wgsl: &str, name: &str) -> Result<()> {
    Schema::from_wgsl(wgsl, name)?.check::<T>()
}
