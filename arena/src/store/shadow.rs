//! The CPU copy of the buffer, without its padding, and the set of changes since the last flush.

use std::collections::BTreeMap;
use std::ops::Range;

use smallvec::SmallVec;

use super::block::{Block, CacheLine, Geometry, zeroed_lines};
use super::idle::Idle;
use crate::plan::{Changes, Marks, RECORD_BYTES, ROW, Span, masks, merge, runs};

/// A changed part of a large value.
#[derive(Clone, Debug)]
struct Patch {
    block: u32,
    slot: u32,
    span: Span,
}

#[derive(Debug, Default)]
pub(crate) struct Shadow {
    blocks: Vec<Block>,
    /// By start, the end and the block of each *piece*: a stretch of the buffer that a block owns.
    /// A block has one, until it gives up free slots.
    pieces: BTreeMap<u32, (u32, u32)>,
    /// Block and number of every word of dirty bits that is not zero, and of some that are by now.
    changed: Vec<(u32, u32)>,
    patches: Vec<Patch>,
    /// Room whose padding may hold old bytes on the GPU. It was free at the last `commit`, or
    /// `mark_lost` has run since, and only `commit` makes a live value clean. So all that lives
    /// there is dirty, as [`Changes::stale`] demands.
    stale: Vec<Span>,
    /// Nothing has ever been flushed past this offset.
    flushed_end: u32,
    /// Where an array's new elements wait until all of them are packed.
    spare: Box<[CacheLine]>,
    spare_idle: Idle,
}

/// Blocks come and go.
impl Shadow {
    pub(super) fn add_block(&mut self, id: u32, geometry: Geometry, span: Span) {
        if id as usize == self.blocks.len() {
            self.blocks.push(Block::default());
        }
        self.blocks[id as usize] = Block::new(geometry);
        self.pieces.insert(span.start, (span.end, id));
        if span.start < self.flushed_end {
            self.note_stale(geometry, span);
        }
    }

    /// Takes `span`, which lies in one piece, away from its block.
    pub(super) fn cut(&mut self, span: Span) {
        let (whole, id) = self.pieces_in(span.clone()).next().expect("the span is owned");
        self.pieces.remove(&whole.start);
        for rest in [whole.start..span.start, span.end..whole.end] {
            if !rest.is_empty() {
                self.pieces.insert(rest.start, (rest.end, id));
            }
        }
    }

    #[inline]
    pub(super) fn block_mut(&mut self, id: u32) -> &mut Block {
        &mut self.blocks[id as usize]
    }

    /// Drops the changes to slots whose values are gone, but for those that are `kept` in each word.
    #[inline]
    pub(super) fn forget(&mut self, id: u32, slots: Range<u32>, kept: u64) {
        let block = self.block_mut(id);
        for (word, mask) in masks(slots).map(|(word, mask)| (word, mask & !kept)) {
            block.word_mut(word).dirty &= !mask;
            block.word_mut(word).flushed &= !mask;
            block.patched &= if word == 0 { !mask } else { u64::MAX };
        }
    }

    pub(super) fn truncate(&mut self, capacity: u32) {
        self.stale.retain_mut(|span| {
            span.end = span.end.min(capacity);
            span.start < span.end
        });
    }

    pub(super) fn begin_frame(&mut self) {
        self.changed.retain(|&(id, word)| self.blocks[id as usize].word(word).dirty != 0);
        if !self.spare_idle.outlasts_frame() {
            self.release_spare();
        }
    }

    /// Forgets the blocks from `count` on, which must be unused.
    pub(super) fn keep_blocks(&mut self, count: usize) {
        self.blocks.truncate(count);
        self.blocks.shrink_to_fit();
        self.changed.retain(|&(id, _)| (id as usize) < count);
        self.changed.shrink_to_fit();
        self.patches.retain(|patch| (patch.block as usize) < count);
        self.patches.shrink_to_fit();
    }

    pub(super) fn release_spare(&mut self) {
        self.spare = Box::default();
    }

    fn note_stale(&mut self, geometry: Geometry, piece: Span) {
        let is_dense = geometry.stride == geometry.size;
        let start = if is_dense { geometry.offset_of(geometry.slots) } else { piece.start };
        if start < piece.end {
            push_bounded(&mut self.stale, start..piece.end, |spans| merge(spans, 0));
        }
    }
}

/// Values are written.
impl Shadow {
    #[inline(always)]
    pub(super) fn write(&mut self, id: u32, slot: u32, part: Range<usize>) -> &mut [u8] {
        if part.len() != self.block(id).geometry.size as usize {
            return self.write_part(id, slot, part);
        }
        self.mark(id, slot / 64, 1 << (slot % 64)).bytes_mut(slot..slot + 1, part.len())
    }

