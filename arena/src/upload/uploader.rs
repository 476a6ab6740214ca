//! Planning and staging uploads, and keeping each until it is known to have run.

use std::collections::VecDeque;
use std::time::Duration;

use web_time::Instant;
use wgpu::{Buffer, CommandEncoder};

use super::command::{Command, FlushReport};
use super::load::{Chunk, Load};
use super::queue_writes::QueueWrites;
use super::scatter::{self, Scatter};
use super::source::Source;
use super::staging::Staging;
use super::witness::Witness;
use crate::error::Result;
use crate::gpu::{Gpu, GpuBuffer};
use crate::plan::{Changes, Plan, Pricing, ROW, Span, total_len};
use crate::store::{FastMap, Idle, Shadow};

/// A program that keeps submitting at 60 Hz hears of a load sooner, and has fewer in flight.
const OVERDUE_AFTER: Duration = Duration::from_millis(100);
const OVERDUE_LOADS: usize = 16;

/// What takes a load to the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Carrier {
    /// An encoder of the caller's, whose submit wgpu may reject.
    Encoder,
    OwnSubmit,
    /// The caller's next submit, as queue writes, or else a submit of its own.
    QueueIfSmall,
}

#[derive(Debug)]
pub(crate) struct Uploader {
    pub pricing: Pricing,
    /// What [`stage`](Self::stage) sends. Between calls it is kept for its memory.
    pub changes: Changes,
    pub staging: Staging,
    scatter: Scatter,
    plan: Plan,
    queue_writes: QueueWrites,
    /// In encoders, by number.
    open: FastMap<u64, Load>,
    /// In the order of their submits, which is that in which they come back.
    submitted: VecDeque<Load>,
    /// Those that came back without having run.
    rejected: Vec<Load>,
    /// Whether the last one that came back was among them.
    was_rejected: bool,
    spare: Vec<Load>,
    witness_bits: Option<Buffer>,
}

/// Staging.
impl Uploader {
    pub fn new(pricing: Pricing) -> Self {
        Self {
            pricing,
            changes: Changes::default(),
            staging: Staging::default(),
            scatter: Scatter::default(),
            plan: Plan::default(),
            queue_writes: QueueWrites::default(),
            open: FastMap::default(),
            submitted: VecDeque::new(),
            rejected: Vec::new(),
            was_rejected: false,
            spare: Vec::new(),
            witness_bits: None,
        }
    }

    /// Runs `work`, and forgets all that it staged if it fails.
    #[inline]
    pub fn all_or_nothing<R>(&mut self, work: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let checkpoint = self.staging.checkpoint();
        work(self).inspect_err(|_| self.staging.roll_back(checkpoint))
    }

    /// Plans bringing `targets` up to date with the [`changes`](Self::changes) of `source`, and
    /// leaves that for the next flush to record.
    pub fn stage<S: Source>(
        &mut self,
        gpu: &Gpu,
        source: &S,
        targets: &[&GpuBuffer],
    ) -> Result<()> {
        let Self { staging, scatter, plan, changes, .. } = self;
        if changes.bytes == 0 {
            return Ok(());
        }
        let mut pricing = self.pricing;
        if S::PACKS {
            pricing.costs = pricing.costs.with_packing();
        }
        let is_any_frozen = targets.iter().any(|target| !target.frozen.is_empty());
        plan.choose(changes, pricing, !is_any_frozen && scatter.can_hold(gpu, changes));
        if plan.scatter && scatter.pipeline(gpu).is_none() {
            plan.choose(changes, pricing, false);
        }

        let len = if plan.scatter { scatter::packed_len(changes) } else { total_len(&plan.copies) };
        let staged = staging.write(gpu, len, ROW.into(), |out| {
            plan.copies.iter().for_each(|span| source.write_span(span.clone(), out));
            if plan.scatter {
                scatter::pack(changes, source, out);
            }
        })?;
        debug_assert_eq!(staged.len, len, "a source wrote less than it was asked for");
        let dispatches = plan.scatter.then(|| scatter.commands(gpu, staged, changes, targets));
        let dispatches = dispatches.transpose()?.into_iter().flatten();

        let clears = parts(&plan.clears, targets).map(|(_, target, offset, len)| Command::Clear {
            target,
            offset,
            len,
        });
        let copies =
            parts(&plan.copies, targets).map(|(before, target, offset, len)| Command::Copy {
                chunk: staged.chunk,
                source: staged.offset + before,
                target,
                offset,
                len,
            });
        let changed_bytes = if S::HOLDS_VALUES { changes.bytes } else { 0 };
        let report =
            FlushReport { route: plan.route(), changed_bytes, uploaded_bytes: len, commands: 0 };
        staging.queue(clears.chain(copies).chain(dispatches), report);
        Ok(())
    }

