//! Turning the dense shadow back into the bytes of the buffer.

use smallvec::SmallVec;
use wgpu::WriteOnly;

use crate::store::{Shadow, Span};

/// Where some staging memory is known to hold zeros. Padding is often half of an upload, and one
/// frame's lies where the last one's did.
#[derive(Debug, Default)]
pub(super) struct Zeros(SmallVec<[Stripes; 2]>);

/// From `start` to `end`, values of `size` bytes lie `stride` apart, with zeros between them.
#[derive(Clone, Copy, Debug)]
struct Stripes {
    start: usize,
    end: usize,
    stride: usize,
    size: usize,
}

impl Stripes {
    fn in_step_with(&self, later: &Self) -> bool {
        (self.stride, self.size) == (later.stride, later.size)
            && later.start.checked_sub(self.start).is_some_and(|apart| apart % self.stride == 0)
    }
}

impl Zeros {
    fn cover(&self, wanted: &Stripes) -> bool {
        let first_long_enough = self.0.partition_point(|known| known.end < wanted.end);
        self.0.get(first_long_enough).is_some_and(|known| known.in_step_with(wanted))
    }

    /// Adds `next`, which has only zeros between it and `zeros_from`.
    fn add(&mut self, next: Stripes, zeros_from: usize) {
        match self.0.last_mut() {
            Some(last) if last.end == zeros_from && last.in_step_with(&next) => {
                last.end = next.end;
            }
            _ => self.0.push(next),
        }
    }
}

/// Makes `out` hold what the buffer should in `spans`, back to back. That includes the padding,
/// which is written wherever it is not `known` to be zero.
pub(super) fn write(
    shadow: &Shadow,
    spans: &[Span],
    mut out: WriteOnly<'_, [u8]>,
    known: &Zeros,
) -> Zeros {
    let mut zeros = Zeros::default();
    let (mut span_start, mut written) = (0, 0);
    for span in spans {
        shadow.read(span.clone(), |run| {
            let (stride, size) = (run.stride as usize, run.size as usize);
            let start = span_start + (run.offset - span.start) as usize;
            let end = start + (run.bytes.len() / size - 1) * stride + size;
            let stripes = Stripes { start, end, stride, size };
            out.slice(written..start).fill(0);
            if end - start == run.bytes.len() {
                out.slice(start..end).copy_from_slice(run.bytes);
            } else {
                let needs_zeros = !known.cover(&stripes);
                for (value, at) in run.bytes.chunks_exact(size).zip((start..).step_by(stride)) {
                    out.slice(at..at + size).copy_from_slice(value);
                    if needs_zeros {
                        out.slice(at + size..end.min(at + stride)).fill(0);
                    }
                }
                zeros.add(stripes, written);
            }
            written = end;
        });
        span_start += span.len();
    }
    out.slice(written..).fill(0);
    zeros
}
