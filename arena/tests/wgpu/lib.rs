//! A dev-dependency cannot follow a feature. This one is given the name `wgpu`, and does.

pub use uniform_arena::wgpu::*;
