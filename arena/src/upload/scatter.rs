//! The compute scatter: changed values packed tightly, one copy, one dispatch.

use std::collections::HashMap;
use std::sync::OnceLock;

use wgpu::{
    Backend, BindGroup, BindingResource, Buffer, BufferBinding, BufferSize, BufferUsages,
    ComputePipeline,
};

use super::command::Command;
use super::source::{Out, Source};
use super::staging::{Staged, chunk_size};
use crate::gpu::Gpu;
use crate::plan::{Changes, RECORD_BYTES, ROW, ones};
use crate::store::IDLE_FRAMES;
use crate::{Error, Result};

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
pub(crate) struct Scatter {
    /// Compiled on first use, since a small arena never needs it. None if the driver refused it.
    pipeline: OnceLock<Option<ComputePipeline>>,
    /// Where the shader reads the upload, since a mappable buffer cannot be bound.
    input: Option<Buffer>,
    /// For each buffer written lately, a group for each part of it that one binding can reach.
    groups: HashMap<Buffer, Vec<BindGroup>>,
    /// Frames since an upload needed an input this large.
    idle_frames: u64,
}

impl Scatter {
    /// Whether the device can run it, with `changes` in one binding and one dispatch.
    pub fn can_hold(&self, gpu: &Gpu, changes: &Changes) -> bool {
        let (limits, len) = (&gpu.limits, packed_len(changes));
        // Noop runs no shader. GL orders only the next use of a buffer after a shader's writes,
        // so a copy or a second kind of read could meet stale values.
        gpu.info.backend != Backend::Noop
            && !gpu.is_gl()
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
    pub(super) fn commands<'a>(
        &'a mut self,
        gpu: &Gpu,
        staged: Staged,
        changes: &Changes,
        targets: &'a [Buffer],
    ) -> Result<impl Iterator<Item = Command> + use<'a>> {
        let pipeline = self.pipeline(gpu).expect("a plan scatters only if it compiled").clone();
        let size = chunk_size(gpu, staged.len);
        let input = match self.input.clone().filter(|input| input.size() >= size) {
            Some(input) => input,
            None => {
                self.release();
                let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST;
                self.input.insert(gpu.create_buffer(&gpu.label_of("scatter"), size, usage)?).clone()
            }
        };
        if input.size() <= size * 2 {
            self.idle_frames = 0;
        }
        for target in targets {
            if !self.groups.contains_key(target) {
                self.groups.insert(target.clone(), create_groups(gpu, &pipeline, &input, target)?);
            }
        }
        let copy =
            Command::Copy { source: staged.offset, target: input, offset: 0, len: staged.len };
        let workgroups = workgroups(changes);
        let groups = targets.iter().flat_map(|target| &self.groups[target]).cloned();
        let dispatch =
            move |group| Command::Dispatch { pipeline: pipeline.clone(), group, workgroups };
        Ok(std::iter::once(copy).chain(groups.map(dispatch)))
    }

    /// Lets go of a buffer that will not be written again.
    pub fn forget(&mut self, target: &Buffer) {
        self.groups.remove(target);
    }

    pub fn begin_frame(&mut self) {
        self.idle_frames += 1;
        if self.idle_frames > IDLE_FRAMES {
            self.release();
        }
    }

    pub fn release(&mut self) {
        self.input = None;
        self.groups.clear();
    }

    pub fn bytes(&self) -> u64 {
        self.input.as_ref().map_or(0, Buffer::size)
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
    1 << gpu.limits.max_storage_buffer_binding_size.clamp(1, LARGEST_INPUT.into()).ilog2()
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
    input: &Buffer,
    buffer: &Buffer,
) -> Result<Vec<BindGroup>> {
    let (label, part_len) = (gpu.label_of("scatter"), binding_limit(gpu));
    let create_group = |offset: u64| {
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let first_row = gpu.create_buffer(&label, ROW.into(), usage)?;
        if offset > 0 {
            gpu.queue.write_buffer(&first_row, 0, &(offset as u32 / ROW).to_le_bytes());
        }
        let size = BufferSize::new((buffer.size() - offset).min(part_len.into()));
        let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
        let entries = &[
            entry(0, input.as_entire_binding()),
            entry(1, input.as_entire_binding()),
            entry(2, BindingResource::Buffer(BufferBinding { buffer, offset, size })),
            entry(3, first_row.as_entire_binding()),
        ];
        // A lost device makes invalid pipelines in silence, and wgpu 30 reports their first use.
        let group = gpu.attempt(|| {
            let (label, layout) = (Some(label.as_str()), &pipeline.get_bind_group_layout(0));
            gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries })
        });
        group.map_err(|error| Error::device(input.size(), error))
    };
    (0..buffer.size()).step_by(part_len as usize).map(create_group).collect()
}