    /// Adds the arena's own changes to the next load, and does all else that can fail before it is
    /// [recorded](Self::record). One that goes as queue writes leaves nothing to record.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        shadow: &Shadow,
        targets: &[&GpuBuffer],
        carrier: Carrier,
    ) -> Result<FlushReport> {
        let is_witnessed = carrier == Carrier::Encoder;
        self.staging.next.lists_end = self.staging.next.level();
        self.staging.next.is_witnessed = is_witnessed;
        self.all_or_nothing(|uploader| {
            uploader.stage(gpu, shadow, targets)?;
            if is_witnessed && uploader.staging.next.witness.is_none() {
                let bits =
                    uploader.witness_bits.take().map_or_else(|| Witness::create_bits(gpu), Ok);
                let bits = uploader.witness_bits.insert(bits?);
                uploader.staging.next.witness = Some(Witness::new(gpu, bits)?);
            }
            let report = uploader.staging.queued();
            if carrier == Carrier::QueueIfSmall
                && uploader.queue_writes.try_send(gpu, &uploader.staging.next)?
            {
                uploader.staging.clear_next();
            } else {
                uploader.staging.close(gpu)?;
            }
            Ok(report)
        })
    }

    /// Records what was [prepared](Self::prepare), as upload `number`.
    pub fn record(&mut self, gpu: &Gpu, encoder: &mut CommandEncoder, number: u64) {
        let mut load =
            std::mem::replace(&mut self.staging.next, self.spare.pop().unwrap_or_default());
        (load.number, load.recorded) = (number, Some(Instant::now()));
        std::mem::swap(&mut load.values, &mut self.changes);
        // A browser's queue writes are in order with its submits, so a chunk is free at once.
        load.record(encoder, !gpu.can.is_webgpu());
        self.open.insert(number, load);
    }
}

/// What becomes of loads.
impl Uploader {
    pub fn note_submitted(&mut self, number: u64) {
        self.submitted.extend(self.open.remove(&number));
    }

    /// The load of an upload that cannot be counted on.
    pub fn take_lost(&mut self, number: u64) -> Load {
        self.open.remove(&number).expect("an upload is lost once")
    }

    /// Has the next flush record the lists of `lost` again. Its encoder must be gone.
    pub fn repeat(&mut self, lost: Load) {
        self.staging.next.repeat(lost);
    }

    /// Takes back the memory of the loads that the GPU is done with.
    pub fn reclaim(&mut self) {
        while self.submitted.front().is_some_and(Load::is_back) {
            let Some(mut load) = self.submitted.pop_front() else { break };
            let has_run = load.has_run();
            self.was_rejected = has_run == Some(false);
            for chunk in load.chunks.drain(..).filter(|_| has_run.is_some()) {
                self.staging.put_back(chunk);
            }
            if has_run == Some(true) {
                load.clear();
                load.idle = Idle::default();
                self.spare.push(load);
            } else {
                self.rejected.push(load);
            }
        }
    }

    /// Whether there is reason to think that wgpu holds news of a load, which it hands over only
    /// at a poll or at a submit that it accepts.
    pub fn is_news_overdue(&self) -> bool {
        let oldest = self.submitted.iter().find(|load| load.is_witnessed);
        oldest.and_then(|load| load.recorded).is_some_and(|recorded| {
            self.was_rejected
                || self.submitted.len() > OVERDUE_LOADS
                || recorded.elapsed() > OVERDUE_AFTER
        })
    }

    pub fn rejected(&mut self) -> &mut [Load] {
        &mut self.rejected
    }

    pub fn pop_rejected(&mut self) -> Option<Load> {
        self.rejected.pop()
    }

    /// The caller has taken back what the next load carries of pools.
    pub fn begin_frame(&mut self) {
        self.staging.begin_frame();
        self.scatter.begin_frame();
        self.spare.retain_mut(|load| load.idle.outlasts_frame());
    }

    pub fn release_idle(&mut self) {
        self.staging.release();
        self.scatter.release();
        (self.spare, self.changes, self.plan) = Default::default();
    }

    pub fn bytes(&self) -> u64 {
        let chunks = self.open.values().chain(&self.submitted).flat_map(|load| &load.chunks);
        let in_flight: u64 = chunks.map(Chunk::bytes).sum();
        in_flight + self.staging.bytes() + self.scatter.bytes()
    }
}

/// For as much of each span as each target takes: how many bytes of the spans come before it, the
/// target, its offset and its length.
fn parts(spans: &[Span], targets: &[&GpuBuffer]) -> impl Iterator<Item = (u64, Buffer, u64, u64)> {
    targets.iter().flat_map(move |&target| {
        let mut end = 0;
        spans.iter().flat_map(move |span| {
            let before = end;
            end += span.len() as u64;
            target.writable(span.clone()).map(move |part| {
                let before = before + u64::from(part.start - span.start);
                (before, target.raw.clone(), part.start.into(), part.len() as u64)
            })
        })
    })
}
