//! One frame of the demo, wherever it is shown, and what happens after the last.

use anyhow::{Result, ensure};
use glam::UVec2;
use serde_json::json;
use web_time::Instant;
use wgpu::{CommandEncoder, TextureView};

use crate::canvas::{self, Canvas};
use crate::figures::{Figures, Sample};
use crate::gpu::Gpu;
use crate::options::{Mode, Options, Settings};
use crate::panel::Panel;
use crate::platform;
use crate::scene::{Moment, Renderer, Scene};
use crate::store::{self, Spares, Store};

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
}

/// A store, and the pipelines that read from it.
struct Stage<S: Scene> {
    store: Box<dyn Store<S::Object>>,
    renderer: S::Renderer,
}

impl<S: Scene> Demo<S> {
    pub fn new(gpu: Gpu, options: Options, size: UVec2) -> Result<Self> {
        check_capacity(&gpu, options.settings.objects)?;
        let spares = Spares::default();
        let mut scene = S::new(&options.settings);
        Ok(Self {
            stage: Stage::new(&gpu, options.settings.mode, &spares, &mut scene)?,
            panel: Panel::new(&gpu, !options.no_panel),
            canvas: Canvas::new(&gpu, size),
            figures: Figures::default(),
            seconds: 0.0,
            frames: 0,
            last_frame: Instant::now(),
            paused: false,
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
        self.stage = Stage::new(&self.gpu, settings.mode, &self.spares, &mut self.scene)?;
        self.figures = Figures::default();
        self.last_frame = Instant::now();
        Ok(())
    }

    /// A target to draw to in place of a window.
    pub fn offscreen_target(&self) -> TextureView {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        self.gpu.texture(self.canvas.size, self.gpu.format, 1, usage)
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

    /// Does what the options ask for after the last frame.
    pub async fn finish(mut self) -> Result<()> {
        platform::save_screenshot(&mut self).await?;
        let verified = if self.options.verify { Some(self.verify().await) } else { None };
        let info = self.gpu.device.adapter_info();
        let report = json!({
            "adapter": info.name,
            "backend": info.backend.to_str(),
            "mode": self.options.settings.mode.to_string(),
            "objects": self.scene.world().population(),
            "dirty": self.options.settings.dirty,
            "frames": self.frames,
            "size": self.canvas.size.to_array(),
            "per_frame": self.figures.to_json(self.gpu.draws()),
            "verified": verified.as_ref().map(Result::is_ok),
        });
        platform::print(&if self.options.json { report.to_string() } else { plain_text(&report) })?;
        verified.unwrap_or(Ok(()))
    }

    /// The last frame as it was shown, but for the panel's figures, which now include it.
    #[cfg(not(target_arch = "wasm32"))]
    pub async fn screenshot(&mut self) -> Result<(UVec2, Vec<[u8; 3]>)> {
        self.lay_out_panel()?;
        Ok((self.canvas.size, self.picture(&self.stage, Some(&self.panel)).await?))
    }

    async fn verify(&mut self) -> Result<()> {
        let actual = self.picture(&self.stage, None).await?;
        let reference = Stage::new(&self.gpu, Mode::PerObject, &self.spares, &mut self.scene)?;
        let expected = self.picture(&reference, None).await?;
        let wrong = actual.iter().zip(&expected).filter(|(a, b)| a != b).count();
        ensure!(
            wrong == 0,
            "{wrong} of {} pixels differ from the picture drawn from one buffer per object",
            actual.len()
        );
        Ok(())
    }

    /// Draws from whatever the GPU holds now, uploading nothing.
    async fn picture(&self, stage: &Stage<S>, panel: Option<&Panel>) -> Result<Vec<[u8; 3]>> {
        ensure!(
            self.gpu.draws(),
            "there is no picture to verify or save without a graphics adapter"
        );
        let target = self.offscreen_target();
        let mut encoder = self.gpu.encoder();
        stage.draw(&mut encoder, &self.canvas, &target, panel)?;
        self.gpu.queue.submit([encoder.finish()]);
        canvas::read_pixels(&self.gpu, &target).await
    }

    fn lay_out_panel(&mut self) -> Result<()> {
        let (scene, store) = (&self.scene, &*self.stage.store);
        self.panel.lay_out(self.canvas.size, &self.options.settings, &self.figures, scene, store)
    }
}

impl<S: Scene> Stage<S> {
    /// Uploads the whole of `scene` to a new store.
    fn new(gpu: &Gpu, mode: Mode, spares: &Spares, scene: &mut S) -> Result<Self> {
        scene.world_mut().forget_changes();
        let mut store = store::new(mode, gpu, spares)?;
        let mut encoder = gpu.encoder();
        store.write(scene.world())?;
        store.flush(&mut encoder)?;
        gpu.queue.submit([encoder.finish()]);
        Ok(Self { renderer: S::Renderer::new(gpu, &*store)?, store })
    }

    fn draw(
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

fn plain_text(report: &serde_json::Value) -> String {
    let text = |key: &str| report[key].as_str().unwrap_or_default();
    let frame = &report["per_frame"];
    let mut lines = vec![
        format!(
            "{} objects, {} frames, mode {}, on {} ({})",
            report["objects"],
            report["frames"],
            text("mode"),
            text("adapter"),
            text("backend")
        ),
        format!(
            "A frame changed {} objects, pushed {} and uploaded {} bytes; a full rewrite is {}.",
            frame["changed_objects"],
            frame["pushed_objects"],
            frame["uploaded_bytes"],
            frame["full_rewrite_bytes"]
        ),
    ];
    if !frame["frame_ms"].is_null() {
        lines.push(format!(
            "It took {} ms: {} to write and flush, {} to encode {} draws.",
            frame["frame_ms"], frame["write_ms"], frame["encode_ms"], frame["draw_calls"]
        ));
    }
    if report["verified"] == true {
        lines.push("Verified: every pixel matches the picture from one buffer per object.".into());
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Books;

    fn books(gpu: Gpu) -> Demo<Books> {
        Demo::new(gpu, Options::read(["demo"]).unwrap(), UVec2::splat(64)).unwrap()
    }

    #[test]
    fn the_books_lie_at_0_256_and_512() {
        let (device, queue) = wgpu::Device::noop(&Default::default());
        let demo =
            books(Gpu { device, queue, format: wgpu::TextureFormat::Rgba8Unorm, samples: 1 });
        let captions = [0, 1, 2].map(|book| demo.stage.store.locate(0, book).unwrap());
        assert_eq!(captions, ["offset 0", "offset 256", "offset 512"]);
    }

    #[test]
    #[ignore = "needs a graphics adapter"]
    fn verify_notices_a_change_that_the_store_missed() {
        let mut demo = books(platform::headless_gpu(None).unwrap());
        pollster::block_on(demo.verify()).unwrap();
        demo.scene.world_mut().groups[0].objects.pop();
        let error = pollster::block_on(demo.verify()).unwrap_err();
        assert!(error.to_string().contains("pixels differ"), "{error}");
    }
}
