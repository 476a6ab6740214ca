//! The `layout` command: the same facts as text, JSON and SVG.

mod entry;
mod json;
mod palette;
mod svg;
mod text;

pub use entry::Report;
