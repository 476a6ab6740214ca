//! Inserting, changing and removing single values.

use std::any::type_name;
use std::ops::Range;

use super::Arena;
use crate::handle::Key;
use crate::store::{Lifetime, Request, Slot};
use crate::{Entry, Error, Handle, Result, Shape, Uniform};

/// The bytes of a slot that holds a `T`.
#[inline]
pub(super) const fn slot_size<T: Uniform>() -> usize {
    Shape::of::<T>().size as usize
}

/// Packs `value` into the start of `slot`, and zeroes the rest of its last row.
#[inline]
pub(super) fn pack<T: Uniform>(value: &T, slot: &mut [u8]) {
    let (packed, tail) = slot[..slot_size::<T>()].split_at_mut(T::SIZE);
    value.pack(packed);
    tail.fill(0);
}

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
    #[inline]
    pub fn set<T: Uniform>(&mut self, handle: Handle<T>, value: &T) -> Result<()> {
        self.check_part(handle.key, slot_size::<T>())?;
        self.before_write(handle.key.slot);
        self.store(handle.key.slot, value);
        Ok(())
    }

    /// Replaces a value unless its packed bytes would stay the same, and says whether it did.
    ///
    /// # Errors
    ///
    /// Those of [`set`](Self::set).
    pub fn set_if_changed<T: Uniform>(&mut self, handle: Handle<T>, value: &T) -> Result<bool> {
        self.check_part(handle.key, slot_size::<T>())?;
        self.apply_writers();
        let mut packed = std::mem::take(&mut self.scratch);
        packed.resize(slot_size::<T>(), 0);
        pack(value, &mut packed);
        let changed = self.slot_bytes(handle.key.slot) != packed;
        if changed {
            self.write_slot(handle.key.slot).copy_from_slice(&packed);
            self.uploader.follow(&mut self.shadow);
        }
        self.scratch = packed;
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
        let key = entry.key();
        self.check(key)?;
        if key.slot.lifetime() == Lifetime::Frame {
            return Err(Error::RemovedPush { offset: key.slot.offset });
        }
        self.slots.remove(key.slot);
        Ok(())
    }

    /// Removes every value, pushed ones too, as [`remove`](Self::remove) would.
    pub fn clear(&mut self) {
        self.slots.remove_all();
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
        let key = entry.key();
        self.check(key).map(|()| key.slot.offset)
    }

    /// A value as it is packed, in whole rows of 16 bytes. For a batch, its elements.
    ///
    /// # Errors
    ///
    /// Those of [`offset`](Self::offset).
    pub fn bytes<E: Entry>(&self, entry: E) -> Result<&[u8]> {
        let key = entry.key();
        self.check(key)?;
        let block = self.shadow.block(key.slot.block);
        Ok(if E::IS_ARRAY { block.bytes(0..block.len) } else { self.slot_bytes(key.slot) })
    }

    /// How many values are live, pushed ones included. A batch counts as one.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether no value is live.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    fn add<T: Uniform>(&mut self, value: &T, lifetime: Lifetime) -> Result<Handle<T>> {
        let key = self.allocate(type_name::<T>(), Shape::of::<T>(), lifetime)?;
        self.store(key.slot, value);
        Ok(Handle::new(key))
    }

    /// Packs `value` into a slot of its size.
    #[inline(always)]
    fn store<T: Uniform>(&mut self, slot: Slot, value: &T) {
        pack(value, self.shadow.write_sized(slot.block, slot.index, slot_size::<T>()));
        self.uploader.follow(&mut self.shadow);
    }

    /// Takes a slot, which holds an earlier value's bytes until the caller writes all of it.
    #[inline(always)]
    pub(super) fn allocate(
        &mut self,
        what: &'static str,
        shape: Shape,
        lifetime: Lifetime,
    ) -> Result<Key> {
        loop {
            if let Some(slot) = self.slots.take(shape.size as usize, lifetime) {
                return Ok(Key { arena: self.id, slot });
            }
            self.add_slab(what, shape, lifetime)?;
        }
    }

    #[cold]
    fn add_slab(&mut self, what: &'static str, shape: Shape, lifetime: Lifetime) -> Result<()> {
        self.check_fits_binding(what, shape)?;
        self.make_room(Request::new(self.aligned(shape.size)))?;
        self.slots.add_slab(&mut self.shadow, shape.size as u32, lifetime);
        self.groups.add_uniform(&self.uploader, shape);
        Ok(())
    }

    /// Checks that `key` is live and that its slot holds `end` bytes, as a prefix may not.
    #[inline]
    pub(super) fn check_part(&self, key: Key, end: usize) -> Result<()> {
        self.check(key)?;
        let size = self.shadow.block(key.slot.block).geometry.size as usize;
        let cure = "this value was inserted as a prefix: stay within it, or insert a longer one";
        Error::check_range("a write that ends at byte", end, 0..size + 1, cure)
    }

    #[inline]
    pub(super) fn slot_bytes(&self, slot: Slot) -> &[u8] {
        self.shadow.block(slot.block).bytes(slot.index..slot.index + 1)
    }

    /// The bytes of a live slot, to be overwritten and sent by the next flush.
    #[inline]
    pub(super) fn write_slot(&mut self, slot: Slot) -> &mut [u8] {
        self.before_write(slot);
        self.shadow.write(slot.block, slot.index)
    }

    /// The bytes `part` of a value, to be overwritten. The next flush sends little more than that.
    #[inline]
    pub(super) fn write_part(&mut self, key: Key, part: Range<usize>) -> Result<&mut [u8]> {
        self.check_part(key, part.end)?;
        self.before_write(key.slot);
        let part = part.start as u32..part.end as u32;
        Ok(self.shadow.write_part(key.slot.block, key.slot.index, part))
    }

    #[inline]
    fn before_write(&mut self, slot: Slot) {
        self.apply_writers();
        self.order.note_write(|| slot.offset..slot.offset + 1);
    }
}
