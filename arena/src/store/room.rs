//! Making room, by returning idle blocks and the free slots of slabs to the common space.

use std::cmp::Reverse;

use super::block::Block;
use super::slots::{Claims, Lifetime};
use super::space::Request;
use super::state::Store;
use crate::plan::{Span, merge, runs};

/// Breaking slabs up makes later blocks small, so a buffer grows instead unless at least this
/// share of it is idle in slabs. With doubling, that keeps it within 2.3 times what it holds.
const IDLE_SHARE_DIVISOR: u32 = 8;

/// This few slabs are broken up however little is idle, so that a capacity worked out by hand holds.
const FEW_SLABS: usize = 16;

impl Store {
    /// Frees what it must, least disruptive first, and says what capacity `request` then needs.
    /// None if no capacity up to `ceiling` will do.
    pub fn make_room(&mut self, request: Request, ceiling: u32) -> Option<u32> {
        if !self.space.fits(request) {
            self.release_idle_arrays();
        }
        if !self.space.fits(request) && !self.was_searched(request, ceiling) {
            self.give_up_where(|slab| if slab.free == slab.owned { slab.free } else { 0 });
            if !self.space.fits(request) && self.is_worth_breaking_up() {
                self.break_up_for(request, self.capacity());
            }
            if !self.space.fits(request) && self.space.capacity_for(request) > ceiling.into() {
                self.break_up_for(request, ceiling);
            }
        }
        if self.space.fits(request) {
            return Some(self.capacity());
        }
        let at_the_end = u32::try_from(self.space.capacity_for(request)).ok();
        // A hole may serve once the buffer is long enough for its binding.
        let in_a_hole = || self.space.find(request, ceiling).map(|_| ceiling);
        at_the_end.filter(|&needed| needed <= ceiling).or_else(in_a_hole)
    }

    /// Like [`make_room`](Self::make_room), for `count` lasting values of `size` bytes.
    pub fn make_room_for_values(&mut self, size: u32, count: u64, ceiling: u32) -> Option<u32> {
        let stride = u64::from(size.next_multiple_of(self.alignment));
        if self.shortfall(size, count) > 0 {
            self.release_idle_arrays();
            self.break_up_for(Request::new(stride), self.capacity());
        }
        let shortfall = self.shortfall(size, count);
        if shortfall == 0 {
            return Some(self.capacity());
        }
        let in_tail = u64::from(self.capacity() - self.space.used_end()) / stride;
        let tail = Request::new(stride.saturating_mul(shortfall.saturating_add(in_tail)));
        u32::try_from(self.space.capacity_for(tail)).ok().filter(|&needed| needed <= ceiling)
    }

    /// Frees everything behind the last slot in use, and the memory of slabs that are half empty.
    pub fn release_idle(&mut self) {
        self.apply_logs();
        self.logs.release();
        self.shadow.release_spare();
        self.slots.removed.shrink_to_fit();
        self.release_idle_arrays();
        let is_sparse = |slab: &Claims| slab.free.count_ones() * 2 >= slab.owned.count_ones();
        self.give_up_where(|slab| if is_sparse(slab) { slab.free } else { 0 });
        let capacity = self.capacity();
        let tail =
            self.idle_stretches(u64::MAX, capacity).pop().filter(|tail| tail.end == capacity);
        self.give_up_within(tail.as_slice());
        let blocks = self.slots.forget_last_unused_blocks();
        self.shadow.keep_blocks(blocks);
    }

    pub(super) fn release_idle_arrays(&mut self) {
        while let Some((_, block)) = self.slots.idle_arrays.pop() {
            block.into_iter().for_each(|block| self.give_up(block, 1));
        }
    }

    /// Moves free `slots` to the common space. A block left with none is dropped.
    pub(super) fn give_up(&mut self, block: u32, slots: u64) {
        let claims = &mut self.slots.claims[block as usize];
        for span in claims.spans(slots) {
            self.shadow.cut(span.clone());
            self.space.give(span);
        }
        claims.owned &= !slots;
        claims.free &= !slots;
        if claims.owned == 0 {
            *claims = Claims::default();
            *self.shadow.block_mut(block) = Block::default();
            self.slots.unused_blocks.push(block);
        } else if slots != 0 {
            self.shadow.block_mut(block).give_up(slots);
        }
    }

