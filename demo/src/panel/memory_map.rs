//! Shows the library's memory map of a type: which member owns each byte.

use egui::{Align2, Color32, FontId, Rect, Ui, vec2};
use uniform_arena::layout::Layout;

use super::buffer_map::FREE;
use super::{BRIGHT, DIM, readings};

// In points.
const ROW_HEIGHT: f32 = 38.0;
const OFFSETS_WIDTH: f32 = 38.0;
const LABELS_WIDTH: f32 = 110.0;

const MEMBERS: [Color32; 5] = [
    Color32::from_rgb(96, 150, 240),
    Color32::from_rgb(240, 180, 80),
    Color32::from_rgb(84, 200, 160),
    Color32::from_rgb(240, 110, 150),
    Color32::from_rgb(170, 130, 240),
];

pub fn show(ui: &mut Ui, name: &str, layout: &Layout) {
    ui.label(readings::value(format!("struct {name}: {} bytes, padding in grey", layout.size())));
    ui.add_space(6.0);
    let rows = layout.memory_map().rows;
    let area = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT * rows.len() as f32)).1;
    let byte_width = (area.width() - OFFSETS_WIDTH - LABELS_WIDTH) / 17.0;
    let (painter, font) = (ui.painter(), FontId::monospace(13.0));

    for (index, row) in rows.iter().enumerate() {
        let left = area.min + vec2(OFFSETS_WIDTH, ROW_HEIGHT * (index as f32 + 0.5));
        let byte = |offset: u64| left + vec2(byte_width * offset as f32, 0.0);
        painter.text(left - vec2(10.0, 0.0), Align2::RIGHT_CENTER, row.offset, font.clone(), DIM);
        for cell in &row.cells {
            let span = Rect::from_min_max(byte(cell.start), byte(cell.start + cell.size));
            let color = cell.member.map_or(FREE, |member| MEMBERS[member % MEMBERS.len()]);
            painter.rect_filled(span.expand2(vec2(-2.0, ROW_HEIGHT / 2.0 - 2.0)), 4, color);
        }
        painter.text(byte(17), Align2::LEFT_CENTER, row.labels.join("\n"), font.clone(), BRIGHT);
    }
}
