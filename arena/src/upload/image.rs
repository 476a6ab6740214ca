//! Turning the dense shadow back into the bytes of the buffer.

use std::ops::Range;

use smallvec::SmallVec;
use wgpu::WriteOnly;

use crate::store::{Block, Shadow, Span};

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
    out: WriteOnly<'_, [u8]>,
    known: &Zeros,
) -> Zeros {
    write_missing::<false>(shadow, spans, out, known)
}

/// Like [`write`], for the mirror of `span`, which has the mirrored values already.
pub(super) fn complete(
    shadow: &Shadow,
    span: &Span,
    mirror: WriteOnly<'_, [u8]>,
    known: &Zeros,
) -> Zeros {
    write_missing::<true>(shadow, std::slice::from_ref(span), mirror, known)
}

/// Writes the dirty values of `block` into `out`, which starts where the block does.
pub(super) fn write_changed(block: &Block, mut out: WriteOnly<'_, [u8]>) {
    let (size, stride) = (block.geometry.size as usize, block.geometry.stride as usize);
    block.dirty.for_each_run(|slots| {
        let out = out.slice(slots.start as usize * stride..);
        spread(block.bytes(slots), size, stride, out);
    });
}

/// Copies `values` of `size` bytes each into `out`, `stride` apart.
#[inline]
fn spread(values: &[u8], size: usize, stride: usize, mut out: WriteOnly<'_, [u8]>) {
    if stride == size {
        return out.slice(..values.len()).copy_from_slice(values);
    }
    for (value, at) in values.chunks_exact(size).zip((0..).step_by(stride)) {
        out.slice(at..at + size).copy_from_slice(value);
    }
}

fn write_missing<const IS_MIRROR: bool>(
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
            let count = run.bytes.len() / size;
            let end = start + (count - 1) * stride + size;
            let stripes = Stripes { start, end, stride, size };
            // The gap before a slab is mostly one more stripe, and touching it is a cache miss.
            let follows_on = start >= stride && start - written == stride - size;
            if !(follows_on && known.cover(&Stripes { start: start - stride, ..stripes })) {
                out.slice(written..start).fill(0);
            }
            if end - start > run.bytes.len() {
                if !known.cover(&stripes) {
                    let gaps = (start + size..end).step_by(stride);
                    gaps.for_each(|at| out.slice(at..at + stride - size).fill(0));
                }
                zeros.add(stripes, written);
            }
            let mut copy = |values: Range<usize>| {
                let bytes = &run.bytes[values.start * size..values.end * size];
                spread(bytes, size, stride, out.slice(start + values.start * stride..));
            };
            match run.mirrored.filter(|_| IS_MIRROR) {
                None => copy(0..count),
                Some((mirrored, first)) => {
                    mirrored.for_each_gap(first..first + count as u32, |gap| {
                        copy((gap.start - first) as usize..(gap.end - first) as usize);
                    })
                }
            }
            written = end;
        });
        span_start += span.len();
    }
    out.slice(written..).fill(0);
    zeros
}
