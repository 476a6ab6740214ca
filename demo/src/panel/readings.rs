//! The panel's figures.

use egui::{RichText, Sides, Ui};

use super::BRIGHT;
use super::buffer_map::{DIRTY, FREE};
use crate::figures::{self, Figures, RECENT, Sample};

pub fn show(ui: &mut Ui, figures: &Figures) {
    let latest = figures.latest();
    let time = |figure: fn(&Sample) -> f64| milliseconds(figures.median(RECENT, figure));

    ui.add_space(5.0);
    row(ui, "Write and flush", time(|s| s.write_ms));
    row(ui, &format!("Cull {} objects", latest.culled), time(|s| s.cull_ms));
    row(ui, &format!("Encode {} draws", latest.draw_calls), time(|s| s.encode_ms));
    row(ui, "Submit", time(|s| s.submit_ms));
    row(ui, "From frame to frame", time(|s| s.frame_ms));

    ui.add_space(8.0);
    row(ui, "Changed", format!("{} + {} pushed", latest.changed, latest.pushed));
    row(ui, "Route", figures::route_name(latest.upload.route));
    row(ui, "Commands", latest.upload.commands.to_string());
    let share = latest.upload.bytes as f32 / latest.rewrite_bytes.max(1) as f32;
    row(ui, &format!("Uploaded, {:.0}%", 100.0 * share), bytes(latest.upload.bytes));
    row(ui, "of a full rewrite", bytes(latest.rewrite_bytes));
    let bar = ui.allocate_space(egui::vec2(ui.available_width(), 6.0)).1;
    ui.painter().rect_filled(bar, 3, FREE);
    ui.painter().rect_filled(bar.split_left_right_at_fraction(share.min(1.0)).0, 3, DIRTY);
    ui.add_space(8.0);
}

pub fn row(ui: &mut Ui, name: &str, text: impl Into<String>) {
    Sides::new().show(ui, |ui| ui.label(name), |ui| ui.label(value(text)));
}

pub fn value(text: impl Into<String>) -> RichText {
    RichText::new(text).monospace().color(BRIGHT)
}

pub fn milliseconds(time: f64) -> String {
    format!("{time:.2} ms")
}

pub fn bytes(count: u64) -> String {
    match count {
        ..1_000 => format!("{count} B"),
        1_000..1_000_000 => format!("{:.1} kB", count as f64 / 1e3),
        _ => format!("{:.2} MB", count as f64 / 1e6),
    }
}
