//! Issuing ids, and telling the live ones from all others.
//!
//! An id is a slot, a generation and a number. A slot that has used up its generations starts them
//! again under a number that it has never had, so the pool need not grow and no id returns.

use super::id::{INDEX_BITS, Id};
use super::identity::Identity;
use super::slot_set::SlotSet;

/// The generation of a slot that waits for another number. No id has it.
const USED_UP: u16 = u16::MAX;

#[derive(Debug)]
pub(super) struct Generations {
    /// For a slot with a value, the generation of its id. For a vacant one, that of its next id,
    /// which nobody holds yet. So one comparison checks an id, in a table small enough for the cache.
    by_slot: Vec<u16>,
    /// The number of each of the first slots. All others have the current one, so this is empty
    /// in a young pool, and in one that is refilled whole.
    numbers: Vec<u32>,
    current: Identity,
    earlier: Vec<Identity>,
    /// Where a new slot starts: past the ids of the slots that were given back.
    start: u16,
    /// The slots that can take a value.
    vacant: SlotSet,
    vacant_count: usize,
    /// No slot below this is in `vacant`.
    lowest_vacant: u32,
    /// The slots that wait for another number, and how many may.
    idle: Vec<u32>,
    most_idle: usize,
}

impl Generations {
    pub fn new() -> Self {
        let current = Identity::take();
        Self {
            by_slot: Vec::new(),
            numbers: Vec::new(),
            current,
            earlier: Vec::new(),
            start: current.first_generation,
            vacant: SlotSet::default(),
            vacant_count: 0,
            lowest_vacant: 0,
            idle: Vec::new(),
            most_idle: 0,
        }
    }

    /// The pool's first, which names it for life.
    pub fn identity(&self) -> Identity {
        *self.earlier.first().unwrap_or(&self.current)
    }

    /// Tells whether an id is live. It holds all that it needs, so that a loop reloads nothing.
    #[inline(always)]
    pub fn checker<T>(&self) -> impl Fn(Id<T>) -> bool {
        let (current, numbers, by_slot) =
            (self.current.number, &self.numbers[..], &self.by_slot[..]);
        move |id| {
            let index = id.index() as usize;
            id.pool() == number_of(index, numbers, current)
                && by_slot.get(index) == Some(&id.generation())
        }
    }

    pub fn issued<T>(&self, id: Id<T>) -> bool {
        let mut held = self.earlier.iter().chain([&self.current]);
        held.any(|held| id.pool() == held.number && id.generation() >= held.first_generation)
    }

    #[inline]
    pub fn id<T>(&self, index: u32) -> Id<T> {
        Id::new(index, self.by_slot[index as usize], self.number(index))
    }

    pub fn reserve(&mut self, additional: usize) {
        self.by_slot.reserve(additional);
    }

    /// Takes the lowest vacant slot, so that values gather at the front. If none is, it adds one.
    #[inline]
    pub fn take_slot(&mut self) -> u32 {
        if self.vacant_count == 0 {
            return self.add_slot();
        }
        let index = self.vacant.first_from(self.lowest_vacant).expect("they were counted");
        self.vacant.remove(index);
        (self.vacant_count, self.lowest_vacant) = (self.vacant_count - 1, index);
        index
    }

    /// Kills a slot's id, and makes the slot vacant.
    #[inline]
    pub fn release(&mut self, index: u32) {
        let generation = &mut self.by_slot[index as usize];
        *generation += 1;
        if *generation == USED_UP { self.wear_out(index) } else { self.offer(index) }
    }

    /// Gives back the slots from `count` on, none of which has a value.
    pub fn truncate(&mut self, count: u32) {
        self.start = self.newest_from(count);
        self.by_slot.truncate(count as usize);
        self.numbers.truncate(count as usize);
        self.idle.retain(|&index| index < count);
        self.vacant.shrink_to(count);
        self.vacant_count = self.vacant.len();
        if self.start == USED_UP {
            self.replace_number();
        }
        self.by_slot.shrink_to_fit();
        self.numbers.shrink_to_fit();
    }

