//! Reused upload memory, which also tells when an encoder was dropped unsubmitted.
//!
//! wgpu's `StagingBelt` can do neither that nor shrink, and costs two extra copies in a browser.
//!
//! 1. A *free* chunk is mapped and empty.
//! 2. An *active* one is being filled, and collects the commands that read it.
//! 3. A flush records those commands, and the chunk is *in flight*.
//! 4. Once the GPU is done it is free again. If its encoder is dropped instead, see [`IfDropped`].

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use wgpu::{Buffer, BufferUsages, CommandEncoder, MapMode, WriteOnly};

use super::command::{Command, FlushReport};
use super::source::Out;
use crate::gpu::Gpu;
use crate::plan::Route;
use crate::store::IDLE_FRAMES;
use crate::{Error, Result};

/// Chunks are powers of two from this size up, so that a frame of a similar size finds one.
const SMALLEST_CHUNK: u64 = 4 << 10;

/// Many small uploads get ever larger chunks to share, up to this size.
const LARGEST_SHARED: u64 = 1 << 20;

/// What becomes of an upload whose encoder is dropped in the frame that staged it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IfDropped {
    /// Its source may have changed since, and stages everything anew. It has a chunk to itself.
    Discard,
    /// Its source is out of reach, and fixed for the frame. The next flush records it again.
    Repeat,
}

/// Who submits the encoder of a flush.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Submitter {
    Arena,
    Caller,
}

/// Some bytes of an active chunk. It is good until the next flush or frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Staged {
    chunk: usize,
    pub(super) offset: u64,
    pub len: u64,
}

#[derive(Debug)]
struct Chunk {
    buffer: Buffer,
    used: u64,
    commands: Vec<Command>,
    report: FlushReport,
    if_dropped: IfDropped,
    /// Whether it has been flushed since it was free, and so cannot be written.
    is_closed: bool,
    /// The frame in which it was last filled.
    frame: u64,
}

/// The numbers of chunks that are no longer in flight, and whether the GPU ran their commands.
type Outcomes = Arc<Mutex<Vec<(u64, bool)>>>;

/// Travels with an encoder. wgpu calls it back once the GPU is done, or else drops it.
struct Receipt {
    outcomes: Outcomes,
    chunk: u64,
    ran: bool,
}

impl Receipt {
    fn settle(mut self, outcome: Result<(), wgpu::BufferAsyncError>) {
        self.ran = outcome.is_ok();
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        self.outcomes.lock().push((self.chunk, self.ran));
    }
}

#[derive(Debug, Default)]
pub(crate) struct Staging {
    /// By the logarithm of their size, the most recently used last.
    free: [Vec<Chunk>; 32],
    active: Vec<Chunk>,
    in_flight: HashMap<u64, (Chunk, Submitter)>,
    outcomes: Outcomes,
    chunks_sent: u64,
    /// How many of this frame's chunks are in flight in the caller's encoders.
    with_caller: usize,
    /// On WebGPU a chunk is filled from here by a queue write: a mapping would be copied twice.
    browser_bytes: Vec<u8>,
    frame: u64,
}

impl Staging {
    /// Offers `fill` `len` bytes, and keeps those that it writes. No view outlives the call,
    /// because wgpu cannot release a lost device under one.
    pub fn write(
        &mut self,
        gpu: &Gpu,
        len: u64,
        if_dropped: IfDropped,
        fill: impl FnOnce(&mut Out<'_>),
    ) -> Result<Staged> {
        let index = self.activate(gpu, len, if_dropped)?;
        let Chunk { buffer, used, .. } = &mut self.active[index];
        let count_written = |out: WriteOnly<'_, [u8]>| {
            let mut out = Out(out);
            fill(&mut out);
            len - out.0.len() as u64
        };
        let written = if gpu.is_webgpu() {
            let bytes = &mut self.browser_bytes;
            bytes.resize(bytes.len().max(len as usize), 0);
            let written = count_written(WriteOnly::from_mut(&mut bytes[..len as usize]));
            gpu.queue.write_buffer(buffer, *used, &bytes[..written as usize]);
            written
        } else {
            let view = buffer.get_mapped_range_mut(*used..*used + len);
            count_written(view.map_err(|error| Error::device(buffer.size(), error))?.slice(..))
        };
        let staged = Staged { chunk: index, offset: *used, len: written };
        *used += written.next_multiple_of(wgpu::MAP_ALIGNMENT);
        Ok(staged)
    }

    /// Has the next flush record `commands`, which read `staged`, and report the rest.
    pub(super) fn queue(
        &mut self,
        staged: Staged,
        commands: impl Iterator<Item = Command>,
        route: Route,
        changed_bytes: u64,
    ) {
        let chunk = &mut self.active[staged.chunk];
        chunk.commands.extend(commands);
        let commands = chunk.commands.len() as u32 - chunk.report.commands;
        let report = FlushReport { route, changed_bytes, uploaded_bytes: staged.len, commands };
        chunk.report = chunk.report.and(report);
    }

    /// Has the next flush copy `staged`, of which `changed_bytes` are values, to `target`.
    pub fn queue_copy(&mut self, staged: Staged, target: &Buffer, offset: u64, changed_bytes: u64) {
        let Staged { offset: source, len, .. } = staged;
        let copy = Command::Copy { source, target: target.clone(), offset, len };
        self.queue(staged, [copy].into_iter(), Route::OneCopy, changed_bytes);
    }

