//! One frame of the demo, wherever it is shown.

mod finish;
mod report;
mod stage;
#[cfg(test)]
mod tests;
mod verify;

use std::fmt;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail, ensure};
use glam::UVec2;
use uniform_arena::Uniform;
use web_time::Instant;
use wgpu::TextureView;

use self::stage::Stage;
use crate::canvas::Canvas;
use crate::figures::{Figures, Sample};
use crate::gpu::Gpu;
use crate::keys::Action;
use crate::options::{MOST_WITHOUT_A_POOL, Mode, Options, Settings};
use crate::panel::{Panel, Status};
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
        check_capacity::<S>(&gpu, options.settings)?;
        let lost = Arc::<OnceLock<_>>::default();
        let note = lost.clone();
        gpu.device.set_device_lost_callback(move |_, message| drop(note.set(message)));
        let spares = Spares::default();
        let mut scene = S::new(&options.settings);
        Ok(Self {
            stage: Stage::new(
                &gpu,
                options.settings.mode,
                options.cull,
                &spares,
                scene.world_mut(),
            )?,
            panel: Panel::new(&gpu, !options.no_panel),
            canvas: Canvas::new(&gpu, size),
            figures: Figures::new(options.settings.mode, false),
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
        // The size decides what is culled, and how long a software driver draws.
        if size != self.canvas.size {
            self.figures = Figures::new(self.options.settings.mode, self.paused);
        }
        self.canvas = Canvas::new(&self.gpu, size);
    }

    pub fn act(&mut self, action: Action) -> Result<()> {
        match action {
            Action::Change(settings) => self.change(settings)?,
            Action::TogglePause if S::ADJUSTABLE => {
                self.paused ^= true;
                self.figures.switch_to(self.options.settings.mode, self.paused);
            }
            Action::TogglePause => {}
            Action::TogglePanel => self.panel.open ^= true,
            // The frame that was drawn last becomes the final one.
            Action::Quit => self.options.frames = Some(self.frames),
        }
        Ok(())
    }

    fn change(&mut self, mut settings: Settings) -> Result<()> {
        if self.options.settings.mode == Mode::Pooled && settings.mode != Mode::Pooled {
            settings.objects = settings.objects.min(MOST_WITHOUT_A_POOL);
        }
        if check_capacity::<S>(&self.gpu, settings).is_err() {
            settings.objects = self.options.settings.objects;
        }
        let old = std::mem::replace(&mut self.options.settings, settings);
        if (Settings { mode: old.mode, ..settings }) != old {
            self.figures = Figures::new(settings.mode, self.paused);
        } else if settings.mode != old.mode {
            self.figures.switch_to(settings.mode, self.paused);
        }
        let new_scene = (settings.objects, settings.dirty) != (old.objects, old.dirty);
        if new_scene {
            self.scene = S::new(&settings);
        }
        if new_scene || settings.mode != old.mode {
            let world = self.scene.world_mut();
            self.stage =
                Stage::new(&self.gpu, settings.mode, self.options.cull, &self.spares, world)?;
            self.last_frame = Instant::now();
        }
        Ok(())
    }

    /// A target to draw to in place of a window.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn offscreen_target(&self) -> TextureView {
        self.canvas.offscreen_target(&self.gpu)
    }

    pub fn is_over(&self) -> bool {
        self.options.frames.is_some_and(|frames| self.frames >= frames)
    }

    pub fn check_device(&self) -> Result<()> {
        match self.lost.get() {
            Some(message) => bail!("the graphics device was lost; start the demo again. {message}"),
            None => Ok(()),
        }
    }

    /// Advances the scene by `step` seconds, or else by the time that has passed, and draws it.
    pub fn frame(&mut self, target: &TextureView, step: Option<f64>) -> Result<()> {
        self.check_device()?;
        if let Some(action) = self.lay_out_panel()? {
            self.act(action)?;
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
            uncovered: self.panel.uncovered(self.canvas.size),
            zoom: self.options.settings.zoom,
        });

        let sample = self.draw(target)?;
        self.figures.record(Sample { frame_ms: elapsed * 1e3, ..sample });
        self.frames += 1;
        Ok(())
    }

    fn draw(&mut self, target: &TextureView) -> Result<Sample> {
        let (world, store) = (self.scene.world(), &mut self.stage.store);
        let mut sample =
            Sample { changed: world.changed(), pushed: world.transients(), ..Sample::default() };
        let mut encoder = self.gpu.encoder();
        timed(&mut sample.write_ms, || store.write(world))?;
        sample.culler = timed(&mut sample.cull_ms, || store.cull(world))?;
        // Only between the writes and the flush is anything dirty.
        self.panel.map_slots(|| store.slot_map(world));
        sample.upload = timed(&mut sample.write_ms, || store.flush(&mut encoder))?;
        sample.rewrite_bytes = store.rewrite_bytes(world);
        sample.draw_calls = timed(&mut sample.encode_ms, || {
            self.stage.draw(&mut encoder, &self.canvas, target, Some(&self.panel))
        })?;
        let commands = timed(&mut sample.encode_ms, || encoder.finish());
        timed(&mut sample.submit_ms, || self.gpu.queue.submit([commands]));
        Ok(sample)
    }

    fn lay_out_panel(&mut self) -> Result<Option<Action>> {
        let status = Status {
            settings: self.options.settings,
            paused: self.paused,
            adjustable: S::ADJUSTABLE,
            figures: &self.figures,
        };
        let captions = |ui: &mut egui::Ui| self.scene.annotate(ui, &*self.stage.store);
        self.panel.lay_out(self.canvas.size, &status, captions)
    }
}

/// Refuses a scene that cannot fit, before any time goes into building it.
fn check_capacity<S: Scene>(gpu: &Gpu, Settings { mode, objects, .. }: Settings) -> Result<()> {
    let limits = gpu.device.limits();
    let (largest, limit) = match limits.max_storage_buffer_binding_size {
        // A pool's copy is dense, and holds nothing else.
        binding @ 1.. if mode == Mode::Pooled => (binding, binding / S::Object::SIZE as u64),
        // An eighth is kept for sparks, views, and the slots that the dead hold until the next frame.
        _ => (limits.max_buffer_size, limits.max_buffer_size / gpu.slot_size() / 8 * 7),
    };
    ensure!(objects as u64 <= limit, TooManyObjects { objects, largest, limit });
    Ok(())
}

#[derive(Debug)]
pub struct TooManyObjects {
    objects: usize,
    /// The device's largest buffer, in bytes.
    largest: u64,
    limit: u64,
}

impl fmt::Display for TooManyObjects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { objects, largest, limit } = self;
        write!(
            f,
            "--objects {objects} is too many: this device's largest buffer, {} MiB, has room for {limit}",
            largest >> 20
        )
    }
}

fn timed<R>(total_ms: &mut f64, work: impl FnOnce() -> R) -> R {
    let start = Instant::now();
    let result = work();
    *total_ms += start.elapsed().as_secs_f64() * 1e3;
    result
}
