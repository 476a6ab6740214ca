//! The command's tests, as modules of one binary. Those that build the library are in `compiled`.

mod calls;
mod check;
mod command;
mod folders;
mod glsl;
mod imports;
mod includes;
mod languages;
mod large;
mod limits;
mod macros;
mod naga;
mod preludes;
mod recorded;
mod released;
mod report;
mod rust;
mod spaces;
mod spirv;
mod templates;
mod tree;
mod webgl2;
mod wgsl;
