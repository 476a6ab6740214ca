//! Where an upload gets its bytes.

use std::hint::black_box;

use smallvec::SmallVec;
use wgpu::WriteOnly;

use crate::plan::{Marks, Span};
use crate::store::Shadow;

/// The unwritten rest of some staging memory. It may be write-combined, so it is filled once, in
/// rising order.
pub(crate) struct Out<'a>(pub WriteOnly<'a, [u8]>);

impl<'a> Out<'a> {
    #[inline(always)]
    pub fn next(&mut self, len: usize) -> WriteOnly<'a, [u8]> {
        self.0.split_off(..len).expect("every byte was counted")
    }

    #[inline(always)]
    pub fn put(&mut self, bytes: &[u8]) {
        self.next(bytes.len()).copy_from_slice(bytes);
    }

    /// Writes `values` of `size` bytes, `stride` apart. Only so many stores can wait for memory at
    /// once, so this loop is kept apart from its caller's variables, which it would have to spill.
    #[inline(never)]
    fn put_padded(&mut self, values: &[u8], size: usize, stride: usize) {
        let mut strides = Out(self.next(values.len() / size * stride));
        for value in values.chunks_exact(size) {
            strides.put(value);
            strides.next(stride - size).fill(0);
        }
    }
}

/// What a buffer should hold.
pub(crate) trait Source {
    /// Whether it has no packed copy, so that each byte costs more.
    const PACKS: bool = false;

    /// Whether its changes are the caller's, and count as such in a report.
    const HOLDS_VALUES: bool = true;

    /// Writes all of `span`, padding included.
    fn write_span(&self, span: Span, out: &mut Out<'_>);

    /// Writes the marked values, back to back.
    fn write_values(&self, values: &[Marks], out: &mut Out<'_>);
}

impl Source for Shadow {
    fn write_span(&self, span: Span, out: &mut Out<'_>) {
        let mut written = span.start;
        self.read(span.clone(), |run, bytes| {
            out.next((run.offset - written) as usize).fill(0);
            if run.size == run.stride {
                out.put(bytes);
            } else {
                out.put_padded(bytes, run.size as usize, run.stride as usize);
            }
            written = run.offset_of(run.slots);
        });
        out.next((span.end - written) as usize).fill(0);
    }

    fn write_values(&self, values: &[Marks], out: &mut Out<'_>) {
        // A few more runs at a time than a core has misses in flight.
        let mut runs = SmallVec::<[&[u8]; 32]>::new();
        let mut gather = |runs: &mut SmallVec<[&[u8]; 32]>| {
            // Touching every run first lets their cache and TLB misses overlap, which halves the time.
            black_box(runs.iter().fold(0, |sum, run| sum ^ run[0] ^ run[run.len() - 1]));
            runs.drain(..).for_each(|run| out.put(run));
        };
        values.iter().flat_map(|marks| self.marked(marks)).for_each(|run| {
            runs.push(run);
            if runs.len() == runs.inline_size() {
                gather(&mut runs);
            }
        });
        gather(&mut runs);
    }
}
