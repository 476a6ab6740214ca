//! One wgpu uniform buffer for all your values.

mod uniform;

pub use uniform::Uniform;
