//! A small picture to draw into and read back.

#[path = "plain.rs"]
pub mod plain;

/// For shaders: `corner(vertex, cell)` gives, for vertices 0 to 2, a triangle that covers just
/// one pixel. Cells are numbered row by row, from the top left.
const CELLS: &str = "
fn corner(vertex: u32, cell: u32) -> vec4f {
    let pixel = vec2f(vec2u(cell % 64, cell / 64)) + 1.4 * vec2f(vec2u(vertex & 1, vertex >> 1));
    return vec4f(pixel.x / 32 - 1, 1 - pixel.y / 32, 0, 1);
}
";

/// 64 by 64 pixels of RGBA.
pub struct Canvas {
    device: wgpu::Device,
    queue: wgpu::Queue,
    texture: wgpu::Texture,
}

impl Canvas {
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
    pub const SIDE: u32 = 64;

    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let texture = plain::texture(device, Self::FORMAT, [Self::SIDE; 2], plain::TARGET);
        Self { device: device.clone(), queue: queue.clone(), texture }
    }

    /// A pipeline with one bind group, from WGSL with one vertex and one fragment entry point.
    pub fn pipeline(&self, wgsl: &str, group: &wgpu::BindGroupLayout) -> wgpu::RenderPipeline {
        self.pipeline_with(wgsl, &[group])
    }

    pub fn pipeline_with(
        &self,
        wgsl: &str,
        groups: &[&wgpu::BindGroupLayout],
    ) -> wgpu::RenderPipeline {
        let (wgsl, layout) = ([wgsl, CELLS].concat(), plain::layout(&self.device, groups));
        plain::pipeline(&self.device, &wgsl, &layout, Self::FORMAT, Default::default())
    }

    pub fn texture(&self) -> &wgpu::Texture {
        &self.texture
    }

    /// Begins a pass that clears the canvas to zeros.
    pub fn pass<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        plain::pass(encoder, &self.texture.create_view(&Default::default()), Default::default())
    }

    /// Submits `encoder`, waits, and returns the pixels row by row.
    pub fn submit_and_read(&self, mut encoder: wgpu::CommandEncoder) -> Vec<[u8; 4]> {
        let buffer = &self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("pixels"),
            size: (Self::SIDE * Self::SIDE * 4).into(),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        plain::copy_rows(&mut encoder, &self.texture, buffer);
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., Result::unwrap);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        bytemuck::cast_slice(&buffer.get_mapped_range(..).unwrap()).to_vec()
    }
}
