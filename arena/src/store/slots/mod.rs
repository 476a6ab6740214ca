//! Who owns each slot, and for how long.

mod census;
mod reclaim;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::bits::runs;
use super::space::Space;
use super::{Geometry, ROW, Request, Shadow, Span};

/// A slab's free slots are the bits of one word.
const SLAB_SLOTS: u32 = u64::BITS;

/// The stamp of a slot that holds no value.
const VACANT: u64 = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lifetime {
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
struct Ledger {
    /// Empty in a block that lives for a frame.
    stamps: Box<[u64]>,
    /// The slots that it has not given up to other blocks.
    owned: u64,
    free: u64,
    offset: u32,
    /// Bytes from one slot to the next.
    stride: u32,
    /// Where the last binding of the block ends, which may be beyond the block.
    reach: u32,
    /// None for an array.
    pool: Option<u32>,
}

impl Ledger {
    fn spans(&self, slots: u64) -> impl Iterator<Item = Span> + use<> {
        let (offset, stride) = (self.offset, self.stride);
        runs(slots).map(move |run| offset + run.start * stride..offset + run.end * stride)
    }
}

/// The slabs of one size and lifetime.
#[derive(Debug, Default)]
struct Pool {
    /// Offset and block of each slab with a free slot. Filling the lowest first lets the tail of
    /// the buffer drain.
    open: BinaryHeap<Reverse<(u32, u32)>>,
    slots: u32,
}

#[cold]
fn close_first(open: &mut BinaryHeap<Reverse<(u32, u32)>>) {
    open.pop();
}

#[derive(Debug)]
pub(crate) struct Slots {
    pub space: Space,
    alignment: u32,
    /// By block.
    ledgers: Vec<Ledger>,
    /// By block, the newest stamp that was ever removed from it. Any newer one is live, which spares
    /// most checks the cache miss of reading a ledger's stamps.
    newest_dead: Vec<u64>,
    unused_blocks: Vec<u32>,
    pools: Vec<Pool>,
    /// Indices into `pools`, by size in rows and then by lifetime.
    pool_table: Vec<[u32; 2]>,
    /// Block and index of each slot that was removed this frame, and may still be drawn.
    removed: Vec<(u32, u32)>,
    /// The blocks that hold this frame's pushes.
    pushed: Vec<u32>,
    /// For the first blocks in `pushed`, the slots whose values ended early, in a `clear`.
    cleared: Vec<u64>,
    last_stamp: u64,
    frame_stamp: u64,
    /// Live values, by lifetime.
    live: [usize; 2],
}

impl Slots {
    pub fn new(alignment: u32, capacity: u32) -> Self {
        let mut space = Space::default();
        space.resize(capacity);
        Self {
            space,
            alignment,
            ledgers: Vec::new(),
            newest_dead: Vec::new(),
            unused_blocks: Vec::new(),
            pools: Vec::new(),
            pool_table: Vec::new(),
            removed: Vec::new(),
            pushed: Vec::new(),
            cleared: Vec::new(),
            last_stamp: VACANT,
            frame_stamp: 1,
            live: [0; 2],
        }
    }

    pub fn alignment(&self) -> u32 {
        self.alignment
    }

    pub fn len(&self) -> usize {
        self.live.iter().sum()
    }

    #[inline]
    pub fn is_live(&self, slot: Slot) -> bool {
        let (block, stamp) = (slot.block as usize, slot.stamp);
        match slot.lifetime() {
            Lifetime::Frame => stamp == self.frame_stamp,
            Lifetime::UntilRemoved => {
                stamp > self.newest_dead[block]
                    || self.ledgers[block].stamps.get(slot.index as usize) == Some(&stamp)
            }
        }
    }

    /// Takes a free slot from a slab, if there is one for values of `size` bytes.
    #[inline(always)]
    pub fn take(&mut self, size: usize, lifetime: Lifetime) -> Option<Slot> {
        let pool = self.pool_table.get(size / ROW as usize)?[lifetime as usize];
        let open = &mut self.pools.get_mut(pool as usize)?.open;
        let &Reverse((_, block)) = open.peek()?;
        if self.ledgers[block as usize].free.is_power_of_two() {
            close_first(open);
        }
        Some(self.claim(block, lifetime))
    }

    /// Adds a slab for values of `size` bytes. There must be room for at least one.
    pub fn add_slab(&mut self, shadow: &mut Shadow, size: u32, lifetime: Lifetime) {
        let stride = size.next_multiple_of(self.alignment);
        let pool = self.pool_for(size, lifetime);
        // Slabs grow with their pool, so that a size with few values holds little room idle.
        let wanted = (self.pools[pool as usize].slots / 2).clamp(1, SLAB_SLOTS);
        let slots = wanted.min(self.space.longest_hole() / stride);
        let request = Request::new(u64::from(slots * stride));
        let geometry = Geometry { offset: 0, stride, size, slots };
        let block = self.add_block(shadow, request, geometry, slots, lifetime);

        let ledger = &mut self.ledgers[block as usize];
        ledger.pool = Some(pool);
        self.pools[pool as usize].slots += slots;
        self.pools[pool as usize].open.push(Reverse((ledger.offset, block)));
    }

    /// Adds an array, whose offset in `geometry` is filled in. There must be room for `request`.
    pub fn add_array(
        &mut self,
        shadow: &mut Shadow,
        request: Request,
        geometry: Geometry,
        lifetime: Lifetime,
    ) -> Slot {
        let block = self.add_block(shadow, request, geometry, 1, lifetime);
        self.claim(block, lifetime)
    }

    /// Counts the slots of a pushed array as values of their own.
    pub fn count_as_pushes(&mut self, values: usize) {
        let live = &mut self.live[Lifetime::Frame as usize];
        *live = *live - 1 + values;
    }

    /// Kills a live, lasting value. Its slot is left alone until the frame ends.
    #[inline]
    pub fn remove(&mut self, slot: Slot) {
        self.ledgers[slot.block as usize].stamps[slot.index as usize] = VACANT;
        let newest_dead = &mut self.newest_dead[slot.block as usize];
        *newest_dead = (*newest_dead).max(slot.stamp);
        self.removed.push((slot.block, slot.index));
        self.live[Lifetime::UntilRemoved as usize] -= 1;
    }

    /// Kills every value. Their slots are left alone until the frame ends.
    pub fn remove_all(&mut self) {
        for (ledger, block) in self.ledgers.iter_mut().zip(0..) {
            for (stamp, index) in ledger.stamps.iter_mut().zip(0..) {
                if std::mem::replace(stamp, VACANT) != VACANT {
                    self.removed.push((block, index));
                }
            }
        }
        let pushed = self.pushed.iter().map(|&block| &self.ledgers[block as usize]);
        self.cleared = pushed.map(|ledger| ledger.owned & !ledger.free).collect();
        self.newest_dead.fill(self.last_stamp);
        self.frame_stamp += 2;
        self.live = [0; 2];
    }

    /// Frees the slots that were removed or pushed this frame.
    pub fn end_frame(&mut self, shadow: &mut Shadow) {
        while let Some((block, index)) = self.removed.pop() {
            shadow.forget(block, index..index + 1);
            self.free(shadow, block, 1 << index);
        }
        while let Some(block) = self.pushed.pop() {
            shadow.forget(block, 0..shadow.block(block).geometry.slots);
            self.free(shadow, block, self.ledgers[block as usize].owned);
        }
        self.cleared.clear();
        self.frame_stamp += 2;
        self.live[Lifetime::Frame as usize] = 0;
    }

    #[inline(always)]
    fn claim(&mut self, block: u32, lifetime: Lifetime) -> Slot {
        let ledger = &mut self.ledgers[block as usize];
        let index = ledger.free.trailing_zeros();
        let stamp = match lifetime {
            Lifetime::UntilRemoved => {
                self.last_stamp += 2;
                ledger.stamps[index as usize] = self.last_stamp;
                self.last_stamp
            }
            Lifetime::Frame => {
                if ledger.free == ledger.owned {
                    self.pushed.push(block);
                }
                self.frame_stamp
            }
        };
        ledger.free &= ledger.free - 1;
        self.live[lifetime as usize] += 1;
        Slot { block, index, offset: ledger.offset + index * ledger.stride, stamp }
    }

    /// An emptied slab stays in its pool: only a shortage of room breaks it up.
    #[inline]
    fn free(&mut self, shadow: &mut Shadow, block: u32, slots: u64) {
        let ledger = &mut self.ledgers[block as usize];
        let was_full = ledger.free == 0;
        ledger.free |= slots;
        match ledger.pool {
            Some(pool) if was_full => {
                self.pools[pool as usize].open.push(Reverse((ledger.offset, block)));
            }
            Some(_) => {}
            None => self.give_up(shadow, block, slots),
        }
    }

    fn add_block(
        &mut self,
        shadow: &mut Shadow,
        request: Request,
        geometry: Geometry,
        claims: u32,
        lifetime: Lifetime,
    ) -> u32 {
        let span = self.space.take(request).expect("the caller made room");
        let block = self.unused_blocks.pop().unwrap_or_else(|| {
            self.ledgers.push(Ledger::default());
            self.newest_dead.push(VACANT);
            self.ledgers.len() as u32 - 1
        });
        let stamps = if lifetime == Lifetime::Frame { 0 } else { claims as usize };
        let owned = u64::MAX >> (SLAB_SLOTS - claims);
        self.ledgers[block as usize] = Ledger {
            stamps: vec![VACANT; stamps].into(),
            owned,
            free: owned,
            offset: span.start,
            stride: (span.end - span.start) / claims,
            reach: span.start + request.reach as u32,
            pool: None,
        };
        shadow.add_block(block, Geometry { offset: span.start, ..geometry }, span);
        block
    }

    fn pool_for(&mut self, size: u32, lifetime: Lifetime) -> u32 {
        const NO_POOL: u32 = u32::MAX;
        let rows = (size / ROW) as usize;
        if rows >= self.pool_table.len() {
            self.pool_table.resize(rows + 1, [NO_POOL; 2]);
        }
        let pool = &mut self.pool_table[rows][lifetime as usize];
        if *pool == NO_POOL {
            *pool = self.pools.len() as u32;
            self.pools.push(Pool::default());
        }
        *pool
    }
}
