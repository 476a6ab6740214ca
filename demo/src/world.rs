//! What a scene hands over to be drawn: plain Rust values, and a note of which ones changed.

use glam::{Mat4, Vec3};
use uniform_arena::{Sphere, Uniform};

/// A point of view: the camera's or the sun's.
#[derive(Uniform)]
pub struct View {
    pub world_to_clip: Mat4,
    pub world_to_shadow: Mat4,
    pub eye: Vec3,
    pub to_sun: Vec3,
}

#[derive(Uniform)]
pub struct Material {
    pub specular: f32,
    pub shininess: f32,
    pub glow_color: Vec3,
}

pub trait Bounded {
    /// A sphere around all that is drawn for it.
    fn bounds(&self) -> Sphere;
}

pub struct World<T> {
    pub views: Vec<View>,
    pub materials: Vec<Material>,
    pub groups: Vec<Group<T>>,
}

/// Objects that are drawn alike. Those past the end of the last frame's survivors are newborn.
pub struct Group<T> {
    pub objects: Vec<T>,
    /// The indices given to `swap_remove` since the last frame, in order.
    pub died: Vec<usize>,
    /// The indices that, after those deaths, hold another value than in the last frame.
    pub moved: Vec<usize>,
    /// Whether the objects last for one frame only.
    pub transient: bool,
}

impl<T> World<T> {
    /// How many objects outlive a frame.
    pub fn population(&self) -> usize {
        self.groups.iter().filter(|group| !group.transient).map(|group| group.objects.len()).sum()
    }

    pub fn transients(&self) -> usize {
        self.groups.iter().filter(|group| group.transient).map(|group| group.objects.len()).sum()
    }

    /// How many objects moved or were replaced since the last frame.
    pub fn changed(&self) -> usize {
        self.groups.iter().map(|group| group.moved.len() + group.died.len()).sum()
    }

    pub fn forget_changes(&mut self) {
        for group in &mut self.groups {
            group.died.clear();
            group.moved.clear();
        }
    }
}

impl<T> Group<T> {
    pub fn new(objects: Vec<T>) -> Self {
        Self { objects, died: Vec::new(), moved: Vec::new(), transient: false }
    }

    pub fn set(&mut self, index: usize, object: T) {
        self.objects[index] = object;
        self.moved.push(index);
    }

    pub fn swap_remove(&mut self, index: usize) {
        self.objects.swap_remove(index);
        self.died.push(index);
    }
}
