//! Keeping the objects of each key and mesh side by side, while they come and go.
//!
//! A *bin* is a range of places, with its objects at the front and some room behind them. One that
//! is full moves to the end of the array. When the array is full too, or has lost many objects, all
//! bins are laid out afresh. Each of these leaves room in proportion to what it moved, so a change
//! costs a constant on average. None alters the order within a bin.

use std::num::NonZeroU32;
use std::ops::Range;

use super::places::{BLOCK, Occupant, Places, prefetch};
use super::sphere::Sphere;
use crate::plan::masks;
use crate::pool::SlotSet;

/// Room to spare, in a bin and in the array, is this part of what is used. With both, an object
/// takes 24 × (9/8)² bytes, and 8 for its seat: 38 in all, and 44 just before the array shrinks.
const SPARE_PART: u32 = 8;

/// An array is not laid out afresh for the sake of so few places.
const NEGLIGIBLE_PLACES: u32 = 4 * BLOCK as u32;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bin {
    start: u32,
    len: u32,
    room: u32,
    /// How many arrivals it is about to take.
    awaited: u32,
}

impl Bin {
    /// The vacant ones too, so that this outlasts most changes.
    pub fn places(self) -> Range<u32> {
        self.start..self.start + self.room
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    fn needed(self) -> u32 {
        self.len + self.awaited
    }

    /// Where objects come and go at random, a bin's count strays by about its square root. In a
    /// small bin that is more than the spare part.
    fn ample_room(self) -> u32 {
        let needed = self.needed();
        needed + (needed / SPARE_PART).max(2 * needed.saturating_sub(1).isqrt())
    }
}

/// Where the object of a slot is. An `Option` of it is 8 bytes too.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seat {
    pub bin: u32,
    past_place: NonZeroU32,
}

impl Seat {
    #[inline]
    fn new(bin: u32, place: u32) -> Self {
        Self { bin, past_place: NonZeroU32::MIN.saturating_add(place) }
    }

    #[inline]
    fn place(self) -> u32 {
        self.past_place.get() - 1
    }
}

/// An object that has no seat yet.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arrival {
    pub bin: u32,
    pub occupant: Occupant,
}

#[derive(Debug, Default)]
pub(super) struct Bins {
    pub places: Places,
    /// The places that have changed since the GPU's copy last took them, if it has one.
    pub unsent: Option<SlotSet>,
    /// Whether a bin has moved, or become or ceased to be empty, since this was last cleared.
    pub is_rearranged: bool,
    bins: Vec<Bin>,
    /// By the pool's slot.
    seats: Vec<Option<Seat>>,
    objects: u32,
    /// How many bins have any.
    pub filled: usize,
    /// The most objects since the last layout.
    most_objects: u32,
}

impl Bins {
    /// How many objects they hold.
    pub fn len(&self) -> usize {
        self.objects as usize
    }

    pub fn get(&self, bin: u32) -> Bin {
        self.bins[bin as usize]
    }

    /// Returns the number of a new, empty bin.
    pub fn add(&mut self) -> u32 {
        self.bins.push(Bin::default());
        self.bins.len() as u32 - 1
    }

    pub fn cover_slots(&mut self, count: usize) {
        if count > self.seats.capacity() {
            let ample = count + self.seats.len() / SPARE_PART as usize;
            self.seats.reserve_exact(ample - self.seats.len());
        }
        self.seats.resize(self.seats.len().max(count), None);
    }

    /// Follows a pool that has given slots back. Their objects must have been removed.
    pub fn fit_slots(&mut self, count: usize) {
        self.seats.truncate(count);
        if count < self.seats.capacity() / 2 {
            self.seats.shrink_to_fit();
        }
    }

    #[inline(always)]
    pub fn seat(&self, slot: u32) -> Option<Seat> {
        *self.seats.get(slot as usize)?
    }

    pub fn occupant(&self, slot: u32) -> Option<Occupant> {
        self.seat(slot).map(|seat| self.places.get(seat.place()))
    }

    /// Asks for all that changes to `slots` will touch, so that those cache misses overlap.
    pub fn prefetch(&self, slots: &[u32]) {
        let [first, .., last] = *slots else { return };
        if ((last - first) as usize) < 2 * slots.len() {
            // So dense that the hardware does it.
            return;
        }
        slots.iter().filter_map(|&slot| self.seats.get(slot as usize)).for_each(prefetch);
        for seat in slots.iter().filter_map(|&slot| self.seat(slot)) {
            self.places.prefetch(seat.place());
        }
    }

