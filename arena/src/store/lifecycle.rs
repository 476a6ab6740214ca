//! Taking slots, and freeing them.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::block::Geometry;
use super::slots::{Claims, Lifetime, SLAB_SLOTS, Slot, Slots, VACANT};
use super::space::Request;
use super::state::Store;
use crate::plan::{ROW, Span, merge};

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
                    || slots.claims.get(block).and_then(|it| it.stamps.get(slot.index as usize))
                        == Some(&stamp)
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
        // A free slot may have been sent along with its neighbours.
        self.shadow.mark(block, 0, 1 << index).word_mut(0).flushed &= !(1 << index);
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
        slots.expire_pushes();
        slots.live = [0; 2];
    }

    /// Frees the slots that were removed or pushed this frame.
    pub(super) fn free_finished_slots(&mut self) {
        self.release_idle_arrays();
        while let Some((block, index)) = self.slots.removed.pop() {
            let slots = self.hold_pinned(block, 1 << index);
            self.forget_unless_held(block, index..index + 1);
            if slots != 0 && self.free(block, slots).is_none() {
                self.give_up(block, 1);
            }
        }
        while let Some(block) = self.slots.pushed.pop() {
            let Claims { owned, held, reach, .. } = self.slots.claims[block as usize];
            let geometry = Geometry { offset: 0, ..self.shadow.block(block).geometry };
            let slots = self.hold_pinned(block, owned & !held);
            self.forget_unless_held(block, 0..geometry.slots);
            if slots != 0 && self.free(block, slots).is_none() {
                self.shadow.set_len(block, 0);
                self.slots.idle_arrays.push(((geometry, reach), Some(block)));
            }
        }
        self.slots.idle_arrays.sort_unstable();
        self.slots.cleared.clear();
        self.slots.expire_pushes();
    }

    /// Keeps the room of a live value from any other, until it is gone and the buffer replaced.
    pub fn pin(&self, slot: Slot) {
        let claims = &self.slots.claims[slot.block as usize];
        let bit = if claims.class.is_some() { 1 << slot.index } else { 1 };
        if claims.pinned.load(Relaxed) & bit == 0 {
            claims.pinned.fetch_or(bit, Relaxed);
        }
    }

    pub fn held_bytes(&self) -> u32 {
        self.slots.held_bytes
    }

    /// Where the slots are that wait for the buffer to be replaced.
    pub fn held_spans(&self) -> Vec<Span> {
        let mut spans = Vec::from_iter(self.slots.claims.iter().flat_map(|it| it.spans(it.held)));
        merge(&mut spans, 0);
        spans
    }

    pub fn free_held(&mut self) {
        for block in 0..self.slots.claims.len() as u32 {
            let claims = &mut self.slots.claims[block as usize];
            // A live value stays pinned, since the old buffer may outlast it.
            let held = std::mem::take(&mut claims.held);
            *claims.pinned.get_mut() &= !held;
            if held != 0 && self.free(block, held).is_none() {
                self.give_up(block, 1);
            }
        }
        self.slots.held_bytes = 0;
    }

    /// Holds those of the dead `slots` that are pinned, and returns the rest.
    #[inline]
    fn hold_pinned(&mut self, block: u32, slots: u64) -> u64 {
        let claims = &mut self.slots.claims[block as usize];
        let held = slots & *claims.pinned.get_mut();
        claims.held |= held;
        self.slots.held_bytes += held.count_ones() * claims.stride;
        slots & !held
    }

    /// A held slot is still shown, so its last bytes must arrive even if their frame was abandoned.
    #[inline]
    fn forget_unless_held(&mut self, block: u32, slots: Range<u32>) {
        let Claims { held, class, .. } = self.slots.claims[block as usize];
        if class.is_some() || held == 0 {
            self.shadow.forget(block, slots, held);
        }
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
            slots.newest_dead.resize(slots.newest_dead.len().max(slots.claims.len()), VACANT);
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
            ..Claims::default()
        };
        self.shadow.add_block(block, Geometry { offset: span.start, ..geometry }, span);
        block
    }
}
