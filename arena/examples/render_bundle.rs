//! A render bundle is recorded once and shows new values every frame, until the arena grows.

mod common;

use common::{Canvas, Outcome};
use glam::{Mat4, Vec4};
use uniform_arena::{Arena, Cached};

const SHADER: &str = "
@group(0) @binding(0) var<uniform> color: vec4f;

@vertex fn place(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return corner(vertex, 0);
}

@fragment fn paint() -> @location(0) vec4f { return color; }";

fn main() -> Outcome {
    let (device, queue) = common::open()?;
    let canvas = Canvas::new(&device, &queue);

    let mut arena = Arena::new(&device, &queue);
    let pipeline = canvas.pipeline(SHADER, &arena.bind_group_layout::<Vec4>());
    let color = arena.insert(&Vec4::ZERO)?;

    // Offsets never change, so only a new buffer calls for a new bundle.
    let mut cached = Cached::new();
    let mut recordings = 0;
    let mut record = |arena: &Arena| -> uniform_arena::Result<_> {
        recordings += 1;
        let mut bundle =
            device.create_render_bundle_encoder(&wgpu::RenderBundleEncoderDescriptor {
                color_formats: &[Some(Canvas::FORMAT)],
                sample_count: 1,
                ..Default::default()
            });
        bundle.set_pipeline(&pipeline);
        arena.bind(&mut bundle, 0, color)?;
        bundle.draw(0..3, 0..1);
        Ok(bundle.finish(&Default::default()))
    };

    for frame in 0..10 {
        arena.begin_frame();
        if frame == 5 {
            arena.reserve::<Mat4>(10_000)?;
        }
        arena.set(color, &Vec4::splat(f32::from(frame) / 255.0))?;

        let mut encoder = device.create_command_encoder(&Default::default());
        arena.flush_into(&mut encoder)?;
        canvas.pass(&mut encoder).execute_bundles([cached.get(&arena, &mut record)?]);
        assert_eq!(canvas.submit_and_read(encoder)[0], [frame; 4]);
    }
    assert_eq!(recordings, 2);
    println!("ten frames from {recordings} recordings: one at the start, and one after growth");
    Ok(())
}
