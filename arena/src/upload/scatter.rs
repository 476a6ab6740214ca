//! The compute scatter: changed values packed tightly, one copy, one dispatch.

use std::hint::black_box;
use std::sync::OnceLock;

use smallvec::SmallVec;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{
    BindGroup, BindingResource, Buffer, BufferBinding, BufferSize, BufferUsages, CommandEncoder,
    ComputePipeline, WriteOnly,
};

use super::Gpu;
use super::image::{self, Zeros};
use super::staging::{IDLE_FRAMES, chunk_size};
use crate::Result;
use crate::plan::{Changes, RECORD_BYTES};
use crate::store::{ROW, Shadow};

// As in scatter.wgsl.
const WORKGROUP_SIZE: u32 = 64;
const STORAGE_BINDINGS: u32 = 3;
const RECORD_HEADER: usize = 8;
const ROW_COUNT_BITS: u32 = 5;

/// Runs of changed values, copied this many at a time: a few more than a core has misses in flight.
type Runs<'a> = SmallVec<[&'a [u8]; 32]>;

/// Whether the device can run the scatter. The noop backend accepts a dispatch but runs nothing.
pub(super) fn is_supported(gpu: &Gpu) -> bool {
    gpu.info.backend != wgpu::Backend::Noop
        && gpu.limits.max_storage_buffers_per_shader_stage >= STORAGE_BINDINGS
        && gpu.limits.max_compute_invocations_per_workgroup >= WORKGROUP_SIZE
        && gpu.limits.max_compute_workgroup_size_x >= WORKGROUP_SIZE
        && gpu.limits.max_compute_workgroups_per_dimension > 0
}

/// Whether one binding and one dispatch can hold `changes`.
pub(super) fn can_hold(gpu: &Gpu, changes: Changes) -> bool {
    let most_bytes = u64::from(binding_limit(gpu)).min(gpu.limits.max_buffer_size);
    chunk_size(gpu, packed_len(changes)) <= most_bytes
        && packed_len(changes) <= most_bytes
        && workgroups(changes) <= gpu.limits.max_compute_workgroups_per_dimension
}

pub(super) fn packed_len(changes: Changes) -> u64 {
    headers_len(changes) as u64 + changes.bytes
}

/// Writes the record headers, then the changed bytes.
pub(super) fn pack(shadow: &Shadow, changes: Changes, out: WriteOnly<'_, [u8]>) {
    let (headers, mut rows) = out.split_at(headers_len(changes));
    let mut headers = headers.into_chunks::<RECORD_HEADER>().0.into_iter();
    let mut push_header = |low: u32, high: u32| {
        let header = headers.next().expect("every record was counted");
        header.write((u64::from(high) << 32 | u64::from(low)).to_le_bytes());
    };
    push_header(changes.records as u32, 0);

    let mut next_row = headers_len(changes) as u32 / ROW;
    let mut push_records = |mut offset: u32, mut len: u32| {
        while len > 0 {
            let bytes = len.min(RECORD_BYTES);
            push_header(offset / ROW, next_row << ROW_COUNT_BITS | (bytes / ROW));
            next_row += bytes / ROW;
            offset += bytes;
            len -= bytes;
        }
    };
    let mut next_bytes = |len: usize| rows.split_off(..len).expect("every byte was counted");

    let mut gather = |runs: &mut Runs<'_>| {
        // Touching every run first lets their cache and TLB misses overlap, which halves the time.
        black_box(runs.iter().fold(0, |sum, run| sum ^ run[0] ^ run[run.len() - 1]));
        runs.drain(..).for_each(|run| next_bytes(run.len()).copy_from_slice(run));
    };
    let mut runs = Runs::new();
    for block in shadow.changed_blocks() {
        let geometry = block.geometry;
        block.dirty.for_each_run(|slots| {
            runs.push(block.bytes(slots.clone()));
            if runs.len() == runs.inline_size() {
                gather(&mut runs);
            }
            slots.for_each(|slot| push_records(geometry.offset_of(slot), geometry.size));
        });
    }
    gather(&mut runs);
    for patch in shadow.patches() {
        image::write(
            shadow,
            std::slice::from_ref(patch),
            next_bytes(patch.len()),
            &Zeros::default(),
        );
        push_records(patch.start, patch.end - patch.start);
    }
    headers.for_each(|padding| padding.write([0; RECORD_HEADER]));
}

#[derive(Debug, Default)]
pub(super) struct Scatter {
    /// Compiled on first use, since a small arena never needs it. None if the driver refused it.
    pipeline: OnceLock<Option<ComputePipeline>>,
    /// Where the shader reads the upload, since a mappable buffer cannot be bound.
    inbox: Option<Buffer>,
    /// For each buffer written lately, a group for each part of it that one binding can reach.
    groups: Vec<(Buffer, Vec<BindGroup>)>,
    /// Frames since an upload needed an inbox this large.
    idle_frames: u64,
}

