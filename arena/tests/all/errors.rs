//! Every refusal gives its numbers and its cure. Any error in wgpu would panic these tests.

use std::fmt::Debug;

use glam::{Mat4, UVec4};
use uniform_arena::reflect::Schema;
use uniform_arena::{Access, Arena, ArenaBuilder, GroupLayout, Result, Shape};
use wgpu::{BufferUsages, Limits, ShaderStages};

use crate::support::{Gpu, grow, value};

#[track_caller]
pub fn says<T: Debug>(result: Result<T>, phrases: &[&str]) {
    let error = result.unwrap_err();
    // `unwrap` and a `?` in `main` print the second form.
    for message in [format!("{error}"), format!("{error:?}")] {
        for phrase in phrases {
            assert!(message.contains(phrase), "{phrase:?} is not in {message:?}");
        }
    }
}

fn webgl2() -> Gpu {
    Gpu::noop_with(Limits::downlevel_webgl2_defaults())
}

#[test]
fn dead_and_foreign_handles() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let [_, removed] = [0, 1].map(|n| arena.insert(&value(n)).unwrap());
    let pushed = arena.push(&value(2)).unwrap();
    says(arena.remove(pushed), &["offset 512", "`begin_frame`", "`insert`"]);
    arena.remove(removed).unwrap();
    says(arena.remove(removed), &["stale", "UVec4` at offset 256", "`contains`"]);
    arena.begin_frame();
    says(
        arena.offset(pushed),
        &["expired", "UVec4` pushed at offset 512", "`push` it again", "`insert`"],
    );
    says(gpu.arena().offset(pushed), &["foreign", "made by arena", "the arena that made it"]);
}

#[test]
fn whatever_is_stale_names_its_type_in_every_call() -> Result<()> {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let handle = arena.insert(&Mat4::IDENTITY)?;
    let record = arena.insert_record(&Schema::from_wgsl("struct Fog { far: f32 }", "Fog")?)?;
    let batch = arena.insert_batch(&arena.batch_layout::<UVec4>(4096)?, 1)?;
    let window = arena.windows(batch, Access::Storage)?.next().unwrap();
    let layout = GroupLayout::builder("").value::<Mat4>(0, "model").build(&gpu.device)?;
    arena.clear();

    let mut encoder = gpu.encoder();
    let pass = &mut encoder.begin_compute_pass(&Default::default());
    says(arena.set(handle, &Mat4::ZERO), &["Mat4` at offset 0"]);
    says(arena.bind(pass, 0, handle), &["Mat4` at offset 0"]);
    says(arena.bind_group(pass, 0, &layout.group().value(0, handle)), &["Mat4` at offset 0"]);
    says(arena.set_named(&record, "far", &1.0), &["the `Fog` at"]);
    says(arena.bind(pass, 0, record), &["the `Fog` at"]);
    says(arena.batch_len(batch), &["UVec4]` at"]);
    says(arena.bind(pass, 0, window), &["UVec4]` at"]);
    Ok(())
}

#[test]
fn wgpus_own_errors_name_the_type_of_a_layout() {
    let gpu = Gpu::noop();
    let mut arena = gpu.small_arena(1);
    arena.insert(&Mat4::IDENTITY).unwrap();
    grow(&mut arena);
    // One layout was made for a value, and the other was not.
    let layouts = [arena.bind_group_layout::<Mat4>(), arena.bind_group_layout::<glam::Mat3>()];
    for (layout, label) in
        layouts.iter().zip(["Mat4, or any type of 64", "Mat3, or any type of 48"])
    {
        let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let groups = wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(layout)],
            ..Default::default()
        };
        let source = "@compute @workgroup_size(1) fn main() {}";
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&gpu.device.create_pipeline_layout(&groups)),
            module: &gpu
                .device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let mut encoder = gpu.encoder();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        let wrong = arena.insert(&value(1)).unwrap();
        arena.bind(&mut pass, 0, wrong).unwrap();
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        let _ = encoder.finish();
        let error = pollster::block_on(scope.pop()).unwrap().to_string();
        assert!(error.contains(label) && error.contains("UVec4, or any type of 16"), "{error}");
    }
}

#[test]
fn a_type_larger_than_a_binding() {
    type Large = [Mat4; 257];
    let large: Large = [Mat4::IDENTITY; 257];
    let phrases = ["16448 bytes", "at most 16384", "pool"];
    let mut arena = webgl2().arena();
    // The layout is harmless, since nothing can be bound with it.
    arena.bind_group_layout::<Large>();
    says(arena.insert(&large), &[&phrases[..], &["Mat4; 257]"]].concat());
    says(arena.push(&large), &phrases);
    says(arena.reserve::<Large>(1), &phrases);
    says(arena.push_chunks::<Large>(1, 1), &phrases);
    says(arena.insert_prefix::<_, 257>(&large[..1]), &phrases);
    says(arena.batch_layout::<Large>(u32::MAX), &phrases);
    says(arena.binding(Shape::of::<Large>()), &phrases);
    says(arena.bind_group_layout_for(Shape::of::<Large>()), &phrases);
    assert!(arena.insert(&[Mat4::IDENTITY; 256]).is_ok());
}

