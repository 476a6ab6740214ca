//! What a pool must know of its values to draw them.

use super::mesh::Mesh;
use super::sphere::Sphere;
use crate::pool::Id;

/// An object that [`push_visible`](crate::Arena::push_visible) can cull, group and draw.
///
/// The arena asks only when the pool has marked the object as changed, so each answer must follow
/// from the object's own fields. Those that the shader does not need can be `#[uniform(skip)]`.
///
/// ```
/// use glam::Vec3;
/// use uniform_arena::{Drawable, Id, Mesh, Sphere, Uniform};
///
/// #[derive(Uniform)]
/// struct Rock {
///     position: Vec3,
///     size: f32,
///     #[uniform(skip)] material: usize,
///     #[uniform(skip)] mesh: Id<Mesh>,
/// }
///
/// impl Drawable for Rock {
///     type Key = usize;
///     fn key(&self) -> usize { self.material }
///     fn mesh(&self) -> Id<Mesh> { self.mesh }
///     fn bounds(&self) -> Sphere { Sphere::new(self.position, self.size) }
/// }
/// ```
pub trait Drawable {
    /// What needs a change of state between draws, such as a pipeline and a material. Keys are
    /// drawn in rising order, so put first what is dearest to change. `()` serves for no state.
    type Key: Copy + Ord + Send + Sync + 'static;

    /// The state that it is drawn with.
    fn key(&self) -> Self::Key;

    /// Its mesh, in the pool of meshes that `push_visible` is given.
    fn mesh(&self) -> Id<Mesh>;

    /// Where it is, in the space that a [`View`](crate::View)'s matrix takes to clip space.
    fn bounds(&self) -> Sphere;

    /// A bit for each layer that it is on. A view sees it only if they [share](crate::View::layers)
    /// one, so 0 hides it.
    fn layers(&self) -> u32 {
        1
    }
}
