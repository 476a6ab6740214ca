//! Packing a value before anything else is touched, since a caller's `pack` may panic.

use std::cell::Cell;

use crate::{Shape, Uniform};

/// Up to this size a value is packed on the stack, where the compiler can see through the copy.
const ON_STACK: usize = 256;

thread_local! {
    /// Kept for its memory, which is about one uniform binding at most.
    static SCRATCH: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// The bytes of a slot that holds a `T`.
#[inline]
pub(crate) const fn slot_size<T: Uniform>() -> usize {
    Shape::of::<T>().size as usize
}

/// Packs `value` into the start of `slot`, and zeroes the rest of it.
#[inline(always)]
pub(crate) fn pack<T: Uniform>(value: &T, slot: &mut [u8]) {
    let (packed, tail) = slot.split_at_mut(T::SIZE);
    value.pack(packed);
    tail.fill(0);
}

/// Calls `then` with the bytes of a slot that holds `value`.
#[inline(always)]
pub(crate) fn with_slot<T: Uniform, R>(value: &T, then: impl FnOnce(&[u8]) -> R) -> R {
    with_packed(slot_size::<T>(), |slot| pack(value, slot), then)
}

/// Has `fill` write all of `len` bytes, and calls `then` with them.
#[inline(always)]
pub(crate) fn with_packed<R>(
    len: usize,
    fill: impl FnOnce(&mut [u8]),
    then: impl FnOnce(&[u8]) -> R,
) -> R {
    with_scratch(len, |bytes| {
        fill(bytes);
        then(bytes)
    })
}

/// Lends `len` bytes, of any content, that stay in the cache.
#[inline(always)]
pub(crate) fn with_scratch<R>(len: usize, work: impl FnOnce(&mut [u8]) -> R) -> R {
    if len <= ON_STACK {
        return work(&mut [0; ON_STACK][..len]);
    }
    // A destructor may run after the thread's scratch is gone.
    let mut scratch = SCRATCH.try_with(Cell::take).unwrap_or_default();
    scratch.resize(scratch.len().max(len), 0);
    let result = work(&mut scratch[..len]);
    _ = SCRATCH.try_with(|kept| kept.set(scratch));
    result
}
