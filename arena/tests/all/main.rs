//! The library's integration tests: modules of one binary, so that wgpu is linked once.

mod derive;
mod model;
mod support;
