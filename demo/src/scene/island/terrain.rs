//! Where everything on the island stands. Its radius is 1, however many objects make it up.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use glam::{IVec2, Vec2, Vec3, vec2, vec3};

use super::object::Kind;

/// One object in this many stands on a tile; the others are tiles.
const OBJECTS_PER_PROP: usize = 6;
const SQRT_3: f32 = 1.732_050_8;

/// An object that stays where it is.
pub struct Site {
    pub kind: Kind,
    /// The middle of a tile's top, or of a prop's base.
    pub position: Vec3,
    pub scale: Vec3,
    pub turn: f32,
    pub color: Vec3,
}

/// Exactly `count` sites, from the centre outwards, and the radius of a tile.
pub fn survey(count: usize, rng: &mut Rng) -> (Vec<Site>, f32) {
    let tiles = count - count / OBJECTS_PER_PROP;
    let radius = (PI / (1.5 * SQRT_3 * tiles.max(30) as f32)).sqrt();
    let reach = (1.0 / radius) as i32 + 2;
    let mut cells: Vec<Vec2> = (-reach..=reach)
        .flat_map(|row| (-reach..=reach).map(move |column| (row as f32, column as f32)))
        .map(|(row, column)| radius * vec2(SQRT_3 * (column + 0.5 * (row % 2.0)), 1.5 * row))
        .collect();
    cells.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    let mut sites: Vec<Site> = cells[..tiles].iter().map(|&at| tile(at, radius, rng)).collect();

    let mut plots: Vec<_> =
        sites.iter().map(|tile| (fertility(tile.position, rng), tile.position)).collect();
    plots.sort_by(|a, b| b.0.total_cmp(&a.0));
    sites.extend(plots[..count - tiles].iter().map(|&(_, ground)| prop(ground, radius, rng)));
    let distance = |site: &Site| site.position.with_y(0.0).length_squared();
    sites.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    (sites, radius)
}

/// Height above the sea, which is negative under it.
fn elevation(at: Vec2) -> f32 {
    let hills = noise(at * 2.6) + 0.5 * noise(at * 5.7) + 0.22 * noise(at * 13.0);
    let land = 0.42 * hills + 0.62 - 1.08 * at.length();
    if land < 0.0 {
        0.2 * land
    } else {
        0.1 * land + 0.8 * land.powi(3) / (1.0 + 0.9 * land * land)
    }
}

fn tile(at: Vec2, radius: f32, rng: &mut Rng) -> Site {
    let height = elevation(at);
    let (kind, top, color) = if height < 0.0 {
        (
            Kind::Water,
            0.0,
            gradient(height, &[(-0.07, 0x14508c), (-0.03, 0x1485b0), (0.0, 0x4fd8cf)]),
        )
    } else {
        let bands = [
            (0.005, 0xf2dca2),
            (0.011, 0x9cc653),
            (0.05, 0x4f9a48),
            (0.1, 0x6f8a52),
            (0.135, 0x8a7a78),
            (0.18, 0x8f8798),
            (0.22, 0xf6f6ff),
        ];
        (
            Kind::Ground,
            height + radius * (0.3 + (0.15 + 5.0 * height) * rng.f32()),
            gradient(height, &bands),
        )
    };
    // Long enough to hide the step down to any neighbour, and no longer: hidden faces cost time.
    let rim = if at.length() > 1.0 - 4.0 * radius { 0.03 + 0.07 * rng.f32() } else { 0.0 };
    let length = radius * (1.5 + 30.0 * height.max(0.0)).min(0.4 / radius) + rim;
    Site {
        kind,
        position: vec3(at.x, top, at.y),
        scale: vec3(radius, length, radius),
        turn: 0.0,
        color: color * (0.9 + 0.16 * rng.f32()),
    }
}

/// How much a tile wants something to stand on it.
fn fertility(ground: Vec3, rng: &mut Rng) -> f32 {
    let at = vec2(ground.x, ground.z);
    let habitable = (0.009..0.13).contains(&elevation(at));
    noise(at * 7.0 + 40.0) + rng.f32() + if habitable { 9.0 } else { 90.0 * ground.y.min(0.01) }
}

fn prop(position: Vec3, radius: f32, rng: &mut Rng) -> Site {
    let at = vec2(position.x, position.z);
    let (kind, size, color) = if elevation(at) < 0.022 && noise(at * 5.0 + 9.0) > 0.1 {
        let walls = [0xfff3e0, 0xffe3c2, 0xe9674f, 0xf6b85a];
        (Kind::Cottage, vec3(0.6, 0.8 + 0.7 * rng.f32(), 0.6), linear(walls[rng.u8(..4) as usize]))
    } else {
        let season = noise(at * 4.0 + 77.0) + 0.5 * rng.f32();
        let leaves = gradient(
            season,
            &[(-0.2, 0x1d6648), (0.45, 0x3f9147), (0.6, 0xe3b23c), (0.9, 0xdd5f33)],
        );
        (Kind::Tree, vec3(0.85, 1.9 + 1.5 * rng.f32(), 0.85), leaves)
    };
    Site { kind, position, scale: size * radius, turn: TAU * rng.f32(), color }
}

/// Smooth value noise between -1 and 1.
fn noise(at: Vec2) -> f32 {
    let corner = |x: i32, y: i32| {
        let cell = (at.floor().as_ivec2() + IVec2::new(x, y)).as_uvec2();
        let seed =
            (u64::from(cell.x) << 32 | u64::from(cell.y)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        2.0 * Rng::with_seed(seed).f32() - 1.0
    };
    let t = at.fract_gl().map(|t| t * t * (3.0 - 2.0 * t));
    let row = |y: i32| corner(0, y) + t.x * (corner(1, y) - corner(0, y));
    row(0) + t.y * (row(1) - row(0))
}

fn gradient(at: f32, stops: &[(f32, u32)]) -> Vec3 {
    stops.windows(2).fold(linear(stops[0].1), |color, pair| {
        let share = (at - pair[0].0) / (pair[1].0 - pair[0].0);
        color.lerp(linear(pair[1].1), share.clamp(0.0, 1.0))
    })
}

/// The light that a colour written as `0xRRGGBB` stands for.
pub fn linear(color: u32) -> Vec3 {
    let [_, r, g, b] = color.to_be_bytes();
    Vec3::from([r, g, b].map(|channel| (f32::from(channel) / 255.0).powi(2)))
}
