//! What drawing a view comes to: its list of objects, and a few draws of it.

use std::cmp::Reverse;
use std::ops::Range;

use super::masks::Masks;
use super::mesh::Geometry;
use super::places::{BLOCK, Places};
use super::table::{MultiDraw, Table};
use super::view::View;
use crate::plan::ones;

#[derive(Clone, Debug)]
pub(crate) struct Step<K> {
    pub key: K,
    pub call: Call,
}

#[derive(Clone, Debug)]
pub(crate) enum Call {
    /// Of these positions in the view's list.
    Direct(Geometry, Range<u32>),
    Indirect(MultiDraw),
}

/// Sorts from back to front, and what is equally far as it would be drawn unsorted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Ranked {
    depth: Reverse<u32>,
    turn: u32,
    place: u32,
}

/// Culls on the CPU. It holds only memory.
#[derive(Debug, Default)]
pub(super) struct Lister {
    masks: Masks,
    ranked: Vec<Ranked>,
    most_sorted: usize,
}

impl Lister {
    /// Adds the slots of what `view` sees to `log`, and the steps that draw them.
    pub fn list<K: Copy + Ord>(
        &mut self,
        places: &Places,
        table: &Table<K>,
        view: &View,
        log: &mut Vec<u32>,
        steps: &mut Vec<Step<K>>,
    ) {
        self.masks.cull(places, view, table.levels);
        if let Some(eye) = view.eye.filter(|_| table.levels > 1) {
            table.ladders().for_each(|ladder| self.masks.choose_levels(places, ladder, eye));
        }
        match view.eye.filter(|_| view.is_back_to_front) {
            Some(eye) => self.list_back_to_front(places, table, eye, log, steps),
            None => self.list_by_key(places, table, log, steps),
        }
    }

    /// The most objects that one view has sorted since the last call.
    pub fn take_most_sorted(&mut self) -> usize {
        std::mem::take(&mut self.most_sorted)
    }

    pub fn room_to_sort(&self) -> usize {
        self.ranked.capacity()
    }

    fn list_by_key<K: Copy>(
        &self,
        places: &Places,
        table: &Table<K>,
        log: &mut Vec<u32>,
        steps: &mut Vec<Step<K>>,
    ) {
        let first = log.len();
        for turn in &table.order {
            let (draw, start) = (&table.draws[turn.draw as usize], (log.len() - first) as u32);
            for (block, seen) in self.masks.seen(turn.level, draw.places()) {
                gather(&places.slots[block], seen, log);
            }
            let listed = start..(log.len() - first) as u32;
            if !listed.is_empty() {
                steps.push(Step { key: turn.key, call: Call::Direct(draw.geometry, listed) });
            }
        }
    }

    fn list_back_to_front<K: Copy>(
        &mut self,
        places: &Places,
        table: &Table<K>,
        eye: [f32; 3],
        log: &mut Vec<u32>,
        steps: &mut Vec<Step<K>>,
    ) {
        self.ranked.clear();
        for (number, turn) in (0..).zip(&table.order) {
            for (block, seen) in
                self.masks.seen(turn.level, table.draws[turn.draw as usize].places())
            {
                self.ranked.extend(ones(seen).map(|bit| {
                    let place = (block * BLOCK) as u32 + bit;
                    Ranked {
                        depth: Reverse(places.get(place).bounds.depth(eye)),
                        turn: number,
                        place,
                    }
                }));
            }
        }
        self.ranked.sort_unstable();
        self.most_sorted = self.most_sorted.max(self.ranked.len());
        let first = log.len();
        for run in self.ranked.chunk_by(|a, b| a.turn == b.turn) {
            let (turn, start) = (table.order[run[0].turn as usize], (log.len() - first) as u32);
            log.extend(run.iter().map(|ranked| places.get(ranked.place).slot));
            let geometry = table.draws[turn.draw as usize].geometry;
            steps.push(Step {
                key: turn.key,
                call: Call::Direct(geometry, start..(log.len() - first) as u32),
            });
        }
    }
}

/// Counting first lets the loop run with no check of the log's capacity.
#[inline]
fn gather(slots: &[u32; BLOCK], mut seen: u64, log: &mut Vec<u32>) {
    log.extend((0..seen.count_ones()).map(move |_| {
        let lowest = seen.trailing_zeros() as usize;
        seen &= seen - 1;
        slots[lowest % BLOCK]
    }));
}
