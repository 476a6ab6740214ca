//! Encoding one draw for each object, or for each window of a batch.

use uniform_arena::{Access, Shape, Uniform};
use wgpu::{BindGroup, BindGroupLayout, BufferUsages, RenderPass};

use crate::contenders::arena::{Batched, Slots, WINDOW_BYTES};
use crate::contenders::peers::{Peer, Way};
use crate::gpu::{ALIGNMENT, Gpu};
use crate::objects::Model;
use crate::scene::Scene;
use crate::suite::{Suite, Timing, Trial};

const COUNT: usize = 10_000;

/// The side of the target, as in the shader.
const SIDE: u32 = 512;

pub fn run(suite: &mut Suite) {
    let work = format!("draw/{COUNT}");
    let objects = Scene::<Model>::new(COUNT).objects;

    suite.measure(&work, "arena", |gpu| {
        let Slots { arena, handles } = Slots::new(gpu, &objects, None);
        Drawing::new(gpu, &arena.bind_group_layout::<Model>(), 1, move |pass| {
            for &handle in &handles {
                arena.bind(pass, 0, handle).unwrap();
                pass.draw(0..1, 0..1);
            }
        })
    });
    suite.measure(&work, "set_bind_group", |gpu| {
        let (layout, groups) = peer_groups(gpu, &objects, Way::BeltRewrite);
        let offsets: Vec<u32> = (0..COUNT).map(|index| (index * ALIGNMENT) as u32).collect();
        Drawing::new(gpu, &layout, 1, move |pass| {
            for &offset in &offsets {
                pass.set_bind_group(0, &groups[0], &[offset]);
                pass.draw(0..1, 0..1);
            }
        })
    });
    suite.measure(&work, "buffer-per-object", |gpu| {
        let (layout, groups) = peer_groups(gpu, &objects, Way::BufferPerObject);
        Drawing::new(gpu, &layout, 1, move |pass| {
            for group in &groups {
                pass.set_bind_group(0, group, &[]);
                pass.draw(0..1, 0..1);
            }
        })
    });
    suite.measure(&work, "arena-batch", |gpu| {
        let Batched { arena, batch } = Batched::new(gpu, &objects);
        let windows = arena.batch_layout::<Model>(WINDOW_BYTES).unwrap();
        let layout = arena.bind_group_layout_for(windows.shape(Access::Uniform)).unwrap();
        Drawing::new(gpu, &layout, windows.window_len(), move |pass| {
            for window in arena.windows(batch, Access::Uniform).unwrap() {
                arena.bind(pass, 0, window).unwrap();
                pass.draw(0..1, window.instances());
            }
        })
    });
}

/// A bind group for each of a peer's buffers.
fn peer_groups(gpu: &Gpu, objects: &[Model], way: Way) -> (BindGroupLayout, Vec<BindGroup>) {
    let entry =
        if way == Way::BufferPerObject { Shape::fixed_layout_entry } else { Shape::layout_entry };
    let entries = &[entry(Shape::of::<Model>(), 0, wgpu::ShaderStages::VERTEX)];
    let layout = gpu
        .device
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let create_group = |buffer: &wgpu::Buffer| {
        let binding = wgpu::BufferBinding {
            buffer,
            offset: 0,
            size: wgpu::BufferSize::new(Model::SIZE as u64),
        };
        let entries = &[wgpu::BindGroupEntry {
            binding: 0,
            resource: wgpu::BindingResource::Buffer(binding),
        }];
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries,
        })
    };
    let groups = Peer::new(gpu, objects, way).buffers.iter().map(create_group).collect();
    (layout, groups)
}

struct Drawing<F> {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    target: wgpu::TextureView,
    draw: F,
}

impl<F: Fn(&mut RenderPass<'_>)> Drawing<F> {
    fn new(gpu: &Gpu, layout: &BindGroupLayout, objects_per_bind: u32, draw: F) -> Self {
        let device = &gpu.device;
        let format = wgpu::TextureFormat::R32Uint;
        let source = format!(
            "const COUNT = {objects_per_bind};{}",
            include_str!("../../shaders/bench.wgsl")
        );
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module =
            &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let layout = wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(layout)],
            ..Default::default()
        };
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&layout)),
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
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::PointList,
                ..Default::default()
            },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let target = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        Self { gpu: gpu.clone(), pipeline, target: target.create_view(&Default::default()), draw }
    }
}

impl<F: Fn(&mut RenderPass<'_>)> Trial for Drawing<F> {
    fn round(&mut self) -> Timing {
        let attachment = wgpu::RenderPassColorAttachment {
            view: &self.target,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations::default(),
        };
        let color_attachments = &[Some(attachment)];
        self.gpu.frame(|encoder| {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments,
                ..Default::default()
            });
            pass.set_pipeline(&self.pipeline);
            (self.draw)(&mut pass);
        })
    }

    fn check(&mut self) {
        let texture = self.target.texture();
        let buffer = &self.gpu.buffer(u64::from(SIDE * SIDE * 4), BufferUsages::COPY_SRC);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(SIDE * 4), ..Default::default() };
        self.gpu.frame(|encoder| {
            let copy = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), copy, texture.size());
        });
        let pixels = self.gpu.read([buffer]);
        let expected: Vec<u32> = (1..=COUNT as u32).collect();
        assert!(pixels.starts_with(bytemuck::cast_slice(&expected)), "an object was not drawn");
    }
}
