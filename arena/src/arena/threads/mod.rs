//! Writing from several threads, with no lock per write.

mod chunks;
mod writer;

pub use chunks::{Chunk, Pushes};
pub use writer::Writer;
