//! The arena: the public face that checks arguments, and delegates.

mod batches;
mod bind;
mod builder;
mod cached;
#[cfg(feature = "diagnostics")]
pub mod diagnostics;
mod fields;
mod frame;
mod groups;
mod lists;
mod memory;
mod owned;
mod pools;
mod prefix;
mod rebuild;
#[cfg(feature = "reflect")]
mod records;
mod state;
mod stats;
mod threads;
mod unpack;
mod values;
mod visible;

pub use builder::ArenaBuilder;
pub use cached::Cached;
pub use state::Arena;
pub use stats::Stats;
pub use threads::{Chunk, Pushes, Writer};
