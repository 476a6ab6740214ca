//! Staging memory that is written along with the shadow.
//!
//! A stretch of the buffer that is rewritten frame after frame has left the cache by the time a
//! flush reads it back. So while that goes on, batches and slabs go into a chunk laid out like the
//! stretch soon after they are written, and the flush only fills in what they left out.
//!
//! No view of the chunk outlives a call, because wgpu cannot release a lost device under one.

use wgpu::BufferViewMut;

use super::Gpu;
use super::image;
use super::staging::{Chunk, Staging};
use crate::store::{Shadow, Span};

#[derive(Debug, Default)]
pub(super) struct Mirror {
    open: Option<Open>,
    /// The stretch that this frame rewrote.
    rewritten: Option<Span>,
    /// Whether the frame before had one. A single rewrite, as in loading a scene, foretells nothing.
    streak: bool,
}

#[derive(Debug)]
struct Open {
    span: Span,
    chunk: Chunk,
}

impl Mirror {
    #[inline]
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Where the bytes of `span` go, if they are mirrored.
    pub fn at(&self, span: Span) -> Option<BufferViewMut> {
        let Open { span: whole, chunk } = self.open.as_ref()?;
        let start = u64::from(span.start.checked_sub(whole.start)?);
        if span.is_empty() || span.end > whole.end {
            return None;
        }
        // If the device is lost, the flush reports it.
        chunk.view(start..start + span.len() as u64).ok()
    }

    /// Copies the changes of the blocks that look finished, while they are in the cache.
    #[cold]
    pub fn catch_up(&self, shadow: &mut Shadow) {
        let Some(Open { span, .. }) = &self.open else { return };
        let Some(mut view) = self.at(span.clone()) else { return };
        shadow.mirror_settled(|block| {
            let all = block.geometry.strides(0..block.geometry.slots);
            let is_inside = span.start <= all.start && all.end <= span.end;
            if is_inside {
                image::write_changed(block, view.slice((all.start - span.start) as usize..));
            }
            is_inside
        });
    }

    /// Notes the stretch that a flush found `rewritten`. If that is most of the mirror, completes
    /// the mirror and hands it over, with the span that it holds.
    pub fn finish(&mut self, rewritten: Span, shadow: &Shadow) -> Option<(Span, Chunk)> {
        let is_most_of = |span: &Span| {
            let both = rewritten.start.max(span.start)..rewritten.end.min(span.end);
            both.len() >= span.len() - span.len() / 4
        };
        let open = self.open.take_if(|open| is_most_of(&open.span));
        if self.rewritten.as_ref().is_none_or(|earlier| earlier.len() < rewritten.len()) {
            self.rewritten = Some(rewritten);
        }
        let Open { span, mut chunk } = open?;
        let mut view = chunk.view(0..span.len() as u64).ok()?;
        chunk.zeros = image::complete(shadow, &span, view.slice(..), &chunk.zeros);
        Some((span, chunk))
    }

    pub fn begin_frame(&mut self, gpu: &Gpu, staging: &mut Staging) {
        if let Some(Open { chunk, .. }) = self.open.take() {
            staging.put_back(chunk);
        }
        let rewritten = self.rewritten.take();
        let streak = std::mem::replace(&mut self.streak, rewritten.is_some());
        if let Some(span) = rewritten.filter(|_| streak && !gpu.is_webgpu()) {
            // If the device has no memory to give, the flush asks again and reports it.
            let chunk = staging.chunk_for(gpu, span.len() as u64).ok();
            self.open = chunk.map(|chunk| Open { span, chunk });
        }
    }

    pub fn bytes(&self) -> u64 {
        self.open.as_ref().map_or(0, |open| open.chunk.buffer.size())
    }
}
