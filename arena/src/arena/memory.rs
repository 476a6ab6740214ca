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
        let (size, count) = (shape.size as u32, additional as u64);
        let needed = self.store.make_room_for_values(size, count, self.ceiling);
        let requested = self.aligned(shape.size).saturating_mul(count);
        self.grow_to(needed.ok_or_else(|| self.full(requested))?)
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
        self.recover_lost_uploads();
        self.store.release_idle();
        self.lists.release_idle();
        self.uploader.staging.release();
        self.uploader.scatter.release();

        let floor = self.initial_capacity.min(DEFAULT_CAPACITY).max(self.store.reach());
        let needed = self.aligned(self.groups.largest_uniform().max(floor.into()));
        if needed < self.store.capacity().into() && self.initial_capacity < self.ceiling {
            self.resize(needed as u32)?;
        }
        Ok(())
    }

    pub(super) fn aligned(&self, bytes: u64) -> u64 {
        bytes.next_multiple_of(self.store.alignment().into())
    }

    /// Takes an empty array that starts on a multiple of `align`, and whose bindings, of `shape`,
    /// end at most `reach` bytes from there.
    pub(super) fn allocate_array(
        &mut self,
        what: &'static str,
        geometry: Geometry,
        align: u32,
        reach: u64,
        shape: Shape,
        lifetime: Lifetime,
    ) -> Result<Key> {
        let len = self.aligned(u64::from(geometry.stride) * u64::from(geometry.slots));
        let request = Request { len, align, reach };
        let reused =
            (lifetime == Lifetime::Frame).then(|| self.store.reuse_array(request, geometry));
        let slot = match reused.flatten() {
            Some(slot) => slot,
            None => {
                self.make_room(request)?;
                self.store.add_array(request, geometry, lifetime)
            }
        };
        self.groups.add_uniform(&self.gpu, what, shape);
        Ok(Key { arena: self.id, slot })
    }

    pub(super) fn make_room(&mut self, request: Request) -> Result<()> {
        let needed = self.store.make_room(request, self.ceiling);
        self.grow_to(needed.ok_or_else(|| self.full(request.len.max(request.reach)))?)
    }

    pub(super) fn full(&self, requested: u64) -> Error {
        Error::Full {
            requested,
            ceiling: self.ceiling.into(),
            never_began_frame: !self.began_frame,
        }
    }

    /// Makes the capacity at least `needed`, which is within the ceiling.
    fn grow_to(&mut self, needed: u32) -> Result<()> {
        if needed <= self.store.capacity() {
            return Ok(());
        }
        let doubled = u64::from(self.store.capacity()) * GROWTH_FACTOR;
        self.resize(self.aligned(doubled.clamp(needed.into(), self.ceiling.into())) as u32)
    }

    fn resize(&mut self, capacity: u32) -> Result<()> {
        if let Some(unread) = self.targets.resize(&self.gpu, capacity, &self.store)? {
            self.uploader.scatter.forget(&unread);
        }
        self.store.resize(capacity);
        self.order.resize(capacity);
        self.groups.replace_buffer(&self.gpu, self.targets.current());
        self.epoch += 1;
        Ok(())
    }
}
