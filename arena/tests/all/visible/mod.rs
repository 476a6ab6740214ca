//! Pools that cull and draw themselves.

mod errors;
// Direct3D 12 leaves culling to the CPU.
#[cfg(not(windows))]
mod gpu;
mod model;
mod paths;
mod stage;
mod world;
