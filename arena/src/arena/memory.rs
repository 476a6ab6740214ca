//! Finding room, growing and shrinking.

use std::any::type_name;

use super::Arena;
use super::builder::DEFAULT_CAPACITY;
use crate::handle::Key;
use crate::store::{Geometry, Lifetime, Request};
use crate::{Error, Result, Shape, Uniform};

/// Doubling keeps the bytes copied by all growth within the final size.
const GROWTH_FACTOR: u64 = 2;

impl Arena {
    /// Grows the buffer now, if that is what it takes to insert `additional` more `T`s later
    /// without growing.
    ///
    /// # Errors
    ///
    /// Those of [`insert`](Self::insert).
    pub fn reserve<T: Uniform>(&mut self, additional: usize) -> Result<()> {
        let shape = Shape::of::<T>();
        self.check_fits_binding(type_name::<T>(), shape)?;
        let stride = self.aligned(shape.size);
        let missing = |arena: &mut Self| {
            (additional as u64).saturating_sub(arena.slots.room_for(shape.size as u32))
        };
        if missing(self) > 0 {
            let capacity = self.slots.space.capacity();
            self.slots.break_up_for(&mut self.shadow, Request::new(stride), capacity);
        }
        let missing = missing(self);
        if missing == 0 {
            return Ok(());
        }
        let space = &self.slots.space;
        let in_tail = u64::from(space.capacity() - space.used_end()) / stride;
        let needed = space
            .capacity_for(Request::new(stride.saturating_mul(missing.saturating_add(in_tail))));
        if needed > self.ceiling.into() {
            return Err(self.full(stride.saturating_mul(additional as u64)));
        }
        self.grow(needed)
    }

    /// Releases the free tail of the buffer, and all idle shadow and staging memory.
    ///
    /// Values never move, so the last one sets the size, and those removed or pushed count until
    /// the next [`begin_frame`](Self::begin_frame). The buffer keeps at least 64 KiB if it began
    /// with that much, and is left alone if it began at its ceiling.
    ///
    /// # Errors
    ///
    /// [`Error::Device`] if the device refuses the smaller buffer.
    pub fn shrink_to_fit(&mut self) -> Result<()> {
        self.apply_writers();
        self.recover_lost_uploads();
        self.slots.release_empty_slabs(&mut self.shadow);
        self.slots.release_tail(&mut self.shadow);
        self.uploader.release_staging();
        self.mailbox.release();

        let floor = u64::from(self.initial_capacity.min(DEFAULT_CAPACITY));
        let needed = self.aligned(floor.max(self.slots.reach()).max(self.groups.largest_uniform()));
        if needed < self.slots.space.capacity().into() && self.initial_capacity < self.ceiling {
            self.resize(needed as u32)?;
            self.shadow.truncate(needed as u32);
        }
        Ok(())
    }

    pub(super) fn aligned(&self, bytes: u64) -> u64 {
        bytes.next_multiple_of(self.slots.alignment().into())
    }

    /// Takes a zeroed block that starts on a multiple of `align`, and whose bindings, of `shape`,
    /// end at most `reach` bytes from there.
    pub(super) fn allocate_array(
        &mut self,
        geometry: Geometry,
        align: u32,
        reach: u64,
        shape: Shape,
        lifetime: Lifetime,
    ) -> Result<Key> {
        let len = self.aligned(u64::from(geometry.stride) * u64::from(geometry.slots));
        let request = Request { len, align, reach };
        self.make_room(request)?;
        self.groups.add_uniform(&self.uploader, shape);
        let slot = self.slots.add_array(&mut self.shadow, request, geometry, lifetime);
        Ok(Key { arena: self.id, slot })
    }

    /// Makes `request` fit, by the least disruptive means that works.
    pub(super) fn make_room(&mut self, request: Request) -> Result<()> {
        let (slots, shadow) = (&mut self.slots, &mut self.shadow);
        if !slots.space.fits(request) {
            slots.release_empty_slabs(shadow);
        }
        if !slots.space.fits(request) && slots.worth_breaking_up() {
            slots.break_up_for(shadow, request, slots.space.capacity());
        }
        let blocked =
            !slots.space.fits(request) && slots.space.capacity_for(request) > self.ceiling.into();
        if blocked && !slots.break_up_for(shadow, request, self.ceiling) {
            return Err(self.full(request.len.max(request.reach)));
        }
        if slots.space.fits(request) {
            return Ok(());
        }
        self.grow(self.slots.space.capacity_for(request))
    }

    pub(super) fn full(&self, requested: u64) -> Error {
        Error::Full {
            requested,
            ceiling: self.ceiling.into(),
            never_began_frame: !self.began_frame,
        }
    }

    /// Grows to at least `needed` bytes, or else to the ceiling.
    fn grow(&mut self, needed: u64) -> Result<()> {
        let doubled = u64::from(self.slots.space.capacity()) * GROWTH_FACTOR;
        self.resize(self.aligned(needed.max(doubled).min(self.ceiling.into())) as u32)
    }

    fn resize(&mut self, capacity: u32) -> Result<()> {
        self.uploader.resize(capacity, &self.shadow)?;
        self.slots.space.resize(capacity);
        self.order.resize(capacity);
        self.groups.rebuild(&self.uploader);
        self.epoch += 1;
        Ok(())
    }
}
