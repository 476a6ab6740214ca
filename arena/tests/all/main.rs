//! The library's integration tests: modules of one binary, so that wgpu is linked once.

// encase's derive looks for its crate under this name.
extern crate encase_012 as encase;

mod batches;
mod check;
mod conformance;
mod declarations;
mod derive;
mod editing;
mod errors;
mod fields;
mod flushes;
mod groups;
mod growth;
mod house;
mod lists;
mod long_runs;
mod loss;
mod memory;
mod mirrors;
mod model;
mod orders;
mod owned;
mod panics;
mod pixels;
mod pools;
mod prefixes;
mod records;
mod rewrites;
mod scene_graphs;
mod slots;
mod sources;
mod staging;
mod support;
mod threads;
mod unpack;
mod versions;
mod visible;
