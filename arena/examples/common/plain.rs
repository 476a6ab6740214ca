//! The plain wgpu that it takes to draw off screen. The tests and the benchmarks share it.

use wgpu::{BindGroupLayout, CommandEncoder, Device, Texture, TextureFormat, TextureUsages};

pub const TARGET: TextureUsages = TextureUsages::RENDER_ATTACHMENT.union(TextureUsages::COPY_SRC);

// Only the library has the feature.
#[allow(unexpected_cfgs)]
pub fn texture(
    device: &Device,
    format: TextureFormat,
    [width, height]: [u32; 2],
    usage: TextureUsages,
) -> Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        #[cfg(not(feature = "wgpu-30"))]
        texture_binding_view_dimension: None,
    })
}

pub fn layout(device: &Device, groups: &[&BindGroupLayout]) -> wgpu::PipelineLayout {
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &Vec::from_iter(groups.iter().copied().map(Some)),
        ..Default::default()
    })
}

/// From WGSL with one vertex and one fragment entry point.
pub fn pipeline(
    device: &Device,
    wgsl: &str,
    layout: &wgpu::PipelineLayout,
    format: TextureFormat,
    topology: wgpu::PrimitiveTopology,
) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout),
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
            targets: &[Some(format.into())],
        }),
        primitive: wgpu::PrimitiveState { topology, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

/// The default `load` clears to zeros.
pub fn pass<'a>(
    encoder: &'a mut CommandEncoder,
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let target =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(target)],
        ..Default::default()
    })
}

/// Copies as many rows of `texture` as `buffer` holds. Several must each be a multiple of 256 bytes.
pub fn copy_rows(encoder: &mut CommandEncoder, texture: &Texture, buffer: &wgpu::Buffer) {
    let row_bytes = texture.width() * texture.format().block_copy_size(None).unwrap();
    let height = buffer.size() as u32 / row_bytes;
    let bytes_per_row = (height > 1).then_some(row_bytes);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
    let (target, size) = (wgpu::TexelCopyBufferInfo { buffer, layout }, texture.size());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        target,
        wgpu::Extent3d { height, ..size },
    );
}
