//! A handle for one value: a plain struct goes in, and a shader reads it.

mod common;

use common::{Canvas, Outcome};
use glam::{Mat4, Vec3};
use uniform_arena::{Arena, Declarations, Uniform};

#[derive(Uniform)]
struct Triangle {
    model: Mat4,
    color: Vec3,
}

const SHADER: &str = "
@vertex fn place(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    let corners = array(vec2f(-0.4, -0.4), vec2f(0.4, -0.4), vec2f(0, 0.4));
    return triangle.model * vec4f(corners[vertex], 0, 1);
}

@fragment fn paint() -> @location(0) vec4f {
    return vec4f(triangle.color, 1);
}";

fn main() -> Outcome {
    let (device, queue) = common::open()?;
    let canvas = Canvas::new(&device, &queue);

    let mut arena = Arena::new(&device, &queue);
    let declarations = Declarations::new().uniform::<Triangle>(0, 0, "triangle").wgsl()?;
    let pipeline =
        canvas.pipeline(&(declarations + SHADER), &arena.bind_group_layout::<Triangle>());
    let triangle = arena.insert(&Triangle { model: Mat4::IDENTITY, color: Vec3::X })?;

    // Two frames: on the left, then on the right.
    for (x, column) in [(-0.5, 16), (0.5, 48)] {
        arena.begin_frame();
        let model = Mat4::from_translation(Vec3::X * x);
        arena.set(triangle, &Triangle { model, color: Vec3::Y })?;

        let mut encoder = device.create_command_encoder(&Default::default());
        let report = arena.flush_into(&mut encoder)?;
        let mut pass = canvas.pass(&mut encoder);
        pass.set_pipeline(&pipeline);
        arena.bind(&mut pass, 0, triangle)?;
        pass.draw(0..3, 0..1);
        drop(pass);

        let pixels = canvas.submit_and_read(encoder);
        assert_eq!(pixels[32 * 64 + column], [0, 255, 0, 255]);
        println!("a green triangle at x = {x}, for an upload of {} bytes", report.uploaded_bytes);
    }
    Ok(())
}
