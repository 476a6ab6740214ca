//! The buffers that a flush writes the shadow to: the arena's, and those that it replaced this frame.

use std::sync::atomic::{AtomicBool, Ordering};

use wgpu::{Buffer, BufferUsages};

use super::source::{Out, Source};
use crate::gpu::Gpu;
use crate::store::Store;
use crate::{Error, Result};

#[derive(Debug)]
pub(crate) struct Targets {
    /// The current one comes first. Draws of this frame may still read the others.
    buffers: Vec<Buffer>,
    /// Whether a draw may refer to the current one. Draws through the caller's own bind groups and
    /// bundles cannot be seen, so this is set once it has been handed out in any way, and stays set.
    exposed: AtomicBool,
    /// What the caller asked for, beside what the arena needs.
    pub extra_usage: BufferUsages,
}

impl Targets {
    pub fn new(gpu: &Gpu, extra_usage: BufferUsages, store: &Store) -> Result<Self> {
        let buffers = vec![create(gpu, extra_usage, store.capacity(), store)?];
        Ok(Self { buffers, exposed: AtomicBool::new(false), extra_usage })
    }

    pub fn all(&self) -> &[Buffer] {
        &self.buffers
    }

    /// The buffer, for the arena's own use.
    #[inline]
    pub fn current(&self) -> &Buffer {
        &self.buffers[0]
    }

    /// Notes that a draw may refer to the buffer.
    #[inline]
    pub fn expose(&self) {
        // Reading first keeps the cache line shared among recording threads.
        if !self.exposed.load(Ordering::Relaxed) {
            self.exposed.store(true, Ordering::Relaxed);
        }
    }

    /// Returns the old buffer if no draw can read it.
    pub fn resize(&mut self, gpu: &Gpu, capacity: u32, store: &Store) -> Result<Option<Buffer>> {
        self.buffers.insert(0, create(gpu, self.extra_usage, capacity, store)?);
        Ok((!std::mem::take(self.exposed.get_mut())).then(|| self.buffers.remove(1)))
    }

    /// Returns the replaced buffers, to be dropped and never destroyed: submitted work and stale
    /// bind groups keep them alive.
    pub fn begin_frame(&mut self) -> impl Iterator<Item = Buffer> {
        self.buffers.drain(1..)
    }
}

/// Creates a buffer that holds everything `store` has flushed.
fn create(gpu: &Gpu, extra: BufferUsages, capacity: u32, store: &Store) -> Result<Buffer> {
    let mut usage = extra | BufferUsages::UNIFORM | BufferUsages::COPY_DST;
    usage.set(BufferUsages::STORAGE, gpu.has_storage() || extra.contains(BufferUsages::STORAGE));
    let buffer = gpu.create_buffer(&gpu.label, capacity.into(), usage)?;

    // A submit of our own lands before every command buffer that could read the new buffer. A copy
    // from the old one would miss the flushes that are recorded but not yet submitted, and a queue
    // write loses the device if wgpu has no memory for it.
    let flushed = 0..store.flushed_len();
    let len = flushed.end.into();
    if len > 0 {
        let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
        let staged = gpu.create_buffer(&gpu.label_of("growth"), len, usage)?;
        let mut view =
            staged.get_mapped_range_mut(..).map_err(|error| Error::device(len, error))?;
        store.shadow().write_span(flushed, &mut Out(view.slice(..)));
        drop(view);
        staged.unmap();
        gpu.submit(len, |encoder| encoder.copy_buffer_to_buffer(&staged, 0, &buffer, 0, len))?;
    }
    Ok(buffer)
}