    /// How many of `count` values would not fit without breaking up a slab. It looks no further
    /// than it must.
    fn shortfall(&mut self, size: u32, count: u64) -> u64 {
        let stride = size.next_multiple_of(self.alignment);
        let class = self.slots.class_for(size, Lifetime::UntilRemoved);
        let slabs = self.slots.classes[class as usize].open.iter();
        let in_slabs = slabs.map(|slab| self.slots.claims[slab.0.1 as usize].free.count_ones());
        let mut room = self.space.lengths_from(stride).map(|len| len / stride).chain(in_slabs);
        room.try_fold(count, |left, room| left.checked_sub(room.into())).unwrap_or(0)
    }

    fn is_worth_breaking_up(&self) -> bool {
        let idle: u32 = self.open().map(|slab| slab.free.count_ones() * slab.stride).sum();
        self.open().count() <= FEW_SLABS || idle >= self.capacity() / IDLE_SHARE_DIVISOR
    }

    /// Frees every idle stretch that would hold `request` in a buffer of `capacity` bytes.
    fn break_up_for(&mut self, request: Request, capacity: u32) {
        if !self.was_searched(request, capacity) {
            let mut stretches = self.idle_stretches(request.len, capacity);
            stretches.retain(|stretch| request.place(stretch, capacity).is_some());
            self.give_up_within(&stretches);
            self.searched.push((request, capacity));
        }
    }

    fn was_searched(&self, request: Request, capacity: u32) -> bool {
        self.searched.iter().any(|&(Request { len, align, reach }, within)| {
            len <= request.len
                && align <= request.align
                && reach <= request.reach
                && within >= capacity
        })
    }

    fn open(&self) -> impl Iterator<Item = &Claims> {
        let slabs = self.slots.classes.iter().flat_map(|class| &class.open);
        slabs.map(|&Reverse((_, block))| &self.slots.claims[block as usize])
    }

    /// Holes and free slots, sorted and joined, as they would be in a buffer of `capacity` bytes.
    /// Slots between two values of their slab join nothing, and count only from `least_len` up.
    fn idle_stretches(&self, least_len: u64, capacity: u32) -> Vec<Span> {
        let mut stretches: Vec<Span> = self.space.holes().collect();
        for slab in self.open() {
            let is_used = |slot: u32| (slab.owned & !slab.free).unbounded_shr(slot) & 1 == 1;
            let useful = runs(slab.free).zip(slab.spans(slab.free)).filter(|(run, span)| {
                span.len() as u64 >= least_len
                    || !is_used(run.start.wrapping_sub(1))
                    || !is_used(run.end)
            });
            stretches.extend(useful.map(|(_, span)| span));
        }
        stretches.push(self.capacity()..capacity);
        merge(&mut stretches, 0);
        stretches
    }

    fn give_up_within(&mut self, stretches: &[Span]) {
        let within = |offset: u32| {
            let next = stretches.partition_point(|stretch| stretch.end <= offset);
            stretches.get(next).is_some_and(|stretch| stretch.contains(&offset))
        };
        if !stretches.is_empty() {
            self.give_up_where(|slab| {
                let chosen =
                    runs(slab.free).filter(|run| within(slab.offset + run.start * slab.stride));
                chosen.flatten().fold(0, |slots, slot| slots | 1 << slot)
            });
        }
    }

    fn give_up_where(&mut self, choose: impl Fn(&Claims) -> u64) {
        for class in 0..self.slots.classes.len() {
            let mut open = std::mem::take(&mut self.slots.classes[class].open);
            open.retain(|&Reverse((_, block))| {
                let slots = choose(&self.slots.claims[block as usize]);
                self.slots.classes[class].slots -= slots.count_ones();
                self.give_up(block, slots);
                self.slots.claims[block as usize].free != 0
            });
            self.slots.classes[class].open = open;
            self.slots.note_first_open(class as u32);
        }
    }
}