    #[inline(always)]
    pub fn update(&mut self, seat: Seat, bounds: Sphere, layers: u32) {
        if self.unsent.is_some() && self.places.holds(seat.place(), bounds, layers) {
            return;
        }
        self.places.update(seat.place(), bounds, layers);
        self.mark(seat.place());
    }

    /// The last object of its bin takes its place.
    pub fn remove(&mut self, slot: u32) {
        let Some(seat) = self.seats.get_mut(slot as usize).and_then(Option::take) else { return };
        let bin = &mut self.bins[seat.bin as usize];
        bin.len -= 1;
        self.objects -= 1;
        self.is_rearranged |= bin.is_empty();
        self.filled -= usize::from(bin.is_empty());
        let last = bin.start + bin.len;
        if last != seat.place() {
            self.put(seat, self.places.get(last));
        }
        self.places.vacate(last);
        self.mark(last);
    }

    /// Makes room for `arrivals`. If it says no, [`lay_out`](Self::lay_out) must follow.
    pub fn make_room(&mut self, arrivals: &[Arrival]) -> bool {
        for arrival in arrivals {
            self.bins[arrival.bin as usize].awaited += 1;
        }
        let objects = self.objects + arrivals.len() as u32;
        self.most_objects = self.most_objects.max(objects);
        let has_dwindled =
            self.most_objects - objects > (self.most_objects / SPARE_PART).max(NEGLIGIBLE_PLACES);
        !has_dwindled && arrivals.iter().all(|arrival| self.make_room_in(arrival.bin))
    }

    /// Whether a bin will hold an object once the arrivals are seated.
    pub fn is_needed(&self, bin: u32) -> bool {
        self.get(bin).needed() > 0
    }

    /// Keeps only the bins of `order`, and puts and numbers them in that order.
    #[cold]
    pub fn lay_out(&mut self, order: &[u32]) {
        let old_bins: Vec<Bin> = order.iter().map(|&bin| self.get(bin)).collect();
        let room: u32 = old_bins.iter().map(|bin| bin.ample_room()).sum();
        let capacity = room + (room / SPARE_PART).max(NEGLIGIBLE_PLACES);
        let old_places = std::mem::replace(&mut self.places, Places::with_capacity(capacity));
        self.unsent = self.unsent.as_ref().map(|_| SlotSet::default());
        self.most_objects = old_bins.iter().map(|bin| bin.needed()).sum();
        self.is_rearranged = true;
        self.bins = old_bins;
        for number in 0..self.bins.len() as u32 {
            let old = self.give_new_room(number);
            for (from, to) in old.zip(self.get(number).places()) {
                self.put(Seat::new(number, to), old_places.get(from));
            }
        }
    }

    /// There must be room.
    #[inline]
    pub fn insert(&mut self, arrival: Arrival) {
        let bin = &mut self.bins[arrival.bin as usize];
        let seat = Seat::new(arrival.bin, bin.start + bin.len);
        self.is_rearranged |= bin.is_empty();
        self.filled += usize::from(bin.is_empty());
        bin.len += 1;
        bin.awaited -= 1;
        self.objects += 1;
        self.put(seat, arrival.occupant);
    }

    #[inline]
    fn make_room_in(&mut self, number: u32) -> bool {
        let bin = self.get(number);
        if bin.needed() <= bin.room {
            return true;
        }
        if self.places.len() + bin.ample_room() > self.places.capacity() {
            return false;
        }
        let old = self.give_new_room(number);
        for (from, to) in old.zip(self.get(number).places()) {
            self.put(Seat::new(number, to), self.places.get(from));
            self.places.vacate(from);
            self.mark(from);
        }
        self.is_rearranged = true;
        true
    }

    /// Puts a bin at the end of the array, and returns where its objects still are.
    fn give_new_room(&mut self, number: u32) -> Range<u32> {
        let bin = &mut self.bins[number as usize];
        let old = bin.start..bin.start + bin.len;
        bin.room = bin.ample_room();
        bin.start = self.places.extend(bin.room);
        if let Some(unsent) = &mut self.unsent {
            // The GPU may hold an earlier layout's objects there.
            masks(bin.places()).for_each(|(word, mask)| unsent.insert_mask(word * u64::BITS, mask));
        }
        old
    }

    #[inline]
    fn put(&mut self, seat: Seat, occupant: Occupant) {
        self.places.set(seat.place(), occupant);
        self.seats[occupant.slot as usize] = Some(seat);
        self.mark(seat.place());
    }

    #[inline(always)]
    fn mark(&mut self, place: u32) {
        if let Some(unsent) = &mut self.unsent {
            unsent.add(place);
        }
    }
}
