//! A group for values beside textures: two materials from one description, and a sprite that
//! differs at each draw.

mod common;

use common::{Canvas, Outcome};
use glam::Vec4;
use uniform_arena::{Arena, Declarations, GroupLayout, Uniform};
use wgpu::util::DeviceExt;

#[derive(Uniform)]
struct Material {
    tint: Vec4,
}

#[derive(Uniform)]
struct Sprite {
    cell: u32,
}

// `material`, `albedo`, `nearest` and `sprite` are generated.
const SHADER: &str = "
@vertex fn place(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return corner(vertex, sprite.cell);
}

@fragment fn paint() -> @location(0) vec4f {
    return material.tint * textureSample(albedo, nearest, vec2f(0.5));
}";

fn main() -> Outcome {
    let (device, queue) = common::open()?;
    let canvas = Canvas::new(&device, &queue);
    let mut arena = Arena::new(&device, &queue);

    let layout = GroupLayout::builder("material")
        .value::<Material>(0, "material")
        .texture(1, "albedo")
        .sampler(2, "nearest")
        .per_draw::<Sprite>(3, "sprite")
        .build(&device)?;
    let declarations = Declarations::new().group(&layout, 0).wgsl()?;
    let pipeline = canvas.pipeline(&(declarations + SHADER), layout.bind_group_layout());

    let tint = arena.insert(&Material { tint: Vec4::ONE })?;
    let brick = (layout.group().value(0, tint))
        .texture(1, &one_texel(&device, &queue, [200, 100, 50, 255]))
        .sampler(2, &device.create_sampler(&Default::default()));
    // A clone shares the tint.
    let slate = brick.clone().texture(1, &one_texel(&device, &queue, [40, 60, 80, 255]));

    arena.begin_frame();
    arena.set(tint, &Material { tint: Vec4::new(0.5, 1.0, 0.0, 1.0) })?;

    // This frame writes while it records, and the buffer grows in the middle of the pass.
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = canvas.pass(&mut encoder);
    pass.set_pipeline(&pipeline);
    for (cell, material) in (0..4096).zip([&brick, &slate].into_iter().cycle()) {
        let sprite = arena.push(&Sprite { cell })?;
        arena.bind_group_with(&mut pass, 0, material, [(3, &sprite)])?;
        pass.draw(0..3, 0..1);
    }
    drop(pass);
    arena.flush()?;

    let pixels = canvas.submit_and_read(encoder);
    assert_eq!(pixels, [[100, 100, 0, 255], [20, 60, 0, 255]].repeat(2048));
    println!("4096 sprites in two materials, from a buffer of {} bytes", arena.buffer().size());
    Ok(())
}

fn one_texel(device: &wgpu::Device, queue: &wgpu::Queue, texel: [u8; 4]) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: Default::default(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        #[cfg(not(feature = "wgpu-30"))]
        texture_binding_view_dimension: None,
    };
    let texture = device.create_texture_with_data(queue, &descriptor, Default::default(), &texel);
    texture.create_view(&Default::default())
}