#[test]
fn a_window_too_small_for_one_element() {
    let arena = Gpu::noop().arena();
    says(arena.batch_layout::<[Mat4; 5]>(300), &["window", "300", "512"]);
    says(arena.batch_layout::<Mat4>(0), &["window", "256"]);
}

#[test]
fn a_full_arena_mentions_begin_frame_if_it_was_never_called() {
    let mut arena = Gpu::noop().fixed_arena(2);
    arena.insert(&[Mat4::IDENTITY; 8]).unwrap();
    says(arena.push(&value(1)), &["256 more bytes", "ceiling of 512", "`begin_frame` was never"]);
    arena.begin_frame();
    says(arena.push(&value(1)), &["256 more bytes", "remove values", "raise the ceiling"]);
}

#[test]
fn absurd_counts_are_refused_at_once() {
    let mut arena = Gpu::noop().arena();
    let layout = arena.batch_layout::<Mat4>(4096).unwrap();
    for count in [1 << 23, u32::MAX as usize, usize::MAX] {
        says(arena.reserve::<Mat4>(count), &["ceiling of 268435456"]);
        says(arena.insert_batch(&layout, count), &["ceiling of 268435456"]);
        says(arena.push_chunks::<Mat4>(count, 1), &["ceiling of 268435456"]);
    }
    assert_eq!(arena.epoch(), 0);
}

#[test]
fn bad_builder_options() {
    let gpu = Gpu::noop();
    let build = |builder: ArenaBuilder| builder.build(&gpu.device, &gpu.queue);
    let new = Arena::builder;
    says(build(new().capacity(0)), &["capacity", "0 bytes", "from 1"]);
    says(build(new().capacity(2048).ceiling(1024)), &["capacity", "2048", "ceiling (1024)"]);
    says(build(new().capacity(u64::MAX)), &["capacity", "268435456"]);
    says(build(new().ceiling(255)), &["ceiling", "255", "one slot (256)"]);
    says(build(new().ceiling(1 << 40)), &["ceiling", "1099511627776", "268435456"]);
    says(build(new().visibility(ShaderStages::NONE)), &["visibility", "at least one stage"]);
    says(build(new().usage(BufferUsages::MAP_READ)), &["usage", "COPY_SRC"]);
    says(build(new().usage(BufferUsages::MAP_WRITE)), &["usage", "cannot be mapped"]);
    says(build(new().usage(BufferUsages::INDEX)), &["usage", "their own"]);
    says(build(new().usage(BufferUsages::BLAS_INPUT)), &["usage", "their own"]);
    says(build(new().visibility(ShaderStages::all())), &["only VERTEX, FRAGMENT, COMPUTE;"]);
}

#[test]
fn the_two_wrong_flush_orders() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let [_, handle] = [0, 1].map(|n| arena.insert(&value(n)).unwrap());
    let mut encoder = gpu.encoder();
    arena.flush_into(&mut encoder).unwrap();
    arena.set(handle, &value(2)).unwrap();
    says(arena.flush(), &["16 bytes", "use `flush_into` again"]);
    gpu.draw(&mut encoder, &arena, handle);
    // Each flush now rules the other out, so neither may recommend it.
    let cure = ["between the change and the pass", "drop its encoders and call `begin_frame`"];
    says(arena.flush_into(&mut encoder), &cure);
    says(arena.flush(), &cure);
    drop(encoder);
    arena.begin_frame();

    let mut encoder = gpu.encoder();
    gpu.draw(&mut encoder, &arena, handle);
    says(arena.flush_into(&mut encoder), &["offset 256", "before the pass", "only `flush`"]);
    arena.flush().unwrap();
    assert_eq!(gpu.shown(&arena, handle), value(2));
}

#[test]
fn indices_and_lengths_out_of_range() {
    let mut arena = Gpu::noop().arena();
    let layout = arena.batch_layout::<UVec4>(4096).unwrap();
    let batch = arena.insert_batch(&layout, 10).unwrap();
    arena.resize_batch(batch, 4).unwrap();
    says(arena.set_element(batch, 4, &value(0)), &["batch holds 4, got index 4", "`resize_batch`"]);
    says(arena.resize_batch(batch, 11), &["batch holds 10, got 11", "a larger one"]);
    says(arena.write_batch(batch, [value(0); 12]), &["holds 10, got 12", "a larger one"]);
    says(arena.batch_chunks(batch, 0), &["chunk length", "at least 1"]);
    says(
        arena.batch_chunks(batch, 2).unwrap()[1].set(1, &value(0)),
        &["holds 2 from index 2 on, got index 1"],
    );

    says(arena.push_prefix::<_, 4>(&[value(0); 5]), &["array holds 4, got 5"]);
    let short = arena.insert_prefix::<_, 4>(&[value(0); 2]).unwrap();
    says(arena.set_prefix(short, &[value(0); 3]), &["prefix holds 2, got 3", "insert_with_room"]);
    says(arena.set(short, &[value(0); 4]), &["holds 32 bytes", "byte 64", "prefix"]);
    let whole = arena.insert(&[value(0); 4]).unwrap();
    says(arena.set_prefix(whole, &[value(0); 5]), &["array holds 4, got 5", "than the array has"]);
}

