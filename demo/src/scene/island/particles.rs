//! What comes and goes: gems are born on the wave and die in the air, and sparks last one frame.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use glam::{Vec3, vec3};

use super::object::Object;
use super::terrain::linear;
use super::turned;
use super::wave::{self, Wave};
use crate::world::Group;

const GEM_SECONDS: f32 = 2.5;

pub struct Gems {
    /// In the order of their group's objects.
    gems: Vec<Gem>,
    size: f32,
    rng: Rng,
}

struct Gem {
    origin: Vec3,
    color: Vec3,
    /// From 0 at birth to 1 at death.
    age: f32,
}

impl Gems {
    /// Adds `count` gems of every age to `group`.
    pub fn new(count: usize, size: f32, wave: &Wave, group: &mut Group<Object>, rng: Rng) -> Self {
        let mut gems = Self { gems: Vec::new(), size, rng };
        for index in 0..count {
            gems.spawn(index as f32 / count as f32, wave, group);
        }
        gems
    }

    /// Ages the gems, and replaces those that die.
    pub fn advance(&mut self, step: f32, wave: &Wave, group: &mut Group<Object>) {
        for index in (0..self.gems.len()).rev() {
            self.gems[index].age += step / GEM_SECONDS;
            if self.gems[index].age >= 1.0 {
                self.gems.swap_remove(index);
                group.swap_remove(index);
            }
        }
        for (index, gem) in self.gems.iter().enumerate() {
            group.set(index, gem.object(self.size));
        }
        for _ in 0..group.died.len() {
            let age = self.rng.f32() * step / GEM_SECONDS;
            self.spawn(age, wave, group);
        }
    }

    fn spawn(&mut self, age: f32, wave: &Wave, group: &mut Group<Object>) {
        let origin = wave.random_point(&mut self.rng);
        let color = linear(0xff4f9a).lerp(linear(0xffb347), self.rng.f32());
        let gem = Gem { origin, color, age };
        group.objects.push(gem.object(self.size));
        self.gems.push(gem);
    }
}

impl Gem {
    fn object(&self, full_size: f32) -> Object {
        let position = self.origin + (wave::HEIGHT + 0.22 * self.age) * Vec3::Y;
        let size = full_size * (0.01 + (PI * self.age).sin().max(0.0).sqrt());
        Object::new(position, 9.0 * self.age, Vec3::splat(size), self.color, 0.35)
    }
}

/// A spark has no state: its place in the ring around the peak follows from the time.
pub fn spark(index: usize, seconds: f64) -> Object {
    let mut rng = Rng::with_seed(index as u64);
    let angle = TAU * rng.f32() + turned(seconds, 0.25 + 0.3 * rng.f32());
    let radius = 0.26 + 0.12 * rng.f32();
    let height = 0.34 + 0.05 * (angle + 1.0).sin() + 0.03 * rng.f32();
    let position = vec3(radius * angle.cos(), height, radius * angle.sin());
    Object::new(position, 3.0 * angle, Vec3::splat(0.003 + 0.003 * rng.f32()), Vec3::ZERO, 2.5)
}
