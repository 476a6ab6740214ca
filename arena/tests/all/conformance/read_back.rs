//! A compute shader copies every scalar of a uniform to a buffer.

use glam::{Vec2, Vec4};
use uniform_arena::{
    Access, Arena, Bindable, Declarations, Shape, Uniform, encase_012, encase_013,
};
use wgpu::{BindGroupEntry, BindingResource, BufferUsages, ShaderStages};

use super::sample::{Probe, Sample};
use super::wrappers::{Bits, Layers};
use super::{Case, corpus, without_f16};
use crate::support::{Driver, Gpu};

/// These take one type each, so a member of another type does not compile.
const CONVERSIONS: &str = "
    fn from_f32(x: f32) -> u32 { return bitcast<u32>(x); }
    fn from_i32(x: i32) -> u32 { return bitcast<u32>(x); }
    fn from_u32(x: u32) -> u32 { return x; }
    @group(1) @binding(0) var<storage, read_write> out: array<u32>;";

#[test]
#[ignore = "needs a Vulkan driver"]
fn vulkan_reads_every_scalar() {
    read_all(&Driver::Vulkan.open(), without_f16());
}

#[test]
#[ignore = "needs a GL driver"]
fn gl_reads_every_scalar() {
    read_all(&Driver::Gl.open(), without_f16());
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn vulkan_reads_every_f16() {
    let driver = Driver::Vulkan;
    read_all(
        &driver.open_with_features(driver.limits(), wgpu::Features::SHADER_F16),
        corpus::halves(),
    );
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn batch_getters_read_every_scalar() {
    for gpu in [Driver::Vulkan.open(), Driver::Gl.open()] {
        read_batch::<corpus::Frame>(&gpu);
        read_batch::<corpus::Small>(&gpu);
        read_batch::<f32>(&gpu);
        read_batch::<Bits>(&gpu);
        read_batch::<Vec2>(&gpu);
        read_batch::<[Vec2; 2]>(&gpu);
        // No dense window of these 272 bytes fits in 4 KiB, so their stride is padded.
        read_batch::<[Vec4; 17]>(&gpu);
    }
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn constants_are_the_numbers_that_are_packed() {
    let mut probe = Probe::default();
    for (name, number) in [("Mode_Wire", 40), ("Mode_Solid", 41), ("Layers_SKY", 1 << 31)] {
        probe.expect("u32", name, number);
    }
    probe.expect("u32", "u32(u.x == Mode_Solid)", 1);
    let declarations = Declarations::new().constants::<corpus::Mode>().constants::<Layers>();
    let wgsl = declarations.uniform::<corpus::Mode>(0, 0, "u").wgsl().unwrap();
    for gpu in [Driver::Vulkan.open(), Driver::Gl.open()] {
        let (mut arena, shape) = (gpu.arena(), Shape::of::<corpus::Mode>());
        let mode = arena.insert(&corpus::Mode::Solid).unwrap();
        arena.flush().unwrap();
        run(&gpu, &arena, &wgsl, &probe, (shape, arena.binding(shape).unwrap(), Some(&mode)));
    }
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_count_and_a_packed_prefix_are_read_in_the_last_slot() {
    #[derive(Uniform)]
    struct Morph(#[uniform(count)] u32, #[uniform(prefix, packed)] [f32; 1024]);

    let wgsl = Declarations::new().uniform::<Morph>(0, 0, "u").wgsl().unwrap();
    for gpu in [Driver::Vulkan.open(), Driver::Gl.open()] {
        let (mut arena, shape) = (gpu.small_arena(1), Shape::of::<Morph>());
        arena.insert(&Vec4::NAN).unwrap();
        let morph = arena.insert_with_room::<Morph>(6).unwrap();
        let mut probe = Probe::default();
        let weights = <[f32; 6]>::sample(&mut probe, "u._1", "packed");
        probe.expect("u32", "u._0", 6);
        arena.set_prefix(morph, &weights).unwrap();
        arena.flush().unwrap();
        run(&gpu, &arena, &wgsl, &probe, (shape, arena.binding(shape).unwrap(), Some(&morph)));
    }
}

/// The shader is the one that an encase user already has, so nothing here is generated.
#[test]
#[ignore = "needs Vulkan and GL drivers"]
#[allow(dead_code, reason = "encase's derive writes functions that nothing calls")]
fn an_encased_value_is_read_bare_and_as_a_field() {
    #[derive(encase::ShaderType)]
    struct Decal {
        fade: f32,
        normal: glam_033::Mat3,
        color: glam_033::Vec3,
        id: u32,
    }

    #[derive(Uniform)]
    struct Wall(f32, encase_012::Encased<Decal>, f32, encase_013::Encased<[u32; 4]>);

    fn decal(probe: &mut Probe, place: &str) -> encase_012::Encased<Decal> {
        let at = |name: &str| format!("{place}.{name}");
        encase_012::Encased(Decal {
            fade: Sample::sample(probe, &at("fade"), ""),
            normal: Sample::sample(probe, &at("normal"), ""),
            color: Sample::sample(probe, &at("color"), ""),
            id: Sample::sample(probe, &at("id"), ""),
        })
    }

    fn read<T: Uniform>(gpu: &Gpu, ty: &str, sample: impl FnOnce(&mut Probe) -> T) {
        let wgsl = format!(
            "struct Decal {{ fade: f32, normal: mat3x3f, color: vec3f, id: u32 }}
             struct Wall {{ before: f32, decal: Decal, after: f32, words: vec4u }}
             @group(0) @binding(0) var<uniform> u: {ty};"
        );
        let (mut arena, shape, mut probe) = (gpu.arena(), Shape::of::<T>(), Probe::default());
        arena.insert(&Vec4::NAN).unwrap();
        let value = arena.insert(&sample(&mut probe)).unwrap();
        arena.flush().unwrap();
        run(gpu, &arena, &wgsl, &probe, (shape, arena.binding(shape).unwrap(), Some(&value)));
    }

    for gpu in [Driver::Vulkan.open(), Driver::Gl.open()] {
        read(&gpu, "Decal", |probe| decal(probe, "u"));
        read(&gpu, "Wall", |probe| {
            Wall(
                Sample::sample(probe, "u.before", ""),
                decal(probe, "u.decal"),
                Sample::sample(probe, "u.after", ""),
                encase_013::Encased(Sample::sample(probe, "u.words", "vector")),
            )
        });
    }
}

fn read_all(gpu: &Gpu, cases: Vec<Case>) {
    let mut arena = gpu.arena();
    for case in cases {
        let mut probe = Probe::default();
        let (value, offset) = (case.insert)(&mut arena, &mut probe);
        assert_ne!(offset, 0, "{}", case.name);
        arena.flush().unwrap();
        let resource = arena.binding(case.shape).unwrap();
        run(gpu, &arena, &case.wgsl(), &probe, (case.shape, resource, Some(&*value)));
    }
}

fn read_batch<T: Uniform + Sample>(gpu: &Gpu) {
    let mut arena = gpu.arena();
    let layout = arena.batch_layout::<T>(4096).unwrap();
    let batch = arena.insert_batch(&layout, 3).unwrap();
    let mut probe = Probe::default();
    let elements = [0, 1, 2].map(|index| T::sample(&mut probe, &format!("element({index}u)"), ""));
    arena.write_batch(batch, &elements).unwrap();
    arena.flush().unwrap();
    for access in [Access::Uniform, Access::Storage] {
        let wgsl = Declarations::new().batch(&layout, access, 0, 0, "element").wgsl().unwrap();
        let window = arena.windows(batch, access).unwrap().next().unwrap();
        let resource = arena.fixed_binding(window).unwrap();
        run(gpu, &arena, &wgsl, &probe, (layout.shape(access), resource, None));
    }
}

/// The input is bound at the dynamic offset of a value, if one is given.
fn run(
    gpu: &Gpu,
    arena: &Arena,
    declarations: &str,
    probe: &Probe,
    (shape, resource, dynamic): (Shape, BindingResource, Option<&dyn Bindable>),
) {
    let device = &gpu.device;
    let reads = probe.reads.iter().enumerate();
    let body: String =
        reads.map(|(index, (read, _))| format!("out[{index}] = {read};\n")).collect();
    let mut wgsl =
        format!("{declarations}{CONVERSIONS}\n@compute @workgroup_size(1) fn main() {{\n{body}}}");
    if wgsl.starts_with("enable f16") {
        wgsl += "fn from_f16(x: f16) -> u32 { return bitcast<u32>(f32(x)); }";
    }
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });

    let out = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4 * probe.reads.len() as u64,
        usage: BufferUsages::STORAGE | BufferUsages::COPY_SRC,
        mapped_at_creation: false,
    });
    let input_entry = match dynamic {
        Some(_) => shape.layout_entry(0, ShaderStages::COMPUTE),
        None => shape.fixed_layout_entry(0, ShaderStages::COMPUTE),
    };
    let ty = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Storage { read_only: false },
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let output_entry = wgpu::BindGroupLayoutEntry { ty, ..input_entry };
    let [(input_layout, input), (output_layout, output)] =
        [(input_entry, resource), (output_entry, out.as_entire_binding())].map(
            |(entry, resource)| {
                let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries: &[entry] };
                let layout = device.create_bind_group_layout(&descriptor);
                let entries = &[BindGroupEntry { binding: 0, resource }];
                let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: None,
                    layout: &layout,
                    entries,
                });
                (layout, group)
            },
        );
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&input_layout), Some(&output_layout)],
        ..Default::default()
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&layout),
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });

    let mut encoder = gpu.encoder();
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    match dynamic {
        Some(value) => arena.set_bind_group(&mut pass, 0, &input, [(0, value)]).unwrap(),
        None => pass.set_bind_group(0, &input, &[]),
    }
    pass.set_bind_group(1, &output, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    gpu.submit(encoder);

    for (got, (read, expected)) in gpu.read(&out).chunks(4).zip(&probe.reads) {
        assert_eq!(got, expected.to_le_bytes(), "{read} in\n{declarations}");
    }
}
