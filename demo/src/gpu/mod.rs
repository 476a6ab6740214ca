//! The device, and shorthands for wgpu's longer descriptors.

mod bindings;
mod pipeline;
mod probe;

use anyhow::{Context, Result};
use glam::UVec2;
use wgpu::{Limits, TextureFormat, TextureUsages};

pub use self::pipeline::{Output, Pipeline};

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// What the environment asks for, less the check of indirect draws. The arena's are sound, and on
/// OpenGL 3.3 that check's compute shader can lose the device.
pub fn instance_descriptor() -> wgpu::InstanceDescriptor {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    descriptor.flags -= wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;
    descriptor
}

#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Of everything drawn to. Never sRGB, which a WebGPU canvas lacks: the shaders encode.
    pub format: TextureFormat,
    pub samples: u32,
    /// Whether a shader that has several uniform blocks reads each from its own binding.
    pub tells_blocks_apart: bool,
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
        // With it, the GPU can cull a pool.
        let required_features = adapter.features() & wgpu::Features::INDIRECT_FIRST_INSTANCE;
        let (device, queue) = adapter
            .request_device(&wgpu::DeviceDescriptor {
                required_features,
                required_limits,
                ..Default::default()
            })
            .await
            .context("cannot open the graphics device")?;
        let msaa = msaa.unwrap_or(adapter.get_info().device_type != wgpu::DeviceType::Cpu);
        let samples = if msaa { 4 } else { 1 };
        let mut gpu = Self { device, queue, format, samples, tells_blocks_apart: true };
        if cfg!(not(target_arch = "wasm32")) && adapter.get_info().backend == wgpu::Backend::Gl {
            gpu.tells_blocks_apart = gpu.probe_uniform_blocks().await?;
        }
        Ok(gpu)
    }

    /// wgpu's noop backend, which uploads but cannot draw.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn noop() -> Self {
        let (device, queue) = wgpu::Device::noop(&Default::default());
        Self {
            device,
            queue,
            format: TextureFormat::Rgba8Unorm,
            samples: 1,
            tells_blocks_apart: true,
        }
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

    pub fn sampler(
        &self,
        filter: wgpu::FilterMode,
        compare: Option<wgpu::CompareFunction>,
    ) -> wgpu::Sampler {
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: filter,
            min_filter: filter,
            compare,
            ..Default::default()
        })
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
}
