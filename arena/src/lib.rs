//! One wgpu uniform buffer for all your values.

mod arena;
mod batch;
mod binding;
mod declare;
mod error;
mod field;
mod handle;
mod plan;
#[cfg(feature = "reflect")]
pub mod reflect;
mod store;
mod uniform;
mod upload;

#[cfg(feature = "diagnostics")]
pub use arena::diagnostics;
pub use arena::{Arena, ArenaBuilder, Chunk, Pushes, Stats, Writer};
pub use batch::{Access, Batch, BatchLayout, Window};
pub use binding::{Bindable, Cached, Pass, Shape};
pub use declare::Declarations;
pub use error::{Error, Result};
pub use field::FieldPath;
pub use handle::{Entry, Handle};
pub use plan::Route;
#[doc(hidden)]
pub use uniform::__derive;
pub use uniform::{Element, Raw, Uniform};
#[doc = include_str!("uniform/derive.md")]
pub use uniform_arena_derive::Uniform;
pub use upload::FlushReport;

/// Descriptions of laid-out types: sizes, offsets, strides and memory maps.
pub mod layout {
    pub use uniform_arena_layout::{
        Extent, Field, Kind, Layout, Leaf, Member, MemoryMap, Rules, Scalar,
    };
}
