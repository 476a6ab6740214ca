//! A `Group` shows its values and its other resources, whatever happens to the buffer.

use uniform_arena::{Arena, Declarations, Error, Group, Handle, Shape};
use wgpu::util::DeviceExt;
use wgpu::{BindingType, ShaderStages};

use super::stage::{Dot, Stage, dot, insert_dots, shader};
use crate::support::{Gpu, grow};

/// The dot's own colour, with blue added from the texture and from the buffer.
const RESOURCES: &str = "
    @group(0) @binding(1) var image: texture_2d<f32>;
    @group(0) @binding(2) var nearest: sampler;
    @group(0) @binding(3) var<uniform> extra: vec4f;
    struct Found { cell: u32, color: vec3f }
    fn mixed() -> Found {
        let texel = textureSampleLevel(image, nearest, vec2f(0.5), 0.0);
        return Found(one.cell, one.color + texel.rgb + extra.rgb);
    }";
const BLUE_IN_BUFFER: u8 = 100;

fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    let visibility = ShaderStages::VERTEX | ShaderStages::FRAGMENT;
    let entry = |binding, ty| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let texture = BindingType::Texture {
        sample_type: Default::default(),
        view_dimension: Default::default(),
        multisampled: false,
    };
    let entries = &[
        Shape::of::<Dot>().fixed_layout_entry(0, visibility),
        entry(1, texture),
        entry(2, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)),
        Shape::of::<glam::Vec4>().fixed_layout_entry(3, visibility),
    ];
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
}

pub fn blue_texel(gpu: &Gpu, blue: u8) -> wgpu::TextureView {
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
    let texel = [0, 0, blue, 0];
    (gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &texel))
        .create_view(&Default::default())
}

fn group(gpu: &Gpu, dot: Handle<Dot>, blue: u8) -> Group {
    let extra = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::bytes_of(&[0.0, 0.0, f32::from(BLUE_IN_BUFFER) / 255.0, 0.0]),
        usage: wgpu::BufferUsages::UNIFORM,
    });
    Group::new(&layout(gpu))
        .buffer(3, &extra)
        .value(0, dot)
        .texture(1, &blue_texel(gpu, blue))
        .sampler(2, &gpu.device.create_sampler(&Default::default()))
}

fn draw(stage: &Stage, arena: &Arena, groups: &[Group]) -> wgpu::CommandEncoder {
    let shader = shader(Declarations::new().uniform::<Dot>(0, 0, "one"), "mixed()") + RESOURCES;
    let mut encoder = stage.gpu.encoder();
    let mut pass = stage.canvas.pass(&mut encoder);
    pass.set_pipeline(&stage.canvas.pipeline(&shader, &layout(&stage.gpu)));
    for group in groups {
        arena.bind_group(&mut pass, 0, group).unwrap();
        pass.draw(0..3, 0..1);
    }
    drop(pass);
    encoder
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_group_follows_changes_growth_and_a_replaced_texture() {
    Stage::on_all(|stage, mut arena| {
        let dots = insert_dots::<2>(&mut arena, 3, 0);
        let mut groups: Vec<_> = dots.iter().map(|&dot| group(&stage.gpu, dot, 10)).collect();
        for (shade, texel) in [(1, 10), (2, 10), (3, 10), (4, 20)] {
            arena.begin_frame();
            if shade == 2 {
                grow(&mut arena);
            }
            if texel == 20 {
                let view = blue_texel(&stage.gpu, texel);
                groups = groups.into_iter().map(|group| group.texture(1, &view)).collect();
            }
            let encoder = draw(stage, &arena, &groups);
            // The draws are recorded, and their buffer is replaced under them.
            if shade == 3 {
                grow(&mut arena);
            }
            for (&handle, cell) in dots.iter().zip(0..) {
                arena.set(handle, &dot(cell, shade)).unwrap();
            }
            arena.flush().unwrap();
            stage.expect(encoder, 3, shade + texel + BLUE_IN_BUFFER);
        }
    });
}

#[test]
fn a_group_is_checked_at_every_bind() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let handle = arena.insert(&dot(0, 0)).unwrap();
    let group = group(&gpu, handle, 0);
    let mut encoder = gpu.encoder();
    let mut bind = |arena: &Arena| {
        arena.bind_group(&mut encoder.begin_compute_pass(&Default::default()), 0, &group)
    };

    bind(&arena).unwrap();
    let late = arena.flush_into(&mut gpu.encoder());
    assert!(matches!(late, Err(Error::FlushIntoAfterBind { .. })), "{late:?}");
    assert!(matches!(bind(&gpu.arena()), Err(Error::Foreign { .. })));
    arena.remove(handle).unwrap();
    assert!(matches!(bind(&arena), Err(Error::Stale { .. })));
}

#[test]
fn a_group_can_be_shared_between_threads() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let group = group(&gpu, arena.insert(&dot(0, 0)).unwrap(), 0);
    arena.flush().unwrap();
    let record = || {
        let mut encoder = gpu.encoder();
        let bound =
            arena.bind_group(&mut encoder.begin_compute_pass(&Default::default()), 0, &group);
        gpu.submit(encoder);
        bound
    };
    let bound = std::thread::scope(|scope| {
        [scope.spawn(record), scope.spawn(record)].map(|thread| thread.join().unwrap())
    });
    assert_eq!(bound, [Ok(()), Ok(())]);
}
