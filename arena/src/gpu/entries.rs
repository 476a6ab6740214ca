//! A shape, as wgpu's layouts and groups take it.

use wgpu::{BindGroupLayoutEntry, BufferBindingType, BufferSize, ShaderStages};

use crate::value::Shape;

impl Shape {
    /// The layout entry for [`Arena::binding`](crate::Arena::binding), whose offset is given at
    /// each draw.
    ///
    /// ```
    /// # use uniform_arena::Shape;
    /// let entry = Shape::of::<glam::Mat4>().layout_entry(0, wgpu::ShaderStages::VERTEX);
    /// assert!(matches!(entry.ty, wgpu::BindingType::Buffer { has_dynamic_offset: true, .. }));
    /// ```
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
