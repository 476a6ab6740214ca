//! Holding values and bindings against the device's limits, before wgpu does.

use super::Arena;
use crate::{Error, Result, Shape};

const USE_WINDOWS: &str = "draw the batch with `Access::Uniform`";

impl Arena {
    pub(super) fn check_fits_binding(&self, what: &'static str, shape: Shape) -> Result<()> {
        let limits = &self.gpu.limits;
        let limit = match shape.storage_element {
            None => limits.max_uniform_buffer_binding_size,
            Some(_) => self.check_storage().map(|()| limits.max_storage_buffer_binding_size)?,
        };
        if shape.size > limit {
            return Err(Error::TooLarge { what, size: shape.size, limit });
        }
        Ok(())
    }

    pub(super) fn check_storage_at(
        &self,
        what: &'static str,
        shape: Shape,
        offset: u32,
    ) -> Result<()> {
        self.check_fits_binding(what, shape)?;
        // Only a batch that `rebuild` brought over from another device can be misaligned.
        let available = u64::from(self.gpu.limits.min_storage_buffer_offset_alignment);
        let needed = 1 << offset.trailing_zeros();
        if available > needed {
            let limit = "min_storage_buffer_offset_alignment";
            return Err(Error::DeviceLimit { limit, available, needed, cure: USE_WINDOWS });
        }
        Ok(())
    }

    fn check_storage(&self) -> Result<()> {
        let gpu = &self.gpu;
        let limit = if !gpu.has_storage() {
            "max_storage_buffers_per_shader_stage"
        } else if gpu.limits.max_dynamic_storage_buffers_per_pipeline_layout == 0 {
            "max_dynamic_storage_buffers_per_pipeline_layout"
        } else {
            return Ok(());
        };
        Err(Error::DeviceLimit { limit, available: 0, needed: 1, cure: USE_WINDOWS })
    }

    /// Whether a new device with `limits` can take over.
    pub(super) fn check_limits(&self, limits: &wgpu::Limits) -> Result<()> {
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
            (limits.max_uniform_buffer_binding_size, self.groups.largest_uniform());
        if binding < largest {
            return refuse("max_uniform_buffer_binding_size", binding, largest);
        }
        Ok(())
    }
}
