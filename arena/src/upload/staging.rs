//! Reused upload memory, and the load that the next flush will record.
//!
//! wgpu's `StagingBelt` cannot shrink or record a lost upload again, and costs two extra copies in
//! a browser.

use wgpu::{BindGroup, Buffer, BufferUsages, BufferViewMut, ComputePipeline, WriteOnly};

use super::command::{Command, FlushReport};
use super::load::{Chunk, Level, Load};
use super::source::Out;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::plan::Route;
use crate::store::Idle;

/// Chunks are powers of two from this size up, so that a frame of a similar size finds one.
const SMALLEST_CHUNK: u64 = 4 << 10;

/// Many small writes get ever larger chunks to share, up to this size.
const LARGEST_SHARED: u64 = 1 << 20;

/// A chunk up to this size has a draft. Copying that much once more takes about 0.2 µs.
const LARGEST_DRAFT: u64 = 16 << 10;

/// Some bytes of the next load. It is good until the next flush or frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Staged {
    pub(super) chunk: usize,
    pub(super) offset: u64,
    pub len: u64,
    pub(super) align: u64,
}

/// What the next load held at some moment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Checkpoint {
    level: Level,
    chunks: usize,
    used_of_last: u64,
    pools: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Staging {
    pub next: Load,
    /// Mapped and empty, by the logarithm of their size, the most recently used last.
    free: [Vec<Chunk>; 32],
    /// On WebGPU a chunk is filled from here by a queue write: a mapping would be copied twice.
    browser_bytes: Vec<u8>,
}

impl Staging {
    /// Offers `fill` `len` bytes at a multiple of `align`, and keeps those that it writes. No view
    /// outlives the call, because wgpu cannot release a lost device under one.
    pub fn write(
        &mut self,
        gpu: &Gpu,
        len: u64,
        align: u64,
        fill: impl FnOnce(&mut Out<'_>),
    ) -> Result<Staged> {
        let align = align.max(wgpu::MAP_ALIGNMENT);
        if self.room(align) < len {
            self.add_chunk(gpu, len)?;
        }
        let chunk = self.next.chunks.len() - 1;
        let Chunk { buffer, draft, used, .. } = &mut self.next.chunks[chunk];
        let offset = used.next_multiple_of(align);
        let count_written = |out: WriteOnly<'_, [u8]>| {
            let mut out = Out(out);
            fill(&mut out);
            len - out.0.len() as u64
        };
        let written = if !draft.is_empty() {
            count_written(WriteOnly::from_mut(&mut draft[offset as usize..][..len as usize]))
        } else if gpu.can.is_webgpu() {
            let bytes = &mut self.browser_bytes;
            bytes.resize(bytes.len().max(len as usize), 0);
            let written = count_written(WriteOnly::from_mut(&mut bytes[..len as usize]));
            gpu.queue.write_buffer(buffer, offset, &bytes[..written as usize]);
            written
        } else {
            let view = buffer.get_mapped_range_mut(offset..offset + len);
            count_written(view.map_err(|error| gpu.unmapped(buffer.size(), error))?.slice(..))
        };
        *used = offset + written;
        Ok(Staged { chunk, offset, len: written, align })
    }

    /// How much can be written at a multiple of `align` without another chunk.
    pub fn room(&self, align: u64) -> u64 {
        let last = self.next.chunks.last().filter(|chunk| !chunk.is_closed);
        last.map_or(0, |it| it.buffer.size().saturating_sub(it.used.next_multiple_of(align)))
    }

    /// Has the next flush record `commands`, and report the rest.
    pub(super) fn queue(&mut self, commands: impl Iterator<Item = Command>, report: FlushReport) {
        let before = self.next.commands.len();
        // Nested iterators are much faster when they drive the loop.
        commands.for_each(|command| self.next.commands.push(command));
        let commands = (self.next.commands.len() - before) as u32;
        self.next.report = self.next.report.and(FlushReport { commands, ..report });
    }

    /// Has the next flush copy `staged`, of which `changed_bytes` are values, to `target`.
    ///
    /// It joins the last copy if only alignment parts them, in both buffers alike. Nothing may
    /// live in such a gap of the target.
    pub fn queue_copy(&mut self, staged: Staged, target: &Buffer, offset: u64, changed_bytes: u64) {
        let Staged { chunk, offset: source, len, align } = staged;
        let Load { commands, report, .. } = &mut self.next;
        match commands.last_mut() {
            Some(Command::Copy {
                chunk: from,
                source: start,
                target: to,
                offset: at,
                len: so_far,
            }) if (*from, &*to, source + *at) == (chunk, target, *start + offset)
                && (*start + *so_far).next_multiple_of(align) == source =>
            {
                let added = source + len - (*start + *so_far);
                *so_far += added;
                report.uploaded_bytes += added;
                report.changed_bytes += changed_bytes;
            }
            _ => {
                let copy = Command::Copy { chunk, source, target: target.clone(), offset, len };
                let route = Route::OneCopy;
                let report = FlushReport { route, changed_bytes, uploaded_bytes: len, commands: 1 };
                self.queue([copy].into_iter(), report);
            }
        }
    }

    /// Has the next flush copy all of `from` to the start of `to`, on the GPU.
    pub fn queue_move(&mut self, from: &Buffer, to: &Buffer) {
        let command = Command::Move { from: from.clone(), to: to.clone() };
        self.queue(
            [command].into_iter(),
            FlushReport { route: Route::OneCopy, ..Default::default() },
        );
    }

