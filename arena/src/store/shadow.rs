//! The CPU copy of the buffer, without its padding, and the set of changes since the last flush.

use std::collections::BTreeMap;
use std::ops::Range;

use super::block::{Run, State};
use super::changed::Changed;
use super::{Block, Geometry, ROW, Span, merge};

/// A value this small is sent whole even if only a part changed: it is one scatter record anyway.
const PATCH_ABOVE: u32 = 256;

/// A stretch of the buffer that a block owns. A block has one, until it gives up free slots.
#[derive(Clone, Copy, Debug)]
struct Piece {
    block: u32,
    end: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Shadow {
    blocks: Vec<Block>,
    /// By offset.
    pieces: BTreeMap<u32, Piece>,
    changed: Changed,
    /// Changed parts of large values.
    patches: Vec<Span>,
    /// No block has ever lain past this offset.
    touched_end: u32,
    /// Nothing has ever been flushed past this offset.
    flushed_end: u32,
}

/// Blocks come and go.
impl Shadow {
    pub(super) fn add_block(&mut self, id: u32, geometry: Geometry, span: Span) {
        if id as usize == self.blocks.len() {
            self.blocks.push(Block::default());
        }
        self.replace(id, Block::new(geometry)).recycled = span.start < self.touched_end;
        self.touched_end = self.touched_end.max(span.end);
        self.pieces.insert(span.start, Piece { block: id, end: span.end });
    }

    /// Takes `span`, which lies in one piece, away from its block.
    pub(super) fn cut(&mut self, span: Span) {
        let (whole, block) = self.pieces_in(span.clone()).next().expect("the span is owned");
        self.pieces.remove(&whole.start);
        for rest in [whole.start..span.start, span.end..whole.end] {
            if !rest.is_empty() {
                self.pieces.insert(rest.start, Piece { block, end: rest.end });
            }
        }
        self.forget(block, self.block(block).geometry.slots_in(&span));
    }

    /// Frees the memory of a block that has no piece left.
    pub(super) fn drop_block(&mut self, id: u32) {
        self.replace(id, Block::default());
    }

    /// Drops the changes to slots whose values are gone.
    #[inline]
    pub(super) fn forget(&mut self, id: u32, slots: Range<u32>) {
        if !self.is_clean() {
            self.blocks[id as usize].dirty.remove_all(slots);
        }
    }

    /// Follows the buffer down to `capacity` bytes.
    pub fn truncate(&mut self, capacity: u32) {
        self.touched_end = self.touched_end.min(capacity);
        self.flushed_end = self.flushed_end.min(capacity);
        self.patches.retain_mut(|patch| {
            patch.end = patch.end.min(capacity);
            patch.start < patch.end
        });
    }

    fn replace(&mut self, id: u32, mut new: Block) -> &mut Block {
        let block = &mut self.blocks[id as usize];
        if block.state != State::Clean {
            new.state = State::Changed;
        }
        *block = new;
        block
    }
}

/// Values are written.
impl Shadow {
    #[inline(always)]
    pub fn write(&mut self, id: u32, slot: u32) -> &mut [u8] {
        self.write_sized(id, slot, self.block(id).geometry.size as usize)
    }

    /// Like [`write`](Self::write), where the block is known to hold values of `size` bytes. A
    /// constant saves a load and two multiplications on the way to the address.
    #[inline(always)]
    pub fn write_sized(&mut self, id: u32, slot: u32, size: usize) -> &mut [u8] {
        self.change(id).write_sized(slot, size)
    }

    pub fn write_all(&mut self, id: u32, slots: Range<u32>) -> &mut [u8] {
        self.change(id).write_all(slots)
    }

    /// Like [`write`](Self::write), for the bytes `part` of the value.
    #[inline]
    pub fn write_part(&mut self, id: u32, slot: u32, part: Range<u32>) -> &mut [u8] {
        let small_part = |size: u32| size > PATCH_ABOVE && part.end - part.start < size / 2;
        let value = if small_part(self.block(id).geometry.size) && slot < u64::BITS {
            self.patch(id, slot, &part)
        } else {
            self.write(id, slot)
        };
        &mut value[part.start as usize..part.end as usize]
    }

    /// Has `fill` write `slots` and their mirror. If it panics, the flush does not trust the mirror.
    #[inline(always)]
    pub fn write_all_mirrored(&mut self, id: u32, slots: Range<u32>, fill: impl FnOnce(&mut [u8])) {
        let mirror_has_the_rest = self.block(id).state != State::Changed;
        fill(self.write_all(id, slots));
        if mirror_has_the_rest {
            self.blocks[id as usize].state = State::Mirrored;
        }
    }

    /// Whether some changed blocks look finished, and are still in the cache.
    #[inline]
    pub fn has_settled(&self) -> bool {
        self.changed.has_settled()
    }

    /// Offers those blocks to `copy`, which says whether it put their dirty slots in the mirror.
    pub fn mirror_settled(&mut self, mut copy: impl FnMut(&Block) -> bool) {
        for id in self.changed.take_settled() {
            let block = &mut self.blocks[id as usize];
            if block.state == State::Changed && copy(block) {
                block.state = State::Mirrored;
            }
        }
    }

    /// Notes that the mirror is gone, with whatever was written to it and not flushed.
    pub fn drop_mirrored(&mut self) {
        for id in self.changed.ids() {
            self.blocks[id as usize].state = State::Changed;
        }
    }

