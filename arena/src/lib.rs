//! One wgpu uniform buffer for all your values: plain Rust structs go in, the right std140 bytes
//! reach the GPU, and a frame costs only what changed.
//!
//! ```
//! use glam::{Mat4, Vec3};
//! use uniform_arena::{Arena, Uniform};
//!
//! #[derive(Uniform)]
//! struct Object { model: Mat4, color: Vec3, roughness: f32 }
//!
//! # let (device, queue) = wgpu::Device::noop(&Default::default());
//! # let object = Object { model: Mat4::IDENTITY, color: Vec3::X, roughness: 0.5 };
//! let mut arena = Arena::new(&device, &queue);
//! let layout = arena.bind_group_layout::<Object>(); // for your pipeline
//! let cube = arena.insert(&object)?;                // lives until `remove`
//!
//! // Each frame:
//! arena.begin_frame();
//! arena.set(cube, &object)?;
//! let spark = arena.push(&object)?;                 // lives until the next `begin_frame`
//!
//! let mut encoder = device.create_command_encoder(&Default::default());
//! arena.flush_into(&mut encoder)?;                  // serves the passes begun after it
//! let mut pass = encoder.begin_compute_pass(&Default::default()); // or a render pass
//! for handle in [cube, spark] {
//!     arena.bind(&mut pass, 0, handle)?;
//!     // Draw or dispatch.
//! }
//! drop(pass);
//! queue.submit([encoder.finish()]);
//! # Ok::<(), uniform_arena::Error>(())
//! ```
//!
//! A renderer that writes while it records calls [`Arena::flush`] instead, just before it submits.
//!
//! | To | See |
//! | --- | --- |
//! | Pack your own types | [`derive(Uniform)`](macro@Uniform), and [`Raw`] for a hand-padded `Pod` |
//! | Read a value back | [`Arena::get`] and [`Unpack`](trait@Unpack) |
//! | Generate the shader's side | [`Declarations`] |
//! | Draw thousands of objects that come, go and change | [`Pool`] and [`Arena::push_list`] |
//! | Have a value removed when its node is dropped | [`Owned`] |
//! | Put values beside textures, as in a material | [`GroupLayout`] and [`Group`] |
//! | Build a bind group or a bundle yourself | [`Arena::set_bind_group`] and [`Cached`] |
//! | Draw many objects with few binds | [`Arena::batch_layout`] |
//! | Change a part of a large value | [`Arena::set_field`] |
//! | Write from several threads | [`Arena::batch_chunks`], [`Arena::push_chunks`] and [`Arena::writer`] |
//! | Recover from a lost device | [`Arena::rebuild`] |
//!
//! # Features
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `glam` (default) | glam's vectors, matrices and quaternions as fields |
//! | `glam-030` to `glam-033` | The same for glam 0.30 to 0.33, where `glam` is 0.34 |
//! | `encase-012`, `encase-013` | `Encased`, which stores a `ShaderType` of encase 0.12 or 0.13 |
//! | `mint` | mint's types, and through them nalgebra and cgmath |
//! | `half` | `f16` |
//! | `reflect` | The `reflect` module: checks against hand-written WGSL, and values set by name |
//! | `diagnostics` | The `diagnostics` module: forced routes, the planner's costs and a map of the buffer |

mod arena;
mod batch;
mod binding;
mod declare;
mod error;
mod field;
mod gpu;
mod handle;
mod list;
mod owned;
mod packing;
mod plan;
pub mod pool;
#[cfg(feature = "reflect")]
pub mod reflect;
mod store;
mod uniform;
mod upload;

#[cfg(feature = "diagnostics")]
pub use arena::diagnostics;
pub use arena::{Arena, ArenaBuilder, Cached, Chunk, Pushes, Stats, Writer};
pub use batch::{Access, Batch, BatchLayout, Window, Windows};
pub use binding::{Bindable, Group, GroupLayout, GroupLayoutBuilder, Pass, Shape};
pub use declare::Declarations;
pub use error::{Error, Result};
pub use field::FieldPath;
pub use handle::{Entry, Handle};
pub use list::{List, ListLayout};
pub use owned::{Ownable, Owned};
pub use plan::Route;
#[doc(inline)]
pub use pool::{Id, Pool};
#[doc(hidden)]
pub use uniform::__derive;
#[cfg(any(feature = "encase-012", feature = "encase-013"))]
pub use uniform::encase::*;
pub use uniform::{Element, Raw, Uniform, Unpack};
#[doc = include_str!("uniform/derive.md")]
pub use uniform_arena_derive::Uniform;
/// Reads back what [`derive(Uniform)`](macro@Uniform) packs. The [trait](trait@Unpack) has an
/// example.
///
/// A skipped field gets its `Default`. A field with `with`, a reference, and a field whose `into`
/// or `mint` type does not convert back are compile errors.
pub use uniform_arena_derive::Unpack;
pub use upload::FlushReport;

/// Descriptions of laid-out types: sizes, offsets, strides and memory maps.
pub mod layout {
    pub use uniform_arena_layout::{
        Extent, Field, Kind, Layout, Leaf, Member, MemoryMap, Rules, Scalar,
    };
}
