//! What is built anew when the mode changes.

use anyhow::{Result, ensure};
use wgpu::{CommandEncoder, TextureView};

use crate::canvas::{self, Canvas};
use crate::gpu::Gpu;
use crate::options::{Culler, Mode};
use crate::panel::Panel;
use crate::scene::{Renderer, Scene};
use crate::store::{self, Spares, Store};
use crate::world::World;

/// A store, and the pipelines that read from it.
pub struct Stage<S: Scene> {
    pub store: Box<dyn Store<S::Object>>,
    renderer: S::Renderer,
}

impl<S: Scene> Stage<S> {
    /// Uploads the whole of `world` to a new store.
    pub fn new(
        gpu: &Gpu,
        mode: Mode,
        culler: Option<Culler>,
        spares: &Spares,
        world: &mut World<S::Object>,
    ) -> Result<Self> {
        world.forget_changes();
        let mut store = store::new(mode, culler, gpu, spares)?;
        let renderer = S::Renderer::new(gpu, &mut *store, &world.materials)?;
        let mut encoder = gpu.encoder();
        store.write(world)?;
        store.cull(world)?;
        store.flush(&mut encoder)?;
        gpu.queue.submit([encoder.finish()]);
        Ok(Self { store, renderer })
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

    /// Draws from whatever the GPU holds now, uploading nothing.
    pub async fn picture(
        &self,
        gpu: &Gpu,
        canvas: &Canvas,
        panel: Option<&Panel>,
    ) -> Result<Vec<[u8; 3]>> {
        ensure!(gpu.draws(), "there is no picture to verify or save without a graphics adapter");
        let (target, mut encoder) = (canvas.offscreen_target(gpu), gpu.encoder());
        self.draw(&mut encoder, canvas, &target, panel)?;
        gpu.queue.submit([encoder.finish()]);
        canvas::read_pixels(gpu, &target).await
    }
}
