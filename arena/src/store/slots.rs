//! Who owns each slot, and for how long.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::AtomicU64;

use super::block::Geometry;
use crate::plan::{ROW, Span, runs};

/// A slab's free slots are the bits of one word.
pub(super) const SLAB_SLOTS: u32 = u64::BITS;

/// The stamp of a slot that holds no value.
pub(super) const VACANT: u64 = 0;

/// The number of no block and no class.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Lifetime {
    #[default]
    UntilRemoved = 0,
    Frame = 1,
}

/// A claim on a slot, or on a whole array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(Rust, packed(4))] // Leaves no gap before the arena's number: a handle is 24 bytes, not 32.
pub(crate) struct Slot {
    pub block: u32,
    pub index: u32,
    pub offset: u32,
    /// Even, and never used again, for a lasting value; odd, and shared by the values of one
    /// frame, for a pushed one. At a billion a second, 63 bits last for three centuries.
    pub(super) stamp: u64,
}

impl Slot {
    #[inline]
    pub fn lifetime(self) -> Lifetime {
        if self.stamp.is_multiple_of(2) { Lifetime::UntilRemoved } else { Lifetime::Frame }
    }

    /// One element of an array, as a value of its own.
    #[inline]
    pub fn element(self, index: u32, stride: u32) -> Self {
        Self { index, offset: self.offset + index * stride, ..self }
    }
}

/// Who holds the slots of a block. An array counts as a single slot.
#[derive(Debug, Default)]
pub(super) struct Claims {
    /// Empty in a block that lives for a frame.
    pub stamps: Box<[u64]>,
    /// The slots that it has not given up to other blocks.
    pub owned: u64,
    pub free: u64,
    /// Those that a bundle or a caller's bind group has shown.
    pub pinned: AtomicU64,
    /// Pinned slots whose values are gone. They wait until the buffer is replaced.
    pub held: u64,
    pub offset: u32,
    /// Bytes from one slot to the next.
    pub stride: u32,
    /// How far from `offset` its last binding ends, which may be beyond the block.
    pub reach: u32,
    /// None for an array.
    pub class: Option<u32>,
}

impl Claims {
    pub fn spans(&self, slots: u64) -> impl Iterator<Item = Span> + use<> {
        let (offset, stride) = (self.offset, self.stride);
        runs(slots).map(move |run| offset + run.start * stride..offset + run.end * stride)
    }
}

/// The slabs of one size and lifetime.
#[derive(Debug, Default)]
pub(super) struct SizeClass {
    /// Offset and block of each slab with a free slot. Filling the lowest first lets the tail of
    /// the buffer drain. `Slots::note_first_open` follows every change.
    pub open: BinaryHeap<Reverse<(u32, u32)>>,
    pub slots: u32,
    rows: usize,
    lifetime: Lifetime,
}

/// What an array must have to serve another: its geometry, at offset 0, and its reach.
type ArrayKind = (Geometry, u32);

#[derive(Debug, Default)]
pub(super) struct Slots {
    /// By block.
    pub claims: Vec<Claims>,
    /// By block, the newest stamp that was ever removed from it. Any newer one is live, which spares
    /// most checks the cache miss of reading its stamps.
    pub newest_dead: Vec<u64>,
    pub unused_blocks: Vec<u32>,
    pub classes: Vec<SizeClass>,
    /// By size in rows and then by lifetime: the class, and its first open slab.
    pub by_size: Vec<[(u32, u32); 2]>,
    /// Block and index of each slot that was removed this frame, and may still be drawn.
    pub removed: Vec<(u32, u32)>,
    /// The blocks that hold this frame's pushes.
    pub pushed: Vec<u32>,
    /// For the first blocks in `pushed`, the slots whose values ended early, in a `clear`.
    pub cleared: Vec<u64>,
    /// The arrays that the last frame pushed, sorted, for this one to take over from the front.
    pub idle_arrays: Vec<(ArrayKind, Option<u32>)>,
    pub last_stamp: u64,
    /// The last stamp that was given out when the pushed values last expired.
    stamp_at_expiry: u64,
    /// The bytes of all slots that are [held](Claims::held).
    pub held_bytes: u32,
    /// Live values, by lifetime.
    pub live: [usize; 2],
}

impl Slots {
    pub fn class_for(&mut self, size: u32, lifetime: Lifetime) -> u32 {
        let rows = (size / ROW) as usize;
        self.by_size.resize(self.by_size.len().max(rows + 1), [(NONE, NONE); 2]);
        let (class, _) = &mut self.by_size[rows][lifetime as usize];
        if *class == NONE {
            *class = self.classes.len() as u32;
            self.classes.push(SizeClass { rows, lifetime, ..SizeClass::default() });
        }
        *class
    }

    /// Returns how many blocks are left. Dead handles may name the others, so `newest_dead` stays.
    pub fn forget_last_unused_blocks(&mut self) -> usize {
        let blocks =
            self.claims.iter().rposition(|claims| claims.owned != 0).map_or(0, |last| last + 1);
        self.claims.truncate(blocks);
        self.claims.shrink_to_fit();
        self.unused_blocks.retain(|&block| (block as usize) < blocks);
        self.unused_blocks.shrink_to_fit();
        self.classes.iter_mut().for_each(|class| class.open.shrink_to_fit());
        blocks
    }

    pub fn note_first_open(&mut self, class: u32) {
        let SizeClass { open, rows, lifetime, .. } = &self.classes[class as usize];
        self.by_size[*rows][*lifetime as usize].1 = open.peek().map_or(NONE, |first| first.0.1);
    }

    pub fn open(&mut self, class: u32, block: u32) {
        self.classes[class as usize]
            .open
            .push(Reverse((self.claims[block as usize].offset, block)));
        self.note_first_open(class);
    }

    #[cold]
    fn close_first(&mut self, class: u32) {
        self.classes[class as usize].open.pop();
        self.note_first_open(class);
    }

    #[inline]
    pub fn frame_stamp(&self) -> u64 {
        self.stamp_at_expiry + 1
    }

    pub fn expire_pushes(&mut self) {
        self.last_stamp += 2;
        self.stamp_at_expiry = self.last_stamp;
        self.live[Lifetime::Frame as usize] = 0;
    }

    /// Takes the first free slot of `block`.
    #[inline(always)]
    pub fn claim(&mut self, block: u32, lifetime: Lifetime) -> Slot {
        let mut stamp = self.frame_stamp();
        let claims = &mut self.claims[block as usize];
        let Claims { free, owned, held, offset, stride, class, .. } = *claims;
        let index = free.trailing_zeros();
        claims.free = free & (free - 1);
        if lifetime == Lifetime::UntilRemoved {
            self.last_stamp += 2;
            stamp = self.last_stamp;
            claims.stamps[index as usize] = stamp;
        } else if free | held == owned {
            self.pushed.push(block);
        }
        if let (0, Some(class)) = (free & (free - 1), class) {
            self.close_first(class);
        }
        self.live[lifetime as usize] += 1;
        Slot { block, index, offset: offset + index * stride, stamp }
    }
}
