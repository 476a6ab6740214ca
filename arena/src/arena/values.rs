//! Inserting, changing and removing single values.

use std::any::type_name;
use std::ops::Range;

use super::state::Arena;
use crate::error::{Error, Result};
use crate::store::{Lifetime, Request, Slot};
use crate::uniform::{Uniform, differs, pack, slot_size, with_packed, with_slot};
use crate::value::{Entry, Handle, Key, Shape};

impl Arena {
    /// Adds a value that lives until it is [removed](Self::remove). Its offset never changes.
    ///
    /// ```
    /// # use {glam::Vec4, uniform_arena::Arena};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// let mut arena = Arena::new(&device, &queue);
    /// let tint = arena.insert(&Vec4::ONE)?;
    /// arena.set(tint, &Vec4::ZERO)?;
    /// assert_eq!(arena.bytes(tint)?, [0; 16]);
    ///
    /// arena.remove(tint)?;
    /// assert!(arena.set(tint, &Vec4::ONE).is_err());
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] if `T` does not fit a binding, [`Error::Full`] at the ceiling, and
    /// [`Error::Device`] if the device refuses a larger buffer.
    #[inline]
    pub fn insert<T: Uniform>(&mut self, value: &T) -> Result<Handle<T>> {
        self.add(value, Lifetime::UntilRemoved)
    }

    /// Adds a value that lives until the next [`begin_frame`](Self::begin_frame).
    ///
    /// ```
    /// # use {glam::Vec4, uniform_arena::Arena};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// let mut arena = Arena::new(&device, &queue);
    /// let spark = arena.push(&Vec4::ONE)?;
    /// assert!(arena.contains(spark));
    /// arena.begin_frame();
    /// assert!(!arena.contains(spark));
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`insert`](Self::insert).
    #[inline]
    pub fn push<T: Uniform>(&mut self, value: &T) -> Result<Handle<T>> {
        self.add(value, Lifetime::Frame)
    }

    /// Replaces a value. The next flush sends it.
    ///
    /// # Errors
    ///
    /// [`Error::Stale`], [`Error::Expired`] or [`Error::Foreign`] for a handle that is not live.
    /// [`Error::OutOfRange`] for an array of which only a [prefix](Self::insert_prefix) is stored.
    #[inline(always)]
    pub fn set<T: Uniform>(
        &mut self,
        handle: impl Entry<Handle = Handle<T>>,
        value: &T,
    ) -> Result<()> {
        let handle = *handle.as_handle();
        self.check_part(handle, slot_size::<T>())?;
        let slot = handle.key.slot;
        if self.tracker.may_be_bound(slot.offset) {
            self.set_bound(slot, value);
            return Ok(());
        }
        // Inlined, and compared with nothing, the value goes from registers to its slot.
        with_slot(
            value,
            #[inline(always)]
            |bytes| self.store.write(slot, 0..bytes.len()).copy_from_slice(bytes),
        );
        Ok(())
    }

    /// Replaces a value unless its packed bytes would stay the same, and says whether it did.
    ///
    /// # Errors
    ///
    /// Those of [`set`](Self::set).
    #[inline]
    pub fn set_if_changed<T: Uniform>(
        &mut self,
        handle: impl Entry<Handle = Handle<T>>,
        value: &T,
    ) -> Result<bool> {
        let handle = *handle.as_handle();
        self.check_part(handle, slot_size::<T>())?;
        self.store.apply_logs();
        let changed = differs(value, self.slot_bytes(handle.key.slot));
        if changed {
            self.set(handle, value)?;
        }
        Ok(changed)
    }

    /// Removes an inserted value or batch. Draws recorded this frame still read it: its room is
    /// not reused until the next [`begin_frame`](Self::begin_frame).
    ///
    /// # Errors
    ///
    /// [`Error::RemovedPush`] for a pushed value, which goes by itself.
    #[inline]
    pub fn remove(&mut self, entry: impl Entry) -> Result<()> {
        self.check_removable(&entry)?;
        self.store.remove(entry.key().slot);
        Ok(())
    }

    /// Removes every value, pushed ones too, as [`remove`](Self::remove) would.
    pub fn clear(&mut self) {
        self.store.remove_all();
    }

    /// Whether `entry` names a live value of this arena.
    #[inline]
    pub fn contains(&self, entry: impl Entry) -> bool {
        self.is_live(entry.key())
    }

    /// Where a value starts in the [`buffer`](Self::buffer): its dynamic offset.
    ///
    /// # Errors
    ///
    /// [`Error::Stale`], [`Error::Expired`] or [`Error::Foreign`] for a handle that is not live.
    #[inline]
    pub fn offset(&self, entry: impl Entry) -> Result<u32> {
        self.check(&entry).map(|()| entry.key().slot.offset)
    }

    /// A value as it is packed, in whole rows of 16 bytes. For a batch, its elements.
    ///
    /// # Errors
    ///
    /// Those of [`offset`](Self::offset).
    pub fn bytes<E: Entry>(&self, entry: E) -> Result<&[u8]> {
        self.check(&entry)?;
        let slot = entry.key().slot;
        let block = self.store.shadow().block(slot.block);
        Ok(if E::IS_ARRAY { block.bytes(0..block.len) } else { self.slot_bytes(slot) })
    }

    /// How many values are live, pushed ones included. A batch counts as one.
    pub fn len(&self) -> usize {
        self.store.len()
    }

    /// Whether no value is live.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    fn add<T: Uniform>(&mut self, value: &T, lifetime: Lifetime) -> Result<Handle<T>> {
        // The two paths meet in a slot: a whole `Result` would be copied through the stack.
        let slot = match self.store.take(
            slot_size::<T>(),
            lifetime,
            #[inline(always)]
            |slot| pack(value, slot),
        ) {
            Some(slot) => slot,
            None => self.add_in_new_slab(value, lifetime)?.slot,
        };
        Ok(Handle::new(Key { arena: self.id, slot }))
    }

    /// Packs first, so that a `pack` that panics has not made the buffer grow.
    #[cold]
    fn add_in_new_slab<T: Uniform>(&mut self, value: &T, lifetime: Lifetime) -> Result<Key> {
        let (what, shape) = (type_name::<T>(), Shape::of::<T>());
        with_slot(value, |bytes| {
            self.allocate(what, shape, lifetime, |slot| slot.copy_from_slice(bytes))
        })
    }

    /// Takes a slot, in a new slab if need be, and has `fill` write all of it.
    pub(super) fn allocate(
        &mut self,
        what: &'static str,
        shape: Shape,
        lifetime: Lifetime,
        fill: impl Fn(&mut [u8]),
    ) -> Result<Key> {
        loop {
            if let Some(slot) = self.store.take(shape.size as usize, lifetime, &fill) {
                return Ok(Key { arena: self.id, slot });
            }
            self.add_slab(what, shape, lifetime)?;
        }
    }

    fn add_slab(&mut self, what: &'static str, shape: Shape, lifetime: Lifetime) -> Result<()> {
        self.gpu.can.check_fits_binding(what, shape)?;
        self.make_room(Request::new(self.aligned(shape.size)))?;
        self.store.add_slab(shape.size as u32, lifetime);
        self.buffers.add_uniform(&self.gpu, what, shape.size);
        Ok(())
    }

    #[inline]
    pub(super) fn check_removable(&self, entry: &impl Entry) -> Result<()> {
        self.check(entry)?;
        let slot = entry.key().slot;
        match slot.lifetime() {
            Lifetime::Frame => Err(Error::RemovedPush { offset: slot.offset }),
            Lifetime::UntilRemoved => Ok(()),
        }
    }

    /// Checks that `entry` is live and that its slot holds `end` bytes, as a prefix may not.
    #[inline(always)]
    pub(super) fn check_part(&self, entry: impl Entry, end: usize) -> Result<()> {
        self.check(&entry)?;
        let size = self.store.shadow().block(entry.key().slot.block).geometry.size as usize;
        if end <= size { Ok(()) } else { Err(past_prefix(end, size)) }
    }

    #[inline]
    pub(super) fn slot_bytes(&self, slot: Slot) -> &[u8] {
        self.store.shadow().block(slot.block).bytes(slot.index..slot.index + 1)
    }

    /// Overwrites a live value from byte `start` on. The next flush sends little more than that.
    #[inline(always)]
    pub(super) fn write(&mut self, slot: Slot, start: usize, bytes: &[u8]) {
        let out = self.store.write(slot, start..start + bytes.len());
        // Engines set a shared value again for each pass, and that changes no picture.
        if self.tracker.may_be_bound(slot.offset) && out != bytes {
            self.tracker.note_write(slot.offset);
        }
        out.copy_from_slice(bytes);
    }

    #[cold]
    #[inline(never)]
    fn set_bound<T: Uniform>(&mut self, slot: Slot, value: &T) {
        with_slot(value, |bytes| self.write(slot, 0, bytes));
    }

    /// Checks that a value has the bytes `part`, and replaces them with what `pack` writes.
    #[inline(always)]
    pub(super) fn write_part(
        &mut self,
        entry: impl Entry,
        part: Range<usize>,
        pack: impl FnOnce(&mut [u8]),
    ) -> Result<()> {
        let key = entry.key();
        self.check_part(entry, part.end)?;
        with_packed(
            part.len(),
            pack,
            #[inline(always)]
            |bytes| self.write(key.slot, part.start, bytes),
        );
        Ok(())
    }
}

#[cold]
fn past_prefix(end: usize, size: usize) -> Error {
    let what = "a write that ends at byte";
    let cure = "this value was inserted as a prefix: stay within it, or insert a longer one";
    let problem = move |_| format!("the value holds {size} bytes, got {what} {end}");
    Error::out_of_range(what, end, 0..size + 1, cure, problem)
}
