//! The orbiting camera and the sun.

use glam::camera::rh::proj::directx;
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat4, Quat, Vec3, vec3};

use super::turned;
use crate::world::View;

// Indices into what `at` returns.
pub const CAMERA: usize = 0;
pub const SUN: usize = 1;

/// The camera's view, centred in what a panel over `covered` of the width leaves, and the sun's.
pub fn at(seconds: f64, aspect: f32, covered: f32) -> Vec<View> {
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
