//! Whether lists use storage or uniform windows on a device, and their layouts and groups.

use std::any::type_name;

use wgpu::BindGroupLayout;

use super::list::ListLayout;
use super::selectors::Selector;
use crate::error::Result;
use crate::gpu::{Capabilities, Gpu};
use crate::uniform::{Uniform, slot_size};
use crate::value::{Access, BatchLayout, Shape};

pub(crate) const INDICES_BINDING: u32 = 1;
pub(crate) const SELECTOR_BINDING: u32 = 2;

pub(super) const INDEX_BYTES: u32 = size_of::<u32>() as u32;

/// What the builder was asked for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ListOptions {
    pub access: Option<Access>,
    pub window_bytes: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Form {
    pub options: ListOptions,
    pub access: Access,
    pub alignment: u32,
}

impl Form {
    pub fn new(can: &Capabilities, options: ListOptions, alignment: u32) -> Result<Self> {
        let access =
            match (options.access, can.check_storage(2, "leave `list_access` to the arena")) {
                (Some(Access::Storage), Err(error)) => return Err(error),
                (Some(Access::Storage) | None, Ok(())) => Access::Storage,
                _ => Access::Uniform,
            };
        Ok(Self { options, access, alignment })
    }

    /// Refuses a type that could not be listed on every device.
    pub fn check_element<T: Uniform>(can: &Capabilities) -> Result<()> {
        let cure = "make the type smaller, or request a higher `max_uniform_buffer_binding_size`";
        can.check_fits_binding_or(type_name::<T>(), Shape::of::<T>(), cure)
    }

    /// How the values of a list lie.
    pub fn elements<T: Uniform>(&self, can: &Capabilities) -> Result<BatchLayout<T>> {
        Self::check_element::<T>(can)?;
        if self.access == Access::Storage {
            return Ok(BatchLayout::dense());
        }
        let least = (slot_size::<T>() as u32).next_multiple_of(self.alignment);
        let wanted = self.options.window_bytes.max(least).into();
        BatchLayout::new(
            can.limits.max_uniform_buffer_binding_size.min(wanted) as u32,
            self.alignment,
        )
    }

    /// The indices of one uniform window.
    pub(super) fn index_window<T>(elements: BatchLayout<T>) -> Shape {
        Shape::uniform((elements.window_len * INDEX_BYTES).into())
    }

    pub fn list_layout<T: Uniform>(&self, gpu: &Gpu, elements: BatchLayout<T>) -> ListLayout<T> {
        let stages = gpu.can.visibility;
        let selector = Selector::SHAPE.fixed_layout_entry(SELECTOR_BINDING, stages);
        let [values, indices] = if self.access == Access::Storage {
            [(elements.stride, 0), (INDEX_BYTES, INDICES_BINDING)]
                .map(|(size, binding)| Shape::storage(size).fixed_layout_entry(binding, stages))
        } else {
            // The windows of most types have one size. Their binding numbers differ instead, so
            // that wgpu refuses a list in the pipeline of another type.
            let (first, rows) = (SELECTOR_BINDING + 1, slot_size::<T>() as u32 / 16);
            let numbers = gpu.can.limits.max_bindings_per_bind_group.saturating_sub(first).max(1);
            [
                elements.shape(Access::Uniform).layout_entry(first + (rows - 1) % numbers, stages),
                Self::index_window(elements).layout_entry(INDICES_BINDING, stages),
            ]
        };
        let label = format!("lists of {}", type_name::<T>());
        let group = gpu.create_layout(&label, &[values, indices, selector]);
        ListLayout { access: self.access, elements, values_binding: values.binding, group }
    }

    /// A pool's values, and the id of each slot.
    pub fn pool_layout<T: Uniform>(gpu: &Gpu) -> BindGroupLayout {
        let entries = [(slot_size::<T>(), 0), (size_of::<u64>(), 1)].map(|(size, binding)| {
            Shape::storage(size as u32).fixed_layout_entry(binding, gpu.can.visibility)
        });
        gpu.create_layout(&format!("a pool of {}", type_name::<T>()), &entries)
    }
}
