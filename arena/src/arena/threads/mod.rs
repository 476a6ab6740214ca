//! Writing from several threads, with no lock per write.

mod chunks;
mod writer;

pub use chunks::{Chunk, Pushes};
pub(super) use writer::Mailbox;
pub use writer::Writer;
