//! The GPU buffer, and carrying out a plan on it.

mod gpu;
mod image;
mod mirror;
mod scatter;
mod staging;
mod targets;

use wgpu::{Buffer, BufferUsages, BufferViewMut, CommandEncoder};

pub(crate) use gpu::Gpu;
use image::Zeros;
use mirror::Mirror;
use scatter::Scatter;
pub(crate) use staging::IDLE_FRAMES;
use staging::Staging;
use targets::Targets;

use crate::Result;
use crate::plan::{Changes, Costs, Plan, Route, total_len};
use crate::store::{Shadow, Span};

/// What a flush did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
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

impl FlushReport {
    /// The report of a flush that did both.
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            route: match (self.route, other.route) {
                (only, Route::Clean) | (Route::Clean, only) => only,
                (_, Route::Scatter) | (Route::Scatter, _) => Route::Scatter,
                _ => Route::MergedCopies,
            },
            changed_bytes: self.changed_bytes + other.changed_bytes,
            uploaded_bytes: self.uploaded_bytes + other.uploaded_bytes,
            commands: self.commands + other.commands,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Uploader {
    pub gpu: Gpu,
    /// What the caller asked for, beside what the arena needs.
    pub extra_usage: BufferUsages,
    targets: Targets,
    mirror: Mirror,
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
            targets: Targets::new(targets::create(&gpu, extra_usage, capacity, shadow)?),
            gpu,
            extra_usage,
            mirror: Mirror::default(),
            staging: Staging::default(),
            scatter: Scatter::default(),
        })
    }

    pub fn costs(&self) -> Costs {
        let software = self.gpu.info.device_type == wgpu::DeviceType::Cpu;
        if software { Costs::SOFTWARE } else { Costs::HARDWARE }
    }

    /// The buffer, for the arena's own use.
    pub fn buffer(&self) -> &Buffer {
        self.targets.current()
    }

    /// The buffer, for a draw to refer to.
    #[inline]
    pub fn expose(&self) -> &Buffer {
        self.targets.expose()
    }

    pub fn resize(&mut self, capacity: u32, shadow: &Shadow) -> Result<()> {
        self.targets.replace(targets::create(&self.gpu, self.extra_usage, capacity, shadow)?);
        Ok(())
    }

    pub fn can_scatter(&self, changes: Changes) -> bool {
        scatter::is_supported(&self.gpu)
            && scatter::can_hold(&self.gpu, changes)
            && !self.scatter.was_refused()
    }

    /// Whether the driver takes the scatter's shader. Call it before recording a scatter.
    pub fn compile_scatter(&self) -> bool {
        self.scatter.compile(&self.gpu)
    }

    /// Where a write to `span` must also go, for it to count as [mirrored](Shadow::write_all_mirrored).
    pub fn mirror(&self, span: Span) -> Option<BufferViewMut> {
        self.mirror.at(span)
    }

    /// Lets the mirror, if there is one, keep up with the values written so far.
    #[inline]
    pub fn follow(&self, shadow: &mut Shadow) {
        if self.mirror.is_open() && shadow.has_settled() {
            self.mirror.catch_up(shadow);
        }
    }

    /// Sends the mirror if it holds about the stretch that was `rewritten`, and takes that out of the
    /// shadow's changes. `encoder` is `lent` if it is the caller's.
    pub fn record_mirror(
        &mut self,
        encoder: &mut CommandEncoder,
        lent: bool,
        shadow: &mut Shadow,
        rewritten: Span,
    ) -> Option<FlushReport> {
        let (span, chunk) = self.mirror.finish(rewritten, shadow)?;
        let staged = self.staging.send(&self.gpu, chunk, encoder, lent);
        Some(FlushReport {
            route: Route::OneCopy,
            changed_bytes: shadow.take_changes_in(&span),
            uploaded_bytes: span.len() as u64,
            commands: self.targets.copy(encoder, staged, &[span]),
        })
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
        let Self { gpu, targets, staging, scatter, .. } = self;
        let (uploaded_bytes, commands) = match *plan {
            Plan::Copy([]) => (0, 0),
            Plan::Copy(spans) => {
                let len = total_len(spans);
                let chunk =
                    staging.fill(gpu, len, |out, zeros| image::write(shadow, spans, out, zeros))?;
                let staged = staging.send(gpu, chunk, encoder, lent);
                (len, targets.copy(encoder, staged, spans))
            }
            Plan::Scatter { zero } => {
                let len = scatter::packed_len(changes);
                scatter.prepare(gpu, changes)?;
                let chunk = staging.fill(gpu, len, |out, _| {
                    scatter::pack(shadow, changes, out);
                    Zeros::default()
                })?;
                let staged = staging.send(gpu, chunk, encoder, lent);
                let clears = targets.clear(encoder, zero);
                (len, clears + scatter.record(gpu, encoder, staged, changes, targets.all()))
            }
        };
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
        self.targets.begin_frame();
        self.staging.begin_frame();
        self.mirror.begin_frame(&self.gpu, &mut self.staging);
        self.scatter.begin_frame(self.targets.current());
    }

    pub fn release_staging(&mut self) {
        self.mirror = Mirror::default();
        self.staging.release();
        self.scatter.release();
    }

    pub fn staging_bytes(&self) -> u64 {
        self.mirror.bytes() + self.staging.bytes() + self.scatter.bytes()
    }
}
