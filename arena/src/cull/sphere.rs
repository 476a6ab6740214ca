//! The bounds of an object.

/// A sphere in world space, around all that is drawn for an object.
///
/// ```
/// # use {glam::{Mat4, Vec3}, uniform_arena::Sphere};
/// # let model = Mat4::IDENTITY;
/// let bounds = Sphere::new(model.transform_point3(Vec3::ZERO), 1.5);
/// assert_eq!(bounds, Sphere::new([0.0; 3], 1.5));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    pub(super) center: [f32; 3],
    pub(super) radius: f32,
}

impl Sphere {
    /// Bounds that no view culls, as for a sky. They take the finest level of detail, and come
    /// first from [back to front](crate::View::back_to_front).
    // Finite, since a shader may assume that there are no infinities.
    pub const EVERYWHERE: Self = Self { center: [0.0; 3], radius: f32::MAX };

    /// The centre must be finite, and the radius 0 or more. An infinite radius is
    /// [`EVERYWHERE`](Self::EVERYWHERE).
    #[inline]
    pub fn new(center: impl Into<[f32; 3]>, radius: f32) -> Self {
        Self { center: center.into(), radius: if radius > f32::MAX { f32::MAX } else { radius } }
    }

    #[inline]
    pub(super) fn is_valid(self) -> bool {
        let [x, y, z] = self.center;
        x.is_finite() & y.is_finite() & z.is_finite() & (self.radius >= 0.0)
    }

    /// Rises with the distance from `eye` to the centre, and is greatest for `EVERYWHERE`.
    #[inline]
    pub(super) fn depth(self, eye: [f32; 3]) -> u32 {
        let [x, y, z] = [0, 1, 2].map(|axis| self.center[axis] - eye[axis]);
        // Floats without a sign sort as their bits do.
        let squared = (x * x + y * y + z * z).to_bits();
        if self.radius == Self::EVERYWHERE.radius { u32::MAX } else { squared }
    }
}
