//! The test that a user writes.

use glam::{Mat4, Vec3};

#[derive(Clone, Copy)]
pub struct Bounds {
    pub center: Vec3,
    pub radius: f32,
}

/// Six planes whose normals point inwards.
pub struct Frustum(pub [[f32; 4]; 6]);

impl Frustum {
    pub fn of(world_to_clip: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|index| world_to_clip.row(index));
        let planes = [w + x, w - x, w + y, w - y, z, w - z];
        Self(planes.map(|plane| (plane / plane.truncate().length()).to_array()))
    }

    /// Without a branch for each plane: objects come in no order that could be predicted.
    #[inline]
    pub fn sees(&self, Bounds { center, radius }: Bounds) -> bool {
        let reaches = |&[a, b, c, d]: &[f32; 4]| Vec3::new(a, b, c).dot(center) + d >= -radius;
        self.0.iter().fold(true, |seen, plane| seen & reaches(plane))
    }
}
