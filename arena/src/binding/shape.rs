//! The kind and size of a binding.

use wgpu::{BindGroupLayoutEntry, BufferBindingType, BufferSize, ShaderStages};

use crate::Uniform;
use crate::plan::ROW;

/// The kind and size of a binding: all that a bind group layout needs to know about a value.
///
/// ```
/// # use uniform_arena::Shape;
/// let entry = Shape::of::<glam::Mat4>().layout_entry(0, wgpu::ShaderStages::VERTEX);
/// assert!(matches!(entry.ty, wgpu::BindingType::Buffer { has_dynamic_offset: true, .. }));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// In bytes, and a whole number of rows.
    pub(crate) size: u64,
    /// For a storage array, the size of one element.
    pub(crate) storage_element: Option<u32>,
}

impl Shape {
    /// A uniform binding that holds one `T`.
    #[inline]
    pub const fn of<T: Uniform>() -> Self {
        Self::uniform(T::EXTENT.size)
    }

    /// Sizes are rounded up to a row, as WebGL2 demands of a uniform block.
    #[inline]
    pub(crate) const fn uniform(size: u64) -> Self {
        let size = if size == 0 { 1 } else { size };
        Self { size: size.next_multiple_of(ROW as u64), storage_element: None }
    }

    /// A storage array whose elements have `size` bytes.
    pub(crate) const fn storage(size: u32) -> Self {
        Self { size: size as u64, storage_element: Some(size) }
    }

    /// The layout entry for [`Arena::binding`](crate::Arena::binding), whose offset is given at
    /// each draw.
    pub fn layout_entry(self, binding: u32, visibility: ShaderStages) -> BindGroupLayoutEntry {
        self.entry(binding, visibility, true)
    }

    /// The layout entry for a value of a [`Group::new`](crate::Group::new), or for
    /// [`Arena::fixed_binding`](crate::Arena::fixed_binding). It always shows the same value.
    pub fn fixed_layout_entry(
        self,
        binding: u32,
        visibility: ShaderStages,
    ) -> BindGroupLayoutEntry {
        self.entry(binding, visibility, false)
    }

    fn entry(self, binding: u32, visibility: ShaderStages, dynamic: bool) -> BindGroupLayoutEntry {
        let (ty, least) = match self.storage_element {
            None => (BufferBindingType::Uniform, self.size),
            Some(element) => (BufferBindingType::Storage { read_only: true }, element.into()),
        };
        let min_binding_size = BufferSize::new(least);
        let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: dynamic, min_binding_size };
        BindGroupLayoutEntry { binding, visibility, ty, count: None }
    }

    pub(crate) fn resource(self, buffer: &wgpu::Buffer, offset: u32) -> wgpu::BindingResource<'_> {
        let size = BufferSize::new(self.size);
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: offset.into(), size })
    }
}
