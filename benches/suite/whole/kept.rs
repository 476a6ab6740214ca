//! By hand: every object stays on the GPU, and an unchecked list of indices names the visible ones.

use bytemuck::{bytes_of, cast_slice};
use uniform_arena::Uniform;
use wgpu::util::StagingBelt;
use wgpu::{
    Adapter, Buffer, BufferSize, BufferUsages, CommandEncoder, RenderPass, ShaderStages, WriteOnly,
};

use super::bindings::{Bindings, Seen, declare};
use super::world::Frame;
use super::{Renderer, Work};
use crate::canvas::Program;
use crate::gpu::{self, Gpu, LIMITS};
use crate::objects::{Entity, Object};

const INDEX_BYTES: usize = size_of::<u32>();

/// As in `bench_scatter.wgsl`.
const WORKGROUP_SIZE: usize = 64;

/// What the three ways share. They differ in how changes reach `array`.
struct Kept {
    objects: Vec<Entity>,
    array: Buffer,
    /// Starts with the list.
    list: Buffer,
    bindings: Bindings,
    belt: StagingBelt,
}

impl Kept {
    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        gpu::reads_vertex_storage(adapter, work.count * Entity::SIZE)
    }

    /// The belt's one chunk holds a frame: `list_size` bytes for `list`, and `staged` for `array`.
    fn new(gpu: &Gpu, work: Work, objects: Vec<Entity>, list_size: usize, staged: usize) -> Self {
        let padded: Vec<_> = objects.iter().map(Entity::padded).collect();
        let array = gpu.buffer(size_of_val(&padded[..]) as u64, BufferUsages::STORAGE);
        gpu.queue.write_buffer(&array, 0, cast_slice(&padded));
        let list = gpu.buffer(list_size as u64, BufferUsages::STORAGE);
        let slices = [array.slice(..), list.slice(..list_bytes(work) as u64)];
        let slices = slices.map(|slice| (Seen::ReadStorage, slice));
        let bindings = Bindings::new(gpu, ShaderStages::VERTEX, &slices);
        let belt = StagingBelt::new(gpu.device.clone(), (list_size + staged) as u64);
        Self { objects, array, list, bindings, belt }
    }

    fn program(&self) -> Program {
        let arrays = "@group(0) @binding(0) var<storage> objects: array<Model>;
                      @group(0) @binding(1) var<storage> list: array<u32>;";
        Program::new(declare(arrays, "objects[list[instance]]"), &self.bindings.layout)
    }

    fn send_list_and_finish(&mut self, encoder: &mut CommandEncoder, visible: &[u32]) {
        let size = BufferSize::new(size_of_val(visible) as u64).unwrap();
        self.belt.write_buffer(encoder, &self.list, 0, size).copy_from_slice(cast_slice(visible));
        self.belt.finish_and_recall_on_submit(encoder);
    }
}

fn list_bytes(work: Work) -> usize {
    work.visible() * INDEX_BYTES
}

#[inline(always)]
fn stage(object: &Entity, place: WriteOnly<'_, [u8; Entity::SIZE]>) {
    WriteOnly::<[u8]>::from(place).copy_from_slice(bytes_of(&object.padded()));
}

/// Stages each object as it changes it, so that it is read only once.
fn store_and_stage(frame: &Frame<u32>, objects: &mut [Entity], staging: WriteOnly<'_, [u8]>) {
    let (places, _) = staging.into_chunks::<{ Entity::SIZE }>();
    for ((index, model), place) in frame.changes().zip(places) {
        let object = &mut objects[index as usize];
        object.model = model;
        stage(object, place);
    }
}

/// Every object is sent in each frame, in one copy.
pub struct Rewrite(Kept);

impl Renderer for Rewrite {
    type Key = u32;

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        Kept::runs_on(adapter, work)
    }

    fn new(gpu: &Gpu, work: Work, objects: Vec<Entity>) -> (Self, Vec<u32>) {
        let kept = Kept::new(gpu, work, objects, list_bytes(work), work.count * Entity::SIZE);
        (Self(kept), work.indices())
    }

    fn program(&self) -> Program {
        self.0.program()
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<Self::Key>) {
        let Kept { objects, array, belt, .. } = &mut self.0;
        frame.store_changes(objects);
        let mut view = belt.write_buffer(encoder, array, 0, BufferSize::new(array.size()).unwrap());
        let (places, _) = view.slice(..).into_chunks::<{ Entity::SIZE }>();
        objects.iter().zip(places).for_each(|(object, place)| stage(object, place));
        drop(view);
        self.0.send_list_and_finish(encoder, &frame.visible);
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<Self::Key>) {
        self.0.bindings.draw_instanced(pass, &frame.runs);
    }
}

