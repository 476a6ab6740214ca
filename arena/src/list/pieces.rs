//! Packing values straight into staging memory, without knowing how many will come.

use std::borrow::Borrow;

use smallvec::SmallVec;

use super::form::{check_size, largest_buffer};
use super::pages::SPLIT_THE_LIST;
use crate::gpu::Gpu;
use crate::packing::{slot_size, with_slot};
use crate::upload::{IfDropped, Out, Staged, Staging};
use crate::{Access, Result, Uniform};

/// The first guess at a list whose iterator promises little. Each later one is thrice all before.
const FIRST_GUESS: u64 = 64 << 10;

/// No hint takes more memory than this at a time, since it may be untrue.
const LARGEST_PIECE: u64 = 16 << 20;

/// A list's bytes, in order.
pub(crate) type Pieces = SmallVec<[Staged; 16]>;

/// Stages `values`, `stride` bytes apart. Nothing reads the pieces until they are queued.
pub(crate) fn stage_values<T: Uniform>(
    gpu: &Gpu,
    staging: &mut Staging,
    access: Access,
    stride: u64,
    mut values: impl Iterator<Item: Borrow<T>>,
) -> Result<Pieces> {
    let (mut pieces, mut total, (largest, _)) = (Pieces::new(), 0, largest_buffer(gpu, access));
    while let Some(first) = values.next() {
        check_size(gpu, access, total + stride, SPLIT_THE_LIST)?;
        let bytes = |more: usize| (more as u64).saturating_add(1).saturating_mul(stride);
        let (least, most) = values.size_hint();
        let guess = most.map_or(u64::MAX, bytes).min(FIRST_GUESS.max(3 * total)).max(bytes(least));
        let count = (guess.min(LARGEST_PIECE).min(largest - total) / stride).max(1);
        let piece = staging.write(gpu, count * stride, IfDropped::Repeat, |out| {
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

#[inline(always)]
pub(super) fn put<T: Uniform>(value: &T, padding: usize, out: &mut Out<'_>) {
    with_slot(value, |bytes| out.put(bytes));
    out.next(padding).fill(0);
}
