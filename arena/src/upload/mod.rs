//! Carrying out a plan: first all that can fail, and then the commands.

mod command;
mod fill;
mod load;
mod queue_writes;
mod scatter;
mod source;
mod staging;
mod uploader;
mod witness;

pub use command::FlushReport;
pub(crate) use fill::{fill, fill_new_buffer};
pub(crate) use load::{Load, PoolCargo};
pub(crate) use source::{Out, Source};
pub(crate) use staging::{Staged, Staging};
pub(crate) use uploader::{Carrier, Uploader};
