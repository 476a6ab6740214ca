//! Reused upload memory, which also tells when an encoder was dropped unsubmitted.
//!
//! wgpu's `StagingBelt` can do neither that nor shrink, and costs two extra copies in a browser.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use wgpu::{Buffer, BufferUsages, BufferViewMut, CommandEncoder, MapMode, WriteOnly};

use super::Gpu;
use super::image::Zeros;
use crate::{Error, Result};

/// Chunks are powers of two from this size up, so that a frame of a similar size finds one.
const SMALLEST_CHUNK: u64 = 4 << 10;

/// A chunk this many times larger than an upload is left alone, so that it can age out.
const OVERSIZED: u64 = 4;

/// Memory that has not been used for this many frames, a second at 60 Hz, is released.
pub(crate) const IDLE_FRAMES: u64 = 60;

const IN_FLIGHT: u8 = 0;
const READY: u8 = 1;
const ABANDONED: u8 = 2;

#[derive(Debug)]
pub(super) struct Chunk {
    pub buffer: Buffer,
    pub zeros: Zeros,
    state: Arc<AtomicU8>,
    /// The frame in which it was last used.
    frame: u64,
    /// Whether it went into an encoder of the caller's.
    lent: bool,
}

impl Chunk {
    /// A view of `bytes`, which must be dropped before the chunk is sent.
    pub fn view(&self, bytes: Range<u64>) -> Result<BufferViewMut> {
        let view = self.buffer.get_mapped_range_mut(bytes);
        view.map_err(|error| Error::device(self.buffer.size(), error))
    }
}

/// Travels with an encoder. wgpu calls it back once the GPU is done, or else drops it.
struct Receipt {
    state: Arc<AtomicU8>,
    outcome: u8,
}

impl Receipt {
    fn settle(mut self, ready: bool) {
        self.outcome = if ready { READY } else { ABANDONED };
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        self.state.store(self.outcome, Ordering::Release);
    }
}

#[derive(Debug, Default)]
pub(super) struct Staging {
    ready: Vec<Chunk>,
    in_flight: Vec<Chunk>,
    /// On WebGPU a chunk is filled from here by a queue write: a mapping would be copied twice.
    browser_bytes: Vec<u8>,
    frame: u64,
    /// This frame's uploads into the caller's encoders, less those that were dropped.
    lent: usize,
}

impl Staging {
    /// Has `fill` write the first `len` bytes of a chunk. It is told where zeros lie already, and
    /// says where it has left some.
    pub fn fill(
        &mut self,
        gpu: &Gpu,
        len: u64,
        fill: impl FnOnce(WriteOnly<'_, [u8]>, &Zeros) -> Zeros,
    ) -> Result<Chunk> {
        let mut chunk = self.chunk_for(gpu, len)?;
        if gpu.is_webgpu() {
            self.browser_bytes.resize(len as usize, 0);
            fill(WriteOnly::from_mut(&mut self.browser_bytes[..]), &Zeros::default());
            gpu.queue.write_buffer(&chunk.buffer, 0, &self.browser_bytes);
            return Ok(chunk);
        }
        chunk.zeros = fill(chunk.view(0..len)?.slice(..), &chunk.zeros);
        Ok(chunk)
    }

    /// Takes back a chunk that was written to, and not needed after all.
    pub fn put_back(&mut self, chunk: Chunk) {
        self.ready.push(Chunk { frame: self.frame, zeros: Zeros::default(), ..chunk });
    }

    /// Hands a filled chunk to `encoder`, which is `lent` if it is the caller's, to copy from.
    pub fn send(
        &mut self,
        gpu: &Gpu,
        mut chunk: Chunk,
        encoder: &CommandEncoder,
        lent: bool,
    ) -> &Buffer {
        chunk.state.store(IN_FLIGHT, Ordering::Relaxed);
        let receipt = Receipt { state: Arc::clone(&chunk.state), outcome: ABANDONED };
        if gpu.is_webgpu() {
            encoder.on_submitted_work_done(move || receipt.settle(true));
        } else {
            chunk.buffer.unmap();
            let on_mapped = move |mapped: Result<(), _>| receipt.settle(mapped.is_ok());
            encoder.map_buffer_on_submit(&chunk.buffer, MapMode::Write, .., on_mapped);
        }
        (chunk.frame, chunk.lent) = (self.frame, lent);
        self.lent += usize::from(lent);
        self.in_flight.push(chunk);
        &self.in_flight[self.in_flight.len() - 1].buffer
    }

    /// Takes back the chunks that the GPU is done with, and says whether an upload was lost.
    pub fn collect(&mut self) -> bool {
        let mut lost = false;
        let settled = |chunk: &mut Chunk| chunk.state.load(Ordering::Acquire) != IN_FLIGHT;
        for chunk in self.in_flight.extract_if(.., settled) {
            if chunk.state.load(Ordering::Relaxed) == READY {
                self.ready.push(chunk);
            } else {
                lost = true;
                self.lent -= usize::from(chunk.lent && chunk.frame == self.frame);
            }
        }
        lost
    }

    /// Whether an encoder of the caller's holds, or was submitted with, an upload of this frame.
    pub fn lent_this_frame(&self) -> bool {
        self.lent > 0
    }

    pub fn begin_frame(&mut self) {
        self.frame += 1;
        self.lent = 0;
        let chunks = self.ready.len();
        self.ready.retain(|chunk| self.frame - chunk.frame <= IDLE_FRAMES);
        if self.ready.len() < chunks {
            self.browser_bytes = Vec::new();
        }
    }

    pub fn release(&mut self) {
        self.ready.clear();
        self.browser_bytes = Vec::new();
    }

    pub fn bytes(&self) -> u64 {
        let chunks = self.ready.iter().chain(&self.in_flight);
        chunks.map(|chunk| chunk.buffer.size()).sum::<u64>() + self.browser_bytes.capacity() as u64
    }

    /// An idle chunk of at least `len` bytes, or a new one.
    pub fn chunk_for(&mut self, gpu: &Gpu, len: u64) -> Result<Chunk> {
        let size = chunk_size(gpu, len);
        // The most recently used of the best fit: it is in cache, and the others can age out.
        let best = (self.ready.iter().enumerate().rev())
            .filter(|(_, chunk)| (size..size * OVERSIZED).contains(&chunk.buffer.size()))
            .min_by_key(|(_, chunk)| chunk.buffer.size());
        if let Some((index, _)) = best {
            return Ok(self.ready.remove(index));
        }
        let filled_by =
            if gpu.is_webgpu() { BufferUsages::COPY_DST } else { BufferUsages::MAP_WRITE };
        let usage = filled_by | BufferUsages::COPY_SRC;
        let buffer = gpu.create_buffer(&gpu.label_of("staging"), size, usage)?;
        Ok(Chunk {
            buffer,
            zeros: Zeros::default(),
            state: Arc::default(),
            frame: self.frame,
            lent: false,
        })
    }
}

pub(super) fn chunk_size(gpu: &Gpu, len: u64) -> u64 {
    len.next_power_of_two().max(SMALLEST_CHUNK).min(gpu.limits.max_buffer_size & !15)
}
