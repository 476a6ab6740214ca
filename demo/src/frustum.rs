//! What a view can see.

use glam::{Mat4, Vec3, Vec4};

#[derive(Clone, Copy)]
pub struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
}

pub trait Bounded {
    /// A sphere around all that is drawn for it.
    fn bounds(&self) -> Sphere;
}

/// Six planes whose normals point inwards.
pub struct Frustum([Vec4; 6]);

impl Frustum {
    pub fn of(world_to_clip: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|index| world_to_clip.row(index));
        Self([w + x, w - x, w + y, w - y, z, w - z].map(|plane| plane / plane.truncate().length()))
    }

    /// False only if all of `sphere` is outside.
    pub fn may_see(&self, sphere: Sphere) -> bool {
        let centre = sphere.centre.extend(1.0);
        // Without a branch for each plane: objects come in no order that could be predicted.
        self.0.iter().fold(true, |inside, plane| inside & (plane.dot(centre) >= -sphere.radius))
    }
}

#[cfg(test)]
mod tests {
    use glam::camera::rh::proj::directx;
    use glam::vec3;

    use super::*;

    #[test]
    fn a_sphere_is_kept_until_it_is_wholly_past_a_side() {
        let frustum = Frustum::of(directx::orthographic(-2.0, 2.0, -3.0, 3.0, 1.0, 9.0));
        let middle = vec3(0.0, 0.0, -5.0);
        for (axis, reach) in [(Vec3::X, 2.0), (Vec3::Y, 3.0), (Vec3::Z, 4.0)] {
            for outwards in [axis, -axis] {
                let centre = middle + (reach + 0.5) * outwards;
                assert!(frustum.may_see(Sphere { centre, radius: 0.51 }));
                assert!(!frustum.may_see(Sphere { centre, radius: 0.49 }));
            }
        }
    }
}
