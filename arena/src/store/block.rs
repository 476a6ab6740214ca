//! The packed bytes of one block, and which of its slots have changed.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::plan::{Span, masks, runs};

/// Where a block's slots lie in the GPU buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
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

    /// The slots that `span` touches.
    pub fn slots_in(&self, span: &Span) -> Range<u32> {
        let end = (span.end - self.offset).div_ceil(self.stride);
        ((span.start - self.offset) / self.stride).min(self.slots)..end.min(self.slots)
    }
}

/// Aligned storage, so that a 128-byte value touches two cache lines and not three.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct CacheLine([u8; 64]);

pub(super) fn zeroed_lines(bytes: usize) -> Box<[CacheLine]> {
    vec![CacheLine::zeroed(); bytes.div_ceil(size_of::<CacheLine>())].into()
}

/// Two bits for each of 64 slots.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Word {
    pub dirty: u64,
    /// Whether some value that the slot's owner gave it has been flushed.
    pub flushed: u64,
}

/// A block's values, back to back.
#[derive(Debug, Default)]
pub(crate) struct Block {
    pub geometry: Geometry,
    /// How many slots are in use: all of a slab's.
    pub len: u32,
    pub(super) lines: Box<[CacheLine]>,
    /// The slots that a slab has given up, and stores nothing for.
    missing: u64,
    /// For the slots below 64, apart from the rest so that a slab follows no pointer.
    first_word: Word,
    other_words: Box<[Word]>,
    /// Slots, below 64, of which a part has changed.
    pub(super) patched: u64,
}

impl Block {
    pub(super) fn new(geometry: Geometry) -> Self {
        Self {
            geometry,
            len: geometry.slots,
            lines: zeroed_lines(geometry.size as usize * geometry.slots as usize),
            other_words: vec![Word::default(); (geometry.slots as usize - 1) / 64].into(),
            ..Self::default()
        }
    }

    #[inline]
    pub fn bytes(&self, slots: Range<u32>) -> &[u8] {
        let size = self.geometry.size as usize;
        &bytemuck::cast_slice(&self.lines)[self.position(slots.start) * size..]
            [..slots.len() * size]
    }

    /// `size` is that of its values. Where it is a constant, the address takes no multiplication.
    #[inline(always)]
    pub(super) fn bytes_mut(&mut self, slots: Range<u32>, size: usize) -> &mut [u8] {
        let start = self.position(slots.start) * size;
        &mut bytemuck::cast_slice_mut(&mut self.lines)[start..start + slots.len() * size]
    }

    /// Frees the memory of some of a slab's `slots`.
    pub(super) fn give_up(&mut self, slots: u64) {
        let kept = u64::MAX >> (64 - self.geometry.slots) & !self.missing & !slots;
        let mut lines = zeroed_lines((kept.count_ones() * self.geometry.size) as usize);
        let mut at = 0;
        for bytes in runs(kept).map(|run| self.bytes(run)) {
            bytemuck::cast_slice_mut(&mut lines)[at..][..bytes.len()].copy_from_slice(bytes);
            at += bytes.len();
        }
        (self.lines, self.missing) = (lines, self.missing | slots);
        self.first_word.dirty &= !slots;
    }

    /// Whether the GPU has yet to see some byte of `slots`.
    #[inline]
    pub fn is_dirty(&self, slots: Range<u32>) -> bool {
        let patched = self.patched.checked_shr(slots.start).is_some_and(|bits| bits & 1 == 1);
        patched || masks(slots).any(|(word, mask)| self.word(word).dirty & mask != 0)
    }

    /// The bits of 64 slots. Past the last slot, none is set.
    #[inline]
    pub(super) fn word(&self, word: u32) -> Word {
        let Some(other) = word.checked_sub(1) else { return self.first_word };
        self.other_words.get(other as usize).copied().unwrap_or_default()
    }

    #[inline(always)]
    pub(super) fn word_mut(&mut self, word: u32) -> &mut Word {
        word.checked_sub(1).map_or(&mut self.first_word, |at| &mut self.other_words[at as usize])
    }

    /// How many stored values come before `slot`.
    #[inline(always)]
    fn position(&self, slot: u32) -> usize {
        if self.missing == 0 { slot as usize } else { self.position_among_kept(slot) }
    }

    #[cold]
    fn position_among_kept(&self, slot: u32) -> usize {
        (!self.missing & ((1 << slot) - 1)).count_ones() as usize
    }
}
