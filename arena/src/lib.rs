//! Uniforms for wgpu, from one camera to a million objects. Plain Rust structs go in, the right
//! std140 bytes reach the GPU, and only what changed is sent.
//!
//! | You have | Use | Draw with |
//! | --- | --- | --- |
//! | One value, such as a camera | A [`Handle`] from [`Arena::insert`] or [`Arena::push`] | [`Arena::bind`] |
//! | Many of one type, which come, go and move | A [`Pool`] of a [`Drawable`], and each frame [`Arena::push_visible`] | [`Arena::draw_visible`] |
//! | Values beside textures, as in a material | A [`Group`] from a [`GroupLayout`] | [`Arena::bind_group`] |
//!
//! ```
//! use glam::{Mat4, Vec3};
//! use uniform_arena::{Arena, Declarations, Drawable, Id, Mesh, Pool, Sphere, Uniform, View};
//!
//! #[derive(Uniform)]
//! struct Object { model: Mat4, color: Vec3, #[uniform(skip)] mesh: Id<Mesh> }
//!
//! impl Drawable for Object {
//!     type Key = (); // or whatever needs a change of state, such as a material
//!     fn key(&self) {}
//!     fn mesh(&self) -> Id<Mesh> { self.mesh }
//!     fn bounds(&self) -> Sphere { Sphere::new(self.model.w_axis.truncate(), 1.0) }
//! }
//!
//! # let (device, queue) = wgpu::Device::noop(&Default::default());
//! # let view = device.create_texture(&wgpu::TextureDescriptor {
//! #     label: None, size: Default::default(), mip_level_count: 1, sample_count: 1,
//! #     dimension: wgpu::TextureDimension::D2, format: wgpu::TextureFormat::Rgba8Unorm,
//! #     usage: wgpu::TextureUsages::RENDER_ATTACHMENT, view_formats: &[],
//! #     #[cfg(not(feature = "wgpu-30"))] texture_binding_view_dimension: None,
//! # }).create_view(&Default::default());
//! # let color = wgpu::RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops: Default::default() };
//! # let target = wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() };
//! let mut arena = Arena::new(&device, &queue);
//! let camera = arena.insert(&Mat4::IDENTITY)?;
//! let (mut meshes, mut objects) = (Pool::new(), Pool::new());
//! let mesh = meshes.insert(Mesh::vertices(0..36));
//! let cube = objects.insert(Object { model: Mat4::IDENTITY, color: Vec3::X, mesh });
//!
//! // For your pipeline: the layouts of its groups, and the start of its shader.
//! let lists = arena.list_layout::<Object>()?;
//! let groups = [arena.bind_group_layout::<Mat4>(), lists.bind_group_layout()];
//! let wgsl = Declarations::new().uniform::<Mat4>(0, 0, "camera").list(&lists, 1, "object").wgsl()?;
//! # let source = wgpu::ShaderSource::Wgsl((wgsl + "
//! #     @vertex fn place(@builtin(instance_index) i: u32) -> @builtin(position) vec4f { return camera * object(i).model[3]; }
//! #     @fragment fn paint() -> @location(0) vec4f { return vec4f(1); }").into());
//! # let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
//! # let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups.each_ref().map(Some), ..Default::default() };
//! # let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
//! #     label: None, layout: Some(&device.create_pipeline_layout(&layout)),
//! #     vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
//! #     fragment: Some(wgpu::FragmentState {
//! #         module, entry_point: None, compilation_options: Default::default(),
//! #         targets: &[Some(wgpu::TextureFormat::Rgba8Unorm.into())],
//! #     }),
//! #     primitive: Default::default(), depth_stencil: None, multisample: Default::default(),
//! #     multiview_mask: None, cache: None,
//! # });
//!
//! // Each frame: change, cull, draw and flush.
//! arena.begin_frame();
//! let view_proj = Mat4::from_rotation_y(0.5);
//! arena.set(camera, &view_proj)?;
//! objects[cube].color = Vec3::Y;
//! let visible = arena.push_visible(&objects, &meshes, View::new(view_proj.to_cols_array()))?;
//!
//! let mut encoder = device.create_command_encoder(&Default::default());
//! let mut pass = encoder.begin_render_pass(&target);
//! pass.set_pipeline(&pipeline);
//! arena.bind(&mut pass, 0, camera)?;
//! arena.draw_visible(&mut pass, 1, visible, .., |_pass, _key| Ok(()))?;
//! drop(pass);
//! arena.flush()?;
//! queue.submit([encoder.finish()]);
//! # Ok::<(), uniform_arena::Error>(())
//! ```
//!
//! A wrong order of these calls is an error, here or at the submit. [`Arena::flush_into`] records
//! the upload into your own encoder instead, so that a value can differ between its passes.
//!
//! | To | See |
//! | --- | --- |
//! | Pack your own types | [`derive(Uniform)`](macro@Uniform), and [`Raw`] for a hand-padded `Pod` |
//! | Generate the shader's side | [`Declarations`] |
//! | Have a value removed when its node is dropped | [`Owned`] |
//! | Change a part of a large value, or store only its start | [`Arena::set_field`] and [`Arena::insert_with_room`] |
//! | Read a value back | [`Arena::get`] and [`Unpack`](trait@Unpack) |
//! | Choose and order a pool's values yourself | [`Arena::push_list`] and [`Arena::draw_list`] |
//! | Draw values that live for one frame | [`Arena::push_values`] |
//! | Let a shader index a pool | [`Arena::bind_pool`] |
//! | Write from several threads | [`Pool::chunks_mut`] and [`Arena::writer`] |
//! | Recover from a lost device | [`Arena::rebuild`] |
//!
//! Few renderers need the rest: [`Shape`] and [`Cached`] for bind groups and bundles that you build
//! yourself, and a [`Batch`] for instances in a bundle.
//!
//! # Features
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `wgpu-31` (default), `wgpu-30` | The arena, on that wgpu. With both it is 30, and with neither the crate only packs. |
//! | `naga-31`, `naga-30` | The naga that `reflect` reads with. Each wgpu feature implies its own. |
//! | `glam` (default) | glam's vectors, matrices and quaternions as fields |
//! | `glam-030` to `glam-033` | The same for glam 0.30 to 0.33, where `glam` is 0.34 |
//! | `encase-012`, `encase-013` | `Encased`, which stores a `ShaderType` of encase 0.12 or 0.13 |
//! | `mint` | mint's types, and through them nalgebra and cgmath |
//! | `half` | `f16` |
//! | `reflect` | The `reflect` module: checks against hand-written WGSL, and values set by name |
//! | `diagnostics` | The `diagnostics` module: forced routes, the planner's costs and a map of the buffer |

