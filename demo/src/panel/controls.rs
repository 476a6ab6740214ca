//! The panel's buttons and sliders.

use egui::{Align, Button, Layout, RichText, Sides, Ui};

use super::buffer_map::DIRTY;
use super::readings::{self, milliseconds};
use super::{BRIGHT, Status, slider};
use crate::keys::Action;
use crate::options::{DIRTY_SHARES, Mode, ZOOMS};

/// In points.
const CONTROL_HEIGHT: f32 = 25.0;
const NAME_WIDTH: f32 = 50.0;
const VALUE_WIDTH: f32 = 54.0;

/// All that is left of a hidden panel.
pub fn opener(ui: &mut Ui, status: &Status<'_>, action: &mut Option<Action>) {
    if ui.button(if status.paused { "Panel (paused)" } else { "Panel" }).clicked() {
        *action = Some(Action::TogglePanel);
    }
}

pub fn header(ui: &mut Ui, status: &Status<'_>, action: &mut Option<Action>) {
    Sides::new().height(CONTROL_HEIGHT).show(
        ui,
        |ui| ui.label(RichText::new("uniform-arena").size(20.0).color(BRIGHT)),
        |ui| {
            if ui.button("Hide").clicked() {
                *action = Some(Action::TogglePanel);
            }
            let pause = Button::new(if status.paused { "Paused" } else { "Pause" });
            if status.adjustable && ui.add(pause.selected(status.paused)).clicked() {
                *action = Some(Action::TogglePause);
            }
        },
    );
}

pub fn settings(ui: &mut Ui, status: &Status<'_>, action: &mut Option<Action>) {
    let mut settings = status.settings;
    modes(ui, status, &mut settings.mode);
    if status.adjustable {
        ui.add_space(5.0);
        setting(
            ui,
            "Objects",
            settings.objects.to_string(),
            &mut settings.objects,
            settings.mode.object_counts(),
        );
        let percent = format!("{}%", (100.0 * settings.dirty) as f32);
        setting(ui, "Moving", percent, &mut settings.dirty, &DIRTY_SHARES);
        setting(ui, "Zoom", format!("{}×", settings.zoom), &mut settings.zoom, &ZOOMS);
    }
    if settings != status.settings {
        *action = Some(Action::Change(settings));
    }
}

/// A button for each mode, with what its frame cost when it last ran with these settings.
fn modes(ui: &mut Ui, status: &Status<'_>, chosen: &mut Mode) {
    ui.add_space(5.0);
    let heading = if status.paused { "Whole CPU frame, paused" } else { "Whole CPU frame" };
    Sides::new().show(ui, |ui| ui.label("Mode"), |ui| ui.label(heading));
    let times = Mode::ALL.map(|mode| status.figures.cpu_frame_ms(mode));
    let slowest = times.into_iter().flatten().fold(f64::MIN_POSITIVE, f64::max);
    for (mode, time) in Mode::ALL.into_iter().zip(times) {
        let time_text = time.map_or("try it".into(), |time| readings::value(milliseconds(time)));
        let button = Button::new(mode.to_string())
            .right_text(time_text)
            .selected(mode == *chosen)
            .min_size(egui::vec2(ui.available_width(), CONTROL_HEIGHT));
        let response = ui.add(button);
        if let Some(time) = time {
            let room = response.rect.shrink2(egui::vec2(88.0, 10.0));
            let bar = room.split_left_right_at_fraction((time / slowest) as f32).0;
            ui.painter().rect_filled(bar, 2, DIRTY);
        }
        if response.clicked() {
            *chosen = mode;
        }
    }
}

/// A slider that stops at `steps`. A value from between them stays until the slider is moved.
fn setting<T: Copy + PartialOrd>(
    ui: &mut Ui,
    name: &str,
    text: String,
    value: &mut T,
    steps: &[T],
) {
    let step = steps.iter().rposition(|step| step <= value).unwrap_or(0);
    let size = egui::vec2(ui.available_width(), CONTROL_HEIGHT);
    ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
        let name = ui.label(name);
        ui.add_space(NAME_WIDTH - name.rect.width());
        ui.spacing_mut().slider_width = (ui.available_width() - VALUE_WIDTH).max(0.0);
        ui.spacing_mut().interact_size.y = CONTROL_HEIGHT - 4.0;
        if let Some(step) = slider::show(ui, step, steps.len()) {
            *value = steps[step];
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(readings::value(text)));
    });
}
