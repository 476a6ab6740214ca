//! The panel's figures.

use egui::{RichText, Sides, Ui};
use uniform_arena::Route;

use super::buffer_map::{DIRTY, FREE};
use super::{BRIGHT, SMALL_TEXT, Status};
use crate::figures::{self, RECENT};
use crate::options::{Culler, Mode};
use crate::store::Upload;

pub fn show(ui: &mut Ui, &Status { figures, settings, .. }: &Status<'_>, has_storage: bool) {
    let latest = figures.latest();
    let [write, cull, encode, submit] = figures.stages_ms();

    ui.add_space(5.0);
    row(ui, "Write and flush", milliseconds(write));
    let culling = match latest.culler {
        Some(Culler::Cpu) => "+ Cull on the CPU",
        Some(Culler::Gpu) => "+ Have the GPU cull",
        None => "+ Cull nothing",
    };
    row(ui, culling, milliseconds(cull));
    row(ui, &format!("+ Encode {} draws", latest.draw_calls), milliseconds(encode));
    row(ui, "+ Submit", milliseconds(submit));
    row(ui, "= Whole CPU frame", milliseconds(write + cull + encode + submit));
    row(ui, "With the GPU and vsync", milliseconds(figures.median(RECENT, |s| s.frame_ms)));

    ui.add_space(8.0);
    let upload = latest.upload;
    row(ui, "Changed", format!("{} + {} pushed", latest.changed, latest.pushed));
    let plural = if upload.commands == 1 { "" } else { "s" };
    row(ui, &format!("In {} command{plural}", upload.commands), figures::route_name(upload.route));
    let share = upload.bytes as f32 / latest.rewrite_bytes.max(1) as f32;
    row(ui, &format!("Sent {:.0}% of a full rewrite", 100.0 * share), bytes(upload.bytes));
    let bar = ui.allocate_space(egui::vec2(ui.available_width(), 6.0)).1;
    ui.painter().rect_filled(bar, 3, FREE);
    ui.painter().rect_filled(bar.split_left_right_at_fraction(share.min(1.0)).0, 3, DIRTY);
    let lists_carry_values = settings.mode == Mode::Pooled && !has_storage;
    ui.label(RichText::new(explanation(upload, lists_carry_values)).size(SMALL_TEXT));
    ui.add_space(4.0);
}

/// Why that much was sent. It is always two lines, so that what follows stays in its place.
fn explanation(upload: Upload, lists_carry_values: bool) -> String {
    match upload.route {
        None => "Each changed object is written\nto a buffer of its own.".into(),
        Some(Route::Clean) => "Nothing changed,\nso nothing was sent.".into(),
        _ if lists_carry_values => {
            "With no storage buffers, each pass's list\ncarries every object that it draws.".into()
        }
        Some(Route::Scatter) => {
            "The changes went packed together,\nand a shader put them in place.".into()
        }
        _ if upload.unchanged_bytes == 0 => {
            "Only the changes were copied,\nwith nothing between them.".into()
        }
        _ => format!(
            "Only {} changed, but copying the gaps\ntoo is quicker here than skipping them.",
            bytes(upload.bytes - upload.unchanged_bytes)
        ),
    }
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
