//! An island of tiles, trees and cottages. A wave runs through it: those are the objects that
//! change. Gems are born on the wave and die in the air, and sparks last for a single frame.

mod meshes;
mod renderer;
mod terrain;

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use glam::camera::rh::proj::directx;
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat3, Mat4, Quat, Vec3, vec3};
use uniform_arena::Uniform;

use self::terrain::{Site, linear};
use super::{Moment, Scene};
use crate::options::Settings;
use crate::store::HandPadded;
use crate::world::{Group, Material, View, World};

// Indices into the world's views.
const CAMERA: usize = 0;
const SUN: usize = 1;

/// The share of the island that the wave crosses in a second.
const WAVE_SPEED: f32 = 0.06;
const WAVE_HEIGHT: f32 = 0.035;
const GEM_SECONDS: f32 = 2.5;

#[derive(Uniform)]
pub struct Object {
    model: Mat4,
    normal: Mat3,
    color: Vec3,
    glow: f32,
}

/// An object's mesh, and the index of its group and its material.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Tree,
    Cottage,
    Ground,
    Water,
    Gem,
    Spark,
}

pub struct Island {
    world: World<Object>,
    /// From the centre outwards, each with its object's index in its group.
    sites: Vec<(Site, usize)>,
    tile_radius: f32,
    /// The first site in the wave, and how far the wave has moved on from it.
    wave_start: f32,
    wave_len: usize,
    gems: Vec<Gem>,
    rng: Rng,
}

struct Gem {
    origin: Vec3,
    color: Vec3,
    /// From 0 at birth to 1 at death.
    age: f32,
}

impl Scene for Island {
    type Object = Object;
    type Renderer = renderer::IslandRenderer;

    fn new(settings: &Settings) -> Self {
        let changing = (settings.objects as f64 * settings.dirty).round() as usize;
        let (gems, sparks) = (changing / 16, (changing / 8).min(250));
        let mut rng = Rng::with_seed(1);
        let (sites, tile_radius) = terrain::survey(settings.objects - gems, &mut rng);

        // As in a game that has run for a while, neighbours on screen are not neighbours in memory.
        let mut sites: Vec<_> = sites.into_iter().map(|site| (site, 0)).collect();
        let mut shuffled: Vec<_> = sites.iter_mut().collect();
        rng.shuffle(&mut shuffled);
        let mut groups = Vec::from(Kind::ALL.map(|_| Group::new(Vec::new())));
        for (site, index) in shuffled {
            let objects = &mut groups[site.kind as usize].objects;
            *index = objects.len();
            objects.push(site.object(0.0));
        }
        groups[Kind::Spark as usize].transient = true;
        groups[Kind::Spark as usize].objects.extend((0..sparks).map(|index| spark(index, 0.0)));

        let materials = Kind::ALL.map(Kind::material).into();
        let mut island = Self {
            world: World { views: views(0.0, 1.0, 0.0), materials, groups },
            wave_start: 0.5 * sites.len() as f32,
            wave_len: changing - gems,
            gems: Vec::new(),
            sites,
            tile_radius,
            rng,
        };
        island.move_wave(0.0);
        for gem in 0..gems {
            island.spawn_gem(gem as f32 / gems as f32);
        }
        island
    }

    fn title(&Settings { mode, objects, dirty }: &Settings) -> String {
        format!("{objects} objects, {}% changing, {mode}", (100.0 * dirty) as f32)
    }

    fn world(&self) -> &World<Object> {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World<Object> {
        &mut self.world
    }

    fn advance(&mut self, moment: &Moment) {
        let Moment { seconds, step, size, covered } = *moment;
        self.world.views = views(seconds, size.x / size.y, (covered / size.x).min(0.4));
        if step > 0.0 {
            self.move_wave(step);
            self.move_gems(step);
            for (index, object) in
                self.world.groups[Kind::Spark as usize].objects.iter_mut().enumerate()
            {
                *object = spark(index, seconds);
            }
        }
    }
}

impl Island {
    fn move_wave(&mut self, step: f32) {
        if self.wave_len == 0 {
            return;
        }
        // The wave's tail is flat and it moves by no more than that, so it leaves everything at rest.
        let (count, len) = (self.sites.len() as f32, self.wave_len as f32);
        let tail = (len / 12.0).ceil();
        self.wave_start = (self.wave_start + (WAVE_SPEED * count * step).min(tail)) % count;
        let crests = (5.0 * len / count).ceil();
        for place in 0..self.wave_len {
            let along =
                (place as f32 - self.wave_start.fract() - tail).max(0.0) / (len - tail).max(1.0);
            let (site, index) = &self.sites[(self.wave_start as usize + place) % self.sites.len()];
            let swell = (PI * crests * along).sin().powi(2);
            self.world.groups[site.kind as usize].set(*index, site.object(swell));
        }
    }

    fn move_gems(&mut self, step: f32) {
        let group = &mut self.world.groups[Kind::Gem as usize];
        for index in (0..self.gems.len()).rev() {
            self.gems[index].age += step / GEM_SECONDS;
            if self.gems[index].age >= 1.0 {
                self.gems.swap_remove(index);
                group.objects.swap_remove(index);
                group.died.push(index);
            }
        }
        for (index, gem) in self.gems.iter().enumerate() {
            group.set(index, gem.object(self.tile_radius));
        }
        for _ in 0..group.died.len() {
            let age = self.rng.f32() * step / GEM_SECONDS;
            self.spawn_gem(age);
        }
    }

