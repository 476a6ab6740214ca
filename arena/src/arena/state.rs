//! What an arena is made of, and telling its live handles from all others.

use std::fmt;
use std::num::NonZeroU32;

use crate::cull::Scenes;
use crate::draw::Lists;
use crate::error::{Error, Result};
use crate::frame::{Fate, Tracker};
use crate::gpu::{Gpu, Receipts, ValueBuffers};
use crate::store::{Lifetime, Store};
use crate::upload::Uploader;
use crate::value::{Entry, Key, Owners};

/// The largest uniform binding of a default device, so that an empty arena can bind any type.
pub(super) const DEFAULT_CAPACITY: u32 = 64 << 10;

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
    pub(super) id: NonZeroU32,
    pub(super) gpu: Gpu,
    pub(super) store: Store,
    pub(super) tracker: Tracker,
    pub(super) receipts: Receipts,
    /// The timeline's latest news. Between calls it is kept for its memory.
    pub(super) fates: Vec<(u64, Fate)>,
    pub(super) uploader: Uploader,
    pub(super) buffers: ValueBuffers,
    pub(super) lists: Lists,
    pub(super) scenes: Scenes,
    pub(super) owners: Owners,
    /// The records that GL would misread, some of which may have been removed since.
    #[cfg(feature = "reflect")]
    pub(super) unfit_for_gl: Vec<crate::reflect::Record>,
    pub(super) initial_capacity: u32,
    pub(super) ceiling: u32,
    pub(super) epoch: u64,
}

impl Arena {
    /// The buffer. Growth replaces it, which changes the [`epoch`](Self::epoch), and a later
    /// [`begin_frame`](Self::begin_frame) destroys the old one.
    pub fn buffer(&self) -> &wgpu::Buffer {
        self.buffers.hand_out()
    }

    /// A number that changes whenever the buffer is replaced.
    ///
    /// From the next frame on, wgpu refuses the render bundles and the bind groups of your own that
    /// were made before, so make them again. [`Cached`](crate::Cached) does that for you.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    #[inline]
    pub(super) fn is_live(&self, key: Key) -> bool {
        key.arena == self.id && self.store.is_live(key.slot)
    }

    /// It returns no key. One that shares its bytes with an error is copied through the stack, and
    /// that load waits for every earlier store, which in a loop of `set` are cache misses.
    #[inline(always)]
    pub(super) fn check(&self, entry: &impl Entry) -> Result<()> {
        let key = entry.key();
        if self.is_live(key) { Ok(()) } else { Err(self.refusal(key, entry.content_name())) }
    }

    #[cold]
    pub(super) fn refusal(&self, key: Key, what: &str) -> Error {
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
