//! Shader source for Rust types.

#[cfg(feature = "__gpu")]
mod arrays;
#[cfg(feature = "__gpu")]
mod bindings;
mod declarations;
mod items;
mod names;
mod portable;
#[cfg(feature = "__gpu")]
mod resource;
mod source;
mod syntax;

pub use declarations::Declarations;
#[cfg(feature = "reflect")]
pub(crate) use syntax::wgsl_type;
