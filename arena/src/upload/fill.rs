//! Filling a buffer that takes over from another.

use wgpu::{Buffer, BufferUsages, WriteOnly};

use super::source::{Out, Source};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::store::Store;

/// A browser is given this much at a time, so that growth needs little of the module's memory.
const BROWSER_PIECE: u32 = 1 << 20;

/// Gives `buffer` everything that `store` has flushed, ahead of every command buffer that could
/// read it. A copy from the old buffer would miss the flushes that are not submitted yet.
pub(crate) fn fill_new_buffer(gpu: &Gpu, buffer: &Buffer, store: &Store) -> Result<()> {
    let (end, shadow) = (store.flushed_len(), store.shadow());
    if gpu.can.is_webgpu() {
        let mut piece = vec![0; end.min(BROWSER_PIECE) as usize];
        for start in (0..end).step_by(BROWSER_PIECE as usize) {
            let len = BROWSER_PIECE.min(end - start);
            let bytes = &mut piece[..len as usize];
            shadow.write_span(start..start + len, &mut Out(WriteOnly::from_mut(bytes)));
            gpu.queue.write_buffer(buffer, start.into(), bytes);
        }
    } else if end > 0 {
        // Here a queue write loses the device if wgpu has no memory for it.
        let len = end.into();
        let staged =
            gpu.create_buffer("growth", len, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC)?;
        let mut view = staged.get_mapped_range_mut(..).map_err(|error| gpu.unmapped(len, error))?;
        shadow.write_span(0..end, &mut Out(view.slice(..)));
        drop(view);
        staged.unmap();
        gpu.submit(len, |encoder| encoder.copy_buffer_to_buffer(&staged, 0, buffer, 0, len))?;
    }
    Ok(())
}
