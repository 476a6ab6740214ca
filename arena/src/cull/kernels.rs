//! The pipelines of cull.wgsl, and staging a job for them.

use wgpu::{BindGroupLayout, BufferUsages, ComputePipeline, ShaderStages};

use super::job::{HEAD_BYTES, Job, TALLY_BYTES, TILE};
use super::table::Draw;
use crate::draw::BOUNDS_BYTES;
use crate::error::Result;
use crate::gpu::{Capabilities, Gpu, GpuBuffer, GroupKey, failure};
use crate::plan::ROW;
use crate::store::Idle;
use crate::upload::Staging;
use crate::value::Access;

/// The least size of each binding, and whether it is only read.
const BINDINGS: [(u64, bool); 4] = [
    (BOUNDS_BYTES as u64, true),
    (HEAD_BYTES + size_of::<Draw>() as u64, true),
    (TALLY_BYTES, false),
    (size_of::<u32>() as u64, false),
];

#[derive(Debug)]
pub(super) struct Kernels {
    layout: BindGroupLayout,
    pipelines: [ComputePipeline; 3],
    scratch: Option<Scratch>,
}

/// Jobs run one after another, so all of them share this.
#[derive(Debug)]
struct Scratch {
    /// Where the shader reads the job, since a mappable buffer cannot be bound.
    job: GpuBuffer,
    tallies: GpuBuffer,
    idle: Idle,
}

impl Scratch {
    fn bytes(&self) -> u64 {
        self.job.size() + self.tallies.size()
    }
}

impl Kernels {
    pub fn fit(can: &Capabilities) -> bool {
        can.limits.max_storage_buffers_per_shader_stage as usize >= BINDINGS.len()
            && can.limits.max_compute_invocations_per_workgroup >= TILE
            && can.limits.max_compute_workgroup_size_x >= TILE
    }

    /// Limits do not promise that a driver compiles them.
    pub fn compile(gpu: &Gpu) -> Result<Self> {
        let entry = |(binding, (least, read_only))| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only },
                has_dynamic_offset: false,
                min_binding_size: wgpu::BufferSize::new(least),
            },
            count: None,
        };
        let compiled = gpu.attempt(|| {
            let layout = gpu.create_layout("cull", &Vec::from_iter((0..).zip(BINDINGS).map(entry)));
            let bind_group_layouts = &[Some(&layout)];
            let shared =
                wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
            let shared = gpu.device.create_pipeline_layout(&shared);
            let module = &gpu.device.create_shader_module(wgpu::include_wgsl!("cull.wgsl"));
            let pipelines = ["mark", "scan", "emit"].map(|entry_point| {
                gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: Some(&gpu.label_of("cull")),
                    layout: Some(&shared),
                    module,
                    entry_point: Some(entry_point),
                    compilation_options: wgpu::PipelineCompilationOptions::default(),
                    cache: None,
                })
            });
            Self { layout, pipelines, scratch: None }
        });
        compiled.map_err(|error| failure(0, error))
    }

    /// Has the next flush run `job`, which is then empty. If this fails, nothing has changed.
    pub fn stage(&mut self, gpu: &Gpu, staging: &mut Staging, job: &mut Job) -> Result<()> {
        let Some([bounds, page]) = &job.buffers else { return Ok(()) };
        let counts = job.counts();
        let scratch =
            fitted(&mut self.scratch, gpu, counts.job_bytes(), counts.tally_bytes(job.views))?;
        let key = GroupKey::Cull { scratch: scratch.job.number, page: page.number };
        let group = bounds.groups.get(key, || {
            let buffers: [&GpuBuffer; 4] = [bounds, &scratch.job, &scratch.tallies, page];
            let resources = buffers.map(|buffer| buffer.raw.as_entire_binding());
            gpu.create_group("cull", &self.layout, (0..).zip(resources))
        })?;
        let staged = staging.write(gpu, counts.job_bytes(), ROW.into(), |out| job.write(out))?;

        staging.queue_copy(staged, &scratch.job.raw, 0, 0);
        for (pipeline, workgroups) in self.pipelines.iter().zip(counts.workgroups()) {
            staging.queue_dispatch(pipeline, &group, [workgroups, job.views as u32]);
        }
        job.clear();
        Ok(())
    }

    pub fn begin_frame(&mut self) {
        self.scratch.take_if(|scratch| !scratch.idle.outlasts_frame());
    }

    pub fn release_idle(&mut self) {
        self.scratch = None;
    }

    pub fn bytes(&self) -> u64 {
        self.scratch.as_ref().map_or(0, Scratch::bytes)
    }
}

fn fitted<'a>(
    scratch: &'a mut Option<Scratch>,
    gpu: &Gpu,
    job: u64,
    tallies: u64,
) -> Result<&'a Scratch> {
    let (old_job, old_tallies) =
        scratch.as_ref().map_or((0, 0), |it| (it.job.size(), it.tallies.size()));
    if old_job < job || old_tallies < tallies {
        let ceiling = gpu.can.ceiling(Access::Storage);
        let create =
            |size: u64| GpuBuffer::new(gpu, "cull", ceiling.size_for(size), BufferUsages::STORAGE);
        let (job, tallies) = (create(job.max(old_job))?, create(tallies.max(old_tallies))?);
        *scratch = Some(Scratch { job, tallies, idle: Idle::default() });
    }
    let scratch = scratch.as_mut().expect("it was there, or has just been made");
    scratch.idle.note_use(job + tallies, scratch.bytes());
    Ok(scratch)
}
