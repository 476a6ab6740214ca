//! The device, and shorthands for wgpu's longer descriptors.

use anyhow::{Context, Result};
use glam::UVec2;
use wgpu::{Limits, TextureFormat, TextureUsages};

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Of everything drawn to. Never sRGB, which a WebGPU canvas lacks: the shaders encode.
    pub format: TextureFormat,
    pub samples: u32,
}

/// What sets one of the demo's pipelines apart from another.
pub struct Pipeline<'a> {
    pub module: &'a wgpu::ShaderModule,
    pub groups: &'a [Option<&'a wgpu::BindGroupLayout>],
    pub vertices: Option<wgpu::VertexBufferLayout<'a>>,
    pub vertex: &'a str,
    pub output: Output<'a>,
}

/// What a pipeline draws, and with which fragment shader.
pub enum Output<'a> {
    ShadowMap,
    Solid(&'a str),
    /// Blended over what is there, whatever its depth.
    Flat(&'a str),
}

impl Gpu {
    pub async fn new(
        adapter: &wgpu::Adapter,
        format: TextureFormat,
        msaa: Option<bool>,
    ) -> Result<Self> {
        // Portable limits rather than the adapter's own, so slots are 256 bytes apart everywhere.
        let offered = adapter.limits();
        let limits = [Limits::default(), Limits::downlevel_defaults()]
            .into_iter()
            .find(|limits| limits.check_limits(&offered))
            .unwrap_or_else(Limits::downlevel_webgl2_defaults);
        let required_limits = limits.using_resolution(offered);
        let (device, queue) = adapter
            .request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() })
            .await
            .context("cannot open the graphics device")?;
        let msaa = msaa.unwrap_or(adapter.get_info().device_type != wgpu::DeviceType::Cpu);
        Ok(Self { device, queue, format, samples: if msaa { 4 } else { 1 } })
    }

    /// Whether this is a real adapter, and not wgpu's noop backend.
    pub fn draws(&self) -> bool {
        self.device.adapter_info().backend != wgpu::Backend::Noop
    }

    /// Bytes between two dynamic offsets.
    pub fn slot_size(&self) -> u64 {
        self.device.limits().min_uniform_buffer_offset_alignment.into()
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    pub fn texture(
        &self,
        size: UVec2,
        format: TextureFormat,
        samples: u32,
        usage: TextureUsages,
    ) -> wgpu::TextureView {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        texture.create_view(&Default::default())
    }

    pub fn bind_group_layout<const N: usize>(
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

    /// The layout of a group that holds a texture and its sampler.
    pub fn texture_layout(
        &self,
        sample_type: wgpu::TextureSampleType,
        sampler: wgpu::SamplerBindingType,
    ) -> wgpu::BindGroupLayout {
        let view_dimension = wgpu::TextureViewDimension::D2;
        self.bind_group_layout([
            wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false },
            wgpu::BindingType::Sampler(sampler),
        ])
    }

    pub fn texture_group(
        &self,
        layout: &wgpu::BindGroupLayout,
        texture: &wgpu::TextureView,
        filter: wgpu::FilterMode,
        compare: Option<wgpu::CompareFunction>,
    ) -> wgpu::BindGroup {
        let sampler = self.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: filter,
            min_filter: filter,
            compare,
            ..Default::default()
        });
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

    pub fn shader(&self, label: &str, wgsl: String) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        self.device
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }

    pub fn pipeline(&self, pipeline: Pipeline<'_>) -> wgpu::RenderPipeline {
        let Pipeline { module, groups, vertices, vertex, output } = pipeline;
        let (fragment, solid) = match output {
            Output::ShadowMap => (None, true),
            Output::Solid(fragment) => (Some(fragment), true),
            Output::Flat(fragment) => (Some(fragment), false),
        };
        let targets = [Some(wgpu::ColorTargetState {
            format: self.format,
            blend: (!solid).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            write_mask: wgpu::ColorWrites::ALL,
        })];
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: groups,
            ..Default::default()
        });
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(vertex),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: &Vec::from_iter(vertices.map(Some)),
            },
            primitive: wgpu::PrimitiveState {
                cull_mode: solid.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(solid),
                depth_compare: Some(if solid {
                    wgpu::CompareFunction::Less
                } else {
                    wgpu::CompareFunction::Always
                }),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: fragment.map_or(1, |_| self.samples),
                ..Default::default()
            },
            fragment: fragment.map(|entry_point| wgpu::FragmentState {
                module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
