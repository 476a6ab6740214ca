//! Encoding one draw for each object, or for each window of a batch.

use uniform_arena::{
    Access, Arena, ArenaBuilder, Declarations, Group, GroupLayout, Pool, Shape, Uniform,
};
use wgpu::PrimitiveTopology::{self, PointList};
use wgpu::{BindGroup, BindGroupLayout, BindGroupLayoutEntry, Buffer, RenderPass, ShaderStages};

use crate::canvas::{Canvas, Program};
use crate::contenders::arena::{Batched, Slots, WINDOW_BYTES};
use crate::contenders::peers::{Peer, Way};
use crate::gpu::{ALIGNMENT, Gpu};
use crate::objects::Entity;
use crate::scene::Scene;
use crate::suite::{Suite, Timing, Trial};

const WINDOW_LEN: usize = WINDOW_BYTES as usize / Entity::SIZE;

/// The side of the target, as in the shader.
const SIDE: u32 = 512;

pub const SHADER: &str = include_str!("../../shaders/bench.wgsl");

/// What [`SHADER`] needs to read a uniform array of `len` objects.
pub fn declare_array(len: u32) -> String {
    format!(
        "@group(0) @binding(0) var<uniform> objects: array<Model, {len}>;
         fn object(instance: u32) -> Model {{ return objects[instance]; }}"
    )
}

pub fn run(suite: &mut Suite) {
    for count in [100, 100_000] {
        binds(suite, count);
    }
    stages(suite, 10_000);
}

/// What each stage that a value is visible to costs, whether or not a shader of it reads the value.
fn stages(suite: &mut Suite, count: usize) {
    let (work, objects) = (format!("stages/{count}"), Scene::<Entity>::new(count).objects);
    let vertex = ShaderStages::VERTEX;
    let choices = [
        ("vertex", Some(vertex)),
        ("vertex-compute", Some(vertex | ShaderStages::COMPUTE)),
        ("vertex-fragment", Some(ShaderStages::VERTEX_FRAGMENT)),
        ("default", None),
    ];
    for (name, stages) in choices {
        suite.measure(&work, name, |gpu| {
            let builder = stages.into_iter().fold(Arena::builder(), ArenaBuilder::visibility);
            bind_each(gpu, builder.build(&gpu.device, &gpu.queue).unwrap(), &objects, PointList)
        });
    }
}

fn bind_each(
    gpu: &Gpu,
    mut arena: Arena,
    objects: &[Entity],
    timed: PrimitiveTopology,
) -> impl Trial + use<> {
    let handles: Vec<_> = objects.iter().map(|object| arena.insert(object).unwrap()).collect();
    arena.flush().unwrap();
    let layout = arena.bind_group_layout::<Entity>();
    let drawing = Drawing::new(gpu, &layout, objects.len(), 1, move |pass| {
        for &handle in &handles {
            arena.bind(pass, 0, handle).unwrap();
            pass.draw(0..1, 0..1);
        }
    });
    drawing.timed_as(timed)
}

