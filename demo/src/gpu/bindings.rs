//! Bind groups for what does without the arena: the panel, the probe and `per-object` mode.
//! Their bindings are numbered in order.

use super::Gpu;

impl Gpu {
    fn bind_group_layout<const N: usize>(
        &self,
        types: [wgpu::BindingType; N],
    ) -> wgpu::BindGroupLayout {
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let entries: Vec<_> = (0..)
            .zip(types)
            .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility,
                ty,
                count: None,
            })
            .collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        })
    }

    /// The layout of a group that holds one whole uniform buffer.
    pub fn plain_uniform_layout(&self) -> wgpu::BindGroupLayout {
        self.bind_group_layout([wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        }])
    }

    pub fn plain_uniform_group(
        &self,
        layout: &wgpu::BindGroupLayout,
        buffer: &wgpu::Buffer,
    ) -> wgpu::BindGroup {
        self.bind_group(layout, [buffer.as_entire_binding()])
    }

    /// The layout of a group that holds a texture and its sampler.
    pub fn texture_layout(&self) -> wgpu::BindGroupLayout {
        let sample_type = wgpu::TextureSampleType::Float { filterable: true };
        let view_dimension = wgpu::TextureViewDimension::D2;
        self.bind_group_layout([
            wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false },
            wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        ])
    }

    pub fn texture_group(
        &self,
        layout: &wgpu::BindGroupLayout,
        texture: &wgpu::TextureView,
        filter: wgpu::FilterMode,
    ) -> wgpu::BindGroup {
        let sampler = self.sampler(filter, None);
        let texture = wgpu::BindingResource::TextureView(texture);
        self.bind_group(layout, [texture, wgpu::BindingResource::Sampler(&sampler)])
    }

    pub fn bind_group<const N: usize>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: [wgpu::BindingResource<'_>; N],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }
}
