//! Finding room, growing and shrinking.

use std::any::type_name;

use super::state::{Arena, DEFAULT_CAPACITY};
use crate::error::{Error, Result};
use crate::gpu::ValueBuffers;
use crate::plan::{Changes, Span, runs};
use crate::store::{Geometry, Lifetime, Request, Store};
use crate::uniform::Uniform;
use crate::upload::{fill, fill_new_buffer};
use crate::value::{Key, Shape};

/// Doubling keeps the bytes copied by all growth within the final size.
const GROWTH_FACTOR: u64 = 2;

/// With this share of the buffer waiting for it to be replaced, that is done in place of growing.
const HELD_SHARE_DIVISOR: u32 = 4;

impl Arena {
    /// Grows the buffer now, if that is what it takes to insert `additional` more `T`s later
    /// without growing.
    ///
    /// # Errors
    ///
    /// Those of [`insert`](Self::insert).
    pub fn reserve<T: Uniform>(&mut self, additional: usize) -> Result<()> {
        let shape = Shape::of::<T>();
        self.gpu.can.check_fits_binding(type_name::<T>(), shape)?;
        let (size, count) = (shape.size as u32, additional as u64);
        let requested = self.aligned(shape.size).saturating_mul(count);
        self.grow_for(requested, |store, ceiling| store.make_room_for_values(size, count, ceiling))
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
        self.catch_up();
        self.store.release_idle();
        self.lists.release_idle();
        self.scenes.release_idle();
        self.uploader.release_idle();
        self.buffers.release_idle();
        self.owners.release_idle();

        let floor = self.initial_capacity.min(DEFAULT_CAPACITY).max(self.store.reach());
        let needed = self.aligned(self.buffers.largest_uniform().max(floor.into()));
        if self.initial_capacity == self.ceiling {
            return Ok(());
        }
        if self.store.held_bytes() > 0 {
            // Room that bundles have shown comes free only with the buffer.
            self.resize(self.store.capacity())?;
            return self.shrink_to_fit();
        }
        if needed < self.store.capacity().into() { self.resize(needed as u32) } else { Ok(()) }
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
        self.buffers.add_uniform(&self.gpu, what, shape.size);
        Ok(Key { arena: self.id, slot })
    }

    pub(super) fn make_room(&mut self, request: Request) -> Result<()> {
        self.grow_for(request.len.max(request.reach), |store, ceiling| {
            store.make_room(request, ceiling)
        })
    }

    pub(super) fn full(&self, requested: u64) -> Error {
        Error::Full {
            requested,
            ceiling: self.ceiling.into(),
            never_began_frame: self.tracker.timeline().frame() == 0,
        }
    }

    /// Replaces the buffer until it has the capacity that `needed` asks for under a ceiling.
    fn grow_for(
        &mut self,
        requested: u64,
        needed: impl Fn(&mut Store, u32) -> Option<u32>,
    ) -> Result<()> {
        let (capacity, held) = (self.store.capacity(), self.store.held_bytes());
        match needed(&mut self.store, self.ceiling) {
            Some(needed) if needed <= capacity => Ok(()),
            Some(needed) if held < capacity / HELD_SHARE_DIVISOR => {
                let doubled = u64::from(capacity) * GROWTH_FACTOR;
                self.resize(self.aligned(doubled.clamp(needed.into(), self.ceiling.into())) as u32)
            }
            None if held == 0 => Err(self.full(requested)),
            _ => self.resize(capacity).and_then(|()| self.grow_for(requested, needed)),
        }
    }

    fn resize(&mut self, capacity: u32) -> Result<()> {
        let buffer = ValueBuffers::create(&self.gpu, capacity, self.buffers.extra_usage)?;
        let ahead = self.ahead_of_open_flushes();
        fill_new_buffer(&self.gpu, &buffer.raw, &self.store)?;
        let (freed, frame) = (self.store.held_spans(), self.tracker.timeline().frame());
        // No later flush reaches what bundles still show there, and the last may have been lost.
        fill(&self.gpu, &self.buffers.current().raw, self.store.shadow(), &freed)?;
        self.store.free_held();
        self.store.resize(capacity);
        self.tracker.resize(capacity);
        self.buffers.replace(&self.gpu, buffer, frame, &freed, ahead);
        self.epoch += 1;
        Ok(())
    }

    /// The values that have been written since some open flush, each with the flush that carries
    /// that write. A new buffer starts with their latest state.
    fn ahead_of_open_flushes(&mut self) -> Vec<(Span, u64)> {
        let Some(oldest) = self.tracker.timeline().open_flushes().next() else { return Vec::new() };
        let (mut changes, next) = (Changes::default(), self.tracker.next_upload());
        self.store.changes(&mut changes);
        let values = changes.values.iter().flat_map(|marks| {
            runs(marks.mask & !self.store.shadow().fresh(marks)).map(|run| marks.span(run))
        });
        let parts =
            changes.parts.iter().map(|it| self.store.shadow().start_of_value_at(it.start)..it.end);
        let unflushed = values.chain(parts).map(|span| (span, next));
        unflushed.chain(self.tracker.rewrites_after(oldest)).collect()
    }
}
