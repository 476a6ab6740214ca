//! A target with a number in each pixel, and the pipelines that draw to it.

use wgpu::{BindGroupLayout, CommandEncoder, PrimitiveTopology, RenderPass, RenderPipeline};

use crate::gpu::Gpu;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;

/// A shader with a vertex and a fragment stage, and what it is given.
pub struct Program {
    pub source: String,
    pub group: Option<BindGroupLayout>,
    pub immediate_size: u32,
}

impl Program {
    pub fn new(source: String, group: &BindGroupLayout) -> Self {
        Self { source, group: Some(group.clone()), immediate_size: 0 }
    }

    pub fn pipeline(&self, gpu: &Gpu, topology: PrimitiveTopology) -> RenderPipeline {
        let module = &gpu.shader(&self.source);
        let layout = gpu.pipeline_layout(self.group.as_ref(), self.immediate_size);
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(FORMAT.into())],
            }),
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}

pub struct Canvas {
    target: wgpu::TextureView,
}

impl Canvas {
    /// `width` is a multiple of 64, so that rows are copied without padding.
    pub fn new(gpu: &Gpu, width: u32, height: u32) -> Self {
        let target = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        Self { target: target.create_view(&Default::default()) }
    }

    /// Clears every pixel to zero, and sets `pipeline`.
    pub fn begin_pass<'a>(
        &self,
        encoder: &'a mut CommandEncoder,
        pipeline: &RenderPipeline,
    ) -> RenderPass<'a> {
        let attachment = wgpu::RenderPassColorAttachment {
            view: &self.target,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations::default(),
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass
    }

    pub fn pixels(&self, gpu: &Gpu) -> Vec<u32> {
        let texture = self.target.texture();
        let row_bytes = texture.width() * 4;
        let size = u64::from(row_bytes * texture.height());
        let buffer = &gpu.buffer(size, wgpu::BufferUsages::COPY_SRC);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        gpu.frame(|encoder| {
            let copy = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), copy, texture.size());
        });
        gpu.read([buffer]).chunks_exact(4).map(bytemuck::pod_read_unaligned).collect()
    }
}
