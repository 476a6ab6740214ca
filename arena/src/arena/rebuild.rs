//! Moving to a new device.

use wgpu::{Device, Queue};

use super::state::Arena;
use crate::draw::{Form, Lists};
use crate::error::{Error, Result};
use crate::frame::Tracker;
use crate::gpu::{Gpu, Receipts, ValueBuffers};
use crate::plan::Pricing;
use crate::upload::{Uploader, fill_new_buffer};

impl Arena {
    /// Moves the arena to a new device, as after the old one was lost.
    ///
    /// Every handle and offset stays valid, and the values are restored from the CPU copy. The
    /// [`epoch`](Self::epoch) changes; pipelines need new layouts from this arena. Lists expire,
    /// and each pool is sent again with its next list.
    ///
    /// ```
    /// # use {glam::Vec4, uniform_arena::Arena};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let (new_device, new_queue) = wgpu::Device::noop(&Default::default());
    /// let mut arena = Arena::new(&device, &queue);
    /// let tint = arena.insert(&Vec4::ONE)?;
    ///
    /// device.destroy();
    /// arena.rebuild(&new_device, &new_queue)?;
    /// assert!(arena.contains(tint));
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::DeviceLimit`] if the new device needs a coarser offset
    /// alignment, or cannot hold the buffer or bind the largest value that the arena has held, and
    /// [`Error::BadOption`] if it lacks a stage of the arena's visibility.
    /// On GL, also `Error::BadShader` until you remove each record that `insert_record` refuses there.
    pub fn rebuild(&mut self, device: &Device, queue: &Queue) -> Result<()> {
        let gpu = Gpu::new(device, queue, self.gpu.label.clone(), self.gpu.can.visibility)?;
        self.check_limits(&gpu.can.limits)?;
        #[cfg(feature = "reflect")]
        self.check_records_on(&gpu)?;
        let (alignment, capacity) = (self.store.alignment(), self.store.capacity());
        let form = Form::new(&gpu.can, self.lists.form.options, alignment)?;
        let scenes = self.scenes.successor(&gpu.can, form)?;
        let buffer = ValueBuffers::create(&gpu, capacity, self.buffers.extra_usage)?;
        fill_new_buffer(&gpu, &buffer.raw, &self.store)?;
        let tracker = Tracker::new(self.tracker.timeline().successor(), alignment, capacity);
        self.receipts = Receipts::new(&gpu, &tracker)?;

        self.tracker = tracker;
        self.store.free_held();
        self.buffers.rebuild(&gpu, buffer);
        self.uploader = Uploader::new(Pricing { costs: gpu.can.costs(), ..self.uploader.pricing });
        self.lists = Lists::new(&gpu, form, self.lists.next_number());
        self.scenes.rebuild(scenes);
        let largest = gpu.can.limits.max_buffer_size / u64::from(alignment) * u64::from(alignment);
        self.ceiling = u64::from(self.ceiling).min(largest) as u32;
        self.gpu = gpu;
        self.epoch += 1;
        Ok(())
    }

    /// Whether a new device with `limits` can take over.
    fn check_limits(&self, limits: &wgpu::Limits) -> Result<()> {
        let refuse = |limit, available, needed| {
            let cure = "request that limit for the new device, or fill a new arena";
            Err(Error::DeviceLimit { limit, available, needed, cure })
        };
        let (alignment, capacity) = (self.store.alignment(), self.store.capacity().into());
        let new_alignment = limits.min_uniform_buffer_offset_alignment;
        if new_alignment > alignment {
            return refuse(
                "min_uniform_buffer_offset_alignment",
                new_alignment.into(),
                alignment.into(),
            );
        }
        if limits.max_buffer_size < capacity {
            return refuse("max_buffer_size", limits.max_buffer_size, capacity);
        }
        let (binding, largest) =
            (limits.max_uniform_buffer_binding_size, self.buffers.largest_uniform());
        if binding < largest {
            return refuse("max_uniform_buffer_binding_size", binding, largest);
        }
        Ok(())
    }
}
