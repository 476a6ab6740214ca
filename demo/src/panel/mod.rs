//! The live panel, laid out by egui: a card beside the scene, or on a phone a sheet above it.

mod buffer_map;
mod controls;
pub mod memory_map;
mod painter;
mod readings;
mod slider;
#[cfg(test)]
mod tests;

use anyhow::Result;
use egui::scroll_area::ScrollSource;
use egui::{Color32, Event, RawInput, Rect, RichText, ScrollArea, Ui, UiBuilder};
use glam::UVec2;

use self::buffer_map::BufferMap;
use self::painter::Painter;
use crate::figures::Figures;
use crate::gpu::Gpu;
use crate::keys::{self, Action};
use crate::options::Settings;
use crate::store::SlotMap;

pub const BRIGHT: Color32 = Color32::from_rgb(238, 240, 250);
pub const DIM: Color32 = Color32::from_rgb(160, 166, 194);
const CARD: Color32 = Color32::from_rgb(15, 16, 31);

// In points.
const CARD_WIDTH: f32 = 298.0;
const MARGIN: f32 = 14.0;
const SMALL_TEXT: f32 = 12.0;
/// On a narrower screen, the panel is a sheet across the top.
const LEAST_WIDTH_FOR_CARD: f32 = 660.0;
const SHEET_SHARE: f32 = 0.42;

/// What the panel shows.
pub struct Status<'a> {
    pub settings: Settings,
    pub paused: bool,
    /// Whether the scene has use for more settings than the mode.
    pub adjustable: bool,
    pub figures: &'a Figures,
}

pub struct Panel {
    pub open: bool,
    pub context: egui::Context,
    /// What the window has seen since the last layout. None without a window.
    input: Option<RawInput>,
    painter: Painter,
    map: BufferMap,
    adapter: String,
    has_storage: bool,
}

impl Panel {
    pub fn new(gpu: &Gpu, open: bool) -> Self {
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        context.all_styles_mut(style);
        // A click is timed by frames, which can be slow here.
        context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
        let info = gpu.device.adapter_info();
        let backend = match info.backend {
            wgpu::Backend::BrowserWebGpu => "WebGPU".into(),
            wgpu::Backend::Gl if cfg!(target_arch = "wasm32") => "WebGL2".into(),
            wgpu::Backend::Gl => "OpenGL".into(),
            other => format!("{other:?}"),
        };
        Self {
            open,
            input: None,
            painter: Painter::new(gpu),
            map: BufferMap::new(&context),
            context,
            adapter: format!("{backend}  {}", info.name),
            has_storage: gpu.device.limits().max_storage_buffers_per_shader_stage > 0,
        }
    }

    pub fn add_input(&mut self, input: RawInput) {
        self.input.get_or_insert_default().append(input);
    }

    pub fn map_slots(&mut self, map: impl FnOnce() -> Option<SlotMap>) {
        if self.open {
            self.map.update(map());
        }
    }

    /// The part of a screen of `size` pixels that is left for the scene, from 0 to 1 each way.
    pub fn uncovered(&self, size: UVec2) -> Rect {
        let screen = self.screen(size);
        let free = self.split(screen).1;
        Rect::from_min_max((free.min.to_vec2() / screen.size()).to_pos2(), egui::pos2(1.0, 1.0))
    }

    /// Lays out and uploads what [`Self::draw`] draws, with `captions` in the uncovered part.
    /// Returns what the user asked for.
    pub fn lay_out(
        &mut self,
        size: UVec2,
        status: &Status<'_>,
        captions: impl FnMut(&mut Ui) -> Result<()>,
    ) -> Result<Option<Action>> {
        let (output, action) = self.run(size, status, captions);
        let primitives = self.context.tessellate(output.shapes, output.pixels_per_point);
        self.painter.upload(output.textures_delta, &primitives, size, output.pixels_per_point);
        action
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.painter.draw(pass);
    }

