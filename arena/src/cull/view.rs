//! What a camera or a light can see.

use super::drawable::Drawable;
use super::planes::{NO_PLANE, Plane, planes_of};
use super::sphere::Sphere;
use crate::error::{Error, Result};

/// What a camera or a light sees of a pool, and in which order.
///
/// ```
/// # use {glam::{Mat4, Vec3}, uniform_arena::View};
/// # let (view_proj, cascade, eye) = (Mat4::IDENTITY, Mat4::IDENTITY, Vec3::ZERO);
/// const SOLID: u32 = 1;
/// const GLASS: u32 = 2;
///
/// let camera = View::new(view_proj.to_cols_array()).eye(eye);
/// let solid = camera.layers(SOLID);
/// let glass = camera.layers(GLASS).back_to_front();
/// let shadow = View::new(cascade.to_cols_array()).eye(eye).layers(SOLID).sides_only();
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct View {
    /// The four sides, and then the two depths.
    pub(super) planes: [Plane; 6],
    pub(super) eye: Option<[f32; 3]>,
    pub(super) layers: u32,
    pub(super) is_back_to_front: bool,
    /// The first element of the matrix that is not finite, and its position.
    flaw: Option<(usize, f32)>,
}

impl View {
    /// A view of every layer, through the matrix from world to clip space, by columns.
    ///
    /// Any projection with depth from 0 to 1 works: orthographic, reversed or infinite.
    pub fn new(world_to_clip: [f32; 16]) -> Self {
        Self {
            planes: planes_of(world_to_clip),
            eye: None,
            layers: u32::MAX,
            is_back_to_front: false,
            flaw: world_to_clip.into_iter().enumerate().find(|(_, element)| !element.is_finite()),
        }
    }

    /// Where distances are measured from, for [levels of detail](crate::Mesh::beyond) and for
    /// [`back_to_front`](Self::back_to_front). Without it, every mesh is at its finest.
    ///
    /// Give a shadow's view the camera's eye, so that an object and its shadow have one shape.
    pub fn eye(self, eye: impl Into<[f32; 3]>) -> Self {
        Self { eye: Some(eye.into()), ..self }
    }

    /// Sees only the objects that are on one of these [layers](Drawable::layers).
    pub fn layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Culls by neither the near plane nor the far one. What casts a shadow may stand outside them.
    pub fn sides_only(mut self) -> Self {
        self.planes[4..].fill(NO_PLANE);
        self
    }

    /// Draws the farthest centre first, whatever its key, as transparency needs. It needs an
    /// [`eye`](Self::eye), and is always culled on the CPU.
    pub fn back_to_front(self) -> Self {
        Self { is_back_to_front: true, ..self }
    }

    /// Whether it shares a layer with `object`, whose bounds are not wholly outside any plane.
    /// That is the test of [`push_visible`](crate::Arena::push_visible), for picking and game logic.
    ///
    /// It is false if the bounds or the matrix are not numbers.
    #[inline]
    pub fn sees(&self, object: &impl Drawable) -> bool {
        let bounds = object.bounds();
        self.flaw.is_none() & bounds.is_valid() & self.reaches(bounds, object.layers())
    }

    /// Whether it may see these bounds, however the GPU rounds.
    pub(super) fn may_see(&self, Sphere { center, radius }: Sphere, layers: u32) -> bool {
        let size = center.iter().fold(radius, |size, coordinate| size + coordinate.abs());
        self.reaches(Sphere { center, radius: radius + 8.0 * f32::EPSILON * size }, layers)
    }

    #[inline]
    fn reaches(&self, Sphere { center: [x, y, z], radius }: Sphere, layers: u32) -> bool {
        // The same operations in the same order as in `masks`, so that both round alike.
        let reaches = |&[a, b, c, d]: &Plane| a * x + b * y + c * z + d >= -radius;
        self.planes.iter().fold(layers & self.layers != 0, |seen, plane| seen & reaches(plane))
    }

    pub(crate) fn check(&self) -> Result<()> {
        let problem = match (self.flaw, self.eye) {
            (Some((position, element)), _) => format!(
                "has {element} in column {}, row {} of its matrix; look for an aspect ratio or a \
                 depth range of 0, or a camera that looks along its own up",
                position / 4,
                position % 4
            ),
            (_, Some(eye)) if !eye.into_iter().all(f32::is_finite) => {
                format!("has its eye at {eye:?}; give `eye` a finite position")
            }
            (_, None) if self.is_back_to_front => {
                "is `back_to_front`, with no eye to measure from; call `eye`".into()
            }
            _ => return Ok(()),
        };
        Err(Error::BadView { problem: problem.into() })
    }
}
