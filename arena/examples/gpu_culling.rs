//! A compute shader culls a pool, and one indirect draw shows what is left. Each object names its
//! material in a second pool. This needs storage buffers, so it does not run on WebGL2.

mod common;

use common::{Canvas, Outcome};
use glam::Vec4;
use uniform_arena::{Arena, Declarations, Pool, Uniform};
use wgpu::util::{BufferInitDescriptor, DeviceExt, DrawIndirectArgs};
use wgpu::{BindGroup, BindGroupLayout, Buffer, BufferUsages, Device, ShaderStages};

#[derive(Uniform)]
struct Material {
    color: Vec4,
}

#[derive(Uniform)]
struct Tile {
    cell: u32,
    /// A vacant slot reads as zeros, so a size of 0 culls it too.
    size: f32,
    material: u32,
}

const CULL: &str = "
struct Draw { vertices: u32, instances: atomic<u32>, first_vertex: u32, first_instance: u32 }
@group(1) @binding(0) var<storage, read_write> visible: array<u32>;
@group(1) @binding(1) var<storage, read_write> draw: Draw;

@compute @workgroup_size(64) fn cull(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&tiles_pool) { return; }
    let tile = tiles(id.x);
    let in_view = tile.cell % 64 < 32;
    if tile.size > 0 && in_view { visible[atomicAdd(&draw.instances, 1)] = id.x; }
}";

const DRAW: &str = "
@group(2) @binding(0) var<storage> visible: array<u32>;
struct Shaded { @builtin(position) position: vec4f, @location(0) color: vec4f }

@vertex fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Shaded {
    let tile = tiles(visible[instance]);
    return Shaded(corner(vertex, tile.cell), materials(tile.material).color);
}

@fragment fn paint(shaded: Shaded) -> @location(0) vec4f { return shaded.color; }";

fn main() -> Outcome {
    let (device, queue) = common::open()?;
    let canvas = Canvas::new(&device, &queue);
    let mut arena = Arena::new(&device, &queue);

    let mut materials = Pool::new();
    let paint = materials.insert(Material { color: Vec4::ONE });
    let mut tiles: Pool<Tile> =
        (0..4096).map(|cell| Tile { cell, size: 1.0, material: paint.index() }).collect();
    tiles.retain(|_, tile| tile.cell != 5);

    let create = |contents: &[u8], usage: BufferUsages| {
        let usage = usage | BufferUsages::STORAGE;
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    };
    let visible = create(&vec![0; 4 * tiles.slot_count()], BufferUsages::empty());
    let nothing = DrawIndirectArgs { vertex_count: 3, ..Default::default() };
    let draw = create(nothing.as_bytes(), BufferUsages::INDIRECT | BufferUsages::COPY_DST);
    let (culled_layout, culled) = storage_group(&device, ShaderStages::COMPUTE, &[&visible, &draw]);
    let (shown_layout, shown) = storage_group(&device, ShaderStages::VERTEX, &[&visible]);

    let declarations = Declarations::new().pool::<Tile>(0, "tiles");
    let (of_tiles, of_materials) = (arena.pool_layout::<Tile>()?, arena.pool_layout::<Material>()?);
    let culling = compute_pipeline(
        &device,
        &(declarations.wgsl()? + CULL),
        &[Some(&of_tiles), Some(&culled_layout)],
    );
    let shader = declarations.pool::<Material>(1, "materials").wgsl()? + DRAW;
    let drawing = canvas.pipeline_with(&shader, &[&of_tiles, &of_materials, &shown_layout]);

    for (color, pixel) in [(Vec4::X, [255, 0, 0, 0]), (Vec4::Y, [0, 255, 0, 0])] {
        arena.begin_frame();
        materials[paint].color = color;
        arena.push_pool(&tiles)?;
        arena.push_pool(&materials)?;

        let mut encoder = device.create_command_encoder(&Default::default());
        println!("{} bytes sent", arena.flush_into(&mut encoder)?.uploaded_bytes);
        queue.write_buffer(&draw, 0, nothing.as_bytes());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&culling);
        arena.bind_pool(&mut pass, 0, &tiles)?;
        pass.set_bind_group(1, &culled, &[]);
        pass.dispatch_workgroups(tiles.slot_count().div_ceil(64) as u32, 1, 1);
        drop(pass);

        let mut pass = canvas.pass(&mut encoder);
        pass.set_pipeline(&drawing);
        arena.bind_pool(&mut pass, 0, &tiles)?;
        arena.bind_pool(&mut pass, 1, &materials)?;
        pass.set_bind_group(2, &shown, &[]);
        pass.draw_indirect(&draw, 0);
        drop(pass);

        for (cell, found) in canvas.submit_and_read(encoder).into_iter().enumerate() {
            assert_eq!(found, if cell % 64 < 32 && cell != 5 { pixel } else { [0; 4] });
        }
    }
    Ok(())
}

/// A group of the example's own buffers, which only a compute shader may write.
fn storage_group(
    device: &Device,
    visibility: ShaderStages,
    buffers: &[&Buffer],
) -> (BindGroupLayout, BindGroup) {
    let ty = wgpu::BufferBindingType::Storage { read_only: visibility != ShaderStages::COMPUTE };
    let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let (kinds, entries): (Vec<_>, Vec<_>) = (0..)
        .zip(buffers)
        .map(|(binding, buffer)| {
            let kind = wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            (kind, wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        })
        .unzip();
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &kinds,
    });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &layout,
        entries: &entries,
    });
    (layout, group)
}

fn compute_pipeline(
    device: &Device,
    wgsl: &str,
    groups: &[Option<&BindGroupLayout>],
) -> wgpu::ComputePipeline {
    let layout =
        wgpu::PipelineLayoutDescriptor { bind_group_layouts: groups, ..Default::default() };
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}