/// The changes are staged together, and each gets a copy, which neighbours share.
pub struct Copies(Kept);

impl Renderer for Copies {
    type Key = u32;

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        Kept::runs_on(adapter, work)
    }

    fn new(gpu: &Gpu, work: Work, objects: Vec<Entity>) -> (Self, Vec<u32>) {
        let kept = Kept::new(gpu, work, objects, list_bytes(work), work.changes * Entity::SIZE);
        (Self(kept), work.indices())
    }

    fn program(&self) -> Program {
        self.0.program()
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<Self::Key>) {
        let Kept { objects, array, belt, .. } = &mut self.0;
        let bytes = |objects: usize| (objects * Entity::SIZE) as u64;
        let size = BufferSize::new(bytes(frame.changed.len())).unwrap();
        let staging = belt.allocate(size, BufferSize::new(wgpu::COPY_BUFFER_ALIGNMENT).unwrap());
        store_and_stage(frame, objects, staging.get_mapped_range_mut().unwrap().slice(..));

        let mut source = staging.offset();
        for neighbours in frame.changed.chunk_by(|&index, &next| index + 1 == next) {
            let (target, size) = (bytes(neighbours[0] as usize), bytes(neighbours.len()));
            encoder.copy_buffer_to_buffer(staging.buffer(), source, array, target, size);
            source += size;
        }
        self.0.send_list_and_finish(encoder, &frame.visible);
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<Self::Key>) {
        self.0.bindings.draw_instanced(pass, &frame.runs);
    }
}

/// The limit. One copy carries the list, the changed indices and their values, whose sizes it knows
/// beforehand, and a compute shader puts the values in their places.
pub struct Scatter {
    kept: Kept,
    /// Where the indices and the values start, behind the list.
    indices_at: usize,
    values_at: usize,
    pipeline: wgpu::ComputePipeline,
    bindings: Bindings,
}

impl Renderer for Scatter {
    type Key = u32;

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        let most_groups = gpu::limits(adapter).max_compute_workgroups_per_dimension as usize;
        Kept::runs_on(adapter, work) && work.changes <= most_groups * WORKGROUP_SIZE
    }

    fn new(gpu: &Gpu, work: Work, objects: Vec<Entity>) -> (Self, Vec<u32>) {
        let alignment = LIMITS.min_storage_buffer_offset_alignment as usize;
        let indices_at = list_bytes(work).next_multiple_of(alignment);
        let indices_end = indices_at + work.changes * INDEX_BYTES;
        let values_at = indices_end.next_multiple_of(alignment);
        let kept = Kept::new(gpu, work, objects, values_at + work.changes * Entity::SIZE, 0);

        let slices = [
            (Seen::ReadStorage, kept.list.slice(indices_at as u64..indices_end as u64)),
            (Seen::ReadStorage, kept.list.slice(values_at as u64..)),
            (Seen::WriteStorage, kept.array.slice(..)),
        ];
        let bindings = Bindings::new(gpu, ShaderStages::COMPUTE, &slices);
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&gpu.pipeline_layout(Some(&bindings.layout), 0)),
            module: &gpu.shader(include_str!("../../../shaders/bench_scatter.wgsl")),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        (Self { kept, indices_at, values_at, pipeline, bindings }, work.indices())
    }

    fn program(&self) -> Program {
        self.kept.program()
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<Self::Key>) {
        let Kept { objects, list, belt, .. } = &mut self.kept;
        let mut view = belt.write_buffer(encoder, list, 0, BufferSize::new(list.size()).unwrap());
        for (at, indices) in [(0, &frame.visible), (self.indices_at, &frame.changed)] {
            view.slice(at..at + indices.len() * INDEX_BYTES).copy_from_slice(cast_slice(indices));
        }
        store_and_stage(frame, objects, view.slice(self.values_at..));
        drop(view);
        belt.finish_and_recall_on_submit(encoder);

        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings.group, &[]);
        pass.dispatch_workgroups(frame.changed.len().div_ceil(WORKGROUP_SIZE) as u32, 1, 1);
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<Self::Key>) {
        self.kept.bindings.draw_instanced(pass, &frame.runs);
    }
}