    pub fn set_len(&mut self, id: u32, len: u32) {
        self.blocks[id as usize].len = len;
    }

    /// Assumes that the GPU has seen nothing.
    pub fn mark_all(&mut self) {
        for (span, id) in self.pieces_in(0..u32::MAX).collect::<Vec<_>>() {
            let block = self.change(id);
            block.dirty.insert_all(block.geometry.slots_in(&span));
            block.recycled = true;
        }
    }

    #[inline(always)]
    fn change(&mut self, id: u32) -> &mut Block {
        let block = &mut self.blocks[id as usize];
        if block.state != State::Changed {
            if block.state == State::Clean {
                self.changed.push(block.geometry.offset, id);
            }
            block.state = State::Changed;
        }
        block
    }

    fn patch(&mut self, id: u32, slot: u32, part: &Range<u32>) -> &mut [u8] {
        let block = self.block(id);
        if !block.dirty.contains(slot) {
            let base = block.geometry.offset_of(slot);
            if self.patches.len() == self.patches.capacity() {
                // Keeps the list bounded when the same parts are written over and over.
                merge(&mut self.patches, 0);
                self.patches.reserve(self.patches.len());
            }
            self.patches.push(base + part.start / ROW * ROW..base + part.end.next_multiple_of(ROW));
            self.change(id).patched |= 1 << slot;
        }
        self.change(id).bytes_mut(slot..slot + 1)
    }
}

/// A flush reads the changes.
impl Shadow {
    #[inline]
    pub fn is_clean(&self) -> bool {
        self.changed.is_empty()
    }

    #[inline]
    pub fn changed_blocks(&self) -> impl Iterator<Item = &Block> {
        self.changed.ids().map(|id| self.block(id))
    }

    /// Puts the changes in the order of the buffer, and joins patches that touch.
    pub fn sort_changes(&mut self) {
        self.changed.sort();
        merge(&mut self.patches, 0);
    }

    /// From the first changed block to the end of the last, once they are sorted.
    pub fn changed_extent(&self) -> u32 {
        let ends = self.changed.ids().next().zip(self.changed.ids().next_back());
        ends.map_or(0, |(first, last)| {
            let (first, last) = (self.block(first).geometry, self.block(last).geometry);
            last.offset_of(last.slots).saturating_sub(first.offset)
        })
    }

    pub fn patches(&self) -> &[Span] {
        &self.patches
    }

    /// Adds to `spans` the parts of changed blocks whose padding is yet to be zeroed on the GPU.
    pub fn unclean_padding(&self, spans: &mut Vec<Span>) {
        for id in self.changed.ids() {
            let Block { geometry, recycled: true, .. } = self.block(id) else { continue };
            let all = geometry.strides(0..geometry.slots);
            let dense = geometry.stride == geometry.size;
            for (piece, _) in self.pieces_in(all.clone()).filter(|&(_, owner)| owner == id) {
                let padding = if dense { all.end..piece.end } else { piece };
                if !padding.is_empty() {
                    spans.push(padding);
                }
            }
        }
    }

    /// Takes the values that lie wholly in `span` out of the changes, and counts their bytes.
    pub fn take_changes_in(&mut self, span: &Span) -> u64 {
        let mut bytes = 0;
        for id in self.changed.ids() {
            let Block { geometry, dirty, .. } = &mut self.blocks[id as usize];
            let before = dirty.count();
            if before > 0 {
                dirty.remove_all(geometry.slots_within(span));
                bytes += u64::from((before - dirty.count()) * geometry.size);
            }
        }
        bytes
    }

    /// Empties the set of changes, which were `sent`, or which all belonged to dead values.
    pub fn mark_clean(&mut self, sent: bool) {
        for id in self.changed.ids() {
            let block = &mut self.blocks[id as usize];
            block.dirty.clear();
            block.patched = 0;
            block.state = State::Clean;
            block.recycled &= !sent;
        }
        self.changed.clear();
        self.patches.clear();
        if sent {
            self.flushed_end = self.touched_end;
        }
    }

    /// What a new buffer must be given to stand in for the current one.
    pub fn flushed_end(&self) -> u32 {
        self.flushed_end
    }

    /// Calls `visit` with what is stored within `span`, in order. Everything between is zero.
    #[inline]
    pub fn read(&self, span: Span, mut visit: impl FnMut(Run<'_>)) {
        for (piece, id) in self.pieces_in(span.clone()) {
            self.block(id).read(span.start.max(piece.start)..span.end.min(piece.end), &mut visit);
        }
    }
}

impl Shadow {
    #[inline]
    pub fn block(&self, id: u32) -> &Block {
        &self.blocks[id as usize]
    }

    /// The whole pieces that overlap `span`, in order, each with its block.
    pub fn pieces_in(&self, span: Span) -> impl Iterator<Item = (Span, u32)> {
        let before = self.pieces.range(..=span.start).next_back();
        let first = before.filter(|(_, piece)| piece.end > span.start);
        // Most spans lie within one piece, and need no second search.
        let more = first.is_none_or(|(_, piece)| piece.end < span.end);
        let rest = more.then(|| self.pieces.range(span.start + 1..span.end)).into_iter().flatten();
        first.into_iter().chain(rest).map(|(&start, piece)| (start..piece.end, piece.block))
    }

    pub fn shadow_bytes(&self) -> usize {
        self.blocks.iter().map(Block::shadow_bytes).sum()
    }
}
