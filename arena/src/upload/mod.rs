//! The GPU buffer, and carrying out a plan on it.

mod gpu;
mod image;
mod scatter;
mod staging;

use std::sync::atomic::{AtomicBool, Ordering};

use wgpu::{Buffer, BufferSize, BufferUsages, CommandEncoder};

pub(crate) use gpu::Gpu;
use scatter::Scatter;
use staging::Staging;

use crate::plan::{Changes, Costs, Plan, Route, total_len};
use crate::store::{Shadow, Span};
use crate::{Error, Result};

/// What a flush did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FlushReport {
    /// The route that the planner chose.
    pub route: Route,
    /// The bytes of the values, or parts of values, that had changed.
    pub changed_bytes: u64,
    /// The bytes sent: the changes, and whatever else it was cheaper to send than to skip.
    pub uploaded_bytes: u64,
    /// The copies, clears and dispatches recorded.
    pub commands: u32,
}

/// A buffer that flushes write to.
#[derive(Debug)]
struct Target {
    buffer: Buffer,
    /// Whether a draw may refer to it. Draws through the caller's own bind groups and bundles
    /// cannot be seen, so this is set once it has been handed out in any way, and stays set.
    exposed: AtomicBool,
}

impl Target {
    /// The part of `span` that lies in this buffer, as offset and length.
    fn clip(&self, span: &Span) -> Option<(u64, u64)> {
        let (start, end) = (u64::from(span.start), u64::from(span.end).min(self.buffer.size()));
        (start < end).then(|| (start, end - start))
    }
}

#[derive(Debug)]
pub(crate) struct Uploader {
    pub gpu: Gpu,
    /// What the caller asked for, beside what the arena needs.
    pub extra_usage: BufferUsages,
    current: Target,
    /// Buffers replaced this frame, which draws already recorded may still read.
    replaced: Vec<Target>,
    staging: Staging,
    scatter: Scatter,
}

impl Uploader {
    /// Creates a buffer that holds everything `shadow` has flushed.
    pub fn new(
        gpu: Gpu,
        extra_usage: BufferUsages,
        capacity: u32,
        shadow: &Shadow,
    ) -> Result<Self> {
        Ok(Self {
            current: create_target(&gpu, extra_usage, capacity, shadow)?,
            gpu,
            extra_usage,
            replaced: Vec::new(),
            staging: Staging::default(),
            scatter: Scatter::default(),
        })
    }

    pub fn costs(&self) -> Costs {
        let software = self.gpu.info.device_type == wgpu::DeviceType::Cpu;
        match (software, self.gpu.info.backend) {
            (false, wgpu::Backend::Gl) => Costs::HARDWARE_GL,
            (false, _) => Costs::HARDWARE,
            (true, wgpu::Backend::Gl) => Costs::SOFTWARE_GL,
            (true, _) => Costs::SOFTWARE,
        }
    }

    /// The buffer, for the arena's own use.
    pub fn buffer(&self) -> &Buffer {
        &self.current.buffer
    }

    /// The buffer, for a draw to refer to.
    #[inline]
    pub fn expose(&self) -> &Buffer {
        // Reading first keeps the cache line shared among recording threads.
        if !self.current.exposed.load(Ordering::Relaxed) {
            self.current.exposed.store(true, Ordering::Relaxed);
        }
        &self.current.buffer
    }

    pub fn resize(&mut self, capacity: u32, shadow: &Shadow) -> Result<()> {
        let new = create_target(&self.gpu, self.extra_usage, capacity, shadow)?;
        let old = std::mem::replace(&mut self.current, new);
        if old.exposed.load(Ordering::Relaxed) {
            self.replaced.push(old);
        }
        Ok(())
    }

    pub fn can_scatter(&self, changes: Changes) -> bool {
        scatter::is_supported(&self.gpu) && scatter::can_hold(&self.gpu, changes)
    }

    /// Records `plan` into `encoder`, which is `lent` if it is the caller's.
    pub fn record(
        &mut self,
        encoder: &mut CommandEncoder,
        lent: bool,
        shadow: &Shadow,
        changes: Changes,
        plan: &Plan<'_>,
    ) -> Result<FlushReport> {
        let targets = || std::iter::once(&self.current).chain(&self.replaced);
        let mut commands = 0;
        let uploaded_bytes;
        match *plan {
            Plan::Copy(spans) => {
                uploaded_bytes = total_len(spans);
                let staged =
                    self.staging.stage(&self.gpu, encoder, lent, uploaded_bytes, |mut out| {
                        for span in spans {
                            let part = out.split_off(..span.len()).expect("every span was counted");
                            image::write(shadow, span.clone(), part);
                        }
                    })?;
                for target in targets() {
                    let mut source = 0;
                    for (offset, len) in spans.iter().map_while(|span| target.clip(span)) {
                        encoder.copy_buffer_to_buffer(staged, source, &target.buffer, offset, len);
                        source += len;
                        commands += 1;
                    }
                }
            }
            Plan::Scatter { zero } => {
                uploaded_bytes = scatter::packed_len(changes);
                self.scatter.prepare(&self.gpu, changes)?;
                let staged =
                    self.staging.stage(&self.gpu, encoder, lent, uploaded_bytes, |out| {
                        scatter::pack(shadow, changes, out);
                    })?;
                for target in targets() {
                    for (offset, len) in zero.iter().map_while(|span| target.clip(span)) {
                        encoder.clear_buffer(&target.buffer, offset, Some(len));
                        commands += 1;
                    }
                }
                commands += self.scatter.record(&self.gpu, encoder, staged, changes, targets());
            }
        }
        Ok(FlushReport {
            route: plan.route(),
            changed_bytes: changes.bytes,
            uploaded_bytes,
            commands,
        })
    }

    /// Recycles finished uploads, and says whether one was lost with its encoder.
    pub fn collect(&mut self) -> bool {
        self.staging.collect()
    }

    pub fn lent_this_frame(&self) -> bool {
        self.staging.lent_this_frame()
    }

    pub fn begin_frame(&mut self) {
        // Dropped, never destroyed: submitted work and stale bind groups keep them alive.
        self.replaced.clear();
        self.staging.begin_frame();
        self.scatter.begin_frame(&self.current.buffer);
    }

    pub fn release_staging(&mut self) {
        self.staging.release();
        self.scatter.release();
    }

    pub fn staging_bytes(&self) -> u64 {
        self.staging.bytes() + self.scatter.bytes()
    }
}

fn create_target(gpu: &Gpu, extra: BufferUsages, capacity: u32, shadow: &Shadow) -> Result<Target> {
    let mut usage = extra | BufferUsages::UNIFORM | BufferUsages::COPY_DST;
    usage.set(BufferUsages::STORAGE, gpu.has_storage() || extra.contains(BufferUsages::STORAGE));
    let buffer = gpu.create_buffer(&gpu.label, capacity.into(), usage)?;

    // A queue write lands before every command buffer that could read the new buffer. A copy from
    // the old one would miss the flushes that are recorded but not yet submitted.
    let flushed = shadow.flushed_end().min(capacity);
    if let Some(len) = BufferSize::new(flushed.into()) {
        let view = gpu.queue.write_buffer_with(&buffer, 0, len);
        let mut view = view.ok_or_else(|| Error::device(len.get(), "the queue refused a write"))?;
        image::write(shadow, 0..flushed, view.slice(..));
    }
    Ok(Target { buffer, exposed: AtomicBool::new(false) })
}
