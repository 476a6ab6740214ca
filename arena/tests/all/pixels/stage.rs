//! Dots of one pixel each, and the picture that they should make.

use glam::{Vec3, Vec4};
use uniform_arena::{Arena, Declarations, Handle, Route, Uniform};

use super::canvas::Canvas;
use crate::support::{Driver, Gpu};

/// `16 * (ROWS + 1)` bytes, of which the shader reads the last 16.
#[derive(Uniform)]
pub struct Dot<const ROWS: usize = 2> {
    skipped: [Vec4; ROWS],
    color: Vec3,
    cell: u32,
}

pub fn dot<const ROWS: usize>(cell: u32, shade: u8) -> Dot<ROWS> {
    let [r, g, b, _] = pixel(cell, shade).map(f32::from);
    Dot { skipped: [Vec4::NAN; ROWS], color: Vec3::new(r, g, b) / 255.0, cell }
}

fn pixel(cell: u32, shade: u8) -> [u8; 4] {
    [cell as u8, (cell >> 8) as u8, shade, 255]
}

/// A shader that draws the dot which `expression` gives.
pub fn shader(declarations: Declarations, expression: &str) -> String {
    let body = "
        struct Shaded { @builtin(position) at: vec4f, @location(0) @interpolate(flat, either) color: vec3f }
        @vertex fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Shaded {
            let found = EXPRESSION;
            return Shaded(corner(vertex, found.cell), found.color);
        }
        @fragment fn paint(shaded: Shaded) -> @location(0) vec4f { return vec4f(shaded.color, 1); }";
    declarations.wgsl().unwrap() + &body.replace("EXPRESSION", expression)
}

pub struct Stage {
    pub driver: Driver,
    pub gpu: Gpu,
    pub canvas: Canvas,
}

impl Stage {
    pub fn open(driver: Driver) -> Self {
        let gpu = driver.open();
        Self { driver, canvas: Canvas::new(&gpu.device, &gpu.queue), gpu }
    }

    /// Runs `test` on every driver, with a small arena, once by copies and once by the scatter.
    pub fn on_all(test: impl Fn(&Self, Arena)) {
        for stage in Driver::ALL.map(Self::open) {
            for route in [Route::MergedCopies, Route::Scatter] {
                println!("{:?}, {route:?}", stage.driver);
                let mut arena = stage.gpu.small_arena(16);
                arena.force_route(Some(route));
                test(&stage, arena);
            }
        }
    }

    /// The pipeline for one dot a draw.
    pub fn pipeline<const ROWS: usize>(&self, arena: &Arena) -> wgpu::RenderPipeline {
        let shader = shader(Declarations::new().uniform::<Dot<ROWS>>(0, 0, "one"), "one");
        self.canvas.pipeline(&shader, &arena.bind_group_layout::<Dot<ROWS>>())
    }

    pub fn draw<const ROWS: usize>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        arena: &Arena,
        dots: &[Handle<Dot<ROWS>>],
    ) {
        let mut pass = self.canvas.pass(encoder);
        pass.set_pipeline(&self.pipeline::<ROWS>(arena));
        for &dot in dots {
            arena.bind(&mut pass, 0, dot).unwrap();
            pass.draw(0..3, 0..1);
        }
    }

    /// Submits, and demands `count` dots of `shade`, in the first cells, and nothing else.
    #[track_caller]
    pub fn expect(&self, encoder: wgpu::CommandEncoder, count: u32, shade: u8) {
        for (found, cell) in self.canvas.submit_and_read(encoder).into_iter().zip(0..) {
            let expected = if cell < count { pixel(cell, shade) } else { [0; 4] };
            assert_eq!(found, expected, "cell {cell}");
        }
    }
}

pub fn insert_dots<const ROWS: usize>(
    arena: &mut Arena,
    count: u32,
    shade: u8,
) -> Vec<Handle<Dot<ROWS>>> {
    (0..count).map(|cell| arena.insert(&dot(cell, shade)).unwrap()).collect()
}
