//! The limit: a compute cull by hand, which is told what moved, and knows that nothing else happens.
//!
//! A frame is one copy and one compute pass. It checks nothing, cannot spawn or regroup, and races
//! for its counters, so the order of its instances changes from frame to frame.

use uniform_arena::{Declarations, Uniform};
use wgpu::util::{BufferInitDescriptor, DeviceExt, StagingBelt};
use wgpu::{BindGroup, BindGroupLayout, Buffer, BufferSize, BufferUsages, ShaderStages};
use wgpu::{CommandEncoder, ComputePipeline, RenderPass};

use super::frustum::Frustum;
use super::world::{Change, OBJECT_BYTES, Object, Scene, VIEWS};
use super::{Renderer, SetKey, Work};
use crate::canvas::Program;
use crate::gpu::Gpu;

const ARGUMENT_WORDS: u32 = 5;
const WORKGROUP_SIZE: u32 = 64;

type Packed = [u8; OBJECT_BYTES];

pub struct ByHand {
    work: Work,
    /// The user's own copy.
    objects: Vec<Packed>,
    belt: StagingBelt,
    /// The views' planes, the changed objects, and their indices.
    upload: Buffer,
    /// Each view's arguments, and then each view's list.
    output: Buffer,
    culling: BindGroup,
    drawing: (BindGroupLayout, BindGroup),
    scatter: ComputePipeline,
    cull: ComputePipeline,
}

fn pack(object: &Object) -> Packed {
    let mut bytes = [0; OBJECT_BYTES];
    object.pack(&mut bytes);
    bytes
}

fn declare_object() -> String {
    Declarations::new().include::<Object>().wgsl().unwrap()
}

impl ByHand {
    pub fn new(gpu: &Gpu, scene: &Scene) -> Self {
        let work @ Work { count, meshes, changes, .. } = scene.work;
        let filled = |contents: &[u8], usage: BufferUsages| {
            let usage = usage | BufferUsages::STORAGE;
            gpu.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        };
        let objects: Vec<Packed> = scene.objects.values().map(pack).collect();
        let mesh_of: Vec<u32> = scene.objects.values().map(|object| object.mesh.index()).collect();
        let kept = filled(objects.as_flattened(), BufferUsages::empty());
        let bins = filled(bytemuck::cast_slice(&mesh_of), BufferUsages::empty());
        let output =
            filled(bytemuck::cast_slice(&first_output(work, &mesh_of)), BufferUsages::INDIRECT);
        let upload_bytes = VIEWS * size_of::<Frustum>() + changes * (OBJECT_BYTES + 4);
        let upload = gpu.buffer(upload_bytes.next_multiple_of(16) as u64, BufferUsages::STORAGE);

        let buffers = [(&upload, true), (&bins, true), (&kept, false), (&output, false)];
        let (layout, culling) = storage_group(gpu, ShaderStages::COMPUTE, &buffers);
        let module = &gpu.shader(&format!(
            "{} const COUNT = {count}u; const MESHES = {meshes}u; const CHANGES = {changes}u; {}",
            declare_object(),
            include_str!("../../../shaders/bench_cull.wgsl")
        ));
        let layout = gpu.pipeline_layout(Some(&layout), 0);
        let [scatter, cull] = ["scatter", "cull"].map(|entry_point| {
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&layout),
                module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        let drawing = storage_group(gpu, ShaderStages::VERTEX, &[(&kept, true), (&output, true)]);
        let belt = StagingBelt::new(gpu.device.clone(), upload.size());
        Self { work, objects, belt, upload, output, culling, drawing, scatter, cull }
    }
}

/// Gives each mesh, in each view's list, room for all of its objects.
fn first_output(Work { count, meshes, .. }: Work, mesh_of: &[u32]) -> Vec<u32> {
    let mut counts = vec![0; meshes as usize];
    mesh_of.iter().for_each(|&mesh| counts[mesh as usize] += 1);
    let (mut output, mut first_instance) = (Vec::new(), VIEWS as u32 * meshes * ARGUMENT_WORDS);
    for _ in 0..VIEWS {
        for (mesh, count) in (0..).zip(&counts) {
            output.extend([1, 0, mesh, 0, first_instance]);
            first_instance += count;
        }
    }
    output.resize(output.len() + VIEWS * count, 0);
    output
}

/// Each buffer comes with whether it is only read.
fn storage_group(
    gpu: &Gpu,
    visibility: ShaderStages,
    buffers: &[(&Buffer, bool)],
) -> (BindGroupLayout, BindGroup) {
    let (mut kinds, mut entries) = (Vec::new(), Vec::new());
    for (binding, &(buffer, read_only)) in (0..).zip(buffers) {
        let ty = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only },
            has_dynamic_offset: false,
            // Without it, wgpu checks the size at every draw.
            min_binding_size: BufferSize::new(buffer.size()),
        };
        kinds.push(wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None });
        entries.push(wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
    }
    let layout = wgpu::BindGroupLayoutDescriptor { label: None, entries: &kinds };
    let layout = gpu.device.create_bind_group_layout(&layout);
    let group = wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries };
    let group = gpu.device.create_bind_group(&group);
    (layout, group)
}

impl Renderer for ByHand {
    fn program(&self) -> Program {
        let source = declare_object()
            + "@group(0) @binding(0) var<storage> objects: array<Object>;
               @group(0) @binding(1) var<storage> output: array<u32>;
               fn object(instance: u32) -> Object { return objects[output[instance]]; }";
        Program::new(source, &self.drawing.0)
    }

    fn update(&mut self, encoder: &mut CommandEncoder, scene: &mut Scene, changes: &mut [Change]) {
        let size = BufferSize::new(self.upload.size()).unwrap();
        let mut staged = self.belt.write_buffer(encoder, &self.upload, 0, size);
        let planes = scene.views.map(|view| Frustum::of(view).0);
        let (mut head, rest) = staged.slice(..).split_at(size_of_val(&planes));
        head.copy_from_slice(bytemuck::cast_slice(planes.as_flattened()));
        let (values, indices) = rest.split_at(changes.len() * OBJECT_BYTES);
        let places = values.into_chunks().0.into_iter().zip(indices.into_chunks().0);
        for (change, (value, index)) in changes.iter().zip(places) {
            let packed = pack(&change.value);
            self.objects[change.id.index() as usize] = packed;
            value.write(packed);
            index.write(change.id.index().to_le_bytes());
        }
        drop(staged);
        self.belt.finish_and_recall_on_submit(encoder);

        let Work { count, meshes, changes, .. } = self.work;
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &self.culling, &[]);
        pass.set_pipeline(&self.scatter);
        pass.dispatch_workgroups(
            (changes as u32).max(VIEWS as u32 * meshes).div_ceil(WORKGROUP_SIZE),
            1,
            1,
        );
        pass.set_pipeline(&self.cull);
        pass.dispatch_workgroups((count as u32).div_ceil(WORKGROUP_SIZE), 1, 1);
    }

    fn draw(&self, pass: &mut RenderPass<'_>, view: usize, set_key: SetKey<'_>) {
        let Work { keys, meshes, .. } = self.work;
        pass.set_bind_group(0, &self.drawing.1, &[]);
        for key in 0..keys {
            set_key(pass, key);
            let first = view as u32 * meshes + key * meshes / keys;
            let offset = u64::from(first * ARGUMENT_WORDS * 4);
            pass.multi_draw_indexed_indirect(&self.output, offset, meshes / keys);
        }
    }
}
