//! Who owns each slot, and for how long.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Geometry, Request, Store};
use crate::plan::{ROW, Span, runs};

/// A slab's free slots are the bits of one word.
const SLAB_SLOTS: u32 = u64::BITS;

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
    stamp: u64,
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
    newest_dead: Vec<u64>,
    pub unused_blocks: Vec<u32>,
    pub classes: Vec<SizeClass>,
    /// By size in rows and then by lifetime: the class, and its first open slab.
    by_size: Vec<[(u32, u32); 2]>,
    /// Block and index of each slot that was removed this frame, and may still be drawn.
    pub removed: Vec<(u32, u32)>,
    /// The blocks that hold this frame's pushes.
    pub pushed: Vec<u32>,
    /// For the first blocks in `pushed`, the slots whose values ended early, in a `clear`.
    pub cleared: Vec<u64>,
    /// The arrays that the last frame pushed, sorted, for this one to take over from the front.
    pub idle_arrays: Vec<(ArrayKind, Option<u32>)>,
    last_stamp: u64,
    /// How often the pushed values have expired.
    frames: u64,
    /// Live values, by lifetime.
    live: [usize; 2],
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

    pub fn note_first_open(&mut self, class: u32) {
        let SizeClass { open, rows, lifetime, .. } = &self.classes[class as usize];
        self.by_size[*rows][*lifetime as usize].1 = open.peek().map_or(NONE, |first| first.0.1);
    }

    fn open(&mut self, class: u32, block: u32) {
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
    fn frame_stamp(&self) -> u64 {
        self.frames * 2 + 1
    }

    /// Takes the first free slot of `block`.
    #[inline(always)]
    fn claim(&mut self, block: u32, lifetime: Lifetime) -> Slot {
        let mut stamp = self.frame_stamp();
        let claims = &mut self.claims[block as usize];
        let Claims { free, owned, offset, stride, class, .. } = *claims;
        let index = free.trailing_zeros();
        claims.free = free & (free - 1);
        if lifetime == Lifetime::UntilRemoved {
            self.last_stamp += 2;
            stamp = self.last_stamp;
            claims.stamps[index as usize] = stamp;
        } else if free == owned {
            self.pushed.push(block);
        }
        if let (0, Some(class)) = (free & (free - 1), class) {
            self.close_first(class);
        }
        self.live[lifetime as usize] += 1;
        Slot { block, index, offset: offset + index * stride, stamp }
    }
}

impl Store {
    pub fn len(&self) -> usize {
        self.slots.live.iter().sum()
    }

    #[inline]
    pub fn is_live(&self, slot: Slot) -> bool {
        let (slots, block, stamp) = (&self.slots, slot.block as usize, slot.stamp);
        match slot.lifetime() {
            Lifetime::Frame => stamp == slots.frame_stamp(),
            Lifetime::UntilRemoved => {
                stamp > slots.newest_dead[block]
                    || slots.claims[block].stamps.get(slot.index as usize) == Some(&stamp)
            }
        }
    }

    /// Has `fill` write all of a free slot, if a slab has one of `size` bytes, and then takes it.
    /// Nothing reads a free slot and no log names one, so a panic in `fill` does no harm.
    #[inline(always)]
    pub fn take(
        &mut self,
        size: usize,
        lifetime: Lifetime,
        fill: impl FnOnce(&mut [u8]),
    ) -> Option<Slot> {
        let (_, block) = self.slots.by_size.get(size / ROW as usize)?[lifetime as usize];
        let index = self.slots.claims.get(block as usize)?.free.trailing_zeros() % SLAB_SLOTS;
        fill(self.shadow.block_mut(block).bytes_mut(index..index + 1, size));
        self.shadow.mark(block, 0, 1 << index);
        Some(self.slots.claim(block, lifetime))
    }

    /// Adds a slab for values of `size` bytes. There must be room for at least one.
    pub fn add_slab(&mut self, size: u32, lifetime: Lifetime) {
        let stride = size.next_multiple_of(self.alignment);
        let class = self.slots.class_for(size, lifetime);
        // Slabs grow with their class, so that a size with few values holds little room idle.
        let wanted = (self.slots.classes[class as usize].slots / 2).clamp(1, SLAB_SLOTS);
        let slots = wanted.min(self.space.longest_hole() / stride);
        let request = Request::new(u64::from(slots * stride));
        let geometry = Geometry { offset: 0, stride, size, slots };
        let block = self.add_block(request, geometry, slots, lifetime);
        self.slots.claims[block as usize].class = Some(class);
        self.slots.classes[class as usize].slots += slots;
        self.slots.open(class, block);
        self.searched.clear();
    }

    /// Adds an empty array, whose offset in `geometry` is filled in. There must be room for
    /// `request`.
    pub fn add_array(&mut self, request: Request, geometry: Geometry, lifetime: Lifetime) -> Slot {
        let block = self.add_block(request, geometry, 1, lifetime);
        self.shadow.set_len(block, 0);
        self.slots.claim(block, lifetime)
    }

