//! The packed bytes of one block, and which of its slots have changed.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Span;
use super::bits::Bits;

/// Where a block's slots lie in the GPU buffer.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Geometry {
    pub offset: u32,
    /// Bytes from one slot to the next.
    pub stride: u32,
    /// Bytes of a slot that hold its value. The rest of the stride is zero, and is not stored.
    pub size: u32,
    pub slots: u32,
}

impl Geometry {
    #[inline]
    pub fn offset_of(&self, slot: u32) -> u32 {
        self.offset + slot * self.stride
    }

    /// The whole strides of `slots`.
    #[inline]
    pub fn strides(&self, slots: Range<u32>) -> Span {
        self.offset_of(slots.start)..self.offset_of(slots.end)
    }

    /// From the first byte of `slots`, which must not be empty, to the last that is not padding.
    #[inline]
    pub fn values(&self, slots: Range<u32>) -> Span {
        self.offset_of(slots.start)..self.offset_of(slots.end - 1) + self.size
    }

    /// The slots whose values lie wholly in `span`.
    pub fn slots_within(&self, span: &Span) -> Range<u32> {
        let end = (span.end + self.stride - self.size).saturating_sub(self.offset) / self.stride;
        span.start.saturating_sub(self.offset).div_ceil(self.stride)..end.min(self.slots)
    }

    /// The slots that `span` touches.
    pub fn slots_in(&self, span: &Span) -> Range<u32> {
        let end = (span.end - self.offset).div_ceil(self.stride);
        ((span.start - self.offset) / self.stride).min(self.slots)..end.min(self.slots)
    }
}

/// Aligned storage, so that a 128-byte value touches two cache lines and not three.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// A block that is not clean is in the shadow's list of changed blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum State {
    #[default]
    Clean,
    Changed,
    /// Every dirty slot also went into this frame's mirror in staging memory.
    Mirrored,
}

/// Values of `size` bytes that are stored back to back, and lie `stride` apart in the buffer.
pub(crate) struct Run<'a> {
    pub offset: u32,
    pub stride: u32,
    pub size: u32,
    pub bytes: &'a [u8],
    /// Which slots of their block are in the mirror, and the slot of the first value.
    pub mirrored: Option<(&'a Bits, u32)>,
}

/// A block's values, back to back.
#[derive(Debug, Default)]
pub(crate) struct Block {
    pub geometry: Geometry,
    /// How many of an array's slots are in use.
    pub len: u32,
    lines: Box<[CacheLine]>,
    pub dirty: Bits,
    /// Slots, below 64, of which a part is waiting in the shadow's list of patches.
    pub(super) patched: u64,
    pub(super) state: State,
    /// Whether its padding on the GPU may still hold the bytes of an earlier block.
    pub(super) recycled: bool,
}

impl Block {
    pub(super) fn new(geometry: Geometry) -> Self {
        let bytes = geometry.size as usize * geometry.slots as usize;
        Self {
            geometry,
            lines: vec![CacheLine::zeroed(); bytes.div_ceil(size_of::<CacheLine>())].into(),
            dirty: Bits::new(geometry.slots),
            ..Self::default()
        }
    }

    #[inline]
    pub fn bytes(&self, slots: Range<u32>) -> &[u8] {
        &bytemuck::cast_slice(&self.lines)[self.byte_range(slots)]
    }

    #[inline]
    pub(super) fn bytes_mut(&mut self, slots: Range<u32>) -> &mut [u8] {
        let range = self.byte_range(slots);
        &mut bytemuck::cast_slice_mut(&mut self.lines)[range]
    }

    #[inline(always)]
    pub(super) fn write_sized(&mut self, slot: u32, size: usize) -> &mut [u8] {
        debug_assert_eq!(size, self.geometry.size as usize);
        self.dirty.insert(slot);
        let start = slot as usize * size;
        &mut bytemuck::cast_slice_mut(&mut self.lines)[start..start + size]
    }

    pub(super) fn write_all(&mut self, slots: Range<u32>) -> &mut [u8] {
        self.dirty.insert_all(slots.clone());
        self.bytes_mut(slots)
    }

    /// Calls `visit` with what is stored within `span`, in order.
    #[inline]
    pub(super) fn read(&self, span: Span, visit: &mut impl FnMut(Run<'_>)) {
        let Geometry { stride, size, .. } = self.geometry;
        let slots = self.geometry.slots_in(&span);
        if slots.is_empty() {
            return;
        }
        let all = self.geometry.values(slots.clone());
        if span.start <= all.start && all.end <= span.end {
            let mirrored = (self.state == State::Mirrored).then_some((&self.dirty, slots.start));
            let bytes = self.bytes(slots);
            return visit(Run { offset: all.start, stride, size, bytes, mirrored });
        }
        // A patch begins or ends the span, in the middle of a value.
        for slot in slots {
            let value = self.geometry.values(slot..slot + 1);
            let (offset, end) = (value.start.max(span.start), value.end.min(span.end));
            if offset < end {
                let part = (offset - value.start) as usize..(end - value.start) as usize;
                let (size, bytes) = (end - offset, &self.bytes(slot..slot + 1)[part]);
                visit(Run { offset, stride: size, size, bytes, mirrored: None });
            }
        }
    }

    /// Whether the GPU has yet to see some byte of `slots`.
    #[inline]
    pub fn is_dirty(&self, slots: Range<u32>) -> bool {
        let patched = self.patched.checked_shr(slots.start).is_some_and(|bits| bits & 1 == 1);
        patched || self.dirty.any_in(slots)
    }

    pub fn shadow_bytes(&self) -> usize {
        size_of_val(&*self.lines)
    }

    #[inline]
    fn byte_range(&self, slots: Range<u32>) -> Range<usize> {
        let size = self.geometry.size as usize;
        slots.start as usize * size..slots.end as usize * size
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_that_a_span_cuts_is_not_within_it() {
        // The values lie at 256..288, 512..544 and 768..800.
        let geometry = Geometry { offset: 256, stride: 256, size: 32, slots: 3 };
        assert_eq!(geometry.slots_within(&(0..4096)), 0..3);
        assert_eq!(geometry.slots_within(&(256..800)), 0..3);
        assert_eq!(geometry.slots_within(&(272..784)), 1..2);
        assert!(geometry.slots_within(&(0..16)).is_empty());
    }
}
