//! The library's integration tests: modules of one binary, so that wgpu is linked once.

mod declarations;
mod derive;
mod fields;
mod model;
mod support;
