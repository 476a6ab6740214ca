//! A row of pixels, one for each draw. None of this knows of the arena.

use std::sync::mpsc;

use anyhow::Result;
use wgpu::{BufferUsages, CommandEncoder, Device, Queue, TextureFormat, TextureUsages};

use crate::platform;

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
        let view =
            texture(device, FORMAT, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC);
        Self { device: device.clone(), queue: queue.clone(), view }
    }

    pub fn pipeline(&self, color: &str, group: &wgpu::BindGroupLayout) -> wgpu::RenderPipeline {
        let source = wgpu::ShaderSource::Wgsl([color, SHADER].concat().into());
        let module =
            &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(group)],
            ..Default::default()
        });
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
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
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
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
        let mut pass = self.begin(encoder, wgpu::LoadOp::Load);
        pass.set_viewport(pixel as f32, 0.0, 1.0, 1.0, 0.0, 1.0);
        pass
    }

    /// Waits for the GPU, returns the red of each pixel, and clears them all to zero.
    pub async fn take_pixels(&self) -> Result<Vec<u8>> {
        let buffer = &self.buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let (texture, mut encoder) = (self.view.texture(), self.encoder());
        let target = wgpu::TexelCopyBufferInfo { buffer, layout: Default::default() };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size());
        self.begin(&mut encoder, wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT));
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

    fn begin<'a>(
        &self,
        encoder: &'a mut CommandEncoder,
        load: wgpu::LoadOp<wgpu::Color>,
    ) -> wgpu::RenderPass<'a> {
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.view,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        })
    }
}

pub fn texture(device: &Device, format: TextureFormat, usage: TextureUsages) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: WIDTH, ..Default::default() },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}
