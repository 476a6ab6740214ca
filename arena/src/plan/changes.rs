//! What an upload must bring up to date, as plain integers.

use std::ops::Range;

/// Every slot, part of a value and scatter record is a whole number of these: one `vec4`.
pub(crate) const ROW: u32 = 16;

/// The most that one scatter record holds. One shader invocation writes a record, so this bounds
/// how long the slowest one runs.
pub(crate) const RECORD_BYTES: u32 = 256;

/// A range of bytes in a GPU buffer.
pub(crate) type Span = Range<u32>;

/// Which of 64 evenly spaced values have changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Marks {
    pub offset: u32,
    pub stride: u32,
    pub size: u32,
    pub mask: u64,
    /// Where their source finds them: a block of its own, and the slot there of the first.
    pub block: u32,
    pub first: u32,
}

impl Marks {
    /// From the first byte of a run of its values to the last.
    #[inline]
    pub fn span(&self, run: Range<u32>) -> Span {
        self.offset + run.start * self.stride..self.offset + (run.end - 1) * self.stride + self.size
    }
}

#[derive(Debug, Default)]
pub(crate) struct Changes {
    /// Whole values, each once, by offset.
    pub values: Vec<Marks>,
    /// Parts of other values, sorted and disjoint.
    pub parts: Vec<Span>,
    /// Room whose padding must become zeros, sorted and disjoint. Every value that lies there is
    /// among `values`, so it may be cleared whole.
    pub stale: Vec<Span>,
    /// The size of `values` and `parts`, which [`count`](Self::count) works out.
    pub bytes: u64,
    pub records: u64,
}

impl Changes {
    pub fn clear(&mut self) {
        self.values.clear();
        self.parts.clear();
        self.stale.clear();
        (self.bytes, self.records) = (0, 0);
    }

    pub fn count(&mut self) {
        let values = self.values.iter().map(|marks| (marks.mask.count_ones(), marks.size));
        let parts = self.parts.iter().map(|part| (1, part.end - part.start));
        (self.bytes, self.records) = values.chain(parts).fold((0, 0), |sum, (count, size)| {
            let records = count * size.div_ceil(RECORD_BYTES);
            (sum.0 + u64::from(count * size), sum.1 + u64::from(records))
        });
    }

    /// About how far apart the first and the last changed value lie.
    pub fn extent(&self) -> u32 {
        let ends = self.values.first().zip(self.values.last());
        ends.map_or(0, |(first, last)| last.offset - first.offset)
    }
}

/// Sorts `spans` and joins those that lie at most `gap` bytes apart.
pub(crate) fn merge(spans: &mut Vec<Span>, gap: u32) {
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup_by(|next, last| {
        let joins = next.start.saturating_sub(last.end) <= gap;
        if joins {
            last.end = last.end.max(next.end);
        }
        joins
    });
}

pub(crate) fn total_len(spans: &[Span]) -> u64 {
    spans.iter().map(|span| u64::from(span.end - span.start)).sum()
}

/// The set bits of `word`, lowest first.
#[inline]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros());
        word &= word.wrapping_sub(1);
        lowest
    })
}

/// The runs of set bits in `word`, lowest first.
#[inline]
pub(crate) fn runs(mut word: u64) -> impl Iterator<Item = Range<u32>> {
    std::iter::from_fn(move || {
        (word != 0).then(|| {
            // Adding the lowest set bit carries through its run and stops just past the end.
            let carried = word.wrapping_add(word & word.wrapping_neg());
            let run = word.trailing_zeros()..carried.trailing_zeros();
            word &= carried;
            run
        })
    })
}

/// The words that hold `bits`, each with the mask of those it holds.
#[inline]
pub(crate) fn masks(bits: Range<u32>) -> impl Iterator<Item = (u32, u64)> {
    let mut next = bits.start;
    std::iter::from_fn(move || {
        (next < bits.end).then(|| {
            let (word, shift) = (next / 64, next % 64);
            let len = (bits.end - next).min(64 - shift);
            next += len;
            (word, (u64::MAX >> (64 - len)) << shift)
        })
    })
}
