//! Giving values owners, and removing those whose owners are gone.

use super::state::Arena;
use crate::error::Result;
use crate::uniform::Uniform;
use crate::value::{Entry, Ownable, Owned};

impl Arena {
    /// Adds a value that lives until its [`Owned`] is dropped, which needs no arena at hand.
    ///
    /// # Errors
    ///
    /// Those of [`insert`](Self::insert).
    pub fn insert_owned<T: Uniform>(&mut self, value: &T) -> Result<Owned<T>> {
        let handle = self.insert(value)?;
        Ok(Owned::new(handle, self.owners.add(handle.key.slot)))
    }

    /// Makes the [`Owned`] of anything that was inserted: a value, a prefix, a batch or a record.
    ///
    /// The value lives until its last owner is dropped, be they clones or made apart.
    ///
    /// ```
    /// # use {glam::Mat4, uniform_arena::{Arena, Owned}};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let mut arena = Arena::new(&device, &queue);
    /// let joints = arena.insert_prefix(&[Mat4::IDENTITY; 30])?;
    /// let skin: Owned<[Mat4; 256]> = arena.own(joints)?;
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`remove`](Self::remove).
    pub fn own<E>(&self, entry: E) -> Result<Owned<E::Content>>
    where
        E: Entry<Content: Ownable<Handle = E::Handle>>,
    {
        self.check_removable(&entry)?;
        let owner = entry.owner().cloned().unwrap_or_else(|| self.owners.add(entry.key().slot));
        Ok(Owned::new(entry.as_handle().clone(), owner))
    }

    pub(super) fn remove_dropped(&mut self) {
        self.owners.drain(|slot| {
            // `remove` or `clear` may have come first.
            if self.store.is_live(slot) {
                self.store.remove(slot);
            }
        });
    }
}
