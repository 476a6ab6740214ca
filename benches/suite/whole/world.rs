//! What happens in each frame, and the picture that must come of it.

use std::ops::Range;

use glam::Mat4;

use super::Work;
use crate::objects::{Entity, Object};
use crate::scene::choose;

/// One frame's input, in the form that a renderer's user would hold.
pub struct Frame<Key> {
    /// In rising order, as a loop over the scene finds them.
    pub changed: Vec<Key>,
    /// The one field that changes, for each of `changed`.
    models: Vec<Mat4>,
    /// Sorted by mesh.
    pub visible: Vec<Key>,
    pub runs: Vec<Run>,
}

/// The visible objects of one mesh.
pub struct Run {
    mesh: u32,
    /// Where they lie in [`Frame::visible`].
    pub objects: Range<usize>,
}

impl Run {
    pub fn vertices(&self) -> Range<u32> {
        self.mesh..self.mesh + 1
    }

    pub fn instances(&self) -> Range<u32> {
        self.objects.start as u32..self.objects.end as u32
    }
}

impl<Key: Copy> Frame<Key> {
    pub fn empty() -> Self {
        Self { changed: Vec::new(), models: Vec::new(), visible: Vec::new(), runs: Vec::new() }
    }

    pub fn changes(&self) -> impl Iterator<Item = (Key, Mat4)> {
        self.changed.iter().copied().zip(self.models.iter().copied())
    }
}

impl Frame<u32> {
    pub fn store_changes(&self, objects: &mut [Entity]) {
        for (index, model) in self.changes() {
            objects[index as usize].model = model;
        }
    }
}

/// The truth about every object, in few bytes, so that it takes little of a renderer's cache.
pub struct World {
    work: Work,
    frame: u32,
    /// The frame in which each object last changed.
    changed_in: Vec<u32>,
    visible: Vec<usize>,
    rng: fastrand::Rng,
}

impl World {
    /// Seeded, so that every renderer sees the same frames.
    pub fn new(work: Work) -> Self {
        let rng = fastrand::Rng::with_seed(140);
        Self { work, frame: 0, changed_in: vec![0; work.count], visible: Vec::new(), rng }
    }

    pub fn object(&self, index: usize) -> Entity {
        let mut object = Entity::new(index as f32);
        object.model = self.model(index);
        object
    }

    /// One that the object never had before. Its first number is its index, and so its pixel.
    fn model(&self, index: usize) -> Mat4 {
        let mut model = Entity::new((index as u32 + self.changed_in[index]) as f32).model;
        model.x_axis.x = index as f32;
        model
    }

    /// The objects of a mesh are neighbours, so gathering the visible ones reads memory in order.
    fn mesh(&self, index: usize) -> u32 {
        (index / (self.work.count / self.work.meshes)) as u32
    }

    pub fn show_random_half(&mut self) {
        self.visible = choose(&mut self.rng, self.work.count, self.work.visible());
    }

    pub fn show_other_half(&mut self) {
        let was_hidden = |index: &usize| self.visible.binary_search(index).is_err();
        self.visible = (0..self.work.count).filter(was_hidden).collect();
    }

    /// Changes a fresh choice of objects, and describes that and the visible ones in `frame`.
    pub fn advance<Key: Copy>(&mut self, keys: &[Key], frame: &mut Frame<Key>) {
        self.frame += 1;
        frame.changed.clear();
        frame.models.clear();
        for index in choose(&mut self.rng, self.work.count, self.work.changes) {
            self.changed_in[index] = self.frame;
            frame.changed.push(keys[index]);
            frame.models.push(self.model(index));
        }
        frame.visible.clear();
        frame.runs.clear();
        for run in self.visible.chunk_by(|&a, &b| self.mesh(a) == self.mesh(b)) {
            let start = frame.visible.len();
            frame.visible.extend(run.iter().map(|&index| keys[index]));
            frame.runs.push(Run { mesh: self.mesh(run[0]), objects: start..frame.visible.len() });
        }
    }

    /// Panics unless the visible objects, and no others, were drawn with their latest values.
    pub fn check(&self, pixels: &[u32]) {
        let mut expected = vec![0; pixels.len()];
        for &index in &self.visible {
            expected[index] = self.checksum(index);
        }
        for (index, (found, expected)) in pixels.iter().zip(&expected).enumerate() {
            assert_eq!(found, expected, "object {index} is drawn wrongly (0 is not drawn)");
        }
    }

    /// As in `bench_whole.wgsl`.
    fn checksum(&self, index: usize) -> u32 {
        let Entity { model, normal, color, roughness, .. } = self.object(index);
        let numbers = model.to_cols_array().into_iter().chain(normal.to_cols_array());
        let numbers = numbers.chain(color.extend(roughness).to_array());
        numbers.fold(self.mesh(index), |sum, next| sum.wrapping_mul(31).wrapping_add(next as u32))
    }
}
