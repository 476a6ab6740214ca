//! A row of pixels, one for each draw. None of this knows of the arena.

use std::sync::mpsc;

use anyhow::Result;
use wgpu::{BufferUsages, CommandEncoder, Device, Queue, TextureFormat, TextureUsages};

use crate::platform;

#[path = "../../../arena/examples/common/plain.rs"]
mod plain;

const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
const WIDTH: u32 = 16;

/// Paints what `fn color(instance: u32) -> vec4f` gives.
const SHADER: &str = "
struct Shaded { @builtin(position) position: vec4f, @location(0) color: vec4f }

@vertex fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Shaded {
    return Shaded(vec4f(vec2f(vec2u(vertex & 1, vertex >> 1)) * 4 - 1, 0, 1), color(instance));
}

@fragment fn paint(shaded: Shaded) -> @location(0) vec4f { return shaded.color; }";

pub struct Canvas {
    pub device: Device,
    pub queue: Queue,
    view: wgpu::TextureView,
}

impl Canvas {
    pub fn new(device: &Device, queue: &Queue) -> Self {
        let view = texture(device, FORMAT, plain::TARGET);
        Self { device: device.clone(), queue: queue.clone(), view }
    }

    pub fn pipeline(&self, color: &str, group: &wgpu::BindGroupLayout) -> wgpu::RenderPipeline {
        let (wgsl, layout) = ([color, SHADER].concat(), plain::layout(&self.device, &[group]));
        plain::pipeline(&self.device, &wgsl, &layout, FORMAT, Default::default())
    }

    pub fn encoder(&self) -> CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn bundle_encoder(&self) -> wgpu::RenderBundleEncoder<'static> {
        self.device.create_render_bundle_encoder(&wgpu::RenderBundleEncoderDescriptor {
            color_formats: &[Some(FORMAT)],
            sample_count: 1,
            ..Default::default()
        })
    }

    /// Begins a pass that can change only one pixel.
    pub fn pass<'a>(&self, encoder: &'a mut CommandEncoder, pixel: usize) -> wgpu::RenderPass<'a> {
        let mut pass = plain::pass(encoder, &self.view, wgpu::LoadOp::Load);
        pass.set_viewport(pixel as f32, 0.0, 1.0, 1.0, 0.0, 1.0);
        pass
    }

    /// Waits for the GPU, returns the red of each pixel, and clears them all to zero.
    pub async fn take_pixels(&self) -> Result<Vec<u8>> {
        let buffer = &self.buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = self.encoder();
        plain::copy_rows(&mut encoder, self.view.texture(), buffer);
        plain::pass(&mut encoder, &self.view, wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT));
        self.queue.submit([encoder.finish()]);

        let (sender, receiver) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |mapped| drop(sender.send(mapped)));
        loop {
            self.device.poll(wgpu::PollType::Poll)?;
            match receiver.try_recv() {
                Ok(mapped) => break mapped?,
                Err(_) => platform::pause().await,
            }
        }
        Ok(buffer.get_mapped_range(..)?.iter().step_by(4).copied().collect())
    }

    /// Records something for which wgpu will reject the submit.
    pub fn spoil(&self, encoder: &mut CommandEncoder) {
        encoder.clear_buffer(&self.buffer(BufferUsages::COPY_SRC), 0, None);
    }

    fn buffer(&self, usage: BufferUsages) -> wgpu::Buffer {
        let size = (4 * WIDTH).into();
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }
}

pub fn texture(device: &Device, format: TextureFormat, usage: TextureUsages) -> wgpu::TextureView {
    plain::texture(device, format, [WIDTH, 1], usage).create_view(&Default::default())
}
