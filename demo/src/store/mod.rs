//! Four ways to keep a [`World`] on the GPU, which all draw the same picture.

mod batched;
mod dynamic;
mod material;
mod per_object;
mod pooled;
mod shared;

use std::ops::Range;

use anyhow::{Result, bail};
use uniform_arena::diagnostics::SlotState;
use uniform_arena::layout::Kind;
use uniform_arena::{Declarations, FlushReport, Route, Uniform};
use wgpu::{BindGroupLayout, CommandEncoder, RenderPass};

pub use self::material::MaterialLayout;
pub use self::per_object::{HandPadded, Spares};
use crate::gpu::Gpu;
use crate::options::{Culler, Mode};
use crate::world::{Bounded, Material, World};

// Bind group indices. The one that changes most often comes last, because wgpu rebinds those
// after it.
pub const VIEW: u32 = 0;
pub const MATERIAL: u32 = 1;
pub const OBJECT: u32 = 2;

pub trait Store<T> {
    fn layouts(&self) -> Layouts;

    /// The WGSL of `shared`, of the objects' binding, and of `fn object(instance: u32) -> T`.
    fn wgsl(&self, shared: Declarations) -> Result<String>;

    /// The bytes that a frame would send if every value had changed, views and materials included.
    fn rewrite_bytes(&self, world: &World<T>) -> u64;

    /// Materials are numbered as they are added, and never change.
    fn add_material(&mut self, layout: &MaterialLayout, material: &Material) -> Result<()>;

    /// Names the vertices of the next group, for a store that makes its own draws.
    fn add_mesh(&mut self, _vertices: Range<u32>) {}

    /// Takes in the views and objects that changed since the last call: at first, all of them.
    fn write(&mut self, world: &World<T>) -> Result<()>;

    /// Decides what each view will draw, and says who culls, if anyone does.
    fn cull(&mut self, _world: &World<T>) -> Result<Option<Culler>> {
        Ok(None)
    }

    /// How many objects the views leave out between them. It visits every object.
    fn count_culled(&self, _world: &World<T>) -> usize {
        0
    }

    /// Sends what was written to the GPU, ahead of the passes that `encoder` goes on to record.
    fn flush(&mut self, encoder: &mut CommandEncoder) -> Result<Upload>;

    fn bind_view(&self, pass: &mut RenderPass<'_>, view: usize) -> Result<()>;

    fn bind_material(&self, pass: &mut RenderPass<'_>, material: usize) -> Result<()>;

    /// Draws a group for a view, and returns the number of draw calls.
    fn draw(
        &self,
        pass: &mut RenderPass<'_>,
        view: usize,
        group: usize,
        mesh: Range<u32>,
    ) -> Result<usize>;

    /// Says, for a caption, where an object is kept.
    fn locate(&self, group: usize, index: usize) -> Result<String>;

    /// None if each object has a buffer to itself.
    fn slot_map(&self, world: &World<T>) -> Option<SlotMap>;
}

/// What each byte of a buffer holds.
pub struct SlotMap {
    pub runs: Vec<(Range<u32>, SlotState)>,
    pub slot_size: u64,
}

pub struct Layouts {
    pub view: BindGroupLayout,
    pub object: BindGroupLayout,
}

/// What one frame sent to the GPU.
#[derive(Clone, Copy, Default)]
pub struct Upload {
    /// The arena's choice, if there is an arena.
    pub route: Option<Route>,
    pub bytes: u64,
    /// Of those, the bytes that were sent only because they lie among the changes.
    pub unchanged_bytes: u64,
    pub commands: u64,
}

impl From<FlushReport> for Upload {
    fn from(
        FlushReport { route, changed_bytes, uploaded_bytes, commands, .. }: FlushReport,
    ) -> Self {
        Self {
            route: Some(route),
            bytes: uploaded_bytes,
            unchanged_bytes: uploaded_bytes.saturating_sub(changed_bytes),
            commands: commands.into(),
        }
    }
}

/// An empty store of the kind that `mode` names.
pub fn new<T: Uniform + HandPadded + Bounded + Copy + 'static>(
    mode: Mode,
    culler: Option<Culler>,
    gpu: &Gpu,
    spares: &Spares,
) -> Result<Box<dyn Store<T>>> {
    Ok(match mode {
        Mode::Dynamic => Box::new(dynamic::Dynamic::new(gpu)),
        Mode::Batched => Box::new(batched::Batched::new(gpu)?),
        Mode::PerObject => Box::new(per_object::PerObject::new(gpu, spares)),
        Mode::Pooled => Box::new(pooled::Pooled::new(gpu, culler)?),
    })
}

/// [`Store::wgsl`] for a store that binds one object at a time.
fn one_object_wgsl<T: Uniform>(shared: Declarations) -> Result<String> {
    let layout = T::layout();
    let Kind::Struct { name, .. } = layout.kind() else { bail!("an object must be a struct") };
    let declarations = shared.uniform::<T>(OBJECT, 0, "bound").wgsl()?;
    Ok(format!("{declarations}fn object(instance: u32) -> {name} {{ return bound; }}\n"))
}
