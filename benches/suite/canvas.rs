//! A target with a number in each pixel, and the pipelines that draw to it.

use wgpu::{BindGroupLayout, CommandEncoder, PrimitiveTopology, RenderPass, RenderPipeline};

use crate::gpu::Gpu;

#[expect(dead_code, reason = "the layouts here have immediates")]
#[path = "../../arena/examples/common/plain.rs"]
mod plain;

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
        let layout = gpu.pipeline_layout(self.group.as_ref(), self.immediate_size);
        plain::pipeline(&gpu.device, &self.source, &layout, FORMAT, topology)
    }
}

pub struct Canvas {
    target: wgpu::TextureView,
}

impl Canvas {
    /// `width` is a multiple of 64, so that rows are copied without padding.
    pub fn new(gpu: &Gpu, width: u32, height: u32) -> Self {
        let target = plain::texture(&gpu.device, FORMAT, [width, height], plain::TARGET);
        Self { target: target.create_view(&Default::default()) }
    }

    /// Clears every pixel to zero, and sets `pipeline`.
    pub fn begin_pass<'a>(
        &self,
        encoder: &'a mut CommandEncoder,
        pipeline: &RenderPipeline,
    ) -> RenderPass<'a> {
        let mut pass = plain::pass(encoder, &self.target, Default::default());
        pass.set_pipeline(pipeline);
        pass
    }

    pub fn pixels(&self, gpu: &Gpu) -> Vec<u32> {
        let texture = self.target.texture();
        let size = u64::from(texture.width() * texture.height() * 4);
        let buffer = &gpu.buffer(size, wgpu::BufferUsages::COPY_SRC);
        gpu.frame(|encoder| plain::copy_rows(encoder, texture, buffer));
        gpu.read([buffer]).chunks_exact(4).map(bytemuck::pod_read_unaligned).collect()
    }
}
