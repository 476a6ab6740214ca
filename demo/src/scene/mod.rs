//! What the demo can draw.

mod books;
mod island;

use anyhow::Result;
use glam::{Vec2, Vec3};
use uniform_arena::Uniform;
use wgpu::{CommandEncoder, RenderPass};

pub use self::books::Books;
pub use self::island::Island;
use crate::gpu::Gpu;
use crate::options::Settings;
use crate::store::{HandPadded, Store};
use crate::world::{Bounded, Material, World};

/// The CPU's side of a scene.
pub trait Scene: 'static {
    type Object: Uniform + HandPadded + Bounded + Copy;
    type Renderer: Renderer<Self::Object>;

    /// Whether it moves, and follows the settings other than the mode.
    const ADJUSTABLE: bool;

    fn new(settings: &Settings) -> Self;

    fn test_card() -> TestCard<Self::Object>;

    fn title(settings: &Settings) -> String;

    fn world(&self) -> &World<Self::Object>;

    fn world_mut(&mut self) -> &mut World<Self::Object>;

    fn advance(&mut self, moment: &Moment);

    /// Writes captions over the picture.
    fn annotate(&mut self, _ui: &mut egui::Ui, _store: &dyn Store<Self::Object>) -> Result<()> {
        Ok(())
    }
}

/// The GPU's side of a scene. Both methods that draw return their number of draw calls.
pub trait Renderer<T>: Sized {
    /// Adds `materials` to `store`, beside the textures that they are drawn with.
    fn new(gpu: &Gpu, store: &mut dyn Store<T>, materials: &[Material]) -> Result<Self>;

    /// Records the passes that come before the picture's own.
    fn prepare(&self, _encoder: &mut CommandEncoder, _store: &dyn Store<T>) -> Result<usize> {
        Ok(0)
    }

    fn draw(&self, pass: &mut RenderPass<'_>, store: &dyn Store<T>) -> Result<usize>;
}

/// A world for the scene's shaders, in which some pixels are known without a GPU.
pub struct TestCard<T> {
    pub world: World<T>,
    /// Places in clip space, each with its red, green and blue from 0 to 1.
    pub pixels: Vec<(Vec2, Vec3)>,
}

/// When and where a frame is shown.
pub struct Moment {
    pub seconds: f64,
    /// Seconds since the last frame; zero when paused.
    pub step: f32,
    /// The picture's size in pixels.
    pub size: Vec2,
    /// The part of the picture that the panel leaves, from 0 to 1 each way.
    pub uncovered: egui::Rect,
    pub zoom: f32,
}
