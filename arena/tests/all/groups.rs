//! A `GroupLayout` declares its group, and refuses what does not fit it.

use glam::{Mat4, UVec4, Vec4};
use uniform_arena::reflect::{Record, Schema};
use uniform_arena::{Access, Arena, Bindable, Declarations, Group, GroupLayout, Result};
use wgpu::{
    BindingType, SamplerBindingType, StorageTextureAccess, TextureFormat,
    TextureSampleType as Sample, TextureViewDimension as Dimension,
};

use crate::errors::says;
use crate::support::{Gpu, grow, logged, value};

fn bind<const N: usize>(
    gpu: &Gpu,
    arena: &Arena,
    group: &Group,
    values: [(u32, &dyn Bindable); N],
) -> Result<()> {
    let mut encoder = gpu.encoder();
    let bound = arena.bind_group_with(
        &mut encoder.begin_compute_pass(&Default::default()),
        0,
        group,
        values,
    );
    // Whatever was refused has left the pass valid.
    drop(encoder.finish());
    bound
}

#[test]
fn values_given_at_a_draw_must_be_those_of_the_layout() -> Result<()> {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let layout = GroupLayout::builder("lamp").per_draw::<Vec4>(0, "tint").build(&gpu.device)?;
    let (group, tint) = (layout.group(), arena.insert(&Vec4::ONE)?);
    let (matrix, same_size) = (arena.insert(&Mat4::IDENTITY)?, arena.insert(&UVec4::ONE)?);

    // Before the group is built, and after.
    for _ in 0..2 {
        let takes = "takes `tint` at binding 0, and got";
        says(bind(&gpu, &arena, &group, [(9, &matrix)]), &["`lamp`", takes, "got binding 9"]);
        says(bind(&gpu, &arena, &group, []), &[takes, "got nothing", "`bind_group_with`"]);
        says(bind(&gpu, &arena, &group, [(0, &tint), (0, &tint)]), &["binding 0, binding 0"]);
        says(bind(&gpu, &arena, &group, [(0, &matrix)]), &["::Vec4`, and got", "Mat4`"]);
        says(bind(&gpu, &arena, &group, [(0, &same_size)]), &["::Vec4`, and got", "UVec4`"]);
        bind(&gpu, &arena, &group, [(0, &tint)])?;
        arena.begin_frame();
    }
    says(
        arena.flush_into(&mut gpu.encoder()).and_then(|_| {
            arena.set(tint, &Vec4::ZERO)?;
            let mut open = gpu.encoder();
            let mut pass = open.begin_compute_pass(&Default::default());
            arena.bind_group_with(&mut pass, 0, &group, [(0, &tint)])?;
            arena.flush_into(&mut gpu.encoder())
        }),
        &["bound before it was flushed"],
    );

    let undescribed = Group::new(layout.bind_group_layout());
    says(bind(&gpu, &arena, &undescribed, [(0, &tint)]), &["from a `GroupLayout`"]);
    arena.remove(tint)?;
    says(bind(&gpu, &arena, &group, [(0, &tint)]), &["stale"]);
    Ok(())
}

#[test]
fn a_groups_entries_must_be_those_of_the_layout() -> Result<()> {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let builder = GroupLayout::builder("lamp").value::<[Mat4; 4]>(0, "cascades").sampler(1, "near");
    let layout = builder.per_draw::<Vec4>(2, "tint").build(&gpu.device)?;
    let (cascades, tint) = (arena.insert(&[Mat4::IDENTITY; 4])?, arena.insert(&Vec4::ONE)?);
    let batch = arena.insert_batch(&arena.batch_layout::<Mat4>(256)?, 4)?;
    arena.resize_batch(batch, 4)?;
    let window = arena.windows(batch, Access::Uniform)?.next().unwrap();
    let compare = Some(wgpu::CompareFunction::Less);
    let compares =
        gpu.device.create_sampler(&wgpu::SamplerDescriptor { compare, ..Default::default() });
    let sampler = gpu.device.create_sampler(&Default::default());
    let right = || layout.group().value(0, cascades).sampler(1, &sampler);
    let bind = |group: Group| bind(&gpu, &arena, &group, [(2, &tint)]);

    bind(right())?;
    says(
        bind(layout.group().value(0, cascades)),
        &["`near` at binding 1", "sampler, and got nothing"],
    );
    says(
        bind(right().value(9, tint)),
        &["Vec4` at binding 9", "has `cascades` at binding 0, `near`"],
    );
    says(bind(right().value(0, tint)), &["`cascades`", "Mat4; 4]`, and got", "Vec4`"]);
    says(bind(right().value(1, tint)), &["takes a sampler, and got a `"]);
    says(bind(right().sampler(0, &sampler)), &["and got a sampler"]);
    says(bind(right().value(2, tint)), &["`tint` at binding 2 differs at each draw"]);
    says(bind(right().value(0, window)), &["got a window of", "with `bind`"]);
    says(bind(right().sampler(1, &compares)), &["wgpu refuses it", "comparison"]);
    Ok(())
}

