//! Turning the dense shadow back into the bytes of the buffer.

use wgpu::WriteOnly;

use crate::store::{Shadow, Span};

/// Writes what the buffer should hold in `span`. Staging memory is recycled, so that includes
/// the zeros.
pub(super) fn write(shadow: &Shadow, span: Span, mut out: WriteOnly<'_, [u8]>) {
    let mut written = 0;
    shadow.read(span.clone(), |offset, bytes| {
        let start = (offset - span.start) as usize;
        out.slice(written..start).fill(0);
        written = start + bytes.len();
        out.slice(start..written).copy_from_slice(bytes);
    });
    out.slice(written..).fill(0);
}
