//! Pools that cull and draw themselves.
//!
//! A pool's *scene* keeps an `index` of its objects, whose bounds lie in `bins` of one key and
//! mesh, and a `table` of the draws that those could need. A view marks the places that it sees in
//! bit masks, one for each level of detail, and its list is their set bits in order. That is done
//! in `masks` and `steps` on the CPU, or in `cull.wgsl` on the GPU, with the same result.

mod bins;
mod calls;
mod culler;
mod drawable;
mod index;
mod job;
mod kernels;
mod masks;
mod mesh;
mod places;
mod planes;
mod scene;
mod scenes;
mod sphere;
mod steps;
mod table;
#[cfg(test)]
mod tests;
mod view;
mod visible;

pub(crate) use calls::record;
pub use drawable::Drawable;
pub use mesh::Mesh;
pub(crate) use scenes::Scenes;
pub use sphere::Sphere;
pub use view::View;
pub use visible::Visible;
