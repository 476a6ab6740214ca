//! Creating, filling and drawing batches.

use std::any::type_name;
use std::borrow::Borrow;
use std::ops::Range;

use super::state::Arena;
use crate::error::{Error, Result};
use crate::store::{Geometry, Lifetime};
use crate::uniform::{Uniform, pack, slot_size, with_slot};
use crate::value::{Access, Batch, BatchLayout, Entry, Shape, Window, Windows, windows_over};

impl Arena {
    /// Plans batches of `T` whose uniform windows hold at most `window_bytes`, or the device's
    /// largest uniform binding if that is less.
    ///
    /// 16 KiB suits most devices. WebGL2 compiles large arrays slowly, and is better off with 4 KiB.
    ///
    /// ```
    /// # use {glam::Mat4, uniform_arena::{Access, Arena}};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let mut arena = Arena::new(&device, &queue);
    /// let layout = arena.batch_layout::<Mat4>(16 << 10)?;
    /// let models = arena.insert_batch(&layout, 1000)?;
    /// arena.write_batch(models, &[Mat4::IDENTITY; 600])?;
    /// arena.set_element(models, 7, &Mat4::ZERO)?;
    ///
    /// // Bind each window and draw its instances.
    /// let draws: Vec<_> = arena.windows(models, Access::Uniform)?.map(|w| w.instances()).collect();
    /// assert_eq!(draws, [0..256, 0..256, 0..88]);
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] if not even one `T` fits a binding, and [`Error::BadOption`] if it does
    /// not fit `window_bytes`.
    pub fn batch_layout<T: Uniform>(&self, window_bytes: u32) -> Result<BatchLayout<T>> {
        self.gpu.can.check_fits_binding(type_name::<T>(), Shape::of::<T>())?;
        let limit = self.gpu.can.limits.max_uniform_buffer_binding_size;
        BatchLayout::new(u64::from(window_bytes).min(limit) as u32, self.store.alignment())
    }

    /// Adds an empty batch with room for `capacity` elements, which lives until it is
    /// [removed](Self::remove).
    ///
    /// # Errors
    ///
    /// [`Error::Full`] at the ceiling, [`Error::Device`] if the device refuses a larger buffer, and
    /// [`Error::BadOption`] or [`Error::TooLarge`] for a layout that suits only another device.
    pub fn insert_batch<T>(
        &mut self,
        layout: &BatchLayout<T>,
        capacity: usize,
    ) -> Result<Batch<T>> {
        self.add_batch(layout, capacity, Lifetime::UntilRemoved)
    }

    /// Like [`insert_batch`](Self::insert_batch), for one frame.
    ///
    /// # Errors
    ///
    /// Those of `insert_batch`.
    pub fn push_batch<T>(&mut self, layout: &BatchLayout<T>, capacity: usize) -> Result<Batch<T>> {
        self.add_batch(layout, capacity, Lifetime::Frame)
    }

    /// Replaces the elements of a batch, and its length. This is the fastest way to change them all.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] for more values than the batch's capacity.
    pub fn write_batch<T: Uniform>(
        &mut self,
        batch: impl Entry<Handle = Batch<T>>,
        values: impl IntoIterator<Item: Borrow<T>, IntoIter: ExactSizeIterator>,
    ) -> Result<()> {
        let batch = *batch.as_handle();
        let values = values.into_iter();
        let len = self.check_batch_len(batch, values.len())?;
        let stride = batch.layout.stride as usize;
        let before = self.is_bound(batch, 0..len).then(|| self.elements(batch).to_vec());
        self.store.replace_elements(batch.key.slot, len, |slots| {
            // A constant stride lets the compiler drop the padding and the bounds checks.
            if stride == slot_size::<T>() {
                pack_each(values, slots.chunks_exact_mut(slot_size::<T>()))
            } else {
                pack_each(values, slots.chunks_exact_mut(stride))
            }
        });
        if let Some(before) = before {
            let pairs = before.chunks(stride).zip(self.elements(batch).chunks(stride));
            for (element, _) in (0..).zip(pairs).filter(|(_, (old, new))| old != new) {
                self.note_element_writes(batch, element..element + 1);
            }
            self.note_element_writes(batch, (before.len() / stride) as u32..len);
        }
        Ok(())
    }

    /// Replaces one element. The next flush sends that element, not the batch.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] unless `index` is below the batch's length.
    #[inline]
    pub fn set_element<T: Uniform>(
        &mut self,
        batch: impl Entry<Handle = Batch<T>>,
        index: usize,
        value: &T,
    ) -> Result<()> {
        let batch = *batch.as_handle();
        let cure = "lengthen the batch with `resize_batch` or `write_batch` first";
        Error::check_index("element", index, ("the batch", 0..self.batch_len(batch)?), cure)?;
        let (element, stride) = (index as u32, batch.layout.stride);
        // The rest of a padded stride is zero already.
        with_slot(
            value,
            #[inline(always)]
            |bytes| {
                let slot = batch.key.slot.element(element, stride);
                let out = self.store.write(slot, 0..bytes.len());
                let is_rewrite = self.tracker.has_open_pass() && out != bytes;
                out.copy_from_slice(bytes);
                if is_rewrite {
                    self.note_element_writes(batch, element..element + 1);
                }
            },
        );
        Ok(())
    }

    /// Changes the length of a batch. New elements are all zeros.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] for a length above the batch's capacity.
    pub fn resize_batch<T>(
        &mut self,
        batch: impl Entry<Handle = Batch<T>>,
        len: usize,
    ) -> Result<()> {
        let batch = *batch.as_handle();
        let old_len = self.batch_len(batch)? as u32;
        let len = self.check_batch_len(batch, len)?;
        self.store.set_len(batch.key.slot, len);
        if len > old_len {
            self.write_elements(batch, old_len..len).fill(0);
        }
        Ok(())
    }

    /// How many elements a batch has.
    ///
    /// # Errors
    ///
    /// Those of [`offset`](Self::offset).
    #[inline]
    pub fn batch_len<T>(&self, batch: impl Entry<Handle = Batch<T>>) -> Result<usize> {
        let batch = *batch.as_handle();
        self.check(&batch)?;
        Ok(self.store.shadow().block(batch.key.slot.block).len as usize)
    }

    /// The windows that cover a batch's elements: [`bind`](Self::bind) each and draw its instances.
    ///
    /// With [`Access::Storage`] there is always exactly one, which spans the whole capacity. Do
    /// not count on `arrayLength`: Direct3D 12 widens the binding to the end of the buffer.
    ///
    /// # Errors
    ///
    /// [`Error::DeviceLimit`] or [`Error::TooLarge`] if the device cannot bind it as storage.
    pub fn windows<T>(
        &self,
        batch: impl Entry<Handle = Batch<T>>,
        access: Access,
    ) -> Result<Windows> {
        let batch = *batch.as_handle();
        let (len, slots) = (self.batch_len(batch)? as u32, batch.capacity.max(1));
        let (parts, shape) = match access {
            Access::Uniform => {
                (windows_over(0..len, batch.layout.window_len), batch.layout.shape(access))
            }
            Access::Storage => (windows_over(0..slots, slots), self.storage_shape(batch)?),
        };
        let (stride, of) = (batch.layout.stride, type_name::<[T]>());
        let whole = Window { key: batch.key, first: 0, len, room: slots, stride, shape, of };
        Ok(Windows { whole, parts })
    }

    pub(super) fn write_elements<T>(&mut self, batch: Batch<T>, elements: Range<u32>) -> &mut [u8] {
        self.note_element_writes(batch, elements.clone());
        self.store.write_elements(batch.key.slot, elements)
    }

    fn elements<T>(&self, batch: Batch<T>) -> &[u8] {
        let block = self.store.shadow().block(batch.key.slot.block);
        block.bytes(0..block.len)
    }

    /// Whether an open pass may show any of `elements`.
    fn is_bound<T>(&self, batch: Batch<T>, elements: Range<u32>) -> bool {
        let (start, BatchLayout { stride, window_len, .. }) = (batch.key.slot.offset, batch.layout);
        let mut windows = windows_over(elements, window_len);
        self.tracker.has_open_pass()
            && windows.any(|(first, _)| self.tracker.may_be_bound(start + first * stride))
    }

    #[inline]
    fn note_element_writes<T>(&self, batch: Batch<T>, elements: Range<u32>) {
        if !self.tracker.has_open_pass() {
            return;
        }
        let (start, BatchLayout { stride, window_len, .. }) = (batch.key.slot.offset, batch.layout);
        for (first, _) in windows_over(elements, window_len) {
            self.tracker.note_write(start + first * stride);
            self.tracker.note_write_in_array(start);
        }
    }

    fn check_batch_len<T>(&self, batch: Batch<T>, len: usize) -> Result<u32> {
        self.check(&batch)?;
        let cure = "a batch's capacity is fixed: make a larger one";
        Error::check_len("batch length", len, ("the batch", batch.capacity()), cure)?;
        Ok(len as u32)
    }

    fn add_batch<T>(
        &mut self,
        layout: &BatchLayout<T>,
        capacity: usize,
        lifetime: Lifetime,
    ) -> Result<Batch<T>> {
        let (stride, shape) = (layout.stride, layout.shape(Access::Uniform));
        self.gpu.can.check_fits_binding("a window of this batch layout", shape)?;
        if shape.size != self.aligned(shape.size) {
            let problem = "its windows suit another device's alignment; ask this arena for one";
            return Err(Error::bad_option("batch layout", problem));
        }
        let geometry = self.array_geometry(stride, stride, capacity)?;
        // The last window is bound at full size, however few elements it has.
        let reach = u64::from(geometry.slots.div_ceil(layout.window_len)) * shape.size;
        let can = &self.gpu.can;
        let align =
            if can.has_storage() { can.limits.min_storage_buffer_offset_alignment } else { 1 };
        let key =
            self.allocate_array(type_name::<[T]>(), geometry, align, reach, shape, lifetime)?;
        Ok(Batch { key, layout: *layout, capacity: capacity as u32 })
    }

    /// An array always has a slot, so that it has an offset of its own and can be bound.
    pub(super) fn array_geometry(&self, size: u32, stride: u32, len: usize) -> Result<Geometry> {
        let bytes = (len as u64).saturating_mul(stride.into());
        if bytes > self.ceiling.into() {
            return Err(self.full(bytes));
        }
        Ok(Geometry { offset: 0, stride, size, slots: len.max(1) as u32 })
    }

    fn storage_shape<T>(&self, batch: Batch<T>) -> Result<Shape> {
        let size = u64::from(batch.capacity.max(1) * batch.layout.stride);
        let shape = Shape { size, ..batch.layout.shape(Access::Storage) };
        self.gpu.can.check_storage_at(type_name::<[T]>(), shape, batch.key.slot.offset)?;
        Ok(shape)
    }
}

/// Returns how many values there were, since an iterator can misreport that.
#[inline(always)]
fn pack_each<'a, T: Uniform>(
    values: impl Iterator<Item: Borrow<T>>,
    slots: impl Iterator<Item = &'a mut [u8]>,
) -> u32 {
    slots.zip(values).fold(0, |count, (slot, value)| {
        pack(value.borrow(), slot);
        count + 1
    })
}