    fn run(
        &mut self,
        size: UVec2,
        status: &Status<'_>,
        mut captions: impl FnMut(&mut Ui) -> Result<()>,
    ) -> (egui::FullOutput, Result<Option<Action>>) {
        let screen = self.screen(size);
        let input = self.input.as_mut().map(take_through_button).unwrap_or_default();
        let (covered, free) = self.split(screen);
        let (mut captioned, mut action) = (Ok(()), None);
        let output = self.context.run_ui(RawInput { screen_rect: Some(screen), ..input }, |ui| {
            captioned = captions(&mut ui.new_child(UiBuilder::new().max_rect(free)));
            if self.open {
                self.show(ui, covered, status, &mut action);
            } else if self.input.is_some() {
                let mut corner = ui.new_child(UiBuilder::new().max_rect(screen.shrink(MARGIN)));
                controls::opener(&mut corner, status, &mut action);
            }
        });
        (output, captioned.map(|()| action))
    }

    fn screen(&self, size: UVec2) -> Rect {
        let scale = self.input.as_ref().and_then(|input| input.viewport().native_pixels_per_point);
        let size = egui::vec2(size.x as f32, size.y as f32) / scale.unwrap_or(1.0);
        Rect::from_min_size(egui::Pos2::ZERO, size)
    }

    /// The panel's part of the screen, and the scene's.
    fn split(&self, screen: Rect) -> (Rect, Rect) {
        if !self.open {
            (Rect::ZERO, screen)
        } else if screen.width() < LEAST_WIDTH_FOR_CARD {
            screen.split_top_bottom_at_fraction(SHEET_SHARE)
        } else {
            screen.split_left_right_at_x(MARGIN + CARD_WIDTH)
        }
    }

    fn show(&self, ui: &mut Ui, covered: Rect, status: &Status<'_>, action: &mut Option<Action>) {
        let is_sheet = covered.width() == ui.max_rect().width();
        let margin = MARGIN as i8;
        let mut frame = egui::Frame::new().fill(CARD).inner_margin(margin);
        if !is_sheet {
            let around = egui::Margin { right: 0, ..margin.into() };
            frame = frame.corner_radius(10).outer_margin(around);
        }
        frame.show(&mut ui.new_child(UiBuilder::new().max_rect(covered)), |ui| {
            controls::header(ui, status, action);
            scroll_area("panel").auto_shrink([false, !is_sheet]).show(ui, |ui| {
                ui.add(egui::Label::new(RichText::new(&self.adapter).size(SMALL_TEXT)).truncate());
                controls::settings(ui, status, action);
                readings::show(ui, status, self.has_storage);
                self.map.show(ui);
                ui.collapsing("Keys", |ui| {
                    for (key, effect) in keys::LIST {
                        readings::row(ui, effect, key);
                    }
                });
            });
        });
    }
}

/// An area that any pointer can drag. By default egui allows that only once it has seen a touch,
/// which loses the first swipe.
pub fn scroll_area(name: &str) -> ScrollArea {
    ScrollArea::vertical().id_salt(name).scroll_source(ScrollSource::ALL)
}

/// Leaves what follows a press or a release for the next layout. A slider sees only where the
/// pointer ends up, so it would miss a tap, or follow the pointer after it has let go.
fn take_through_button(input: &mut RawInput) -> RawInput {
    let mut taken = input.take();
    let is_button = |event: &Event| matches!(event, Event::PointerButton { .. });
    if let Some(button) = taken.events.iter().position(is_button) {
        input.events = taken.events.split_off(button + 1);
    }
    taken
}

fn style(style: &mut egui::Style) {
    style.animation_time = 0.0;
    style.interaction.selectable_labels = false;
    style.spacing.interact_size = egui::vec2(0.0, 15.0);
    style.spacing.button_padding = egui::vec2(9.0, 5.0);
    style.spacing.scroll = egui::style::ScrollStyle::solid();
    style.spacing.scroll.foreground_color = false;
    let visuals = &mut style.visuals;
    visuals.selection.bg_fill = buffer_map::LIVE;
    visuals.selection.stroke.color = BRIGHT;
    visuals.extreme_bg_color = CARD;
    visuals.widgets.noninteractive.fg_stroke.color = DIM;
    let widgets = &mut visuals.widgets;
    let lit = Color32::from_rgb(70, 76, 108);
    for (widget, fill) in [
        (&mut widgets.inactive, buffer_map::FREE),
        (&mut widgets.hovered, lit),
        (&mut widgets.active, lit),
    ] {
        (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, BRIGHT);
    }
}
