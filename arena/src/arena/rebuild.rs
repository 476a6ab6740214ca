//! Moving to a new device.

use wgpu::{Device, Queue};

use super::Arena;
use super::builder::check_visibility;
use crate::upload::{Gpu, Uploader};
use crate::{Error, Result};

impl Arena {
    /// Moves the arena to a new device, as after the old one was lost.
    ///
    /// Every handle and offset stays valid, and the values are restored from the CPU copy. The
    /// [`epoch`](Self::epoch) changes; pipelines need new layouts from this arena.
    ///
    /// # Errors
    ///
    /// [`Error::DeviceLimit`] if the new device needs a coarser offset alignment, or cannot hold
    /// the buffer or bind the largest value that the arena has held, and [`Error::BadOption`] if it
    /// lacks a stage of the arena's visibility.
    pub fn rebuild(&mut self, device: &Device, queue: &Queue) -> Result<()> {
        let gpu = Gpu::new(device, queue, self.uploader.gpu.label.clone());
        self.check_limits(&gpu.limits)?;
        check_visibility(self.groups.visibility, device)?;
        let alignment = u64::from(self.slots.alignment());
        let largest = gpu.limits.max_buffer_size / alignment * alignment;

        let capacity = self.slots.space.capacity();
        self.uploader = Uploader::new(gpu, self.uploader.extra_usage, capacity, &self.shadow)?;
        self.ceiling = u64::from(self.ceiling).min(largest) as u32;
        self.planner.costs = self.uploader.costs();
        self.groups.rebuild(&self.uploader);
        self.order.begin_frame();
        self.epoch += 1;
        Ok(())
    }

    fn check_limits(&self, limits: &wgpu::Limits) -> Result<()> {
        let refuse = |limit, available, needed| {
            let cure = "request that limit for the new device, or fill a new arena";
            Err(Error::DeviceLimit { limit, available, needed, cure })
        };
        let (alignment, capacity) = (self.slots.alignment(), self.slots.space.capacity().into());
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
            (limits.max_uniform_buffer_binding_size, self.groups.largest_uniform());
        if binding < largest {
            return refuse("max_uniform_buffer_binding_size", binding, largest);
        }
        Ok(())
    }
}
