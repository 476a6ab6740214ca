//! `set` through a shared arena.

use std::fmt;

use crate::arena::state::Arena;
use crate::error::Result;
use crate::store::{Log, Slot};
use crate::uniform::{Uniform, slot_size, with_slot};
use crate::value::{Entry, Handle};

impl Arena {
    /// A way for one worker to `set` any values through a shared arena.
    ///
    /// ```
    /// # use {glam::Vec4, uniform_arena::Arena};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let mut arena = Arena::new(&device, &queue);
    /// let tints = [arena.insert(&Vec4::ONE)?, arena.insert(&Vec4::ONE)?];
    /// std::thread::scope(|scope| {
    ///     for tint in tints {
    ///         let mut writer = arena.writer();
    ///         scope.spawn(move || writer.set(tint, &Vec4::ZERO).unwrap());
    ///     }
    /// });
    /// arena.flush()?;
    /// assert_eq!(arena.bytes(tints[1])?, [0; 16]);
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    pub fn writer(&self) -> Writer<'_> {
        Writer { arena: self, log: self.store.logs.open() }
    }
}

/// Collects one worker's `set`s, with no lock per write. It comes from [`Arena::writer`].
///
/// Dropping it hands them to the arena, which applies them at the next flush, or earlier if it is
/// written to directly. Of two writers that set one value, the one dropped last wins.
#[must_use]
pub struct Writer<'a> {
    arena: &'a Arena,
    log: Log,
}

impl Writer<'_> {
    /// Like [`Arena::set`]. The handle is checked now.
    ///
    /// # Errors
    ///
    /// Those of `Arena::set`.
    #[inline]
    pub fn set<T: Uniform>(
        &mut self,
        handle: impl Entry<Handle = Handle<T>>,
        value: &T,
    ) -> Result<()> {
        let handle = *handle.as_handle();
        self.arena.check_part(handle, slot_size::<T>())?;
        with_slot(
            value,
            #[inline(always)]
            |bytes| {
                self.log.push(handle.key.slot, bytes);
                if self.changes_a_bound_value(handle.key.slot, bytes) {
                    self.arena.tracker.note_write(handle.key.slot.offset);
                }
            },
        );
        Ok(())
    }

    #[inline(always)]
    fn changes_a_bound_value(&self, slot: Slot, bytes: &[u8]) -> bool {
        self.arena.tracker.may_be_bound(slot.offset) && !self.arena.store.holds(slot, bytes)
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        // A bind cannot see the sets of a writer that is still at work.
        if self.arena.tracker.has_open_pass() {
            let sets = self.log.sets(self.arena.store.shadow());
            for (slot, _) in sets.filter(|&(slot, bytes)| self.changes_a_bound_value(slot, bytes)) {
                self.arena.tracker.note_earlier_write(slot.offset);
            }
        }
        self.arena.store.logs.deliver(std::mem::take(&mut self.log));
    }
}

impl fmt::Debug for Writer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").field("sets", &self.log.len()).finish_non_exhaustive()
    }
}
