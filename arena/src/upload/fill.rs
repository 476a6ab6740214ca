//! Filling buffers when one takes over from another.

use wgpu::{Buffer, BufferUsages, WriteOnly};

use super::source::{Out, Source};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::plan::{Span, total_len};
use crate::store::{Shadow, Store};

/// A browser is given this much at a time, so that growth needs little of the module's memory.
const BROWSER_PIECE: u32 = 1 << 20;

/// Gives `buffer` everything that `store` has flushed. A copy from the old buffer would miss the
/// flushes that are not submitted yet.
pub(crate) fn fill_new_buffer(gpu: &Gpu, buffer: &Buffer, store: &Store) -> Result<()> {
    fill(gpu, buffer, store.shadow(), std::slice::from_ref(&(0..store.flushed_len())))
}

/// Gives `buffer` the `spans` of `shadow`, ahead of every command buffer that is not yet submitted.
pub(crate) fn fill(gpu: &Gpu, buffer: &Buffer, shadow: &Shadow, spans: &[Span]) -> Result<()> {
    let len = total_len(spans);
    if gpu.can.is_webgpu() {
        let mut piece = vec![0; len.min(BROWSER_PIECE.into()) as usize];
        for span in spans {
            for start in span.clone().step_by(BROWSER_PIECE as usize) {
                let len = BROWSER_PIECE.min(span.end - start);
                let bytes = &mut piece[..len as usize];
                shadow.write_span(start..start + len, &mut Out(WriteOnly::from_mut(bytes)));
                gpu.queue.write_buffer(buffer, start.into(), bytes);
            }
        }
    } else if len > 0 {
        // Here a queue write loses the device if wgpu has no memory for it.
        let staged =
            gpu.create_buffer("growth", len, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC)?;
        let mut view = staged.get_mapped_range_mut(..).map_err(|error| gpu.unmapped(len, error))?;
        let mut out = Out(view.slice(..));
        spans.iter().for_each(|span| shadow.write_span(span.clone(), &mut out));
        drop(view);
        staged.unmap();
        gpu.submit(len, |encoder| {
            let mut source = 0;
            for span in spans {
                let len = span.len() as u64;
                encoder.copy_buffer_to_buffer(&staged, source, buffer, span.start.into(), len);
                source += len;
            }
        })?;
    }
    Ok(())
}
