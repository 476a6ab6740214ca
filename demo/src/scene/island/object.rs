//! The value that each of the island's objects has on the GPU, and the kinds of object.

use glam::{Mat3, Mat4, Quat, Vec3};
use uniform_arena::{Sphere, Uniform};

use super::meshes::{HEIGHT, RADIUS};
use super::terrain::linear;
use crate::store::HandPadded;
use crate::world::{Bounded, Material};

#[derive(Clone, Copy, Uniform)]
pub struct Object {
    model: Mat4,
    normal: Mat3,
    color: Vec3,
    glow: f32,
}

/// An object's mesh, and the index of its group and its material.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Tree,
    Cottage,
    Ground,
    Water,
    Gem,
    Spark,
}

impl Object {
    pub fn new(position: Vec3, turn: f32, scale: Vec3, color: Vec3, glow: f32) -> Self {
        let rotation = Quat::from_rotation_y(turn);
        Self {
            model: Mat4::from_scale_rotation_translation(scale, rotation, position),
            normal: Mat3::from_quat(rotation) * Mat3::from_diagonal(scale.recip()),
            color,
            glow,
        }
    }
}

impl Bounded for Object {
    fn bounds(&self) -> Sphere {
        // Every object is as deep as it is wide.
        let corner = RADIUS * self.model.x_axis + HEIGHT * self.model.y_axis;
        Sphere::new(self.model.w_axis.truncate(), corner.length())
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

impl Kind {
    /// In drawing order: what stands in front comes first, so that less is shaded.
    pub const ALL: [Self; 6] =
        [Self::Tree, Self::Cottage, Self::Ground, Self::Water, Self::Gem, Self::Spark];

    pub fn material(self) -> Material {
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
