//! Compiles the Rust that is written from shaders, in packages as a user would have them.
//!
//! The library is built by a cargo of their own, so that the command's other tests need no wgpu.

mod build_script;
#[allow(dead_code)]
#[path = "../all/command.rs"]
mod command;
mod package;
mod structs;