fn binds(suite: &mut Suite, count: usize) {
    let (work, objects) = (format!("draw/{count}"), Scene::<Entity>::new(count).objects);
    suite
        .measure(&work, "arena", |gpu| bind_each(gpu, gpu.arena(), &objects, gpu.timed_topology()));
    suite.measure(&work, "arena-group-per-draw", |gpu| {
        let Slots { mut arena, handles } = Slots::new(gpu, &objects, None);
        let layout = GroupLayout::builder("objects")
            .per_draw::<Entity>(0, "objects")
            .build(&gpu.device)
            .unwrap();
        let group = layout.group();
        Drawing::new(gpu, layout.bind_group_layout(), count, 1, move |pass| {
            arena.begin_frame();
            for handle in &handles {
                arena.bind_group_with(pass, 0, &group, [(0, handle)]).unwrap();
                pass.draw(0..1, 0..1);
            }
        })
    });
    suite.measure(&work, "set_bind_group", |gpu| {
        let layout = peer_layout(gpu, Shape::layout_entry, Shape::of::<Entity>());
        let group = peer_group(gpu, &layout, &peer_buffer(gpu, &objects, Way::BeltRewrite), 0, 1);
        let offsets: Vec<u32> = (0..count).map(|index| (index * ALIGNMENT) as u32).collect();
        Drawing::new(gpu, &layout, count, 1, move |pass| {
            for &offset in &offsets {
                pass.set_bind_group(0, &group, &[offset]);
                pass.draw(0..1, 0..1);
            }
        })
    });
    suite.measure(&work, "arena-group-each", |gpu| {
        let Slots { mut arena, handles } = Slots::new(gpu, &objects, None);
        let layout = GroupLayout::builder("objects")
            .value::<Entity>(0, "objects")
            .build(&gpu.device)
            .unwrap();
        let groups: Vec<Group> = handles.iter().map(|it| layout.group().value(0, it)).collect();
        Drawing::new(gpu, layout.bind_group_layout(), count, 1, move |pass| {
            arena.begin_frame();
            for group in &groups {
                arena.bind_group(pass, 0, group).unwrap();
                pass.draw(0..1, 0..1);
            }
        })
    });
    suite.measure(&work, "arena-listed", |gpu| {
        let (mut arena, pool) = (gpu.arena(), Pool::from_iter(objects.iter().copied()));
        let layout = arena.list_layout::<Entity>().unwrap();
        let declarations = Declarations::new().own_struct::<Entity>("Model");
        let source = declarations.list(&layout, 0, "object").wgsl().unwrap();
        Drawing::declared(gpu, source, &layout.bind_group_layout(), count, move |pass| {
            arena.begin_frame();
            let list = arena.push_list(&pool, pool.ids()).unwrap();
            for position in 0..list.len() {
                arena.bind_listed(pass, 0, list, position).unwrap();
                pass.draw(0..1, 0..1);
            }
            arena.flush().unwrap();
        })
    });
    suite.measure(&work, "set_bind_group-each", |gpu| {
        let buffer = peer_buffer(gpu, &objects, Way::BeltRewrite);
        let layout = peer_layout(gpu, Shape::fixed_layout_entry, Shape::of::<Entity>());
        let offsets = (0..).step_by(ALIGNMENT).take(count);
        let groups: Vec<_> = offsets.map(|at| peer_group(gpu, &layout, &buffer, at, 1)).collect();
        Drawing::new(gpu, &layout, count, 1, move |pass| {
            for group in &groups {
                pass.set_bind_group(0, group, &[]);
                pass.draw(0..1, 0..1);
            }
        })
    });
    suite.measure(&work, "windows", |gpu| {
        let len = WINDOW_LEN;
        let filled: Vec<_> =
            objects.iter().cycle().take(count.next_multiple_of(len)).copied().collect();
        let layout = peer_layout(gpu, Shape::layout_entry, Shape::of::<[Entity; WINDOW_LEN]>());
        let group = peer_group(gpu, &layout, &peer_buffer(gpu, &filled, Way::DenseRewrite), 0, len);
        Drawing::new(gpu, &layout, count, len as u32, move |pass| {
            for first in (0..count).step_by(len) {
                pass.set_bind_group(0, &group, &[(first * Entity::SIZE) as u32]);
                pass.draw(0..1, 0..len.min(count - first) as u32);
            }
        })
    });
    suite.measure(&work, "arena-batch", |gpu| {
        let Batched { arena, batch } = Batched::new(gpu, &objects);
        let windows = arena.batch_layout::<Entity>(WINDOW_BYTES).unwrap();
        let layout = arena.bind_group_layout_for(windows.shape(Access::Uniform)).unwrap();
        Drawing::new(gpu, &layout, count, windows.window_len(), move |pass| {
            for window in arena.windows(batch, Access::Uniform).unwrap() {
                arena.bind(pass, 0, window).unwrap();
                pass.draw(0..1, window.instances());
            }
        })
    });
}

fn peer_buffer(gpu: &Gpu, objects: &[Entity], way: Way) -> Buffer {
    Peer::new(gpu, objects, way).buffers.remove(0)
}

/// Only the vertex stage sees it.
fn peer_layout(
    gpu: &Gpu,
    entry: fn(Shape, u32, ShaderStages) -> BindGroupLayoutEntry,
    shape: Shape,
) -> BindGroupLayout {
    let entries = &[entry(shape, 0, ShaderStages::VERTEX)];
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
}

fn peer_group(
    gpu: &Gpu,
    layout: &BindGroupLayout,
    buffer: &Buffer,
    offset: u64,
    len: usize,
) -> BindGroup {
    let size = wgpu::BufferSize::new((len * Entity::SIZE) as u64);
    let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}

struct Drawing<F> {
    gpu: Gpu,
    program: Program,
    timed: wgpu::RenderPipeline,
    canvas: Canvas,
    count: usize,
    draw: F,
}

impl<F: FnMut(&mut RenderPass<'_>)> Drawing<F> {
    fn new(gpu: &Gpu, layout: &BindGroupLayout, count: usize, per_bind: u32, draw: F) -> Self {
        Self::declared(gpu, declare_array(per_bind), layout, count, draw)
    }

    fn declared(
        gpu: &Gpu,
        source: String,
        layout: &BindGroupLayout,
        count: usize,
        draw: F,
    ) -> Self {
        let source = source + SHADER;
        let (program, canvas) = (Program::new(source, layout), Canvas::new(gpu, SIDE, SIDE));
        let timed = program.pipeline(gpu, gpu.timed_topology());
        Self { gpu: gpu.clone(), program, timed, canvas, count, draw }
    }

    fn timed_as(self, topology: PrimitiveTopology) -> Self {
        Self { timed: self.program.pipeline(&self.gpu, topology), ..self }
    }

    fn frame(&mut self, pipeline: &wgpu::RenderPipeline) -> Timing {
        self.gpu.frame(|encoder| (self.draw)(&mut self.canvas.begin_pass(encoder, pipeline)))
    }
}

impl<F: FnMut(&mut RenderPass<'_>)> Trial for Drawing<F> {
    fn round(&mut self) -> Timing {
        self.frame(&self.timed.clone())
    }

    fn check(&mut self) {
        self.frame(&self.program.pipeline(&self.gpu, PointList));
        let expected: Vec<u32> = (1..=self.count as u32).collect();
        assert!(self.canvas.pixels(&self.gpu).starts_with(&expected), "an object was not drawn");
    }
}
