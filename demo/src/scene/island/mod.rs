//! An island of tiles, trees and cottages. Those that a wave touches are set, gems are inserted
//! and removed, and sparks are pushed.

mod meshes;
mod object;
mod particles;
mod renderer;
mod terrain;
mod test_card;
mod views;
mod wave;

use std::f64::consts::TAU;

use egui::{Pos2, Rect, Vec2};
use fastrand::Rng;

use self::object::{Kind, Object};
use self::particles::{Gems, spark};
use self::wave::Wave;
use super::{Moment, Scene, TestCard};
use crate::options::Settings;
use crate::world::{Group, World};

pub struct Island {
    world: World<Object>,
    wave: Wave,
    gems: Gems,
}

impl Scene for Island {
    type Object = Object;
    type Renderer = renderer::IslandRenderer;

    const ADJUSTABLE: bool = true;

    fn new(settings: &Settings) -> Self {
        let changing = (settings.objects as f64 * settings.dirty).round() as usize;
        let (gems, sparks) = (changing / 16, (changing / 8).min(250));
        let mut rng = Rng::with_seed(1);
        let (sites, tile_radius) = terrain::survey(settings.objects - gems, &mut rng);

        let mut groups = Vec::from(Kind::ALL.map(|_| Group::new(Vec::new())));
        let wave = Wave::new(sites, changing - gems, &mut groups, &mut rng);
        let gems = Gems::new(gems, tile_radius, &wave, &mut groups[Kind::Gem as usize], rng);
        let sparks = Group::new((0..sparks).map(|index| spark(index, 0.0)).collect());
        groups[Kind::Spark as usize] = Group { transient: true, ..sparks };

        let materials = Kind::ALL.map(Kind::material).into();
        let views = views::at(0.0, 1.0, Rect::from_min_size(Pos2::ZERO, Vec2::ONE), 1.0);
        Self { world: World { views, materials, groups }, wave, gems }
    }

    fn test_card() -> TestCard<Object> {
        test_card::new()
    }

    fn title(&Settings { mode, objects, dirty, .. }: &Settings) -> String {
        format!("{objects} objects, {}% changing, {mode}", (100.0 * dirty) as f32)
    }

    fn world(&self) -> &World<Object> {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World<Object> {
        &mut self.world
    }

    fn advance(&mut self, &Moment { seconds, step, size, uncovered, zoom }: &Moment) {
        self.world.views = views::at(seconds, size.x / size.y, uncovered, zoom);
        if step > 0.0 {
            let groups = &mut self.world.groups;
            self.wave.advance(step, groups);
            self.gems.advance(step, &self.wave, &mut groups[Kind::Gem as usize]);
            for (index, object) in groups[Kind::Spark as usize].objects.iter_mut().enumerate() {
                *object = spark(index, seconds);
            }
        }
    }
}

/// The angle reached at `speed` radians a second, still precise after days.
fn turned(seconds: f64, speed: f32) -> f32 {
    (seconds * f64::from(speed) % TAU) as f32
}
