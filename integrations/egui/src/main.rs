//! egui paint callbacks that share one arena. Widgets come and go, each with its own value, and
//! every pixel of every frame is checked.

mod screen;
mod swatch;

use glam::Vec3;
use screen::Screen;
use swatch::{Swatch, Swatches};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const CELL: u32 = Swatch::SIDE as u32;
const COLUMNS: u32 = Screen::SIDE / CELL;

/// For each frame, a bit for each cell of the grid that has a widget.
const FRAMES: [u64; 7] = [0b1, 0b111, 0b101, u64::MAX, 0, 0xaa55_aa55_aa55_aa55, 1 << 63];

fn main() -> Outcome {
    let mut screen = Screen::open()?;
    Swatches::install(&mut screen.renderer, &screen.device, &screen.queue, Screen::FORMAT)?;

    for (frame, cells) in (0..).zip(FRAMES) {
        // Once a frame, and not in a callback: those run once a widget, or not at all.
        // With eframe, this goes first in `App::ui`, on `frame.wgpu_render_state()`'s renderer.
        Swatches::of(&mut screen.renderer.callback_resources).arena.begin_frame();

        let look = |cell: u32| (cells >> cell & 1 == 1).then(|| Look::new(frame, cell as u8));
        let pixels = screen.frame(|ui| {
            for cell in 0..u64::BITS {
                let Some(look) = look(cell) else { continue };
                let corner = egui::pos2((cell % COLUMNS) as f32, (cell / COLUMNS) as f32);
                let size = egui::Vec2::splat(Swatch::SIDE);
                ui.place(egui::Rect::from_min_size(corner * Swatch::SIDE, size), look.swatch());
            }
        })?;

        for (index, pixel) in (0..).zip(pixels) {
            let (x, y) = (index % Screen::SIDE, index / Screen::SIDE);
            let expected = look(y / CELL * COLUMNS + x / CELL).map(|look| look.pixel(x % CELL));
            assert_eq!(pixel, expected.unwrap_or_default(), "frame {frame}, pixel ({x}, {y})");
        }

        // A swatch packs into 32 bytes, and those of earlier frames are gone.
        let widgets = u64::from(cells.count_ones());
        let stats = Swatches::of(&mut screen.renderer.callback_resources).arena.stats();
        assert_eq!(stats.live_bytes, widgets * 32);
        println!("frame {frame}: {widgets:2} widgets, in a buffer of {} bytes", stats.capacity);
    }
    Ok(())
}

/// A swatch as it should appear. No two are alike, in one frame or across frames.
struct Look {
    left: [u8; 3],
    left_columns: u32,
    right: [u8; 3],
}

impl Look {
    fn new(frame: u8, cell: u8) -> Self {
        Self {
            left: [255, cell * 4, frame * 32],
            left_columns: 1 + u32::from(frame + cell) % (CELL - 1),
            right: [frame * 32, 255, cell * 4],
        }
    }

    fn swatch(&self) -> Swatch {
        let color = |bytes: [u8; 3]| Vec3::from(bytes.map(f32::from)) / 255.0;
        let split = self.left_columns as f32 / Swatch::SIDE;
        Swatch { left: color(self.left), split, right: color(self.right) }
    }

    fn pixel(&self, column: u32) -> [u8; 4] {
        let [red, green, blue] = if column < self.left_columns { self.left } else { self.right };
        [red, green, blue, 255]
    }
}
