//! Sending a small load through the queue, which spares `flush` a submit of its own.
//!
//! Queue writes land ahead of the next submit's command buffers, just where that submit would. One
//! that wgpu rejects leaves them for the next.

use wgpu::Buffer;

use super::command::Command;
use super::load::Load;
use super::staging::mapped;
use crate::error::Result;
use crate::gpu::Gpu;

/// On lavapipe a submit costs 20 µs, and a write under 1 µs more than a copy. On GL a write costs 7.
const MOST_IN_A_LOAD: usize = 12;

/// wgpu keeps a buffer for each write until it accepts a submit, and while a shader is broken it
/// accepts none of the caller's. So after this many writes a load is submitted, however small.
const MOST_WITHOUT_SUBMIT: usize = 512;

#[derive(Debug, Default)]
pub(super) struct QueueWrites {
    since_submit: usize,
}

impl QueueWrites {
    /// Sends `load` if it is a few copies from drafts, and says whether it did. If not, the caller
    /// must submit it.
    pub fn try_send(&mut self, gpu: &Gpu, load: &Load) -> Result<bool> {
        let writes = || load.commands.iter().map(|command| as_write(command, load));
        self.since_submit += load.commands.len();
        if gpu.can.is_gl()
            || load.commands.len() > MOST_IN_A_LOAD
            || self.since_submit > MOST_WITHOUT_SUBMIT
            || writes().any(|write| write.is_none())
        {
            self.since_submit = 0;
            return Ok(false);
        }
        // A lost device takes queue writes in silence, but its chunks are no longer mapped.
        if let Some(chunk) = load.chunks.last().filter(|_| !gpu.can.is_webgpu()) {
            mapped(gpu, &chunk.buffer, 0)?;
        }
        for (target, offset, bytes) in writes().flatten() {
            gpu.queue.write_buffer(target, offset, bytes);
        }
        Ok(true)
    }
}

/// The target, the offset and the bytes of a copy from a draft.
fn as_write<'a>(command: &'a Command, load: &'a Load) -> Option<(&'a Buffer, u64, &'a [u8])> {
    let Command::Copy { chunk, source, target, offset, len } = command else { return None };
    let chunk = Some(&load.chunks[*chunk]).filter(|chunk| !chunk.is_closed)?;
    Some((target, *offset, chunk.draft.get(*source as usize..(source + len) as usize)?))
}
