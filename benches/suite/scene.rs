//! An application's objects, and which of them change each frame.

use crate::objects::Object;

/// How many neighbours change together in [`Pattern::Clustered`].
const CLUSTER: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pattern {
    /// Any objects, visited in order, as a loop over the scene visits them.
    Random,
    /// Any objects, visited in any order.
    Shuffled,
    /// The same, and only the first field of each changes.
    OneField,
    /// Runs of neighbours.
    Clustered,
    /// Every other object of one stretch.
    Alternate,
}

pub struct Scene<O> {
    pub objects: Vec<O>,
    pub changed: Vec<usize>,
    rng: fastrand::Rng,
}

impl<O: Object> Scene<O> {
    /// Seeded, so that every contender sees the same frames.
    pub fn new(count: usize) -> Self {
        Self {
            objects: (0..count).map(|index| O::new(index as f32)).collect(),
            changed: Vec::new(),
            rng: fastrand::Rng::with_seed(140),
        }
    }

    /// Gives new values to a fresh choice of `changes` objects.
    pub fn advance(&mut self, pattern: Pattern, changes: usize) {
        let count = self.objects.len();
        self.changed = match pattern {
            Pattern::Random | Pattern::Shuffled | Pattern::OneField => {
                choose(&mut self.rng, count, changes)
            }
            Pattern::Clustered => {
                let clusters =
                    choose(&mut self.rng, count / CLUSTER, changes.div_ceil(CLUSTER)).into_iter();
                clusters.flat_map(|n| n * CLUSTER..(n + 1) * CLUSTER).take(changes).collect()
            }
            Pattern::Alternate => {
                (self.rng.usize(..=count - 2 * changes)..).step_by(2).take(changes).collect()
            }
        };
        if matches!(pattern, Pattern::Shuffled | Pattern::OneField) {
            self.rng.shuffle(&mut self.changed);
        }
        for &index in &self.changed {
            let new = O::new(self.rng.u16(..).into());
            match pattern {
                Pattern::OneField => self.objects[index].take_first_field(&new),
                _ => self.objects[index] = new,
            }
        }
    }
}

/// `wanted` different numbers below `count`, in order, by Floyd's method.
pub fn choose(rng: &mut fastrand::Rng, count: usize, wanted: usize) -> Vec<usize> {
    let mut taken = vec![false; count];
    let mut chosen: Vec<usize> = (count - wanted..count)
        .map(|last| {
            let pick = Some(rng.usize(..=last)).filter(|&n| !taken[n]).unwrap_or(last);
            taken[pick] = true;
            pick
        })
        .collect();
    chosen.sort_unstable();
    chosen
}
