//! Packing values straight into staging memory: those of a pool, and those of an iterator that may
//! not know how many will come.

use std::borrow::Borrow;

use smallvec::SmallVec;

use super::pages::SPLIT_THE_LIST;
use crate::error::Result;
use crate::gpu::{Ceiling, Gpu};
use crate::plan::{Marks, Span, ones};
use crate::pool::Pool;
use crate::uniform::{Uniform, slot_size, with_slot};
use crate::upload::{Out, Source, Staged, Staging};

/// The first guess at a list whose iterator promises little. Each later one is thrice all before.
const FIRST_GUESS: u64 = 64 << 10;

/// No hint takes more memory than this at a time, since it may be untrue.
const LARGEST_PIECE: u64 = 16 << 20;

/// A scattered value is asked for this many before it is packed, so that their misses overlap.
/// With a tenth of 100,000 changed, that makes a whole frame a sixth shorter.
const LOOKAHEAD: usize = 16;

/// A list's bytes, in order.
pub(super) type Pieces = SmallVec<[Staged; 16]>;

/// Stages `values`, `stride` bytes apart, from a multiple of `align` on. Nothing reads the pieces
/// until they are queued.
pub(super) fn stage_values<T: Uniform>(
    gpu: &Gpu,
    staging: &mut Staging,
    ceiling: Ceiling,
    (stride, align): (u64, u64),
    mut values: impl Iterator<Item: Borrow<T>>,
) -> Result<Pieces> {
    let (mut pieces, mut total) = (Pieces::new(), 0);
    while let Some(first) = values.next() {
        ceiling.check(total + stride, SPLIT_THE_LIST)?;
        let bytes = |more: usize| (more as u64).saturating_add(1).saturating_mul(stride);
        let (least, most) = values.size_hint();
        let align = if total == 0 { align } else { 1 };
        // A mere guess takes no new memory while what there is may still do.
        let room =
            Some(staging.room(align.max(wgpu::MAP_ALIGNMENT))).filter(|&room| room >= stride);
        let guess = room.unwrap_or(FIRST_GUESS.max(3 * total));
        let guess = most.map_or(u64::MAX, bytes).min(guess).max(bytes(least));
        let count = (guess.min(LARGEST_PIECE).min(ceiling.bytes - total) / stride).max(1);
        let piece = staging.write(gpu, count * stride, align, |out| {
            let rest = values.by_ref().take(count as usize - 1);
            let padding = stride as usize - slot_size::<T>();
            put(first.borrow(), padding, out);
            // A padding that is a constant 0 takes a call out of the loop.
            if padding == 0 {
                rest.for_each(|value| put(value.borrow(), 0, out));
            } else {
                rest.for_each(|value| put(value.borrow(), padding, out));
            }
        })?;
        pieces.push(piece);
        total += piece.len;
        if piece.len < count * stride {
            break;
        }
    }
    Ok(pieces)
}

/// A dense array, in which a vacant slot is zeros.
impl<T: Uniform> Source for Pool<T> {
    const PACKS: bool = true;

    fn write_span(&self, span: Span, out: &mut Out<'_>) {
        let size = slot_size::<T>() as u32;
        (span.start / size..span.end / size).for_each(|index| put_slot(self, index, out));
    }

    fn write_values(&self, values: &[Marks], out: &mut Out<'_>) {
        let (mut waiting, mut count) = ([0; LOOKAHEAD], 0);
        for marks in values {
            for index in ones(marks.mask).map(|slot| marks.first + slot) {
                self.prefetch(index);
                let due = std::mem::replace(&mut waiting[count % LOOKAHEAD], index);
                if count >= LOOKAHEAD {
                    put_slot(self, due, out);
                }
                count += 1;
            }
        }
        for place in count.saturating_sub(LOOKAHEAD)..count {
            put_slot(self, waiting[place % LOOKAHEAD], out);
        }
    }
}

/// The slot may be one that the pool has given back.
#[inline(always)]
fn put_slot<T: Uniform>(pool: &Pool<T>, index: u32, out: &mut Out<'_>) {
    match pool.at(index) {
        Some(value) => put(value, 0, out),
        None => out.next(slot_size::<T>()).fill(0),
    }
}

#[inline(always)]
fn put<T: Uniform>(value: &T, padding: usize, out: &mut Out<'_>) {
    with_slot(
        value,
        #[inline(always)]
        |bytes| out.put(bytes),
    );
    out.next(padding).fill(0);
}
