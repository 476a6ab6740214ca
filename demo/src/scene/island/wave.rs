//! The ring that runs outwards through the island. What it touches is what changes.

use std::f32::consts::PI;

use fastrand::Rng;
use glam::Vec3;

use super::object::{Kind, Object};
use super::terrain::Site;
use crate::world::Group;

/// The share of the island that the wave crosses in a second.
const SPEED: f32 = 0.06;
pub const HEIGHT: f32 = 0.035;

pub struct Wave {
    /// From the centre outwards, each with its object's index in its group.
    sites: Vec<(Site, usize)>,
    /// The first site in the wave, and how far the wave has moved on from it.
    start: f32,
    len: usize,
}

impl Wave {
    /// Adds an object to `groups` for each site, and starts a wave over `len` of them.
    pub fn new(sites: Vec<Site>, len: usize, groups: &mut [Group<Object>], rng: &mut Rng) -> Self {
        // As in a game that has run for a while, neighbours on screen are not neighbours in memory.
        let mut sites: Vec<_> = sites.into_iter().map(|site| (site, 0)).collect();
        let mut shuffled: Vec<_> = sites.iter_mut().collect();
        rng.shuffle(&mut shuffled);
        for (site, index) in shuffled {
            let objects = &mut groups[site.kind as usize].objects;
            *index = objects.len();
            objects.push(object(site, 0.0));
        }
        let mut wave = Self { start: 0.5 * sites.len() as f32, sites, len };
        wave.advance(0.0, groups);
        wave
    }

    pub fn advance(&mut self, step: f32, groups: &mut [Group<Object>]) {
        if self.len == 0 {
            return;
        }
        // The tail is flat and the wave moves by no more than that, so it leaves everything at rest.
        let (count, len) = (self.sites.len() as f32, self.len as f32);
        let tail = (len / 12.0).ceil();
        self.start = (self.start + (SPEED * count * step).min(tail)) % count;
        let crests = (5.0 * len / count).ceil();
        for place in 0..self.len {
            let along = (place as f32 - self.start.fract() - tail).max(0.0) / (len - tail).max(1.0);
            let swell = (PI * crests * along).sin().powi(2);
            let (site, index) = self.site(place);
            groups[site.kind as usize].set(*index, object(site, swell));
        }
    }

    /// A point on the ground, somewhere under the wave.
    pub fn random_point(&self, rng: &mut Rng) -> Vec3 {
        self.site(rng.usize(..self.len)).0.position
    }

    fn site(&self, place: usize) -> &(Site, usize) {
        &self.sites[(self.start as usize + place) % self.sites.len()]
    }
}

/// `swell` runs from 0 at rest to 1 on the crest.
fn object(site: &Site, swell: f32) -> Object {
    let lift = HEIGHT * swell * Vec3::Y;
    // A tile stretches, so that no gap opens under it.
    let stretch = if matches!(site.kind, Kind::Ground | Kind::Water) { lift } else { Vec3::ZERO };
    let glow = 0.8 * swell * swell;
    Object::new(site.position + lift, site.turn, site.scale + stretch, site.color, glow)
}
