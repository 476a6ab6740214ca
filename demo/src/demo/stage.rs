//! What is built anew when the mode changes.

use anyhow::Result;
use wgpu::{CommandEncoder, TextureView};

use crate::canvas::Canvas;
use crate::gpu::Gpu;
use crate::options::Mode;
use crate::panel::Panel;
use crate::scene::{Renderer, Scene};
use crate::store::{self, Spares, Store};

/// A store, and the pipelines that read from it.
pub struct Stage<S: Scene> {
    pub store: Box<dyn Store<S::Object>>,
    renderer: S::Renderer,
}

impl<S: Scene> Stage<S> {
    /// Uploads the whole of `scene` to a new store.
    pub fn new(gpu: &Gpu, mode: Mode, spares: &Spares, scene: &mut S) -> Result<Self> {
        scene.world_mut().forget_changes();
        let mut store = store::new(mode, gpu, spares)?;
        let mut encoder = gpu.encoder();
        store.write(scene.world())?;
        store.flush(&mut encoder)?;
        gpu.queue.submit([encoder.finish()]);
        Ok(Self { renderer: S::Renderer::new(gpu, &*store)?, store })
    }

    pub fn draw(
        &self,
        encoder: &mut CommandEncoder,
        canvas: &Canvas,
        target: &TextureView,
        panel: Option<&Panel>,
    ) -> Result<usize> {
        let mut draw_calls = self.renderer.prepare(encoder, &*self.store)?;
        let mut pass = canvas.begin_pass(encoder, target);
        draw_calls += self.renderer.draw(&mut pass, &*self.store)?;
        if let Some(panel) = panel {
            panel.draw(&mut pass);
        }
        Ok(draw_calls)
    }
}
