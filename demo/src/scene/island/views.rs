//! The orbiting camera and the sun.

use egui::Rect;
use glam::camera::rh::proj::directx;
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat4, Quat, Vec2, Vec3, vec2, vec3};

use super::turned;
use crate::world::View;

// Indices into what `at` returns.
pub const CAMERA: usize = 0;
pub const SUN: usize = 1;

/// The heights between which everything that takes a shadow stays.
const HEIGHTS: [f32; 2] = [-0.2, 0.65];
/// The corners of the whole island, as the sun sees it.
const ISLAND: [Vec2; 2] = [vec2(-1.1, -0.6), vec2(1.1, 0.8)];

/// The camera's view, centred in the `uncovered` part of the picture, and the sun's.
pub fn at(seconds: f64, aspect: f32, uncovered: Rect, zoom: f32) -> Vec<View> {
    let eye = Quat::from_rotation_y(turned(seconds, 0.07)) * vec3(0.0, 1.15, 2.2);
    let half_height = (0.455 / (aspect * uncovered.width())).max(0.335 / uncovered.height()) / zoom;
    let centre = 2.0 * uncovered.center();
    let world_to_clip = Mat4::from_translation(vec3(centre.x - 1.0, 1.0 - centre.y, 0.0))
        * directx::perspective(2.0 * half_height.atan(), aspect, 0.5, 5.0)
        * look_at_mat4(eye, vec3(0.0, -0.125, 0.0), Vec3::Y);

    let to_sun = vec3(-0.8, 0.5, 0.25).normalize();
    let world_to_sun = look_at_mat4(2.0 * to_sun, Vec3::ZERO, Vec3::Y);
    let [min, max] = seen_part(eye, world_to_clip, world_to_sun).unwrap_or(ISLAND);
    let world_to_shadow =
        directx::orthographic(min.x, max.x, min.y, max.y, 0.8, 3.2) * world_to_sun;
    vec![
        View { world_to_clip, world_to_shadow, eye, to_sun },
        View { world_to_clip: world_to_shadow, world_to_shadow, eye: 2.0 * to_sun, to_sun },
    ]
}

/// The part of [`ISLAND`] that the camera sees, and so the only part that needs shadows. None if it
/// sees the horizon.
fn seen_part(eye: Vec3, world_to_clip: Mat4, world_to_sun: Mat4) -> Option<[Vec2; 2]> {
    let clip_to_world = world_to_clip.inverse();
    let (mut min, mut max) = (Vec2::MAX, Vec2::MIN);
    for (x, y) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)] {
        let ray = clip_to_world.project_point3(vec3(x, y, 1.0)) - eye;
        if ray.y >= 0.0 {
            return None;
        }
        for height in HEIGHTS {
            let corner = world_to_sun.transform_point3(eye + ray * (height - eye.y) / ray.y);
            (min, max) = (min.min(corner.truncate()), max.max(corner.truncate()));
        }
    }
    Some([min.max(ISLAND[0]), max.min(ISLAND[1])])
}