    pub(super) fn write_all(&mut self, id: u32, slots: Range<u32>) -> &mut [u8] {
        masks(slots.clone()).for_each(|(word, mask)| _ = self.mark(id, word, mask));
        let block = self.block_mut(id);
        block.bytes_mut(slots, block.geometry.size as usize)
    }

    pub(super) fn replace_all(&mut self, id: u32, len: u32, fill: impl FnOnce(&mut [u8]) -> u32) {
        let block = &mut self.blocks[id as usize];
        let size = block.geometry.size as usize;
        let filled;
        if block.len == 0 {
            filled = fill(block.bytes_mut(0..len, size));
        } else {
            let bytes = len as usize * size;
            if size_of_val(&*self.spare) < bytes {
                self.spare = zeroed_lines(bytes);
            }
            self.spare_idle.note_use(bytes as u64, size_of_val(&*self.spare) as u64);
            let spare: &mut [u8] = bytemuck::cast_slice_mut(&mut self.spare);
            filled = fill(&mut spare[..bytes]);
            if filled == block.geometry.slots && spare.len() == size_of_val(&*block.lines) {
                std::mem::swap(&mut block.lines, &mut self.spare);
            } else {
                block.bytes_mut(0..filled, size).copy_from_slice(&spare[..filled as usize * size]);
            }
        }
        self.set_len(id, filled);
        self.write_all(id, 0..filled);
    }

    pub(super) fn set_len(&mut self, id: u32, len: u32) {
        self.block_mut(id).len = len;
    }

    /// Assumes that the GPU has nothing of the values in `span`. With `and_padding`, the same goes
    /// for all of each piece that it touches.
    pub(super) fn mark_lost(&mut self, span: Span, and_padding: bool) {
        for (piece, id) in self.pieces_in(span.clone()).collect::<SmallVec<[_; 2]>>() {
            let Block { geometry, len, .. } = *self.block(id);
            let within = piece.start.max(span.start)..piece.end.min(span.end);
            let slots = geometry.slots_in(if and_padding { &piece } else { &within });
            for (word, mask) in masks(slots.start..slots.end.min(len)) {
                self.mark(id, word, mask);
            }
            if and_padding {
                self.note_stale(geometry, piece);
            }
        }
    }

    #[inline(always)]
    pub(super) fn mark(&mut self, id: u32, word: u32, mask: u64) -> &mut Block {
        let block = &mut self.blocks[id as usize];
        let dirty = &mut block.word_mut(word).dirty;
        if *dirty == 0 {
            self.changed.push((id, word));
        }
        *dirty |= mask;
        block
    }

    fn write_part(&mut self, id: u32, slot: u32, part: Range<usize>) -> &mut [u8] {
        let Block { geometry, .. } = *self.block(id);
        let size = geometry.size as usize;
        // A value that is one scatter record anyway is sent whole.
        if geometry.size <= RECORD_BYTES || part.len() >= size / 2 || slot >= u64::BITS {
            self.mark(id, slot / 64, 1 << (slot % 64));
        } else {
            let (base, start, end) = (geometry.offset_of(slot), part.start as u32, part.end as u32);
            let span = base + start / ROW * ROW..base + end.next_multiple_of(ROW);
            push_bounded(&mut self.patches, Patch { block: id, slot, span }, |patches| {
                let key =
                    |patch: &Patch| (patch.span.start, patch.span.end, patch.block, patch.slot);
                patches.sort_unstable_by_key(key);
                patches.dedup_by_key(|patch| key(patch));
            });
            self.block_mut(id).patched |= 1 << slot;
        }
        &mut self.block_mut(id).bytes_mut(slot..slot + 1, size)[part]
    }
}

/// A flush reads the changes.
impl Shadow {
    #[inline]
    pub fn block(&self, id: u32) -> &Block {
        &self.blocks[id as usize]
    }

    #[inline]
    pub fn is_clean(&self) -> bool {
        self.changed.is_empty() && self.patches.is_empty()
    }

    pub(super) fn changes(&self, changes: &mut Changes) {
        changes.clear();
        changes.values.extend(self.changed.iter().filter_map(|&(block, word)| {
            let (mask, first) = (self.block(block).word(word).dirty, word * 64);
            let geometry @ Geometry { stride, size, .. } = self.block(block).geometry;
            (mask != 0).then(|| Marks {
                offset: geometry.offset_of(first),
                stride,
                size,
                mask,
                block,
                first,
            })
        }));
        changes.values.sort_unstable_by_key(|marks| (marks.offset, marks.block));
        changes.values.dedup();

        let still_apart = self.patches.iter().filter(|patch| {
            let block = self.block(patch.block);
            (block.patched & !block.word(0).dirty) >> patch.slot & 1 == 1
        });
        changes.parts.extend(still_apart.map(|patch| patch.span.clone()));
        merge(&mut changes.parts, 0);
        changes.stale.extend_from_slice(&self.stale);
        merge(&mut changes.stale, 0);
        changes.count();
    }

