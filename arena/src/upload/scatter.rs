//! The compute scatter: changed values packed tightly, one copy, one dispatch.

use std::sync::OnceLock;

use smallvec::SmallVec;
use wgpu::{
    Backend, BindGroup, BindingResource, Buffer, BufferBinding, BufferSize, BufferUsages,
    ComputePipeline,
};

use super::command::Command;
use super::source::{Out, Source};
use super::staging::{Staged, chunk_size};
use crate::error::Result;
use crate::gpu::{Gpu, GpuBuffer, GroupKey};
use crate::plan::{Changes, RECORD_BYTES, ROW, ones};
use crate::store::Idle;

// As in scatter.wgsl.
const WORKGROUP_SIZE: u32 = 64;
const STORAGE_BINDINGS: u32 = 3;
const RECORD_HEADER: usize = 8;
const ROW_COUNT_BITS: u32 = 5;
const _: () = assert!(RECORD_BYTES / ROW < 1 << ROW_COUNT_BITS);

/// The bits that a header has left for a row of the input reach this far.
const LARGEST_INPUT: u32 = ROW << (u32::BITS - ROW_COUNT_BITS);

pub(super) fn packed_len(changes: &Changes) -> u64 {
    headers_len(changes) as u64 + changes.bytes
}

/// Writes the record headers, then the changed bytes.
pub(super) fn pack(changes: &Changes, source: &impl Source, out: &mut Out<'_>) {
    let mut headers = out.next(headers_len(changes)).into_chunks::<RECORD_HEADER>().0.into_iter();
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
    for marks in &changes.values {
        let slots = ones(marks.mask);
        slots.for_each(|slot| push_records(marks.offset + slot * marks.stride, marks.size));
    }
    changes.parts.iter().for_each(|part| push_records(part.start, part.end - part.start));
    headers.for_each(|padding| padding.write([0; RECORD_HEADER]));

    source.write_values(&changes.values, out);
    changes.parts.iter().for_each(|part| source.write_span(part.clone(), out));
}

#[derive(Debug, Default)]
pub(super) struct Scatter {
    /// Compiled on first use, since a small arena never needs it. None if the driver refused it.
    pipeline: OnceLock<Option<ComputePipeline>>,
    /// Where the shader reads the upload, since a mappable buffer cannot be bound.
    input: Option<GpuBuffer>,
    idle: Idle,
}

impl Scatter {
    /// Whether the device can run it, with `changes` in one binding and one dispatch.
    pub fn can_hold(&self, gpu: &Gpu, changes: &Changes) -> bool {
        let (limits, len) = (&gpu.can.limits, packed_len(changes));
        // Noop runs no shader. GL orders only the next use of a buffer after a shader's writes,
        // so a copy or a second kind of read could meet stale values.
        gpu.can.backend != Backend::Noop
            && !gpu.can.is_gl()
            && limits.max_storage_buffers_per_shader_stage >= STORAGE_BINDINGS
            && limits.max_compute_invocations_per_workgroup >= WORKGROUP_SIZE
            && limits.max_compute_workgroup_size_x >= WORKGROUP_SIZE
            && limits.max_compute_workgroups_per_dimension >= workgroups(changes)
            && len <= chunk_size(gpu, len).min(binding_limit(gpu).into())
    }

    /// Compiles the shader, unless that was tried before. Limits do not promise that it compiles.
    pub fn pipeline(&self, gpu: &Gpu) -> Option<&ComputePipeline> {
        self.pipeline.get_or_init(|| gpu.attempt(|| create_pipeline(gpu)).ok()).as_ref()
    }

    /// The commands that scatter what [`pack`] wrote into each of `targets`.
    pub fn commands(
        &mut self,
        gpu: &Gpu,
        staged: Staged,
        changes: &Changes,
        targets: &[&GpuBuffer],
    ) -> Result<SmallVec<[Command; 4]>> {
        let pipeline = self.pipeline(gpu).expect("a plan scatters only if it compiled").clone();
        let size = chunk_size(gpu, staged.len);
        let input = match self.input.take().filter(|input| input.size() >= size) {
            Some(input) => input,
            None => GpuBuffer::new(gpu, "scatter", size, BufferUsages::STORAGE)?,
        };
        let input = self.input.insert(input);
        self.idle.note_use(size, input.size());

        let Staged { chunk, offset: source, len, .. } = staged;
        let mut commands = SmallVec::new();
        commands.push(Command::Copy { chunk, source, target: input.raw.clone(), offset: 0, len });
        for target in targets {
            // One binding reaches only a part of a large buffer.
            for part in 0..target.size().div_ceil(binding_limit(gpu).into()) as u32 {
                let build = || create_group(gpu, &pipeline, &input.raw, &target.raw, part);
                let group =
                    target.groups.get(GroupKey::Scatter { input: input.number, part }, build)?;
                let (pipeline, group) = (pipeline.clone(), group.into_owned());
                commands.push(Command::Dispatch {
                    pipeline,
                    group,
                    workgroups: [workgroups(changes), 1],
                });
            }
        }
        Ok(commands)
    }

    pub fn begin_frame(&mut self) {
        if !self.idle.outlasts_frame() {
            self.release();
        }
    }

    pub fn release(&mut self) {
        self.input = None;
    }

    pub fn bytes(&self) -> u64 {
        self.input.as_ref().map_or(0, GpuBuffer::size)
    }
}

fn headers_len(changes: &Changes) -> usize {
    ((changes.records as usize + 1) * RECORD_HEADER).next_multiple_of(ROW as usize)
}

fn workgroups(changes: &Changes) -> u32 {
    changes.records.div_ceil(WORKGROUP_SIZE.into()) as u32
}

/// The most that one storage binding reaches, as a power of two so that parts stay aligned.
fn binding_limit(gpu: &Gpu) -> u32 {
    1 << gpu.can.limits.max_storage_buffer_binding_size.clamp(1, LARGEST_INPUT.into()).ilog2()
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

fn create_group(
    gpu: &Gpu,
    pipeline: &ComputePipeline,
    input: &Buffer,
    buffer: &Buffer,
    part: u32,
) -> Result<BindGroup> {
    // A lost device makes invalid pipelines in silence, and wgpu 30 reports their first use.
    gpu.check_alive()?;
    let (part_len, offset) = (binding_limit(gpu), u64::from(part * binding_limit(gpu)));
    let first_row = [offset as u32 / ROW, 0, 0, 0];
    let first_row = gpu.create_constant("scatter", &first_row, BufferUsages::UNIFORM)?;
    let size = BufferSize::new((buffer.size() - offset).min(part_len.into()));
    let resources = [
        input.as_entire_binding(),
        input.as_entire_binding(),
        BindingResource::Buffer(BufferBinding { buffer, offset, size }),
        first_row.as_entire_binding(),
    ];
    gpu.create_group("scatter", &pipeline.get_bind_group_layout(0), (0..).zip(resources))
}
