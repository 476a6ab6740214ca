//! Carrying out a plan: first all that can fail, and then the commands.

mod command;
mod scatter;
mod source;
mod staging;
mod targets;

use wgpu::Buffer;

use command::Command;
pub use command::FlushReport;
use scatter::Scatter;
pub(crate) use source::{Out, Source};
pub(crate) use staging::{IfDropped, Staged, Staging, Submitter};
pub(crate) use targets::Targets;

use crate::Result;
use crate::gpu::Gpu;
use crate::plan::{Changes, Plan, Span, Terms, total_len};

/// Bringing buffers up to date with a source.
pub(crate) struct Upload<'a, S> {
    pub changes: &'a Changes,
    pub source: &'a S,
    pub targets: &'a [Buffer],
    pub if_dropped: IfDropped,
}

#[derive(Debug, Default)]
pub(crate) struct Uploader {
    pub staging: Staging,
    pub scatter: Scatter,
    /// Kept for its memory.
    plan: Plan,
}

impl Uploader {
    /// Plans `upload`, and leaves it in staging memory for the next flush to record. If it fails,
    /// nothing is left to record.
    pub fn stage(
        &mut self,
        gpu: &Gpu,
        upload: Upload<'_, impl Source>,
        terms: Terms,
    ) -> Result<()> {
        let Self { staging, scatter, plan } = self;
        let Upload { changes, source, targets, if_dropped } = upload;
        if changes.bytes == 0 {
            return Ok(());
        }
        plan.choose(changes, terms, scatter.can_hold(gpu, changes));
        if plan.scatter && scatter.pipeline(gpu).is_none() {
            plan.choose(changes, terms, false);
        }

        let len = if plan.scatter { scatter::packed_len(changes) } else { total_len(&plan.copies) };
        let staged = staging.write(gpu, len, if_dropped, |out| {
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
        let copies = parts(&plan.copies, targets).map(|(before, target, offset, len)| {
            Command::Copy { source: staged.offset + before, target, offset, len }
        });
        staging.queue(staged, clears.chain(copies).chain(dispatches), plan.route(), changes.bytes);
        Ok(())
    }
}

/// For as much of each span as lies in each target: the length of the spans before it, the target,
/// its offset and its length.
fn parts(spans: &[Span], targets: &[Buffer]) -> impl Iterator<Item = (u64, Buffer, u64, u64)> {
    targets.iter().flat_map(move |target| {
        let (size, mut before) = (target.size(), 0);
        spans.iter().map_while(move |span| {
            let len =
                size.min(span.end.into()).checked_sub(span.start.into()).filter(|&len| len > 0)?;
            before += len;
            Some((before - len, target.clone(), span.start.into(), len))
        })
    })
}