    /// Has the next flush run a compute shader, behind all that is staged so far.
    pub fn queue_dispatch(
        &mut self,
        pipeline: &ComputePipeline,
        group: &BindGroup,
        workgroups: [u32; 2],
    ) {
        let command =
            Command::Dispatch { pipeline: pipeline.clone(), group: group.clone(), workgroups };
        self.queue([command].into_iter(), FlushReport::default());
    }

    /// What a flush would do now.
    pub fn queued(&self) -> FlushReport {
        self.next.report
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let Load { chunks, pools, .. } = &self.next;
        let used_of_last = chunks.last().map_or(0, |chunk| chunk.used);
        Checkpoint {
            level: self.next.level(),
            chunks: chunks.len(),
            used_of_last,
            pools: pools.len(),
        }
    }

    /// Forgets all that was staged since, which no copy may have joined.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        self.next.cut_to(checkpoint.level);
        self.next.pools.truncate(checkpoint.pools);
        for chunk in self.next.chunks.split_off(checkpoint.chunks) {
            if chunk.is_reused {
                self.put_back(chunk);
            }
        }
        if let Some(last) = self.next.chunks.last_mut() {
            last.used = checkpoint.used_of_last;
        }
    }

    /// Hands the next load's chunks to the GPU.
    pub(super) fn close(&mut self, gpu: &Gpu) -> Result<()> {
        let is_mapped = |chunk: &Chunk| !chunk.is_closed && !gpu.can.is_webgpu();
        for chunk in self.next.chunks.iter().filter(|chunk| !chunk.is_closed) {
            let Chunk { buffer, draft, used, .. } = chunk;
            let drafted = draft.get(..*used as usize).unwrap_or_default();
            if is_mapped(chunk) {
                // Even with no draft: wgpu 30 reports an `unmap` after a loss to the handler.
                mapped(gpu, buffer, drafted.len())?.slice(..drafted.len()).copy_from_slice(drafted);
            } else if !drafted.is_empty() {
                gpu.queue.write_buffer(buffer, 0, drafted);
            }
        }
        for chunk in &mut self.next.chunks {
            if is_mapped(chunk) {
                chunk.buffer.unmap();
            }
            chunk.is_closed = true;
        }
        Ok(())
    }

    /// Forgets what was staged and never flushed.
    pub(super) fn begin_frame(&mut self) {
        self.clear_next();
        for free in &mut self.free {
            if free.extract_if(.., |chunk| !chunk.idle.outlasts_frame()).count() > 0 {
                self.browser_bytes = Vec::new();
            }
        }
    }

    pub(super) fn clear_next(&mut self) {
        self.next.clear();
        while let Some(chunk) = self.next.chunks.pop() {
            if !chunk.is_closed {
                self.put_back(chunk);
            }
        }
    }

    pub(super) fn release(&mut self) {
        (self.free, self.browser_bytes) = Default::default();
    }

    pub(super) fn bytes(&self) -> u64 {
        let chunks = self.free.iter().flatten().chain(&self.next.chunks);
        chunks.map(Chunk::bytes).sum::<u64>() + self.browser_bytes.capacity() as u64
    }

    /// Takes a chunk that can be written again.
    pub(super) fn put_back(&mut self, Chunk { buffer, draft, .. }: Chunk) {
        let class = size_class(buffer.size());
        let idle = Idle::default();
        self.free[class].push(Chunk {
            buffer,
            draft,
            used: 0,
            is_closed: false,
            is_reused: true,
            idle,
        });
    }

    fn add_chunk(&mut self, gpu: &Gpu, len: u64) -> Result<()> {
        let shared = self.next.report.uploaded_bytes;
        let size = chunk_size(gpu, len.max(shared.min(LARGEST_SHARED)));
        // A chunk more than twice that size is left alone, so that it can age out.
        let chunk = match self.free.iter_mut().skip(size_class(size)).take(2).find_map(Vec::pop) {
            Some(chunk) => chunk,
            None => create_chunk(gpu, size)?,
        };
        self.next.chunks.push(chunk);
        Ok(())
    }
}

/// The first `len` bytes of a chunk, or a few more. Only a lost device refuses them.
pub(super) fn mapped(gpu: &Gpu, chunk: &Buffer, len: usize) -> Result<BufferViewMut> {
    let view = chunk.get_mapped_range_mut(..(len as u64).max(wgpu::MAP_ALIGNMENT));
    view.map_err(|error| gpu.unmapped(chunk.size(), error))
}

fn create_chunk(gpu: &Gpu, size: u64) -> Result<Chunk> {
    let filled_by =
        if gpu.can.is_webgpu() { BufferUsages::COPY_DST } else { BufferUsages::MAP_WRITE };
    let buffer = gpu.create_buffer("staging", size, filled_by | BufferUsages::COPY_SRC)?;
    let draft = vec![0; if size <= LARGEST_DRAFT { size as usize } else { 0 }].into();
    Ok(Chunk { buffer, draft, used: 0, is_closed: false, is_reused: false, idle: Idle::default() })
}

fn size_class(size: u64) -> usize {
    size.next_power_of_two().ilog2() as usize
}

pub(super) fn chunk_size(gpu: &Gpu, len: u64) -> u64 {
    len.next_power_of_two().max(SMALLEST_CHUNK).min(gpu.can.limits.max_buffer_size & !15)
}