    #[inline]
    fn number(&self, index: u32) -> u32 {
        number_of(index as usize, &self.numbers, self.current.number)
    }

    /// No id under the current number, of the slot `first` or a later one, is newer than this.
    fn newest_from(&self, first: u32) -> u16 {
        let slots = first..self.by_slot.len() as u32;
        let current = slots.filter(|&index| self.number(index) == self.current.number);
        current.map(|index| self.by_slot[index as usize]).fold(self.start, u16::max)
    }

    #[inline]
    fn add_slot(&mut self) -> u32 {
        let index = self.by_slot.len() as u32;
        assert!(index < 1 << INDEX_BITS, "{index} slots are the most that a pool can have");
        self.by_slot.push(self.start);
        self.vacant.make_room(index);
        index
    }

    #[inline]
    fn offer(&mut self, index: u32) {
        self.vacant.insert(index);
        self.lowest_vacant = self.lowest_vacant.min(index);
        self.vacant_count += 1;
    }

    #[cold]
    fn wear_out(&mut self, index: u32) {
        if self.number(index) != self.current.number {
            return self.renumber(index);
        }
        self.idle.push(index);
        if self.idle.len() > self.most_idle {
            self.replace_number();
        }
    }

    fn replace_number(&mut self) {
        let (next, most_idle) = Identity::take_another();
        self.numbers.resize(self.by_slot.len(), self.current.number);
        self.earlier.push(self.current);
        (self.current, self.start, self.most_idle) = (next, next.first_generation, most_idle);
        while let Some(index) = self.idle.pop() {
            self.renumber(index);
        }
    }

    /// Moves a slot that is used up from an earlier number to the current one.
    fn renumber(&mut self, index: u32) {
        self.numbers[index as usize] = self.current.number;
        self.by_slot[index as usize] = self.current.first_generation;
        while self.numbers.pop_if(|number| *number == self.current.number).is_some() {}
        self.offer(index);
    }
}

#[inline(always)]
fn number_of(index: usize, numbers: &[u32], current: u32) -> u32 {
    // As a branch that is seldom taken, this costs a list of ids less than as a conditional move.
    if branches::unlikely(index < numbers.len()) { numbers[index] } else { current }
}

impl Drop for Generations {
    fn drop(&mut self) {
        self.current.give_back(self.newest_from(0));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn refill(generations: &mut Generations, count: usize) -> Vec<Id<()>> {
        let slots: Vec<_> = (0..count).map(|_| generations.take_slot()).collect();
        let ids = slots.iter().map(|&index| generations.id(index)).collect();
        slots.into_iter().for_each(|index| generations.release(index));
        ids
    }

    #[test]
    fn a_pool_that_is_refilled_whole_takes_one_number_a_round_and_no_table_of_them() {
        let mut generations = Generations::new();
        for _ in 0..=USED_UP - generations.start {
            refill(&mut generations, 3);
        }
        assert_eq!((generations.earlier.len(), generations.numbers.len()), (1, 0));
    }

    #[test]
    fn when_numbers_are_scarce_several_slots_use_up_each() {
        let mut generations = Generations::new();
        (generations.most_idle, generations.start) = (2, USED_UP - 10);
        let ids: HashSet<_> = (0..30).flat_map(|_| refill(&mut generations, 1)).collect();
        assert_eq!((ids.len(), generations.by_slot.len(), generations.earlier.len()), (30, 3, 1));
        assert!(refill(&mut generations, 3).iter().all(|id| id.index() < 3 && !ids.contains(id)));
    }

    #[test]
    fn an_idle_slot_that_is_given_back_comes_again_under_another_number() {
        let mut generations = Generations::new();
        (generations.most_idle, generations.start) = (2, USED_UP - 1);
        let old = refill(&mut generations, 2);
        generations.truncate(1);
        let new = refill(&mut generations, 2);
        assert!(
            old.iter()
                .zip(new)
                .all(|(old, new)| { old.index() == new.index() && old.pool() != new.pool() })
        );
    }
}
