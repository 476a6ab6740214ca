//! Paints the library's memory map of a type: which member owns each byte.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, vec2};
use uniform_arena::layout::Layout;

use super::buffer_map::FREE;
use super::{BRIGHT, DIM};

// In points.
const BYTE_WIDTH: f32 = 11.0;
const ROW_HEIGHT: f32 = 38.0;
const OFFSETS_WIDTH: f32 = 38.0;

const MEMBERS: [Color32; 5] = [
    Color32::from_rgb(96, 150, 240),
    Color32::from_rgb(240, 180, 80),
    Color32::from_rgb(84, 200, 160),
    Color32::from_rgb(240, 110, 150),
    Color32::from_rgb(170, 130, 240),
];

pub fn paint(painter: &Painter, corner: Pos2, name: &str, layout: &Layout) {
    let font = FontId::monospace(13.0);
    let title = format!("struct {name}: {} bytes, padding in grey", layout.size());
    painter.text(corner, Align2::LEFT_TOP, title, font.clone(), BRIGHT);

    for (index, row) in layout.memory_map().rows.iter().enumerate() {
        let left = corner + vec2(OFFSETS_WIDTH, ROW_HEIGHT * (index as f32 + 1.2));
        let byte = |offset: u64| left + vec2(BYTE_WIDTH * offset as f32, 0.0);
        painter.text(left - vec2(10.0, 0.0), Align2::RIGHT_CENTER, row.offset, font.clone(), DIM);
        for cell in &row.cells {
            let span = Rect::from_min_max(byte(cell.start), byte(cell.start + cell.size));
            let color = cell.member.map_or(FREE, |member| MEMBERS[member % MEMBERS.len()]);
            painter.rect_filled(span.expand2(vec2(-2.0, ROW_HEIGHT / 2.0 - 2.0)), 4, color);
        }
        painter.text(byte(17), Align2::LEFT_CENTER, row.labels.join(", "), font.clone(), BRIGHT);
    }
}
