//! A bind group of your own, which holds a texture beside two values from the arena.

mod common;

use common::{Canvas, Outcome};
use glam::Vec4;
use uniform_arena::{Arena, Cached, Declarations, Shape, Uniform};
use wgpu::util::DeviceExt;
use wgpu::{BindGroupEntry, ShaderStages};

#[derive(Uniform)]
struct Sprite {
    cell: u32,
}

#[derive(Uniform)]
struct Material {
    tint: Vec4,
}

const SHADER: &str = "
@group(0) @binding(2) var image: texture_2d<f32>;

@vertex fn place(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return corner(vertex, sprite.cell);
}

@fragment fn paint() -> @location(0) vec4f {
    return material.tint * textureLoad(image, vec2u(0), 0);
}";

fn main() -> Outcome {
    let (device, queue) = common::open()?;
    let canvas = Canvas::new(&device, &queue);
    let image = one_texel(&device, &queue, [200, 100, 50, 255]);

    let (sprite_shape, material_shape) = (Shape::of::<Sprite>(), Shape::of::<Material>());
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &[
            sprite_shape.layout_entry(0, ShaderStages::VERTEX),
            material_shape.layout_entry(1, ShaderStages::FRAGMENT),
            texture_entry(2),
        ],
    });
    let declarations =
        Declarations::new().uniform::<Sprite>(0, 0, "sprite").uniform::<Material>(0, 1, "material");
    let pipeline = canvas.pipeline(&(declarations.wgsl()? + SHADER), &layout);

    // The group refers to the arena's buffer, so it is built again whenever that has grown.
    let mut cached = Cached::new();
    let build_group = |arena: &Arena| -> uniform_arena::Result<_> {
        println!("building the group for a buffer of {} bytes", arena.buffer().size());
        let entries = &[
            BindGroupEntry { binding: 0, resource: arena.binding(sprite_shape)? },
            BindGroupEntry { binding: 1, resource: arena.binding(material_shape)? },
            BindGroupEntry { binding: 2, resource: wgpu::BindingResource::TextureView(&image) },
        ];
        Ok(device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries,
        }))
    };

    let mut arena = Arena::new(&device, &queue);
    let material = arena.insert(&Material { tint: Vec4::new(0.5, 1.0, 0.0, 1.0) })?;
    for count in [10, 20, 4000] {
        arena.begin_frame();
        let sprites: Vec<_> =
            (0..count).map(|cell| arena.push(&Sprite { cell })).collect::<Result<_, _>>()?;

        let mut encoder = device.create_command_encoder(&Default::default());
        arena.flush_into(&mut encoder)?;
        let group = cached.get(&arena, build_group)?;
        let mut pass = canvas.pass(&mut encoder);
        pass.set_pipeline(&pipeline);
        for sprite in &sprites {
            arena.set_bind_group(&mut pass, 0, group, [(0, sprite), (1, &material)])?;
            pass.draw(0..3, 0..1);
        }
        drop(pass);

        let pixels = canvas.submit_and_read(encoder);
        assert_eq!(pixels[..sprites.len()], vec![[100, 100, 0, 255]; sprites.len()]);
        println!("drew {count} sprites");
    }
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
        texture_binding_view_dimension: None,
    };
    let texture = device.create_texture_with_data(queue, &descriptor, Default::default(), &texel);
    texture.create_view(&Default::default())
}

fn texture_entry(binding: u32) -> wgpu::BindGroupLayoutEntry {
    let ty = wgpu::BindingType::Texture {
        sample_type: Default::default(),
        view_dimension: Default::default(),
        multisampled: false,
    };
    wgpu::BindGroupLayoutEntry { binding, visibility: ShaderStages::FRAGMENT, ty, count: None }
}
