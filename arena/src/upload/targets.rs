//! The buffers that a flush writes to: the arena's, and those that it replaced this frame.

use std::sync::atomic::{AtomicBool, Ordering};

use wgpu::{Buffer, BufferSize, BufferUsages, CommandEncoder};

use super::Gpu;
use super::image::{self, Zeros};
use crate::store::{Shadow, Span};
use crate::{Error, Result};

#[derive(Debug)]
pub(super) struct Targets {
    current: Buffer,
    /// Whether a draw may refer to `current`. Draws through the caller's own bind groups and
    /// bundles cannot be seen, so this is set once it has been handed out in any way, and stays set.
    exposed: AtomicBool,
    /// Buffers that draws already recorded may still read.
    replaced: Vec<Buffer>,
}

impl Targets {
    pub fn new(current: Buffer) -> Self {
        Self { current, exposed: AtomicBool::new(false), replaced: Vec::new() }
    }

    pub fn current(&self) -> &Buffer {
        &self.current
    }

    #[inline]
    pub fn expose(&self) -> &Buffer {
        // Reading first keeps the cache line shared among recording threads.
        if !self.exposed.load(Ordering::Relaxed) {
            self.exposed.store(true, Ordering::Relaxed);
        }
        &self.current
    }

    pub fn replace(&mut self, new: Buffer) {
        let old = std::mem::replace(&mut self.current, new);
        if std::mem::take(self.exposed.get_mut()) {
            self.replaced.push(old);
        }
    }

    pub fn begin_frame(&mut self) {
        // Dropped, never destroyed: submitted work and stale bind groups keep them alive.
        self.replaced.clear();
    }

    pub fn all(&self) -> impl Iterator<Item = &Buffer> {
        std::iter::once(&self.current).chain(&self.replaced)
    }

    /// Copies `spans`, which lie back to back in `staged`, and counts the commands.
    pub fn copy(&self, encoder: &mut CommandEncoder, staged: &Buffer, spans: &[Span]) -> u32 {
        self.for_each_part(spans, |buffer, source, offset, len| {
            encoder.copy_buffer_to_buffer(staged, source, buffer, offset, len);
        })
    }

    /// Zeroes `spans`, and counts the commands.
    pub fn clear(&self, encoder: &mut CommandEncoder, spans: &[Span]) -> u32 {
        self.for_each_part(spans, |buffer, _, offset, len| {
            encoder.clear_buffer(buffer, offset, Some(len))
        })
    }

    /// Calls `record` with each buffer and, for as much of each span as lies in it, the length of
    /// the spans before it, its offset and its length.
    fn for_each_part(&self, spans: &[Span], mut record: impl FnMut(&Buffer, u64, u64, u64)) -> u32 {
        let mut commands = 0;
        for buffer in self.all() {
            let (size, mut before) = (buffer.size(), 0);
            for span in spans.iter().take_while(|span| u64::from(span.start) < size) {
                let len = size.min(span.end.into()) - u64::from(span.start);
                record(buffer, before, span.start.into(), len);
                before += len;
                commands += 1;
            }
        }
        commands
    }
}

/// Creates a buffer that holds everything `shadow` has flushed.
pub(super) fn create(
    gpu: &Gpu,
    extra: BufferUsages,
    capacity: u32,
    shadow: &Shadow,
) -> Result<Buffer> {
    let mut usage = extra | BufferUsages::UNIFORM | BufferUsages::COPY_DST;
    usage.set(BufferUsages::STORAGE, gpu.has_storage() || extra.contains(BufferUsages::STORAGE));
    let buffer = gpu.create_buffer(&gpu.label, capacity.into(), usage)?;

    // A queue write lands before every command buffer that could read the new buffer. A copy from
    // the old one would miss the flushes that are recorded but not yet submitted.
    let flushed = 0..shadow.flushed_end().min(capacity);
    if let Some(len) = BufferSize::new(flushed.end.into()) {
        let view = gpu.queue.write_buffer_with(&buffer, 0, len);
        let mut view = view.ok_or_else(|| Error::device(len.get(), "the queue refused a write"))?;
        image::write(shadow, &[flushed], view.slice(..), &Zeros::default());
    }
    Ok(buffer)
}
