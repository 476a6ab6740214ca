//! A picture of where the objects are kept, in reading order, coloured by what each slot holds.

use std::ops::Range;

use egui::{Align2, Color32, ColorImage, FontId, RichText, TextureHandle, TextureOptions, Ui};
use glam::Vec3;
use uniform_arena::diagnostics::SlotState;

use super::readings::bytes;
use super::{CARD, DIM};
use crate::store::SlotMap;

pub const LIVE: Color32 = Color32::from_rgb(52, 104, 190);
pub const DIRTY: Color32 = Color32::from_rgb(255, 190, 80);
const PUSHED: Color32 = Color32::from_rgb(255, 96, 170);
pub const FREE: Color32 = Color32::from_rgb(46, 50, 72);

/// In points. It is stretched to the width of the panel.
const SIZE: egui::Vec2 = egui::vec2(270.0, 104.0);
/// Lines are drawn between cells that are at least this many points wide.
const RULED_CELL: f32 = 6.0;

pub struct BufferMap {
    texture: TextureHandle,
    /// None if there is no arena to show.
    buffer_size: Option<u64>,
}

impl BufferMap {
    pub fn new(context: &egui::Context) -> Self {
        let blank = ColorImage::filled([1, 1], FREE);
        let texture = context.load_texture("buffer map", blank, TextureOptions::NEAREST);
        Self { texture, buffer_size: None }
    }

    pub fn update(&mut self, map: Option<SlotMap>) {
        self.buffer_size = map.map(|SlotMap { runs, slot_size }| {
            self.texture.set(picture(&runs, slot_size), TextureOptions::NEAREST);
            runs.last().map_or(0, |(range, _)| range.end.into())
        });
    }

    pub fn show(&self, ui: &mut Ui) {
        let rect = ui.allocate_space(egui::vec2(ui.available_width(), SIZE.y)).1;
        let painter = ui.painter();
        let Some(buffer_size) = self.buffer_size else {
            painter.rect_filled(rect, 0, FREE);
            let text = "No arena: a buffer for each object";
            painter.text(rect.center(), Align2::CENTER_CENTER, text, FontId::default(), DIM);
            ui.label("");
            return;
        };
        let whole = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::Vec2::ONE);
        painter.image(self.texture.id(), rect, whole, Color32::WHITE);
        let ([columns, rows], cell) =
            (self.texture.resolution(), rect.size() / self.texture.resolution_vec2());
        if cell.x >= RULED_CELL {
            for column in 1..columns {
                painter.vline(rect.left() + column as f32 * cell.x, rect.y_range(), (1.0, CARD));
            }
            for row in 1..rows {
                painter.hline(rect.x_range(), rect.top() + row as f32 * cell.y, (1.0, CARD));
            }
        }
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for (name, color) in
                [("live", LIVE), ("dirty", DIRTY), ("pushed", PUSHED), ("free", FREE)]
            {
                let (swatch, _) =
                    ui.allocate_exact_size(egui::vec2(9.0, 9.0), egui::Sense::empty());
                ui.painter().rect_filled(swatch, 2, color);
                ui.label(RichText::new(name).size(12.0));
                ui.add_space(1.0);
            }
            ui.label(RichText::new(format!("of {}", bytes(buffer_size))).size(12.0));
        });
    }
}

/// A pixel for each slot, or for several where they are too many. A pixel mixes what it covers.
fn picture(map: &[(Range<u32>, SlotState)], slot_size: u64) -> ColorImage {
    let slots = map.last().map_or(1, |(range, _)| u64::from(range.end).div_ceil(slot_size));
    let cell_bytes = (slot_size * slots.div_ceil((SIZE.x * SIZE.y) as u64)) as usize;
    let cells = ((slots * slot_size) as usize).div_ceil(cell_bytes);
    let columns = (cells as f32 * SIZE.x / SIZE.y).sqrt().ceil() as usize;
    let size = [columns, cells.div_ceil(columns)];

    let mut mixes = vec![Vec3::ZERO; cells];
    for (range, state) in map {
        let [r, g, b, _] = color(*state).to_array().map(f32::from);
        let (start, end) = (range.start as usize, range.end as usize);
        for (cell, mix) in
            (start / cell_bytes..end.div_ceil(cell_bytes)).zip(&mut mixes[start / cell_bytes..])
        {
            let covered = end.min((cell + 1) * cell_bytes) - start.max(cell * cell_bytes);
            *mix += Vec3::new(r, g, b) * (covered as f32 / cell_bytes as f32);
        }
    }
    let mut image = ColorImage::filled(size, Color32::TRANSPARENT);
    for (pixel, mix) in image.pixels_mut().iter_mut().zip(mixes) {
        *pixel = Color32::from_rgb(mix.x as u8, mix.y as u8, mix.z as u8);
    }
    image
}

fn color(state: SlotState) -> Color32 {
    match state {
        SlotState::Live => LIVE,
        SlotState::Dirty => DIRTY,
        SlotState::Pushed => PUSHED,
        _ => FREE,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_has_its_own_pixel_and_a_shared_slot_a_mix() {
        let map = [
            (0..512, SlotState::Live),
            (512..768, SlotState::Pushed),
            (768..896, SlotState::Dirty),
            (896..1280, SlotState::Free),
        ];
        let half_dirty = Color32::from_rgb(150, 120, 76);
        assert_eq!(picture(&map, 256).pixels()[..5], [LIVE, LIVE, PUSHED, half_dirty, FREE]);
    }
}
