//! A pool's objects by key and mesh, kept up from its changes.

use std::any::type_name;
use std::collections::BTreeMap;

use super::bins::{Arrival, Bins};
use super::drawable::Drawable;
use super::mesh::Mesh;
use super::places::Occupant;
use super::sphere::Sphere;
use crate::error::{Error, Result};
use crate::plan::ones;
use crate::pool::{Id, Pool, SlotSet};

/// Changes are taken in about so many at a time: more than a core has misses in flight.
const BATCH: usize = u64::BITS as usize;

/// Memory for so many is always kept.
const FEW_ARRIVALS: usize = 256;

/// So many bins may be empty, and as many more as have objects.
const FEW_EMPTY_BINS: usize = 64;

/// What the objects of a bin share. Draws follow its order.
pub(super) type Label<K> = (K, Id<Mesh>);

pub(super) struct Index<K> {
    pub bins: Bins,
    /// The number of each bin. An empty one stays while those are few, since it may fill again.
    pub numbers: BTreeMap<Label<K>, u32>,
    /// By the bin's number.
    labels: Vec<Label<K>>,
    /// Empty bins that any label may take, with their room.
    unlabelled: Vec<u32>,
    /// Seated together, so that a bin grows once however many it gains. Kept for its memory.
    arrivals: Vec<Arrival>,
}

impl<K: Copy + Ord> Index<K> {
    pub fn new() -> Self {
        let (bins, numbers) = (Bins::default(), BTreeMap::new());
        Self { bins, numbers, labels: Vec::new(), unlabelled: Vec::new(), arrivals: Vec::new() }
    }

    /// Every bin's number is below this.
    pub fn bin_count(&self) -> usize {
        self.labels.len()
    }

    /// Takes in the `changed` slots of `pool`. After an error or a panic it is sound but behind,
    /// and catches up when it is given those slots again.
    pub fn update<T: Drawable<Key = K>>(
        &mut self,
        pool: &Pool<T>,
        changed: &SlotSet,
    ) -> Result<()> {
        if changed.first().is_none() {
            return Ok(());
        }
        self.bins.cover_slots(pool.slot_count());
        self.arrivals.clear();
        let (mut batch, mut len) = ([0; 2 * BATCH], 0);
        for (first, mask) in changed.masks() {
            for bit in ones(mask) {
                batch[len] = first + bit;
                len += 1;
            }
            if len >= BATCH {
                self.take_in(pool, &batch[..std::mem::take(&mut len)])?;
            }
        }
        self.take_in(pool, &batch[..len])?;

        self.bins.fit_slots(pool.slot_count());
        let had_room = self.bins.make_room(&self.arrivals);
        if !had_room {
            self.lay_out();
        }
        self.arrivals.iter().for_each(|&arrival| self.bins.insert(arrival));
        if self.numbers.len() > 2 * self.bins.filled + FEW_EMPTY_BINS {
            self.unlabel_empty_bins();
        }
        // After a burst, it would take nearly as much memory as the bins do.
        let ample = (4 * self.arrivals.len()).max(pool.len() / 16).max(FEW_ARRIVALS);
        if !had_room || self.arrivals.capacity() > ample {
            self.arrivals = Vec::new();
        }
        Ok(())
    }

    fn take_in<T: Drawable<Key = K>>(&mut self, pool: &Pool<T>, slots: &[u32]) -> Result<()> {
        self.bins.prefetch(slots);
        for &slot in slots {
            // One whose owners are gone has a value, but no id.
            let Some(object) = pool.id_at(slot).and(pool.at(slot)) else {
                self.bins.remove(slot);
                continue;
            };
            let (label, bounds, layers) =
                ((object.key(), object.mesh()), object.bounds(), object.layers());
            if !bounds.is_valid() {
                return Err(refuse_bounds::<T>(slot, bounds));
            }
            match self.bins.seat(slot) {
                Some(seat) if self.labels[seat.bin as usize] == label => {
                    self.bins.update(seat, bounds, layers);
                }
                _ => self.regroup(label, Occupant { bounds, layers, slot }),
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn regroup(&mut self, label: Label<K>, occupant: Occupant) {
        let bin = *self.numbers.entry(label).or_insert_with(|| {
            let bin = self.unlabelled.pop().unwrap_or_else(|| {
                self.labels.push(label);
                self.bins.add()
            });
            self.labels[bin as usize] = label;
            bin
        });
        self.bins.remove(occupant.slot);
        self.arrivals.push(Arrival { bin, occupant });
    }

    /// Meshes that are streamed in and out would leave ever more, and each costs the GPU's every job.
    #[cold]
    fn unlabel_empty_bins(&mut self) {
        self.numbers.retain(|_, &mut bin| {
            let is_needed = self.bins.is_needed(bin);
            self.unlabelled.extend((!is_needed).then_some(bin));
            is_needed
        });
    }

    /// Drops the empty bins, and puts the others in draw order.
    #[cold]
    fn lay_out(&mut self) {
        let mut new_numbers = vec![0; self.labels.len()];
        let mut order = Vec::new();
        self.unlabel_empty_bins();
        for bin in self.numbers.values_mut() {
            new_numbers[*bin as usize] = order.len() as u32;
            order.push(*bin);
            *bin = new_numbers[*bin as usize];
        }
        for arrival in &mut self.arrivals {
            arrival.bin = new_numbers[arrival.bin as usize];
        }
        (self.labels, self.unlabelled) = (self.numbers.keys().copied().collect(), Vec::new());
        self.bins.lay_out(&order);
    }
}

#[cold]
fn refuse_bounds<T>(index: u32, Sphere { center, radius }: Sphere) -> Error {
    let bounds = format!("the centre {center:?} and the radius {radius}").into();
    Error::BadBounds { pool: type_name::<T>(), index, bounds }
}
