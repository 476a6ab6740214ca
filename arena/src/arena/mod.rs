//! The arena: the public face that checks arguments, and joins store, uploader and bindings.

mod batches;
mod bind;
mod builder;
mod cached;
#[cfg(feature = "diagnostics")]
pub mod diagnostics;
mod fields;
mod frame;
mod groups;
mod limits;
mod lists;
mod memory;
mod owned;
mod pools;
mod prefix;
mod rebuild;
#[cfg(feature = "reflect")]
mod records;
mod stats;
mod threads;
mod unpack;
mod values;

use std::fmt;
use std::num::NonZeroU32;

pub use builder::ArenaBuilder;
pub use cached::Cached;
pub use stats::Stats;
pub use threads::{Chunk, Pushes, Writer};

use crate::binding::{Groups, Order};
use crate::gpu::Gpu;
use crate::handle::Key;
use crate::list::Lists;
use crate::owned::Dropped;
use crate::plan::{Changes, Terms};
use crate::store::{Lifetime, Store};
use crate::upload::{Targets, Uploader};
use crate::{Entry, Error, Result};

/// Keeps your values on the GPU, and uploads only what changed.
///
/// It owns one uniform buffer, which values of any types share, and a copy of each
/// [`Pool`](crate::Pool) that it draws. The [crate's documentation](crate) walks through a frame.
///
/// # Errors
///
/// Every call that takes a handle returns [`Error::Stale`], [`Error::Expired`] or
/// [`Error::Foreign`] for one that does not name a live value of this arena. Every call that takes
/// room can return [`Error::TooLarge`], [`Error::Full`] or [`Error::Device`]. A call that fails
/// changes nothing.
pub struct Arena {
    id: NonZeroU32,
    gpu: Gpu,
    store: Store,
    /// What the flush at hand sends. Between flushes it is kept for its memory.
    changes: Changes,
    terms: Terms,
    uploader: Uploader,
    targets: Targets,
    groups: Groups,
    lists: Lists,
    order: Order,
    dropped: Dropped,
    /// The records that GL would misread, some of which may have been removed since.
    #[cfg(feature = "reflect")]
    unfit_for_gl: Vec<crate::reflect::Record>,
    initial_capacity: u32,
    ceiling: u32,
    epoch: u64,
    began_frame: bool,
}

impl Arena {
    /// An empty arena with the [builder's](ArenaBuilder) defaults.
    ///
    /// # Panics
    ///
    /// If the device cannot provide its first 64 KiB. [`ArenaBuilder::build`] returns that error.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self::builder().build(device, queue).unwrap_or_else(|error| panic!("{error}"))
    }

    /// Starts an arena with a label, capacity, ceiling, visibility or usage of your choice.
    pub fn builder() -> ArenaBuilder {
        ArenaBuilder::default()
    }

    /// The buffer. Growth replaces it, and changes the [`epoch`](Self::epoch).
    pub fn buffer(&self) -> &wgpu::Buffer {
        self.targets.expose();
        self.targets.current()
    }

    /// A number that changes whenever the buffer is replaced.
    ///
    /// Render bundles and your own bind groups show old values from then on, until they are
    /// rebuilt. [`Cached`](crate::Cached) does that for you.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    #[inline]
    fn is_live(&self, key: Key) -> bool {
        key.arena == self.id && self.store.is_live(key.slot)
    }

    /// It returns no key. One that shares its bytes with an error is copied through the stack, and
    /// that load waits for every earlier store, which in a loop of `set` are cache misses.
    #[inline(always)]
    fn check(&self, entry: &impl Entry) -> Result<()> {
        let key = entry.key();
        if self.is_live(key) { Ok(()) } else { Err(self.refusal(key, entry.content_name())) }
    }

    #[cold]
    fn refusal(&self, key: Key, what: &str) -> Error {
        let offset = key.slot.offset;
        match key.slot.lifetime() {
            _ if key.arena != self.id => {
                Error::Foreign { made_by: key.arena.get(), given_to: self.id.get() }
            }
            Lifetime::UntilRemoved => Error::Stale { offset, what: what.into() },
            Lifetime::Frame => Error::Expired { offset, what: what.into() },
        }
    }
}

impl fmt::Debug for Arena {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Arena")
            .field("label", &self.gpu.label)
            .field("id", &self.id)
            .field("len", &self.len())
            .field("capacity", &self.store.capacity())
            .field("epoch", &self.epoch)
            .finish_non_exhaustive()
    }
}
