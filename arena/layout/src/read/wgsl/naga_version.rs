//! The naga that the features choose, and all that differs between its versions.

#[cfg(feature = "naga-30")]
pub use naga_30 as naga;
#[cfg(not(feature = "naga-30"))]
pub use naga_31 as naga;

/// Turns on every type that a block may hold. naga 30 has `f64` without being asked.
pub const ENABLE_ALL_TYPES: &str = if cfg!(feature = "naga-30") {
    "enable f16, wgpu_binding_array, wgpu_int16;"
} else {
    "enable f16, wgpu_binding_array, wgpu_f64, wgpu_int16;"
};
