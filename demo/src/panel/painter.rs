//! Draws what egui lays out. `egui-wgpu` would, but it is a version of wgpu behind.

use std::collections::HashMap;
use std::ops::Range;

use egui::epaint::{ImageDelta, Primitive, Vertex};
use egui::{ClippedPrimitive, TextureId, TexturesDelta};
use glam::{UVec2, Vec2};
use wgpu::{BufferUsages, TextureUsages};

use crate::gpu::{Gpu, Output, Pipeline};

pub struct Painter {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    textures: HashMap<TextureId, (wgpu::Texture, wgpu::BindGroup)>,
    vertices: wgpu::Buffer,
    draws: Vec<Draw>,
    /// Of the screen, in pixels.
    size: UVec2,
}

struct Draw {
    texture: TextureId,
    vertices: Range<u32>,
    /// The corners of what may be drawn to, in pixels.
    clip: [UVec2; 2],
}

impl Painter {
    pub fn new(gpu: &Gpu) -> Self {
        let layout = gpu.texture_layout();
        let pipeline = gpu.pipeline(Pipeline {
            module: &gpu.shader("panel", include_str!("../../../shaders/panel.wgsl").into()),
            groups: &[Some(&layout)],
            vertices: Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Vertex>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
            }),
            vertex: "panel_vertex",
            output: Output::Flat("panel_fragment"),
        });
        let vertices = gpu.buffer(1 << 16, BufferUsages::VERTEX | BufferUsages::COPY_DST);
        Self {
            gpu: gpu.clone(),
            pipeline,
            layout,
            textures: HashMap::new(),
            vertices,
            draws: Vec::new(),
            size: UVec2::ZERO,
        }
    }

    /// Uploads a frame for a screen of `size` pixels. The demo's two textures are never freed.
    pub fn upload(
        &mut self,
        mut textures: TexturesDelta,
        primitives: &[ClippedPrimitive],
        size: UVec2,
        pixels_per_point: f32,
    ) {
        for (id, deltas) in textures.set.drain() {
            deltas.iter().for_each(|delta| self.write_texture(id, delta));
        }
        self.draws.clear();
        self.size = size;
        let in_pixels = |at: egui::Pos2| pixels_per_point * Vec2::new(at.x, at.y);
        let mut vertices = Vec::new();
        for primitive in primitives {
            let Primitive::Mesh(mesh) = &primitive.primitive else { continue };
            let clip = [primitive.clip_rect.min, primitive.clip_rect.max]
                .map(|corner| in_pixels(corner).round().as_uvec2().min(size));
            let start = vertices.len() as u32;
            vertices.extend(mesh.indices.iter().map(|&index| {
                let vertex = mesh.vertices[index as usize];
                let at = 2.0 * in_pixels(vertex.pos) / size.as_vec2();
                Vertex { pos: egui::pos2(at.x - 1.0, 1.0 - at.y), ..vertex }
            }));
            let vertices = start..vertices.len() as u32;
            self.draws.push(Draw { texture: mesh.texture_id, vertices, clip });
        }
        let bytes: &[u8] = bytemuck::cast_slice(&vertices);
        if bytes.len() as u64 > self.vertices.size() {
            self.vertices = self.gpu.buffer(2 * bytes.len() as u64, self.vertices.usage());
        }
        self.gpu.queue.write_buffer(&self.vertices, 0, bytes);
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        for Draw { texture, vertices, clip: [min, max] } in &self.draws {
            let size = max.saturating_sub(*min);
            pass.set_scissor_rect(min.x, min.y, size.x, size.y);
            pass.set_bind_group(0, &self.textures[texture].1, &[]);
            pass.draw(vertices.clone(), 0..1);
        }
        // On GL the last scissor outlasts the pass, and would crop the resolve and the present.
        pass.set_scissor_rect(0, 0, self.size.x, self.size.y);
    }

    fn write_texture(&mut self, id: TextureId, delta: &ImageDelta) {
        let egui::ImageData::Color(image) = &delta.image;
        let [width, height] = image.resolution().map(|side| side as u32);
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        if delta.is_whole() && self.textures.get(&id).is_none_or(|(old, _)| old.size() != size) {
            let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
            let view = self.gpu.texture(
                UVec2::new(width, height),
                wgpu::TextureFormat::Rgba8Unorm,
                1,
                usage,
            );
            let filter = match delta.options.magnification {
                egui::TextureFilter::Nearest => wgpu::FilterMode::Nearest,
                egui::TextureFilter::Linear => wgpu::FilterMode::Linear,
            };
            let group = self.gpu.texture_group(&self.layout, &view, filter);
            self.textures.insert(id, (view.texture().clone(), group));
        }
        let [x, y] = delta.pos.unwrap_or_default().map(|offset| offset as u32);
        self.gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x, y, z: 0 },
                ..self.textures[&id].0.as_image_copy()
            },
            bytemuck::cast_slice(image.pixels()),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() },
            size,
        );
    }
}
