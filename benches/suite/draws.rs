//! Encoding one draw for each object, or for each window of a batch.

use uniform_arena::{Access, Group, GroupLayout, GroupLayoutBuilder, Shape, Uniform};
use wgpu::{BindGroup, BindGroupLayout, PrimitiveTopology, RenderPass};

use crate::canvas::{Canvas, Program};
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
    suite.measure(&work, "arena-group-per-draw", |gpu| {
        let Slots { mut arena, handles } = Slots::new(gpu, &objects, None);
        let layout = described().per_draw::<Model>(0, "objects").build(&gpu.device).unwrap();
        let group = layout.group();
        Drawing::new(gpu, layout.bind_group_layout(), 1, move |pass| {
            arena.begin_frame();
            for handle in &handles {
                arena.bind_group_with(pass, 0, &group, [(0, handle)]).unwrap();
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
    suite.measure(&work, "arena-group-each", |gpu| {
        let Slots { mut arena, handles } = Slots::new(gpu, &objects, None);
        let layout = described().value::<Model>(0, "objects").build(&gpu.device).unwrap();
        let groups: Vec<Group> = handles.iter().map(|it| layout.group().value(0, it)).collect();
        Drawing::new(gpu, layout.bind_group_layout(), 1, move |pass| {
            arena.begin_frame();
            for group in &groups {
                arena.bind_group(pass, 0, group).unwrap();
                pass.draw(0..1, 0..1);
            }
        })
    });
    suite.measure(&work, "set_bind_group-each", |gpu| {
        let Slots { arena, handles } = Slots::new(gpu, &objects, None);
        let layout = described().value::<Model>(0, "objects").build(&gpu.device).unwrap();
        let layout = layout.bind_group_layout();
        let create_group = |handle| {
            let resource = arena.fixed_binding(handle).unwrap();
            let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
            gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries,
            })
        };
        let groups: Vec<BindGroup> = handles.iter().map(create_group).collect();
        Drawing::new(gpu, layout, 1, move |pass| {
            for group in &groups {
                pass.set_bind_group(0, group, &[]);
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

/// Visible to the one stage that the peers' groups are.
fn described() -> GroupLayoutBuilder {
    GroupLayout::builder("objects").visibility(wgpu::ShaderStages::VERTEX)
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
    canvas: Canvas,
    draw: F,
}

impl<F: FnMut(&mut RenderPass<'_>)> Drawing<F> {
    fn new(gpu: &Gpu, layout: &BindGroupLayout, objects_per_bind: u32, draw: F) -> Self {
        let source = format!(
            "const COUNT = {objects_per_bind};{}",
            include_str!("../../shaders/bench.wgsl")
        );
        let pipeline = Program::new(source, layout).pipeline(gpu, PrimitiveTopology::PointList);
        Self { gpu: gpu.clone(), pipeline, canvas: Canvas::new(gpu, SIDE, SIDE), draw }
    }
}

impl<F: FnMut(&mut RenderPass<'_>)> Trial for Drawing<F> {
    fn round(&mut self) -> Timing {
        self.gpu.frame(|encoder| (self.draw)(&mut self.canvas.begin_pass(encoder, &self.pipeline)))
    }

    fn check(&mut self) {
        let expected: Vec<u32> = (1..=COUNT as u32).collect();
        assert!(self.canvas.pixels(&self.gpu).starts_with(&expected), "an object was not drawn");
    }
}
