//! A user's smallest program. `scripts/test-packages` builds it outside the checkout.

use glam::{Vec2, Vec3};
use uniform_arena::{Arena, Uniform};
use wgpu::BufferUsages;

#[derive(Uniform)]
struct Light {
    cone: Vec2,
    color: Vec3,
    range: f32,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (device, queue) = wgpu::Device::noop(&Default::default());
    let mut arena = Arena::builder().usage(BufferUsages::COPY_SRC).build(&device, &queue)?;
    let light = Light { cone: Vec2::new(1.0, 2.0), color: Vec3::new(3.0, 4.0, 5.0), range: 6.0 };
    let light = arena.insert(&light)?;

    let copy = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 32,
        usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    arena.flush_into(&mut encoder)?;
    encoder.copy_buffer_to_buffer(arena.buffer(), arena.offset(light)?.into(), &copy, 0, 32);
    encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., Result::unwrap);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;

    // std140 aligns the vec3 to 16 bytes, and the float fills the rest of its row.
    let expected = [1.0, 2.0, 0.0, 0.0, 3.0, 4.0, 5.0, 6.0].map(f32::to_le_bytes);
    assert_eq!(*copy.get_mapped_range(..)?, *expected.as_flattened());
    println!("the buffer holds the std140 bytes");
    Ok(())
}