impl Scatter {
    /// Compiles the shader, unless that was tried before, and says whether there is one. Limits do
    /// not tell: NVIDIA's OpenGL 3.3 reports compute, and wgpu has no GLSL for it there.
    pub fn compile(&self, gpu: &Gpu) -> bool {
        self.pipeline.get_or_init(|| gpu.attempt(|| create_pipeline(gpu)).ok()).is_some()
    }

    pub fn was_refused(&self) -> bool {
        matches!(self.pipeline.get(), Some(None))
    }

    /// Does all of a scatter that can fail, before anything is recorded.
    pub fn prepare(&mut self, gpu: &Gpu, changes: Changes) -> Result<()> {
        let size = chunk_size(gpu, packed_len(changes));
        if self.bytes() < size {
            let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST;
            self.inbox = Some(gpu.create_buffer(&gpu.label_of("scatter"), size, usage)?);
            self.groups.clear();
        }
        if self.bytes() <= size * 2 {
            self.idle_frames = 0;
        }
        Ok(())
    }

    /// Records the scatter of what [`pack`] wrote into `staged`, and counts the commands.
    pub fn record<'a>(
        &mut self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        staged: &Buffer,
        changes: Changes,
        targets: impl Iterator<Item = &'a Buffer>,
    ) -> u32 {
        let inbox = self.inbox.as_ref().expect("the scatter was prepared");
        let pipeline = self.pipeline.get().and_then(Option::as_ref).expect("it was compiled");
        encoder.copy_buffer_to_buffer(staged, 0, inbox, 0, packed_len(changes));
        let mut commands = 1;

        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
        pass.set_pipeline(pipeline);
        for buffer in targets {
            let known = self.groups.iter().position(|(known, _)| known == buffer);
            let index = known.unwrap_or_else(|| {
                self.groups.push((buffer.clone(), create_groups(gpu, pipeline, inbox, buffer)));
                self.groups.len() - 1
            });
            for group in &self.groups[index].1 {
                pass.set_bind_group(0, group, &[]);
                pass.dispatch_workgroups(workgroups(changes), 1, 1);
                commands += 1;
            }
        }
        commands
    }

    /// Lets go of every buffer but `current`, and of an inbox that has been too large for long.
    pub fn begin_frame(&mut self, current: &Buffer) {
        self.groups.retain(|(buffer, _)| buffer == current);
        self.idle_frames += 1;
        if self.idle_frames > IDLE_FRAMES {
            self.release();
        }
    }

    pub fn release(&mut self) {
        self.inbox = None;
        self.groups.clear();
    }

    pub fn bytes(&self) -> u64 {
        self.inbox.as_ref().map_or(0, Buffer::size)
    }
}

fn headers_len(changes: Changes) -> usize {
    ((changes.records as usize + 1) * RECORD_HEADER).next_multiple_of(ROW as usize)
}

fn workgroups(changes: Changes) -> u32 {
    changes.records.div_ceil(WORKGROUP_SIZE.into()) as u32
}

/// The most that one storage binding reaches, as a power of two so that parts stay aligned.
fn binding_limit(gpu: &Gpu) -> u32 {
    1 << gpu.limits.max_storage_buffer_binding_size.max(1).ilog2().min(31)
}

fn create_pipeline(gpu: &Gpu) -> ComputePipeline {
    gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(&gpu.label_of("scatter")),
        layout: None,
        module: &gpu.device.create_shader_module(wgpu::include_wgsl!("scatter.wgsl")),
        entry_point: None,
        compilation_options: wgpu::PipelineCompilationOptions::default(),
        cache: None,
    })
}

fn create_groups(
    gpu: &Gpu,
    pipeline: &ComputePipeline,
    inbox: &Buffer,
    buffer: &Buffer,
) -> Vec<BindGroup> {
    let label = gpu.label_of("scatter");
    let part_len = binding_limit(gpu);
    let create_group = |offset: u64| {
        let first_row = gpu.device.create_buffer_init(&BufferInitDescriptor {
            label: Some(&label),
            contents: bytemuck::bytes_of(&[offset as u32 / ROW, 0, 0, 0]),
            usage: BufferUsages::UNIFORM,
        });
        let size = BufferSize::new((buffer.size() - offset).min(part_len.into()));
        let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(&label),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                entry(0, inbox.as_entire_binding()),
                entry(1, inbox.as_entire_binding()),
                entry(2, BindingResource::Buffer(BufferBinding { buffer, offset, size })),
                entry(3, first_row.as_entire_binding()),
            ],
        })
    };
    (0..buffer.size()).step_by(part_len as usize).map(create_group).collect()
}
