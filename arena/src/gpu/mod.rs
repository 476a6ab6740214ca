//! The device: what it can do, the receipts of its queue, and buffers with their bind groups.

mod buffer;
mod capabilities;
mod device;
mod entries;
mod groups;
mod pass;
mod receipts;
mod scopes;
mod value_buffers;
mod version;

pub(crate) use buffer::GpuBuffer;
pub(crate) use capabilities::{Capabilities, Ceiling};
pub(crate) use device::{Gpu, failure};
pub(crate) use groups::{GroupKey, Lease};
pub use pass::Pass;
pub(crate) use pass::sealed::Pass as SealedPass;
pub(crate) use receipts::Receipts;
pub(crate) use scopes::attempt;
pub(crate) use value_buffers::ValueBuffers;