    /// What a flush would do now.
    pub fn queued(&self) -> FlushReport {
        self.active.iter().map(|chunk| chunk.report).fold(FlushReport::default(), FlushReport::and)
    }

    pub fn record(&mut self, gpu: &Gpu, encoder: &mut CommandEncoder, submitter: Submitter) {
        for mut chunk in self.active.extract_if(.., |chunk| !chunk.commands.is_empty()) {
            chunk.commands.iter().for_each(|command| command.record(encoder, &chunk.buffer));
            self.chunks_sent += 1;
            let outcomes = Arc::clone(&self.outcomes);
            let receipt = Receipt { outcomes, chunk: self.chunks_sent, ran: false };
            if gpu.is_webgpu() {
                encoder.on_submitted_work_done(move || receipt.settle(Ok(())));
            } else {
                if !chunk.is_closed {
                    chunk.buffer.unmap();
                }
                let on_mapped = move |outcome| receipt.settle(outcome);
                encoder.map_buffer_on_submit(&chunk.buffer, MapMode::Write, .., on_mapped);
            }
            chunk.is_closed = true;
            self.with_caller += usize::from(submitter == Submitter::Caller);
            self.in_flight.insert(self.chunks_sent, (chunk, submitter));
        }
    }

    /// Takes back the chunks that are no longer in flight, and says whether an encoder was dropped.
    pub fn collect(&mut self) -> bool {
        let mut dropped = false;
        while !self.in_flight.is_empty() {
            let Some((number, ran)) = self.outcomes.lock().pop() else { break };
            let (chunk, submitter) = self.in_flight.remove(&number).expect("it has one receipt");
            let is_current = chunk.frame == self.frame;
            self.with_caller -= usize::from(is_current && submitter == Submitter::Caller);
            dropped |= !ran;
            if ran {
                self.put_back(chunk);
            } else if is_current && chunk.if_dropped == IfDropped::Repeat {
                self.active.push(chunk);
            }
        }
        dropped
    }

    /// Whether an upload of this frame may still be waiting in an encoder of the caller's.
    pub fn is_with_caller(&self) -> bool {
        self.with_caller > 0
    }

    /// Forgets what was staged and never flushed.
    pub fn begin_frame(&mut self) {
        while let Some(chunk) = self.active.pop() {
            if !chunk.is_closed {
                self.put_back(chunk);
            }
        }
        self.frame += 1;
        self.with_caller = 0;
        for free in &mut self.free {
            if free.extract_if(.., |chunk| self.frame - chunk.frame > IDLE_FRAMES).count() > 0 {
                self.browser_bytes = Vec::new();
            }
        }
    }

    pub fn release(&mut self) {
        (self.free, self.browser_bytes) = Default::default();
    }

    pub fn bytes(&self) -> u64 {
        let in_flight = self.in_flight.values().map(|(chunk, _)| chunk);
        let chunks = self.free.iter().flatten().chain(&self.active).chain(in_flight);
        chunks.map(|chunk| chunk.buffer.size()).sum::<u64>() + self.browser_bytes.capacity() as u64
    }

    fn put_back(&mut self, mut chunk: Chunk) {
        chunk.commands.clear();
        let chunk = Chunk { used: 0, report: FlushReport::default(), is_closed: false, ..chunk };
        self.free[size_class(chunk.buffer.size())].push(chunk);
    }

    /// The index of an active chunk with room for `len` bytes.
    fn activate(&mut self, gpu: &Gpu, len: u64, if_dropped: IfDropped) -> Result<usize> {
        let mut shared = 0;
        if if_dropped == IfDropped::Repeat {
            let has_room =
                |chunk: &Chunk| !chunk.is_closed && chunk.used + len <= chunk.buffer.size();
            if let Some(index) =
                self.active.iter().rposition(|it| it.if_dropped == if_dropped && has_room(it))
            {
                return Ok(index);
            }
            shared = self.active.iter().map(|chunk| chunk.used).sum::<u64>().min(LARGEST_SHARED);
        }
        let size = chunk_size(gpu, len.max(shared));
        // A chunk more than twice that size is left alone, so that it can age out.
        let chunk = match self.free.iter_mut().skip(size_class(size)).take(2).find_map(Vec::pop) {
            Some(chunk) => chunk,
            None => create_chunk(gpu, size)?,
        };
        self.active.push(Chunk { if_dropped, frame: self.frame, ..chunk });
        Ok(self.active.len() - 1)
    }
}

fn create_chunk(gpu: &Gpu, size: u64) -> Result<Chunk> {
    let filled_by = if gpu.is_webgpu() { BufferUsages::COPY_DST } else { BufferUsages::MAP_WRITE };
    Ok(Chunk {
        buffer: gpu.create_buffer(
            &gpu.label_of("staging"),
            size,
            filled_by | BufferUsages::COPY_SRC,
        )?,
        used: 0,
        commands: Vec::new(),
        report: FlushReport::default(),
        if_dropped: IfDropped::Discard,
        is_closed: false,
        frame: 0,
    })
}

fn size_class(size: u64) -> usize {
    size.next_power_of_two().ilog2() as usize
}

pub(super) fn chunk_size(gpu: &Gpu, len: u64) -> u64 {
    len.next_power_of_two().max(SMALLEST_CHUNK).min(gpu.limits.max_buffer_size & !15)
}
