//! A picture of where the objects are kept, in reading order, coloured by what each slot holds.

use std::ops::Range;

use egui::{Align2, Color32, ColorImage, FontId, RichText, TextureHandle, TextureOptions, Ui};
use glam::Vec3;
use uniform_arena::diagnostics::SlotState;

use super::readings::bytes;
use super::{CARD, DIM, SMALL_TEXT};
use crate::store::SlotMap;

pub const LIVE: Color32 = Color32::from_rgb(52, 104, 190);
pub const DIRTY: Color32 = Color32::from_rgb(255, 190, 80);
const PUSHED: Color32 = Color32::from_rgb(255, 96, 170);
pub const FREE: Color32 = Color32::from_rgb(46, 50, 72);

/// In points. It is stretched to the width of the panel.
const SIZE: egui::Vec2 = egui::vec2(270.0, 80.0);
/// Lines are drawn between cells that are at least this many points wide.
const RULED_CELL: f32 = 6.0;

pub struct BufferMap {
    texture: TextureHandle,
    /// None if there is no arena to show.
    scale: Option<Scale>,
}

/// How many bytes the picture and its cells stand for.
#[derive(Clone, Copy)]
struct Scale {
    buffer: u64,
    cell: u64,
}

impl BufferMap {
    pub fn new(context: &egui::Context) -> Self {
        let blank = ColorImage::filled([1, 1], FREE);
        let texture = context.load_texture("buffer map", blank, TextureOptions::NEAREST);
        Self { texture, scale: None }
    }

    pub fn update(&mut self, map: Option<SlotMap>) {
        self.scale = map.map(|SlotMap { runs, slot_size }| {
            let buffer = runs.last().map_or(0, |(range, _)| u64::from(range.end));
            let slots = buffer.div_ceil(slot_size).max(1);
            let scale =
                Scale { buffer, cell: slot_size * slots.div_ceil((SIZE.x * SIZE.y) as u64) };
            self.texture.set(picture(&runs, scale), TextureOptions::NEAREST);
            scale
        });
    }

    pub fn show(&self, ui: &mut Ui) {
        let rect = ui.allocate_space(egui::vec2(ui.available_width(), SIZE.y)).1;
        let painter = ui.painter();
        let Some(scale) = self.scale else {
            painter.rect_filled(rect, 0, FREE);
            let text = "No arena: a buffer for each object";
            painter.text(rect.center(), Align2::CENTER_CENTER, text, FontId::default(), DIM);
            ui.label(RichText::new("\n").size(SMALL_TEXT));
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
        legend(ui, scale);
    }
}

fn legend(ui: &mut Ui, scale: Scale) {
    let mixed = [0.25, 0.5, 0.75].map(|share| LIVE.lerp_to_gamma(DIRTY, share));
    let entries: [(_, &[_]); 5] = [
        ("live", &[LIVE]),
        ("dirty", &[DIRTY]),
        ("pushed", &[PUSHED]),
        ("free", &[FREE]),
        ("mixed", &mixed),
    ];
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for (name, colors) in entries {
            for &color in colors {
                let swatch = ui.allocate_space(egui::Vec2::splat(9.0)).1;
                ui.painter().rect_filled(swatch, 0, color);
            }
            ui.label(RichText::new(format!(" {name}  ")).size(SMALL_TEXT));
        }
    });
    let text =
        format!("{} in all, and {} mixed in each cell", bytes(scale.buffer), bytes(scale.cell));
    ui.label(RichText::new(text).size(SMALL_TEXT));
}

/// A pixel for each cell, which mixes what it covers.
fn picture(map: &[(Range<u32>, SlotState)], scale: Scale) -> ColorImage {
    let cell_bytes = scale.cell as usize;
    let cells = (scale.buffer as usize).div_ceil(cell_bytes).max(1);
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
        assert_eq!(
            picture(&map, Scale { buffer: 1280, cell: 256 }).pixels()[..5],
            [LIVE, LIVE, PUSHED, half_dirty, FREE]
        );
    }
}
