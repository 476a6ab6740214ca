//! The command's tests, as modules of one binary. Those that build the library are in `derive.rs`.

mod check;
mod command;
mod glsl;
mod limits;
mod recorded;
mod report;
mod rust;
mod wgsl;