#[test]
fn a_record_fits_where_its_members_do() -> Result<()> {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let schema = |members| Schema::from_wgsl(&format!("struct Fog {{ {members} }}"), "Fog");
    let (before, after) = (schema("near: f32, far: f32")?, schema("far: f32, near: f32")?);
    let layout = GroupLayout::builder("sky").record(0, &after).per_draw::<Vec4>(1, "tint");
    let layout = layout.build(&gpu.device)?;
    let (old, tint) = (arena.insert_record(&before)?, Record::from(arena.insert(&Vec4::ONE)?));
    says(bind(&gpu, &arena, &layout.group().value(0, &old), [(1, &tint)]), &["`migrate`"]);
    let typed = layout.group().value(0, arena.insert(&UVec4::ONE)?);
    says(bind(&gpu, &arena, &typed, [(1, &tint)]), &["UVec4`; `migrate` the value"]);

    let new = layout.group().value(0, arena.migrate(&old, &schema("far: f32, near: f32")?)?);
    bind(&gpu, &arena, &new, [(1, &tint)])?;
    says(bind(&gpu, &arena, &new, [(1, &old)]), &["Vec4`, and got a record of `Fog`"]);
    let wgsl = Declarations::new().group(&layout, 0).wgsl()?;
    assert_eq!(wgsl, "@group(0) @binding(1) var<uniform> tint: vec4f;\n");
    Ok(())
}

#[test]
fn a_layout_that_cannot_be_made_is_an_error() {
    let gpu = Gpu::noop();
    let new = || GroupLayout::builder("lamp");
    let build = |builder: uniform_arena::GroupLayoutBuilder| builder.build(&gpu.device);
    says(
        build(new().sampler(1, "a").sampler(0, "b").texture(1, "c")),
        &["`a` and `c` are both at binding 1"],
    );
    says(build(new().value::<[Mat4; 1025]>(0, "a")), &["Mat4; 1025]", "65600 bytes", "65536"]);
    let nine = (0..9).fold(new(), |builder, at| builder.per_draw::<Vec4>(at, "a"));
    says(build(nine), &["`lamp`", "counts 9", "per_pipeline_layout`, which is 8"]);
    // A browser would report these too late for `build`, so the arena knows the rules itself.
    says(build(new().sampler(1000, "a")), &["`a` is past `max_bindings_per_bind_group`"]);
    let textures = (0..17).fold(new(), |builder, at| builder.texture(at, "a"));
    says(build(textures), &["counts 17", "sampled_textures_per_shader_stage`, which is 16"]);
    let (sample_type, view_dimension) = (Sample::Float { filterable: true }, Dimension::D2);
    let multisampled = BindingType::Texture { sample_type, view_dimension, multisampled: true };
    says(build(new().resource(0, "a", multisampled)), &["`a` is multisampled"]);
    let ty = wgpu::BufferBindingType::Uniform;
    let dynamic = BindingType::Buffer { ty, has_dynamic_offset: true, min_binding_size: None };
    says(build(new().resource(0, "a", dynamic)), &["`a`", "use `per_draw`"]);
    says(build(new().resource(0, "a", BindingType::ExternalTexture)), &["group of your own"]);
}

#[test]
fn pending_values_are_inserted_all_or_none() -> Result<()> {
    let gpu = Gpu::noop();
    let mut arena = gpu.fixed_arena(2);
    let layout = GroupLayout::builder("pair").value::<UVec4>(0, "a").value::<UVec4>(1, "b");
    let layout = layout.build(&gpu.device)?;
    let prepare = move || layout.group().pending(0, &value(1)).pending(1, &value(2));
    let mut group = std::thread::spawn(prepare).join().unwrap();

    let in_the_way = arena.insert(&value(0))?;
    says(arena.insert_pending(&mut group), &["no room"]);
    assert_eq!(arena.len(), 1);
    says(bind(&gpu, &arena, &group, []), &["binding 0 is in no arena yet", "`insert_pending`"]);
    says(group.handle::<UVec4>(0), &["`insert_pending`"]);

    arena.remove(in_the_way)?;
    arena.begin_frame();
    arena.insert_pending(&mut group)?;
    arena.insert_pending(&mut group)?;
    arena.flush()?;
    assert_eq!([0, 1].map(|at| gpu.shown(&arena, group.handle(at).unwrap())), [value(1), value(2)]);
    says(group.handle::<Vec4>(0), &["UVec4`, and not a"]);
    says(group.handle::<UVec4>(2), &["binding 2 holds nothing"]);
    bind(&gpu, &arena, &group, [])?;

    drop(group);
    arena.begin_frame();
    assert!(arena.is_empty());
    Ok(())
}