    /// Like [`add_array`](Self::add_array), in a block that the last frame pushed, if one suits.
    /// Past its length, it holds that frame's elements.
    pub fn reuse_array(&mut self, request: Request, geometry: Geometry) -> Option<Slot> {
        let kind = (geometry, u32::try_from(request.reach).ok()?);
        let Slots { idle_arrays, claims, .. } = &mut self.slots;
        let next = idle_arrays.partition_point(|idle| (idle.0, idle.1.is_some()) < (kind, true));
        let (_, block) = idle_arrays.get_mut(next).filter(|idle| idle.0 == kind)?;
        let block =
            block.take_if(|id| claims[*id as usize].offset.is_multiple_of(request.align))?;
        Some(self.slots.claim(block, Lifetime::Frame))
    }

    /// Counts the slots of a pushed array as values of their own.
    pub fn count_as_pushes(&mut self, values: usize) {
        let live = &mut self.slots.live[Lifetime::Frame as usize];
        *live = *live - 1 + values;
    }

    /// Kills a live, lasting value. Its slot is left alone until the frame ends.
    #[inline]
    pub fn remove(&mut self, slot: Slot) {
        let (slots, block) = (&mut self.slots, slot.block as usize);
        slots.claims[block].stamps[slot.index as usize] = VACANT;
        slots.newest_dead[block] = slots.newest_dead[block].max(slot.stamp);
        slots.removed.push((slot.block, slot.index));
        slots.live[Lifetime::UntilRemoved as usize] -= 1;
    }

    /// Kills every value. Their slots are left alone until the frame ends.
    pub fn remove_all(&mut self) {
        let slots = &mut self.slots;
        for (claims, block) in slots.claims.iter_mut().zip(0..) {
            for (stamp, index) in claims.stamps.iter_mut().zip(0..) {
                if std::mem::replace(stamp, VACANT) != VACANT {
                    slots.removed.push((block, index));
                }
            }
        }
        let pushed = slots.pushed.iter().map(|&block| &slots.claims[block as usize]);
        slots.cleared = pushed.map(|claims| claims.owned & !claims.free).collect();
        slots.newest_dead.fill(slots.last_stamp);
        slots.frames += 1;
        slots.live = [0; 2];
    }

    /// Frees the slots that were removed or pushed this frame.
    pub(super) fn free_finished_slots(&mut self) {
        self.release_idle_arrays();
        while let Some((block, index)) = self.slots.removed.pop() {
            self.shadow.forget(block, index..index + 1);
            if self.free(block, 1 << index).is_none() {
                self.give_up(block, 1);
            }
        }
        while let Some(block) = self.slots.pushed.pop() {
            let Claims { owned, reach, .. } = self.slots.claims[block as usize];
            let geometry = Geometry { offset: 0, ..self.shadow.block(block).geometry };
            self.shadow.forget(block, 0..geometry.slots);
            if self.free(block, owned).is_none() {
                self.shadow.set_len(block, 0);
                self.slots.idle_arrays.push(((geometry, reach), Some(block)));
            }
        }
        self.slots.idle_arrays.sort_unstable();
        self.slots.cleared.clear();
        self.slots.frames += 1;
        self.slots.live[Lifetime::Frame as usize] = 0;
    }

    /// Returns the class of a slab. One that empties stays in it: only a shortage of room breaks
    /// it up.
    #[inline]
    fn free(&mut self, block: u32, slots: u64) -> Option<u32> {
        self.searched.clear();
        let claims = &mut self.slots.claims[block as usize];
        let was_full = claims.free == 0;
        claims.free |= slots;
        let class = claims.class?;
        if was_full {
            self.slots.open(class, block);
        }
        Some(class)
    }

    fn add_block(
        &mut self,
        request: Request,
        geometry: Geometry,
        claims: u32,
        lifetime: Lifetime,
    ) -> u32 {
        let span = self.space.take(request).expect("the caller made room");
        let slots = &mut self.slots;
        let block = slots.unused_blocks.pop().unwrap_or_else(|| {
            slots.claims.push(Claims::default());
            slots.newest_dead.push(VACANT);
            slots.claims.len() as u32 - 1
        });
        let stamps = if lifetime == Lifetime::Frame { 0 } else { claims as usize };
        let owned = u64::MAX >> (SLAB_SLOTS - claims);
        slots.claims[block as usize] = Claims {
            stamps: vec![VACANT; stamps].into(),
            owned,
            free: owned,
            offset: span.start,
            stride: (span.end - span.start) / claims,
            reach: request.reach as u32,
            class: None,
        };
        self.shadow.add_block(block, Geometry { offset: span.start, ..geometry }, span);
        block
    }
}