    fn spawn_gem(&mut self, age: f32) {
        let place = self.wave_start as usize + self.rng.usize(..self.wave_len);
        let origin = self.sites[place % self.sites.len()].0.position;
        let gem =
            Gem { origin, color: linear(0xff4f9a).lerp(linear(0xffb347), self.rng.f32()), age };
        self.world.groups[Kind::Gem as usize].objects.push(gem.object(self.tile_radius));
        self.gems.push(gem);
    }
}

impl Kind {
    /// In drawing order: what stands in front comes first, so that less is shaded.
    const ALL: [Self; 6] =
        [Self::Tree, Self::Cottage, Self::Ground, Self::Water, Self::Gem, Self::Spark];

    fn material(self) -> Material {
        let (specular, shininess, glow) = match self {
            Self::Tree | Self::Ground => (0.03, 6.0, 0xffb45a),
            Self::Cottage => (0.15, 20.0, 0xffb45a),
            Self::Water => (0.7, 40.0, 0xa8fff0),
            Self::Gem => (1.0, 24.0, 0xff7a9a),
            Self::Spark => (0.0, 1.0, 0xffe9a8),
        };
        Material { specular, shininess, glow_color: linear(glow) }
    }
}

impl Site {
    /// Its object, where `swell` runs from 0 at rest to 1 on the wave's crest.
    fn object(&self, swell: f32) -> Object {
        let lift = WAVE_HEIGHT * swell * Vec3::Y;
        // A tile stretches, so that no gap opens under it.
        let stretch =
            if matches!(self.kind, Kind::Ground | Kind::Water) { lift } else { Vec3::ZERO };
        Object::new(
            self.position + lift,
            self.turn,
            self.scale + stretch,
            self.color,
            0.8 * swell * swell,
        )
    }
}

impl Gem {
    fn object(&self, tile_radius: f32) -> Object {
        let position = self.origin + (WAVE_HEIGHT + 0.22 * self.age) * Vec3::Y;
        let size = tile_radius * (0.01 + (PI * self.age).sin().max(0.0).sqrt());
        Object::new(position, 9.0 * self.age, Vec3::splat(size), self.color, 0.35)
    }
}

/// A spark has no state: its place in the ring around the peak follows from the time.
fn spark(index: usize, seconds: f64) -> Object {
    let mut rng = Rng::with_seed(index as u64);
    let angle = TAU * rng.f32() + turned(seconds, 0.25 + 0.3 * rng.f32());
    let radius = 0.26 + 0.12 * rng.f32();
    let height = 0.34 + 0.05 * (angle + 1.0).sin() + 0.03 * rng.f32();
    let position = vec3(radius * angle.cos(), height, radius * angle.sin());
    Object::new(position, 3.0 * angle, Vec3::splat(0.003 + 0.003 * rng.f32()), Vec3::ZERO, 2.5)
}

/// The camera's view, centred in what a panel over `covered` of the width leaves, and the sun's.
fn views(seconds: f64, aspect: f32, covered: f32) -> Vec<View> {
    let to_sun = vec3(-0.8, 0.5, 0.25).normalize();
    let world_to_shadow = directx::orthographic(-1.1, 1.1, -0.6, 0.8, 0.8, 3.2)
        * look_at_mat4(2.0 * to_sun, Vec3::ZERO, Vec3::Y);

    let eye = Quat::from_rotation_y(turned(seconds, 0.07)) * vec3(0.0, 1.15, 2.2);
    let half_height = (0.455 / (aspect * (1.0 - covered))).max(0.335);
    let world_to_clip = Mat4::from_translation(covered * Vec3::X)
        * directx::perspective(2.0 * half_height.atan(), aspect, 0.5, 5.0)
        * look_at_mat4(eye, vec3(0.0, -0.125, 0.0), Vec3::Y);
    vec![
        View { world_to_clip, world_to_shadow, eye, to_sun },
        View { world_to_clip: world_to_shadow, world_to_shadow, eye: 2.0 * to_sun, to_sun },
    ]
}

/// The angle reached at `speed` radians a second, still precise after days.
fn turned(seconds: f64, speed: f32) -> f32 {
    (seconds * f64::from(speed) % std::f64::consts::TAU) as f32
}

impl Object {
    fn new(position: Vec3, turn: f32, scale: Vec3, color: Vec3, glow: f32) -> Self {
        let rotation = Quat::from_rotation_y(turn);
        Self {
            model: Mat4::from_scale_rotation_translation(scale, rotation, position),
            normal: Mat3::from_quat(rotation) * Mat3::from_diagonal(scale.recip()),
            color,
            glow,
        }
    }
}

impl HandPadded for Object {
    type Padded = [[f32; 4]; 8];

    fn padded(&self) -> Self::Padded {
        let [a, b, c, d] = self.model.to_cols_array_2d();
        let [x, y, z] = self.normal.to_cols_array_2d().map(|[x, y, z]| [x, y, z, 0.0]);
        [a, b, c, d, x, y, z, self.color.extend(self.glow).into()]
    }
}