#[test]
fn a_group_is_built_once_for_each_buffer_and_freed_when_it_is_dropped() -> Result<()> {
    let count = |call: &str, work: &mut dyn FnMut()| {
        logged(work).iter().filter(|(_, line)| line.starts_with(call)).count()
    };
    let gpu = Gpu::noop();
    let mut arena = gpu.small_arena(4);
    let layout = GroupLayout::builder("lamp").per_draw::<UVec4>(0, "tint").build(&gpu.device)?;
    let (group, tint) = (layout.group(), arena.insert(&value(1))?);
    for _ in 0..2 {
        grow(&mut arena);
        let built = count("Device::create_bind_group", &mut || {
            for _ in 0..3 {
                bind(&gpu, &arena, &group, [(0, &tint)]).unwrap();
                bind(&gpu, &arena, &group, [(0, &tint)]).unwrap();
                arena.begin_frame();
            }
        });
        assert_eq!(built, 1);
    }

    let of_this_frame = layout.group();
    bind(&gpu, &arena, &of_this_frame, [(0, &tint)])?;
    gpu.wait();
    let mut groups = vec![group, of_this_frame];
    assert_eq!(count("Destroy raw BindGroup with", &mut || groups.clear()), 1);
    assert_eq!(count("Destroy raw BindGroup with", &mut || arena.begin_frame()), 1);
    Ok(())
}

/// wgpu holds each declaration against its layout entry when it makes the pipeline.
#[test]
fn every_kind_of_texture_and_sampler_is_declared_as_its_entry() -> Result<()> {
    let gpu = Gpu::noop();
    let float = Sample::Float { filterable: false };
    let texture = |sample_type, view_dimension, multisampled| BindingType::Texture {
        sample_type,
        view_dimension,
        multisampled,
    };
    let storage = |format, view_dimension| BindingType::StorageTexture {
        access: StorageTextureAccess::WriteOnly,
        format,
        view_dimension,
    };
    for (ty, glsl) in [
        (BindingType::Sampler(SamplerBindingType::NonFiltering), Some("sampler")),
        (BindingType::Sampler(SamplerBindingType::Comparison), Some("samplerShadow")),
        (texture(float, Dimension::D1, false), Some("texture1D")),
        (texture(float, Dimension::D2, true), Some("texture2DMS")),
        (texture(float, Dimension::Cube, false), Some("textureCube")),
        (texture(float, Dimension::CubeArray, false), Some("textureCubeArray")),
        (texture(Sample::Sint, Dimension::D3, false), Some("itexture3D")),
        (texture(Sample::Uint, Dimension::D2, false), Some("utexture2D")),
        (texture(Sample::Depth, Dimension::D2Array, false), Some("texture2DArray")),
        (texture(Sample::Depth, Dimension::D2, true), Some("texture2DMS")),
        (storage(TextureFormat::Rgba8Unorm, Dimension::D2), None),
        (storage(TextureFormat::R32Uint, Dimension::D2Array), None),
    ] {
        let layout = GroupLayout::builder("")
            .visibility(wgpu::ShaderStages::COMPUTE)
            .resource(3, "it", ty)
            .build(&gpu.device)?;
        let declarations = Declarations::new().group(&layout, 1);
        let source = declarations.wgsl()? + "@compute @workgroup_size(1) fn main() { _ = it; }";
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[None, Some(layout.bind_group_layout())],
            ..Default::default()
        });
        let _ = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout),
            module: &gpu
                .device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let line = glsl.map(|ty| format!("layout(set = 1, binding = 3) uniform {ty} it;\n"));
        assert_eq!(declarations.glsl_450().ok(), line);
        says(declarations.glsl_es_300(), &["`it`", "`sampler2D`"]);
    }
    Ok(())
}

#[test]
fn a_groups_names_and_bindings_are_checked_with_the_other_declarations() -> Result<()> {
    let gpu = Gpu::noop();
    let declare = |name| {
        let layout = GroupLayout::builder("").sampler(0, name).build(&gpu.device).unwrap();
        Declarations::new().group(&layout, 0)
    };
    says(declare("sampler").wgsl(), &["`sampler`", "a type"]);
    says(declare("texture_2d").wgsl(), &["a type"]);
    says(declare("filter").wgsl(), &["reserved"]);
    says(declare("near").uniform::<Vec4>(0, 0, "tint").wgsl(), &["`near` is already at binding 0"]);
    declare("texture_sampler").wgsl().map(drop)
}