    /// Empties the set of changes, all of which lay before `end`.
    pub(super) fn commit(&mut self, end: u32) {
        for (id, word) in self.changed.drain(..) {
            let block = &mut self.blocks[id as usize];
            // The block may be a later, and shorter, one with the same number.
            if block.word(word).dirty != 0 {
                let word = block.word_mut(word);
                word.flushed |= std::mem::take(&mut word.dirty);
            }
        }
        self.patches.drain(..).for_each(|patch| self.blocks[patch.block as usize].patched = 0);
        self.stale.clear();
        self.flushed_end = self.flushed_end.max(end);
    }

    pub(super) fn flushed_end(&self) -> u32 {
        self.flushed_end
    }

    /// Those of `marks` that no flush has carried before.
    #[inline]
    pub fn fresh(&self, marks: &Marks) -> u64 {
        marks.mask & !self.block(marks.block).word(marks.first / 64).flushed
    }

    /// Where the value starts that has a byte at `offset`.
    pub fn start_of_value_at(&self, offset: u32) -> u32 {
        let (_, id) = self.pieces_in(offset..offset + 1).next().expect("a value lies in a piece");
        let geometry = self.block(id).geometry;
        geometry.offset_of(geometry.slots_in(&(offset..offset + 1)).start)
    }

    /// The bytes of the values that `marks` names, in runs.
    #[inline]
    pub fn marked(&self, marks: &Marks) -> impl Iterator<Item = &[u8]> {
        let (block, first) = (self.block(marks.block), marks.first);
        runs(marks.mask).map(move |run| block.bytes(first + run.start..first + run.end))
    }

    /// Calls `visit` with all that is stored within `span`, in order: each run of whole strides,
    /// and its values back to back. Everything else is zero.
    #[inline]
    pub fn read(&self, span: Span, mut visit: impl FnMut(Geometry, &[u8])) {
        for (piece, id) in self.pieces_in(span.clone()) {
            let (block, span) =
                (self.block(id), span.start.max(piece.start)..span.end.min(piece.end));
            let (geometry, mut slots) = (block.geometry, block.geometry.slots_in(&span));
            while !slots.is_empty() {
                let offset = geometry.offset_of(slots.start);
                let whole =
                    slots.len() as u32 - u32::from(geometry.offset_of(slots.end) > span.end);
                if offset >= span.start && whole > 0 {
                    let run = Geometry { offset, slots: whole, ..geometry };
                    visit(run, block.bytes(slots.start..slots.start + whole));
                    slots.start += whole;
                    continue;
                }
                // A stride that the span cuts is a run of its own, with no padding.
                let (start, end) = (offset.max(span.start), span.end.min(offset + geometry.size));
                if let Some(size @ 1..) = end.checked_sub(start) {
                    let value = block.bytes(slots.start..slots.start + 1);
                    let run = Geometry { offset: start, stride: size, size, slots: 1 };
                    visit(run, &value[(start - offset) as usize..][..size as usize]);
                }
                slots.start += 1;
            }
        }
    }

    /// The whole pieces that overlap `span`, in order, each with its block.
    fn pieces_in(&self, span: Span) -> impl Iterator<Item = (Span, u32)> {
        let before = self.pieces.range(..=span.start).next_back();
        let first = before.filter(|(_, (end, _))| *end > span.start);
        // Most spans lie within one piece, and need no second search.
        let more = first.is_none_or(|(_, (end, _))| *end < span.end);
        let rest = more.then(|| self.pieces.range(span.start + 1..span.end)).into_iter().flatten();
        first.into_iter().chain(rest).map(|(&start, &(end, id))| (start..end, id))
    }

    pub fn bytes(&self) -> u64 {
        self.blocks.iter().map(|block| size_of_val(&*block.lines) as u64).sum()
    }

    pub fn spare_bytes(&self) -> u64 {
        size_of_val(&*self.spare) as u64
    }
}

/// Pushes onto a list that `compact` keeps in proportion when the same items come over and over.
pub(crate) fn push_bounded<T>(list: &mut Vec<T>, item: T, compact: impl FnOnce(&mut Vec<T>)) {
    if list.len() == list.capacity() {
        compact(list);
        list.reserve(list.len());
    }
    list.push(item);
}
