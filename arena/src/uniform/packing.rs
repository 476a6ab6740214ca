//! Packing a value before anything else is touched, since a caller's `pack` may panic.

use std::cell::Cell;

use super::pack::Uniform;

/// Up to this size a value is packed on the stack, where the compiler can see through the copy.
const ON_STACK: usize = 256;

thread_local! {
    /// Kept for its memory, which is about one uniform binding at most.
    static SCRATCH: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// The bytes of a slot that holds a `T`.
#[inline]
pub(crate) const fn slot_size<T: Uniform>() -> usize {
    // WebGL2 demands whole rows of a uniform block.
    if T::SIZE == 0 { 16 } else { T::SIZE.next_multiple_of(16) }
}

/// Packs `value` into the start of `slot`, and zeroes the rest of it.
#[inline(always)]
pub(crate) fn pack<T: Uniform>(value: &T, slot: &mut [u8]) {
    let (packed, tail) = slot.split_at_mut(T::SIZE);
    value.pack(packed);
    tail.fill(0);
}

/// Calls `then` with the bytes of a slot that holds `value`.
///
/// In a hot path, mark `then` as `#[inline(always)]`. A closure that is left out of line, as one is
/// in a program that has several uses for it, takes each value through the stack.
#[inline(always)]
pub(crate) fn with_slot<T: Uniform, R>(value: &T, then: impl FnOnce(&[u8]) -> R) -> R {
    with_packed(
        slot_size::<T>(),
        #[inline(always)]
        |slot| pack(value, slot),
        then,
    )
}

/// Packs `value` for the start of `out`, which a panic leaves as it was.
#[inline(always)]
pub(crate) fn overwrite<T: Uniform>(value: &T, out: &mut [u8]) {
    with_slot(
        value,
        #[inline(always)]
        |bytes| out[..bytes.len()].copy_from_slice(bytes),
    );
}

/// Whether `value` packs as anything but `slot`.
#[inline(always)]
pub(crate) fn differs<T: Uniform>(value: &T, slot: &[u8]) -> bool {
    with_slot(
        value,
        #[inline(always)]
        |bytes| rows_differ(bytes, slot),
    )
}

/// Compares in registers, where `!=` would call `memcmp` on a copy in memory.
#[inline(always)]
fn rows_differ(new: &[u8], old: &[u8]) -> bool {
    if new.len() > ON_STACK || new.len() != old.len() {
        return new != old;
    }
    let mut bits = [0_u32; 4];
    for (new, old) in new.chunks_exact(16).zip(old.chunks_exact(16)) {
        let new: [u32; 4] = bytemuck::pod_read_unaligned(new);
        let old: [u32; 4] = bytemuck::pod_read_unaligned(old);
        bits = std::array::from_fn(|lane| bits[lane] | new[lane] ^ old[lane]);
    }
    bits != [0; 4]
}

/// Has `fill` write all of `len` bytes, and calls `then` with them.
#[inline(always)]
pub(crate) fn with_packed<R>(
    len: usize,
    fill: impl FnOnce(&mut [u8]),
    then: impl FnOnce(&[u8]) -> R,
) -> R {
    let (mut on_stack, mut on_heap) = ([0; ON_STACK], Vec::new());
    let bytes = if len <= ON_STACK {
        &mut on_stack[..len]
    } else {
        // A destructor may run after the thread's scratch is gone.
        on_heap = SCRATCH.try_with(Cell::take).unwrap_or_default();
        on_heap.resize(on_heap.len().max(len), 0);
        &mut on_heap[..len]
    };
    fill(bytes);
    let result = then(bytes);
    if len > ON_STACK {
        _ = SCRATCH.try_with(|kept| kept.set(on_heap));
    }
    result
}
