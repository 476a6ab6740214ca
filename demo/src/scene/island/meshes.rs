//! The island's shapes, each a profile turned about the vertical axis.

use std::f32::consts::TAU;
use std::ops::Range;

use glam::{Vec3, vec3};

use super::object::Kind;

// No shape reaches further from its origin, outwards or up or down.
pub const RADIUS: f32 = 1.2;
pub const HEIGHT: f32 = 1.4;

/// A position and a normal.
pub type Vertex = [[f32; 3]; 2];

/// Appends the triangles of `kind` to `vertices`, and returns where they are.
pub fn append(vertices: &mut Vec<Vertex>, kind: Kind) -> Range<u32> {
    // Pairs of radius and height, from the bottom up. Nothing is seen from below.
    let (sides, profile): (u8, &[(f32, f32)]) = match kind {
        Kind::Water | Kind::Ground => (6, &[(1.0, -1.0), (1.0, 0.0)]),
        Kind::Tree => (5, &[(1.0, 0.0), (0.0, 1.0)]),
        Kind::Cottage => (4, &[(1.2, 0.0), (1.2, 0.8), (0.0, 1.4)]),
        Kind::Gem => (4, &[(0.0, -1.4), (0.8, 0.0), (0.0, 1.4)]),
        Kind::Spark => (3, &[(0.0, -1.0), (1.0, 0.0), (0.0, 1.0)]),
    };
    let corner = |(radius, height): (f32, f32), side: u8| {
        assert!(radius <= RADIUS && height.abs() <= HEIGHT, "it would be culled too soon");
        let (sin, cos) = (TAU * f32::from(side % sides) / f32::from(sides)).sin_cos();
        vec3(radius * sin, height, radius * cos)
    };
    let start = vertices.len() as u32;
    let mut triangle = |[a, b, c]: [Vec3; 3]| {
        // One that has collapsed to a line, at a tip, has no normal and is left out.
        if let Some(normal) = (b - a).cross(c - a).try_normalize() {
            vertices.extend([a, b, c].map(|position| [position.into(), normal.into()]));
        }
    };
    for side in 0..sides {
        triangle([0, side, side + 1].map(|side| corner(profile[profile.len() - 1], side)));
        for &[low, high] in profile.array_windows() {
            triangle([corner(low, side), corner(low, side + 1), corner(high, side + 1)]);
            triangle([corner(low, side), corner(high, side + 1), corner(high, side)]);
        }
    }
    start..vertices.len() as u32
}
