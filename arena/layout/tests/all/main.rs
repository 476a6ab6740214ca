//! The integration tests, as modules of one binary.

mod map;
#[cfg(feature = "wgsl")]
mod wgsl;
