//! What eframe does for a window, done for a texture. None of it knows of the arena.

use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};

use crate::Outcome;

pub struct Screen {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub renderer: Renderer,
    context: egui::Context,
    texture: wgpu::Texture,
}

impl Screen {
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
    pub const SIDE: u32 = 128;

    /// Opens the best adapter, or the one that `WGPU_BACKEND` asks for.
    pub fn open() -> Outcome<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
        let required_limits = wgpu::Limits::downlevel_defaults();
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("screen"),
            size: wgpu::Extent3d { width: Self::SIDE, height: Self::SIDE, ..Default::default() },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: Self::FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let renderer = Renderer::new(&device, Self::FORMAT, RendererOptions::PREDICTABLE);
        Ok(Self { device, queue, renderer, context: egui::Context::default(), texture })
    }

    /// Runs one frame, and returns its pixels row by row.
    pub fn frame(&mut self, contents: impl FnMut(&mut egui::Ui)) -> Outcome<Vec<[u8; 4]>> {
        let Self { device, queue, renderer, context, texture } = self;
        let size = egui::Vec2::splat(Self::SIDE as f32);
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size));
        let mut output =
            context.run_ui(egui::RawInput { screen_rect, ..Default::default() }, contents);
        for (id, deltas) in output.textures_delta.set.drain() {
            for delta in deltas {
                renderer.update_texture(device, queue, id, &delta);
            }
        }
        let primitives = context.tessellate(output.shapes, 1.0);

        let screen = ScreenDescriptor { size_in_pixels: [Self::SIDE; 2], pixels_per_point: 1.0 };
        let mut encoder = device.create_command_encoder(&Default::default());
        let prepared = renderer.update_buffers(device, queue, &mut encoder, &primitives, &screen);
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &texture.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            ..Default::default()
        });
        renderer.render(&mut pass.forget_lifetime(), &primitives, &screen);

        let pixels = self.copy_out(&mut encoder);
        self.queue.submit(prepared.into_iter().chain([encoder.finish()]));
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(pixels.get_mapped_range(..)?.as_chunks().0.to_vec())
    }

    /// A copy of the texture, which is mapped once `encoder` has run.
    fn copy_out(&self, encoder: &mut wgpu::CommandEncoder) -> wgpu::Buffer {
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("pixels"),
            size: (Self::SIDE * Self::SIDE * 4).into(),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(Self::SIDE * 4),
            ..Default::default()
        };
        let target = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(self.texture.as_image_copy(), target, self.texture.size());
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., Result::unwrap);
        buffer
    }
}
