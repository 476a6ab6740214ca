//! One frame of the demo, wherever it is shown.

mod finish;
mod report;
mod stage;
#[cfg(test)]
mod tests;
mod verify;

use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail, ensure};
use glam::UVec2;
use web_time::Instant;
use wgpu::TextureView;

use self::stage::Stage;
use crate::canvas::Canvas;
use crate::figures::{Figures, Sample};
use crate::gpu::Gpu;
use crate::options::{Options, Settings};
use crate::panel::Panel;
use crate::scene::{Moment, Scene};
use crate::store::Spares;

pub struct Demo<S: Scene> {
    pub gpu: Gpu,
    pub options: Options,
    pub panel: Panel,
    canvas: Canvas,
    scene: S,
    stage: Stage<S>,
    spares: Spares,
    figures: Figures,
    seconds: f64,
    frames: u64,
    last_frame: Instant,
    pub paused: bool,
    /// Why the device was lost. wgpu tells only a callback, and then ignores every call.
    lost: Arc<OnceLock<String>>,
}

impl<S: Scene> Demo<S> {
    pub fn new(gpu: Gpu, options: Options, size: UVec2) -> Result<Self> {
        check_capacity(&gpu, options.settings.objects)?;
        let lost = Arc::<OnceLock<_>>::default();
        let note = lost.clone();
        gpu.device.set_device_lost_callback(move |_, message| drop(note.set(message)));
        let spares = Spares::default();
        let mut scene = S::new(&options.settings);
        Ok(Self {
            stage: Stage::new(&gpu, options.settings.mode, &spares, scene.world_mut())?,
            panel: Panel::new(&gpu, !options.no_panel),
            canvas: Canvas::new(&gpu, size),
            figures: Figures::default(),
            seconds: 0.0,
            frames: 0,
            last_frame: Instant::now(),
            paused: false,
            lost,
            gpu,
            options,
            scene,
            spares,
        })
    }

    pub fn resize(&mut self, size: UVec2) {
        self.canvas = Canvas::new(&self.gpu, size);
    }

    pub fn change(&mut self, settings: Settings) -> Result<()> {
        let old = std::mem::replace(&mut self.options.settings, settings);
        if settings == old {
            return Ok(());
        }
        if (settings.objects, settings.dirty) != (old.objects, old.dirty) {
            self.scene = S::new(&settings);
        }
        self.stage = Stage::new(&self.gpu, settings.mode, &self.spares, self.scene.world_mut())?;
        self.figures = Figures::default();
        self.last_frame = Instant::now();
        Ok(())
    }

    /// A target to draw to in place of a window.
    pub fn offscreen_target(&self) -> TextureView {
        self.canvas.offscreen_target(&self.gpu)
    }

    /// Makes the frame that was drawn last the final one.
    pub fn end(&mut self) {
        self.options.frames = Some(self.frames);
    }

    pub fn is_over(&self) -> bool {
        self.options.frames.is_some_and(|frames| self.frames >= frames)
    }

    /// Advances the scene by `step` seconds, or else by the time that has passed, and draws it.
    pub fn frame(&mut self, target: &TextureView, step: Option<f64>) -> Result<()> {
        if let Some(message) = self.lost.get() {
            bail!("the graphics device was lost; start the demo again. {message}");
        }
        let now = Instant::now();
        let elapsed = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f64();
        // A stall must not make the scene jump.
        let step = if self.paused { 0.0 } else { step.unwrap_or(elapsed.min(0.1)) };
        self.seconds += step;
        self.scene.world_mut().forget_changes();
        self.scene.advance(&Moment {
            seconds: self.seconds,
            step: step as f32,
            size: self.canvas.size.as_vec2(),
            covered: self.panel.covered_pixels(self.canvas.size),
        });

        let world = self.scene.world();
        let mut encoder = self.gpu.encoder();
        let (mut write_ms, mut encode_ms) = (0.0, 0.0);
        timed(&mut write_ms, || self.stage.store.write(world))?;
        // Only between the writes and the flush is anything dirty.
        self.panel.map_buffer(self.stage.store.arena());
        let upload = timed(&mut write_ms, || self.stage.store.flush(&mut encoder))?;
        self.lay_out_panel()?;
        let (draw_calls, commands) = timed(&mut encode_ms, || {
            let draw_calls = self.stage.draw(&mut encoder, &self.canvas, target, Some(&self.panel));
            (draw_calls, encoder.finish())
        });
        self.gpu.queue.submit([commands]);

        let world = self.scene.world();
        self.frames += 1;
        self.figures.record(Sample {
            frame_ms: elapsed * 1e3,
            write_ms,
            encode_ms,
            changed: world.changed(),
            pushed: world.transients(),
            draw_calls: draw_calls?,
            upload,
            rewrite_bytes: (world.population() + world.transients()) as u64
                * self.stage.store.stride(),
        });
        Ok(())
    }

    fn lay_out_panel(&mut self) -> Result<()> {
        let (scene, store) = (&self.scene, &*self.stage.store);
        self.panel.lay_out(self.canvas.size, &self.options.settings, &self.figures, scene, store)
    }
}

/// Refuses a scene that cannot fit, before any time goes into building it.
fn check_capacity(gpu: &Gpu, objects: usize) -> Result<()> {
    let largest = gpu.device.limits().max_buffer_size;
    // An eighth is kept for sparks, views, and the slots that the dead hold until the next frame.
    let limit = largest / gpu.slot_size() / 8 * 7;
    ensure!(
        objects as u64 <= limit,
        "--objects {objects} is too many: this device's largest buffer, {} MiB, has room for {limit}",
        largest >> 20
    );
    Ok(())
}

fn timed<R>(total_ms: &mut f64, work: impl FnOnce() -> R) -> R {
    let start = Instant::now();
    let result = work();
    *total_ms += start.elapsed().as_secs_f64() * 1e3;
    result
}
