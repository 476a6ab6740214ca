//! Three tiles seen from straight above, whose colours take only arithmetic.

use glam::camera::rh::proj::directx;
use glam::camera::rh::view::look_at_mat4;
use glam::{Vec3, vec2, vec3};

use super::object::{Kind, Object};
use crate::scene::TestCard;
use crate::world::{Group, Material, View, World};

// As in `island.wgsl`.
const SUNLIGHT: Vec3 = vec3(2.3, 1.65, 1.05);
const SKYLIGHT: Vec3 = vec3(0.26, 0.32, 0.55);

/// A tile in the sun, one in its shadow, and one that glows with another material. Between them
/// they read both views, the materials, the objects and the shadow map.
pub fn new() -> TestCard<Object> {
    let to_sun = vec3(-1.0, 1.0, 0.0).normalize();
    let from = |eye: Vec3| {
        directx::orthographic(-1.0, 1.0, -1.0, 1.0, 0.5, 3.5)
            * look_at_mat4(eye, Vec3::ZERO, Vec3::NEG_Z)
    };
    let world_to_shadow = from(2.0 * to_sun);
    let views = [2.0 * Vec3::Y, 2.0 * to_sun].map(|eye| View {
        world_to_clip: from(eye),
        world_to_shadow,
        eye,
        to_sun,
    });
    let materials = Kind::ALL.map(|kind| Material { specular: 0.0, ..kind.material() });

    let (sunny, shaded) = (SKYLIGHT + SUNLIGHT * to_sun.y, SKYLIGHT);
    let mut groups = Kind::ALL.map(|_| Group::new(Vec::new()));
    let mut pixels = Vec::new();
    for (kind, position, color, glow, light) in [
        (Kind::Ground, vec3(-0.5, 0.5, -0.4), vec3(0.1, 0.4, 0.2), 0.0, sunny),
        (Kind::Ground, vec3(0.0, 0.0, -0.4), vec3(0.8, 0.3, 0.1), 0.0, shaded),
        (Kind::Water, vec3(0.5, 0.0, 0.4), vec3(0.0, 0.1, 0.3), 0.5, sunny),
    ] {
        let tile = Object::new(position, 0.0, vec3(0.2, 0.01, 0.2), color, glow);
        groups[kind as usize].objects.push(tile);
        let light = light * color + glow * materials[kind as usize].glow_color;
        let shown = light.map(|light| (light / light.hypot(1.0)).sqrt());
        pixels.push((vec2(position.x, -position.z), shown));
    }
    let world = World { views: views.into(), materials: materials.into(), groups: groups.into() };
    TestCard { world, pixels }
}
