//! The CPU side of an arena. It works on plain integers and knows nothing of wgpu.
//!
//! The buffer is cut into *blocks*, each a row of equal slots. A *slab* is a block whose slots are
//! handed out singly; an *array* (a batch, say) is handed out whole. [`Slots`] decides who owns
//! what, and [`Shadow`] holds the bytes and knows which of them the GPU has yet to see.

mod bits;
mod block;
mod changed;
mod shadow;
mod slots;
mod space;

pub(crate) use bits::masks;
pub(crate) use block::{Block, Geometry};
pub(crate) use shadow::Shadow;
pub(crate) use slots::{Lifetime, Slot, Slots};
pub(crate) use space::Request;

/// Every slot, patch and scatter record is a whole number of these: one `vec4`.
pub(crate) const ROW: u32 = 16;

/// A range of bytes in the GPU buffer.
pub(crate) type Span = std::ops::Range<u32>;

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
