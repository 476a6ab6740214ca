//! The live panel, laid out by egui.

mod buffer_map;
pub mod memory_map;
mod painter;

use anyhow::Result;
use egui::{Color32, Grid, Rect, RichText, Ui};
use glam::UVec2;
use uniform_arena::Arena;

use self::buffer_map::BufferMap;
use self::painter::Painter;
use crate::figures::{self, Figures, Sample};
use crate::gpu::Gpu;
use crate::keys;
use crate::options::Settings;
use crate::scene::Scene;
use crate::store::Store;

pub const BRIGHT: Color32 = Color32::from_rgb(238, 240, 250);
pub const DIM: Color32 = Color32::from_rgb(150, 156, 184);
const CARD: Color32 = Color32::from_rgba_premultiplied(11, 12, 25, 225);

// In points.
const CONTENT_WIDTH: f32 = 270.0;
const MARGIN: i8 = 14;
const WIDTH: f32 = CONTENT_WIDTH + 3.0 * MARGIN as f32;
/// In a smaller window, the panel and the captions shrink.
const LEAST_SCREEN: egui::Vec2 = egui::vec2(1280.0, 720.0);

/// Times are the median of this many frames, so that they can be read.
const SMOOTHING: usize = 15;

pub struct Panel {
    pub visible: bool,
    /// The display's pixels to a point.
    pub scale: f32,
    context: egui::Context,
    painter: Painter,
    map: BufferMap,
    adapter: String,
}

impl Panel {
    pub fn new(gpu: &Gpu, visible: bool) -> Self {
        let context = egui::Context::default();
        context.all_styles_mut(|style| {
            style.visuals.override_text_color = Some(DIM);
            style.spacing.interact_size = egui::vec2(0.0, 16.0);
            style.animation_time = 0.0;
        });
        let info = gpu.device.adapter_info();
        let backend = match info.backend {
            wgpu::Backend::BrowserWebGpu => "WebGPU".into(),
            wgpu::Backend::Gl if cfg!(target_arch = "wasm32") => "WebGL2".into(),
            wgpu::Backend::Gl => "OpenGL".into(),
            other => format!("{other:?}"),
        };
        Self {
            visible,
            scale: 1.0,
            painter: Painter::new(gpu),
            map: BufferMap::new(&context, gpu.slot_size()),
            context,
            adapter: format!("{backend}  {}", info.name),
        }
    }

    /// How many columns of pixels the panel hides on a screen of `size`.
    pub fn covered_pixels(&self, size: UVec2) -> f32 {
        if self.visible { WIDTH * self.pixels_per_point(size) } else { 0.0 }
    }

    pub fn map_buffer(&mut self, arena: Option<&Arena>) {
        self.map.update(arena.filter(|_| self.visible));
    }

    /// Lays out and uploads what [`Self::draw`] draws.
    pub fn lay_out<S: Scene>(
        &mut self,
        size: UVec2,
        settings: &Settings,
        figures: &Figures,
        scene: &S,
        store: &dyn Store<S::Object>,
    ) -> Result<()> {
        let pixels_per_point = self.pixels_per_point(size);
        let screen = egui::vec2(size.x as f32, size.y as f32) / pixels_per_point;
        let mut input = egui::RawInput {
            screen_rect: Some(Rect::from_min_size(egui::Pos2::ZERO, screen)),
            ..Default::default()
        };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
            Some(pixels_per_point);

        let mut annotated = Ok(());
        let output = self.context.run_ui(input, |ui| {
            annotated = scene.annotate(ui.painter(), store);
            if self.visible {
                let card = egui::Frame::new().fill(CARD);
                card.corner_radius(10).inner_margin(MARGIN).outer_margin(MARGIN).show(ui, |ui| {
                    self.contents(ui, settings, scene.world().population(), figures);
                });
            }
        });
        let primitives = self.context.tessellate(output.shapes, output.pixels_per_point);
        self.painter.upload(output.textures_delta, &primitives, screen);
        annotated
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.painter.draw(pass);
    }

    fn pixels_per_point(&self, size: UVec2) -> f32 {
        let fit = (size.x as f32 / LEAST_SCREEN.x).min(size.y as f32 / LEAST_SCREEN.y);
        fit.clamp(0.6 * self.scale, self.scale)
    }

    fn contents(&self, ui: &mut Ui, settings: &Settings, objects: usize, figures: &Figures) {
        let latest = figures.latest();
        let time =
            |figure: fn(&Sample) -> f64| format!("{:.2} ms", figures.median(SMOOTHING, figure));
        let share = latest.upload.bytes as f32 / latest.rewrite_bytes.max(1) as f32;

        ui.set_width(CONTENT_WIDTH);
        ui.label(RichText::new("uniform-arena").size(22.0).color(BRIGHT));
        ui.add(egui::Label::new(RichText::new(&self.adapter).size(11.0)).truncate());
        table(
            ui,
            [
                ("Mode", settings.mode.to_string()),
                ("Objects", format!("{objects} + {} pushed", latest.pushed)),
                ("Changed", latest.changed.to_string()),
                ("Draw calls", latest.draw_calls.to_string()),
            ],
        );
        table(
            ui,
            [
                ("Frame", time(|s| s.frame_ms)),
                ("Write and flush", time(|s| s.write_ms)),
                ("Encode", time(|s| s.encode_ms)),
            ],
        );
        table(
            ui,
            [
                ("Route", figures::route_name(latest.upload.route)),
                ("Commands", latest.upload.commands.to_string()),
                ("Uploaded", bytes(latest.upload.bytes)),
                ("A full rewrite", bytes(latest.rewrite_bytes)),
            ],
        );
        let (bar, _) = ui.allocate_exact_size(egui::vec2(CONTENT_WIDTH, 6.0), egui::Sense::empty());
        ui.painter().rect_filled(bar, 3, buffer_map::FREE);
        ui.painter().rect_filled(
            bar.split_left_right_at_fraction(share.min(1.0)).0,
            3,
            buffer_map::DIRTY,
        );
        ui.add_space(8.0);
        self.map.show(ui);
        ui.add_space(8.0);
        Grid::new("keys").show(ui, |ui| {
            for (key, effect) in keys::LIST {
                ui.label(RichText::new(key).size(12.0).color(BRIGHT));
                ui.label(RichText::new(effect).size(12.0));
                ui.end_row();
            }
        });
    }
}

fn table<const N: usize>(ui: &mut Ui, rows: [(&str, String); N]) {
    ui.add_space(8.0);
    for (name, value) in rows {
        let value = RichText::new(value).monospace().color(BRIGHT);
        egui::Sides::new().show(ui, |ui| ui.label(name), |ui| ui.label(value));
    }
}

fn bytes(count: u64) -> String {
    match count {
        ..1_000 => format!("{count} B"),
        1_000..1_000_000 => format!("{:.1} kB", count as f64 / 1e3),
        _ => format!("{:.2} MB", count as f64 / 1e6),
    }
}
