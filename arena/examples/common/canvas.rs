//! A small picture to draw into and read back.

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
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("canvas"),
            size: wgpu::Extent3d { width: Self::SIDE, height: Self::SIDE, ..Default::default() },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: Self::FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
            #[cfg(not(feature = "wgpu-30"))]
            texture_binding_view_dimension: None,
        });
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
        let module = &self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl([wgsl, CELLS].concat().into()),
        });
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &groups.iter().copied().map(Some).collect::<Vec<_>>(),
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
                targets: &[Some(Self::FORMAT.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    pub fn texture(&self) -> &wgpu::Texture {
        &self.texture
    }

    /// Begins a pass that clears the canvas to zeros.
    pub fn pass<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.texture.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            ..Default::default()
        })
    }

    /// Submits `encoder`, waits, and returns the pixels row by row.
    pub fn submit_and_read(&self, mut encoder: wgpu::CommandEncoder) -> Vec<[u8; 4]> {
        let buffer = &self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("pixels"),
            size: (Self::SIDE * Self::SIDE * 4).into(),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(Self::SIDE * 4),
            ..Default::default()
        };
        let target = wgpu::TexelCopyBufferInfo { buffer, layout };
        encoder.copy_texture_to_buffer(self.texture.as_image_copy(), target, self.texture.size());
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., Result::unwrap);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        bytemuck::cast_slice(&buffer.get_mapped_range(..).unwrap()).to_vec()
    }
}
