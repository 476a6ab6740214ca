//! Returning the free slots of slabs to the common space, so that other sizes can use them.

use std::cmp::Reverse;

use super::{Ledger, Lifetime, Slots};
use crate::store::bits::runs;
use crate::store::{Request, Shadow, Span, merge};

/// Breaking slabs up makes later blocks small, so a buffer grows instead unless at least this
/// share of it is idle in slabs. With doubling, that keeps it within 2.3 times what it holds.
const IDLE_SHARE_DIVISOR: u32 = 8;

/// This few slabs are broken up however little is idle, so that a capacity worked out by hand holds.
const FEW_SLABS: usize = 16;

impl Slots {
    pub fn release_empty_slabs(&mut self, shadow: &mut Shadow) {
        self.give_up_where(
            shadow,
            |ledger| if ledger.free == ledger.owned { ledger.free } else { 0 },
        );
    }

    pub fn worth_breaking_up(&self) -> bool {
        let idle: u32 = self.open().map(|slab| slab.free.count_ones() * slab.stride).sum();
        self.open().count() <= FEW_SLABS || idle >= self.space.capacity() / IDLE_SHARE_DIVISOR
    }

    /// Frees every idle stretch that would hold `request` in a buffer of `capacity` bytes,
    /// and says whether there was one.
    pub fn break_up_for(&mut self, shadow: &mut Shadow, request: Request, capacity: u32) -> bool {
        let mut stretches = self.idle_stretches(capacity);
        stretches.retain(|stretch| request.place(stretch, capacity).is_some());
        self.give_up_within(shadow, &stretches);
        !stretches.is_empty()
    }

    /// Frees everything behind the last slot in use.
    pub fn release_tail(&mut self, shadow: &mut Shadow) {
        let capacity = self.space.capacity();
        let tail = self.idle_stretches(capacity).pop().filter(|tail| tail.end == capacity);
        self.give_up_within(shadow, tail.as_slice());
        self.removed.shrink_to_fit();
    }

    /// How many more lasting values of `size` bytes fit, without breaking up a slab.
    pub fn room_for(&mut self, size: u32) -> u64 {
        let stride = size.next_multiple_of(self.alignment);
        let pool = Some(self.pool_for(size, Lifetime::UntilRemoved));
        let in_slabs =
            self.open().filter(|slab| slab.pool == pool).map(|slab| slab.free.count_ones());
        let in_holes = self.space.holes().map(|hole| (hole.end - hole.start) / stride);
        in_slabs.chain(in_holes).map(u64::from).sum()
    }

    /// Moves free `slots` to the common space. A block left with none is dropped.
    pub(super) fn give_up(&mut self, shadow: &mut Shadow, block: u32, slots: u64) {
        let ledger = &mut self.ledgers[block as usize];
        for span in ledger.spans(slots) {
            shadow.cut(span.clone());
            self.space.give(span);
        }
        ledger.owned &= !slots;
        ledger.free &= !slots;
        if ledger.owned == 0 {
            *ledger = Ledger::default();
            shadow.drop_block(block);
            self.unused_blocks.push(block);
        }
    }

    fn open(&self) -> impl Iterator<Item = &Ledger> {
        let slabs = self.pools.iter().flat_map(|pool| &pool.open);
        slabs.map(|&Reverse((_, block))| &self.ledgers[block as usize])
    }

    /// Holes and free slots, sorted and joined, as they would be in a buffer of `capacity` bytes.
    fn idle_stretches(&self, capacity: u32) -> Vec<Span> {
        let free_slots = self.open().flat_map(|slab| slab.spans(slab.free));
        let mut stretches: Vec<Span> = self.space.holes().chain(free_slots).collect();
        stretches.push(self.space.capacity()..capacity);
        merge(&mut stretches, 0);
        stretches
    }

    fn give_up_within(&mut self, shadow: &mut Shadow, stretches: &[Span]) {
        let within = |offset: u32| {
            let next = stretches.partition_point(|stretch| stretch.end <= offset);
            stretches.get(next).is_some_and(|stretch| stretch.contains(&offset))
        };
        self.give_up_where(shadow, |slab| {
            let chosen =
                runs(slab.free).filter(|run| within(slab.offset + run.start * slab.stride));
            chosen.flatten().fold(0, |slots, slot| slots | 1 << slot)
        });
    }

    fn give_up_where(&mut self, shadow: &mut Shadow, choose: impl Fn(&Ledger) -> u64) {
        for pool in 0..self.pools.len() {
            let mut open = std::mem::take(&mut self.pools[pool].open);
            open.retain(|&Reverse((_, block))| {
                let slots = choose(&self.ledgers[block as usize]);
                self.pools[pool].slots -= slots.count_ones();
                self.give_up(shadow, block, slots);
                self.ledgers[block as usize].free != 0
            });
            self.pools[pool].open = open;
        }
    }
}