// Without wgpu, the arena is not there to call its share of what is left.
#![cfg_attr(not(feature = "__gpu"), allow(dead_code, unused_imports))]

/// The wgpu that the features have chosen.
#[cfg(feature = "wgpu-30")]
pub extern crate wgpu_30 as wgpu;
/// The wgpu that the features have chosen.
#[cfg(all(feature = "wgpu-31", not(feature = "wgpu-30")))]
pub extern crate wgpu_31 as wgpu;

#[cfg(feature = "__gpu")]
mod arena;
#[cfg(feature = "__gpu")]
mod cull;
mod declare;
#[cfg(feature = "__gpu")]
mod draw;
mod error;
#[cfg(feature = "__gpu")]
mod frame;
#[cfg(feature = "__gpu")]
mod gpu;
#[cfg(feature = "__gpu")]
mod group;
#[cfg(feature = "__gpu")]
mod plan;
#[cfg(feature = "__gpu")]
pub mod pool;
#[cfg(feature = "reflect")]
pub mod reflect;
#[cfg(feature = "__gpu")]
mod store;
mod uniform;
#[cfg(feature = "__gpu")]
mod upload;
#[cfg(feature = "__gpu")]
mod value;

#[cfg(all(feature = "__gpu", feature = "diagnostics"))]
pub use arena::diagnostics;
pub use declare::Declarations;
pub use error::{DeviceFault, Error, Result};
#[doc(hidden)]
pub use uniform::__derive;
#[cfg(any(feature = "encase-012", feature = "encase-013"))]
pub use uniform::encase::*;
pub use uniform::{Element, FieldPath, Raw, Uniform, Unpack};
#[doc = include_str!("uniform/derive.md")]
pub use uniform_arena_derive::Uniform;
/// Reads back what [`derive(Uniform)`](macro@Uniform) packs. The [trait](trait@Unpack) has an
/// example.
///
/// A skipped field gets its `Default`. A field with `with`, a reference, and a field whose `into`
/// or `mint` type does not convert back are compile errors.
pub use uniform_arena_derive::Unpack;
#[cfg(feature = "__gpu")]
#[doc(inline)]
pub use {
    arena::{Arena, ArenaBuilder, Cached, Chunk, Pushes, Stats, Writer},
    cull::{Drawable, Mesh, Sphere, View, Visible},
    draw::{List, ListLayout},
    gpu::Pass,
    group::{Group, GroupLayout, GroupLayoutBuilder},
    plan::Route,
    pool::{Id, Pool},
    upload::FlushReport,
    value::{
        Access, Batch, BatchLayout, Bindable, Entry, Handle, Ownable, Owned, Shape, Window, Windows,
    },
};

/// Descriptions of laid-out types: sizes, offsets, strides and memory maps.
pub mod layout {
    pub use uniform_arena_layout::{
        Extent, Field, Kind, Layout, Leaf, Member, MemoryMap, Rules, Scalar,
    };
}
