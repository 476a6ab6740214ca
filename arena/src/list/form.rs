//! Whether lists use storage or uniform windows on a device, and their layouts.

use std::any::type_name;

use wgpu::{BindGroup, BindGroupLayout, BindingResource, ShaderStages};

use super::ListLayout;
use crate::gpu::Gpu;
use crate::packing::slot_size;
use crate::{Access, BatchLayout, Error, Result, Shape, Uniform};

/// Offsets are 32 bits, and their sums must be too.
const LARGEST_BUFFER: u64 = 1 << 30;

/// What the builder was asked for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    pub access: Option<Access>,
    pub window_bytes: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Form {
    pub options: Options,
    pub access: Access,
    pub alignment: u32,
    visibility: ShaderStages,
    /// Whether every one of those stages can read storage.
    has_storage: bool,
    /// The device's `max_storage_buffers_per_shader_stage`.
    storage_buffers: u32,
}

impl Form {
    pub fn new(
        gpu: &Gpu,
        options: Options,
        alignment: u32,
        visibility: ShaderStages,
    ) -> Result<Self> {
        let storage_buffers = gpu.limits.max_storage_buffers_per_shader_stage;
        let mut form = Self {
            options,
            access: Access::Storage,
            alignment,
            visibility,
            has_storage: false,
            storage_buffers,
        };
        // OpenGL without storage in the vertex stage reports the fragment stage's limit.
        form.has_storage = storage_buffers >= 2
            && gpu.attempt(|| form.storage_layout(gpu, "probe", &[4, 4])).is_ok();
        match options.access {
            Some(Access::Storage) => form.check_storage("leave `list_access` to the arena")?,
            None if form.has_storage => {}
            Some(Access::Uniform) | None => form.access = Access::Uniform,
        }
        Ok(form)
    }

    pub fn check_storage(&self, cure: &'static str) -> Result<()> {
        if self.has_storage {
            return Ok(());
        }
        let (limit, available) = match self.storage_buffers {
            few @ 0..2 => ("max_storage_buffers_per_shader_stage", few.into()),
            _ => (
                "max_storage_buffers_per_shader_stage, in some stage of the arena's visibility,",
                0,
            ),
        };
        Err(Error::DeviceLimit { limit, available, needed: 2, cure })
    }

    /// How the values of a list lie. `T` must fit a uniform binding.
    pub fn elements<T: Uniform>(&self, gpu: &Gpu) -> Result<BatchLayout<T>> {
        let size = slot_size::<T>() as u32;
        if self.access == Access::Storage {
            return Ok(BatchLayout::dense());
        }
        let wanted = self.options.window_bytes.max(size.next_multiple_of(self.alignment));
        let limit = gpu.limits.max_uniform_buffer_binding_size;
        BatchLayout::new(limit.min(wanted.into()) as u32, self.alignment)
    }

    /// How many ids a list can have, if its values are `stride` bytes apart.
    pub fn longest_list(&self, gpu: &Gpu, stride: u32) -> usize {
        let each = if self.access == Access::Storage { size_of::<u32>() } else { stride as usize };
        largest_buffer(gpu, self.access).0 as usize / each
    }

    pub fn list_layout<T: Uniform>(&self, gpu: &Gpu, elements: BatchLayout<T>) -> ListLayout<T> {
        let label = format!("lists of {}", type_name::<T>());
        let group = match self.access {
            Access::Storage => self.storage_layout(gpu, &label, &[elements.stride, u32::BITS / 8]),
            Access::Uniform => layout(
                gpu,
                &label,
                &[elements.shape(Access::Uniform).layout_entry(0, self.visibility)],
            ),
        };
        ListLayout { access: self.access, elements, group }
    }

    pub fn pool_layout<T: Uniform>(&self, gpu: &Gpu) -> BindGroupLayout {
        let label = format!("a pool of {}", type_name::<T>());
        self.storage_layout(gpu, &label, &[slot_size::<T>() as u32])
    }

    /// An array at each binding, with elements of the given size.
    fn storage_layout(&self, gpu: &Gpu, label: &str, element_sizes: &[u32]) -> BindGroupLayout {
        let entry =
            |(&size, binding)| Shape::storage(size).fixed_layout_entry(binding, self.visibility);
        layout(gpu, label, &element_sizes.iter().zip(0..).map(entry).collect::<Vec<_>>())
    }
}

/// The most that a buffer for `access` may hold, and the limit that says so.
pub(super) fn largest_buffer(gpu: &Gpu, access: Access) -> (u64, &'static str) {
    let (buffer, binding) =
        (gpu.limits.max_buffer_size, gpu.limits.max_storage_buffer_binding_size);
    let (bytes, limit) = if access == Access::Storage && binding <= buffer {
        (binding, "max_storage_buffer_binding_size")
    } else {
        (buffer, "max_buffer_size")
    };
    (bytes.min(LARGEST_BUFFER) & !15, limit)
}

/// Refuses a pool or a list that `needed` bytes would not hold in one buffer.
pub(super) fn check_size(gpu: &Gpu, access: Access, needed: u64, cure: &'static str) -> Result<()> {
    let (available, limit) = largest_buffer(gpu, access);
    if needed > available {
        return Err(Error::DeviceLimit { limit, available, needed, cure });
    }
    Ok(())
}

pub(super) fn find_or_add<K: Clone + PartialEq>(
    groups: &mut Vec<(K, BindGroup)>,
    key: &K,
    create: impl FnOnce() -> BindGroup,
) -> BindGroup {
    let index = groups.iter().position(|(known, _)| known == key).unwrap_or_else(|| {
        groups.push((key.clone(), create()));
        groups.len() - 1
    });
    groups[index].1.clone()
}

/// A group with `resources` at its first bindings.
pub(crate) fn create_group<const N: usize>(
    gpu: &Gpu,
    layout: &BindGroupLayout,
    resources: [BindingResource<'_>; N],
) -> BindGroup {
    let entries = resources.into_iter().zip(0..);
    let entries = entries.map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource });
    let (label, entries) = (gpu.label_of("list"), entries.collect::<Vec<_>>());
    let descriptor = wgpu::BindGroupDescriptor { label: Some(&label), layout, entries: &entries };
    gpu.device.create_bind_group(&descriptor)
}

fn layout(gpu: &Gpu, label: &str, entries: &[wgpu::BindGroupLayoutEntry]) -> BindGroupLayout {
    let label = gpu.label_of(label);
    gpu.device
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(&label), entries })
}
