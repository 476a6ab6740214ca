//! Moving to a new device.

use wgpu::{Device, Queue};

use super::Arena;
use super::builder::check_visibility;
use crate::Result;
use crate::gpu::Gpu;
use crate::list::{Form, Lists};
use crate::upload::{Targets, Uploader};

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
    /// [`Error::DeviceLimit`](crate::Error::DeviceLimit) if the new device needs a coarser offset
    /// alignment, or cannot hold the buffer or bind the largest value that the arena has held, and
    /// [`Error::BadOption`](crate::Error::BadOption) if it lacks a stage of the arena's visibility.
    /// On GL, also `Error::BadShader` until you remove each record that `insert_record` refuses there.
    pub fn rebuild(&mut self, device: &Device, queue: &Queue) -> Result<()> {
        let gpu = Gpu::new(device, queue, self.gpu.label.clone());
        self.check_limits(&gpu.limits)?;
        check_visibility(self.groups.visibility, device)?;
        #[cfg(feature = "reflect")]
        self.check_records_on(&gpu)?;
        let alignment = u64::from(self.store.alignment());
        let largest = gpu.limits.max_buffer_size / alignment * alignment;

        let form =
            Form::new(&gpu, self.lists.form.options, alignment as u32, self.groups.visibility)?;
        self.targets = Targets::new(&gpu, self.targets.extra_usage, &self.store)?;
        self.uploader = Uploader::default();
        self.lists = Lists::new(form, self.lists.frame + 1);
        self.ceiling = u64::from(self.ceiling).min(largest) as u32;
        self.terms.costs = gpu.costs();
        self.groups.begin_frame();
        self.groups.replace_buffer(&gpu, self.targets.current());
        self.gpu = gpu;
        self.order.begin_frame();
        self.epoch += 1;
        Ok(())
    }
}