#[test]
fn storage_that_the_device_cannot_bind() {
    let no_dynamic =
        Limits { max_dynamic_storage_buffers_per_pipeline_layout: 0, ..Limits::default() };
    for (gpu, limit) in
        [(webgl2(), "per_shader_stage` 0"), (Gpu::noop_with(no_dynamic), "layout` 0")]
    {
        let mut arena = gpu.arena();
        let layout = arena.batch_layout::<Mat4>(4096).unwrap();
        let batch = arena.insert_batch(&layout, 10).unwrap();
        let phrases = [limit, "needs 1", "`Access::Uniform`"];
        says(arena.bind_group_layout_for(layout.shape(Access::Storage)), &phrases);
        says(arena.windows(batch, Access::Storage).map(drop), &phrases);
    }

    let small = Limits { max_storage_buffer_binding_size: 4096, ..Limits::default() };
    let mut arena = Gpu::noop_with(small).arena();
    let layout = arena.batch_layout::<Mat4>(4096).unwrap();
    let batch = arena.insert_batch(&layout, 65).unwrap();
    says(arena.windows(batch, Access::Storage).map(drop), &["4160 bytes", "at most 4096"]);
    says(arena.binding(layout.shape(Access::Storage)), &["`fixed_binding`"]);
}

#[test]
fn a_storage_window_kept_from_a_more_capable_device() {
    let fine = Limits {
        min_uniform_buffer_offset_alignment: 32,
        min_storage_buffer_offset_alignment: 32,
        ..Limits::default()
    };
    let no_storage =
        Limits { min_uniform_buffer_offset_alignment: 32, ..Limits::downlevel_webgl2_defaults() };
    for (limits, phrase) in [
        (no_storage, "per_shader_stage` 0"),
        (Limits { max_storage_buffer_binding_size: 512, ..fine.clone() }, "at most 512"),
        (Limits { min_storage_buffer_offset_alignment: 256, ..fine.clone() }, "alignment` 256"),
    ] {
        let mut arena = Gpu::noop_with(fine.clone()).arena();
        arena.insert(&value(1)).unwrap();
        let layout = arena.batch_layout::<Mat4>(4096).unwrap();
        let batch = arena.insert_batch(&layout, 10).unwrap();
        let window = arena.windows(batch, Access::Storage).unwrap().next().unwrap();

        let new = Gpu::noop_with(limits);
        arena.rebuild(&new.device, &new.queue).unwrap();
        let mut encoder = new.encoder();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        says(arena.bind(&mut pass, 0, window), &[phrase]);
        says(arena.fixed_binding(window), &[phrase]);
    }
}

#[test]
fn a_shape_larger_than_the_buffer() {
    let mut arena = Gpu::noop().small_arena(1);
    let shape = Shape::of::<[Mat4; 16]>();
    says(arena.binding(shape), &["1024 bytes", "has 256", "insert such a value first"]);
    arena.insert(&[Mat4::IDENTITY; 16]).unwrap();
    assert!(arena.binding(shape).is_ok());
}

#[test]
fn a_batch_layout_made_for_another_device() {
    let fine = Limits { min_uniform_buffer_offset_alignment: 32, ..Limits::default() };
    let layout = Gpu::noop_with(fine).arena().batch_layout::<Mat4>(320).unwrap();
    says(Gpu::noop().arena().insert_batch(&layout, 10), &["alignment", "ask this arena"]);
    let layout = Gpu::noop().arena().batch_layout::<Mat4>(64 << 10).unwrap();
    says(webgl2().arena().insert_batch(&layout, 10), &["65536 bytes", "at most 16384"]);
}

#[test]
fn a_new_device_that_cannot_hold_the_arena() {
    let fine = Limits { min_uniform_buffer_offset_alignment: 32, ..Limits::default() };
    let gpu = Gpu::noop_with(fine.clone());
    let mut arena = gpu.arena();
    arena.insert(&[Mat4::IDENTITY; 512]).unwrap();
    let handle = arena.insert(&value(1)).unwrap();
    let mut rebuild = |limits| {
        let new = Gpu::noop_with(limits);
        arena.rebuild(&new.device, &new.queue)
    };
    says(rebuild(Limits::default()), &["offset_alignment` 256", "needs 32", "request that limit"]);
    let small_buffers = Limits { max_buffer_size: 60_000, ..fine.clone() };
    says(rebuild(small_buffers), &["`max_buffer_size` 60000", "needs 65536"]);
    let small_bindings = Limits { max_uniform_buffer_binding_size: 16384, ..fine };
    says(rebuild(small_bindings), &["binding_size` 16384", "needs 32768"]);

    arena.flush().unwrap();
    assert_eq!((arena.epoch(), gpu.shown(&arena, handle)), (0, value(1)));
}

#[test]
fn a_lost_device() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    arena.insert(&value(1)).unwrap();
    gpu.device.destroy();
    says(arena.flush(), &["4096 bytes", "`rebuild`"]);
}
