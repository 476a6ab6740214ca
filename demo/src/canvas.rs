//! The attachments that a frame is drawn to, and the way back from them to pixels.

use std::sync::mpsc;

use anyhow::{Context, Result};
use glam::UVec2;
use wgpu::{CommandEncoder, RenderPass, TextureUsages, TextureView};

use crate::gpu::{DEPTH_FORMAT, Gpu};
use crate::platform;

pub struct Canvas {
    pub size: UVec2,
    depth: TextureView,
    multisampled: Option<TextureView>,
}

impl Canvas {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        let attachment =
            |format| gpu.texture(size, format, gpu.samples, TextureUsages::RENDER_ATTACHMENT);
        Self {
            size,
            depth: attachment(DEPTH_FORMAT),
            multisampled: (gpu.samples > 1).then(|| attachment(gpu.format)),
        }
    }

    /// A target that can be read back.
    pub fn offscreen_target(&self, gpu: &Gpu) -> TextureView {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        gpu.texture(self.size, gpu.format, 1, usage)
    }

    pub fn begin_pass<'a>(
        &self,
        encoder: &'a mut CommandEncoder,
        target: &TextureView,
    ) -> RenderPass<'a> {
        let night = wgpu::Color { r: 0.075, g: 0.085, b: 0.14, a: 1.0 };
        let color = wgpu::RenderPassColorAttachment {
            view: self.multisampled.as_ref().unwrap_or(target),
            depth_slice: None,
            resolve_target: self.multisampled.is_some().then_some(target),
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(night), store: wgpu::StoreOp::Store },
        };
        begin_pass(encoder, &[Some(color)], &self.depth)
    }
}

/// Begins a pass that clears `depth`.
pub fn begin_pass<'a>(
    encoder: &'a mut CommandEncoder,
    color_attachments: &[Option<wgpu::RenderPassColorAttachment<'_>>],
    depth: &TextureView,
) -> RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments,
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(1.0),
                store: wgpu::StoreOp::Store,
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

/// The red, green and blue of every pixel of `target`, row by row.
pub async fn read_pixels(gpu: &Gpu, target: &TextureView) -> Result<Vec<[u8; 3]>> {
    let texture = target.texture();
    let stride = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer = gpu.buffer(u64::from(stride) * u64::from(texture.height()), usage);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
    let mut encoder = gpu.encoder();
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    gpu.queue.submit([encoder.finish()]);

    let (sender, receiver) = mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |mapped| drop(sender.send(mapped)));
    loop {
        gpu.device.poll(wgpu::PollType::Poll)?;
        match receiver.try_recv() {
            Ok(mapped) => break mapped.context("cannot read the picture back")?,
            Err(_) => platform::pause().await,
        }
    }

    let bytes = buffer.get_mapped_range(..)?;
    let pixels = bytes
        .chunks(stride as usize)
        .flat_map(|row| &row.as_chunks().0[..texture.width() as usize]);
    let bgra = gpu.format == wgpu::TextureFormat::Bgra8Unorm;
    Ok(pixels.map(|&[r, g, b, _]| if bgra { [b, g, r] } else { [r, g, b] }).collect())
}
