//! Real shaders draw what the arena holds, and every pixel is compared with one worked out here.

#[path = "../../../examples/common/canvas.rs"]
pub mod canvas;
mod groups;
mod lists;
mod per_draw;
mod stage;

use glam::UVec4;
use uniform_arena::{Access, Arena, Cached, Declarations, Error, Group, Shape};
use wgpu::{BindGroupEntry, ShaderStages};

use crate::support::{Driver, grow};
pub use canvas::Canvas;
use stage::{Dot, Stage, dot, insert_dots, shader};

fn draw_three_ways<const ROWS: usize>(stage: &Stage, arena: &mut Arena, stride: u32) {
    const COUNT: u32 = 203;
    let dots = insert_dots::<ROWS>(arena, COUNT, 1);
    let layout = arena.batch_layout::<Dot<ROWS>>(4096).unwrap();
    assert_eq!(layout.stride(), stride);
    let batch = arena.insert_batch(&layout, 210).unwrap();
    arena.write_batch(batch, (0..COUNT).map(|cell| dot(cell, u8::from(cell != 100)))).unwrap();
    arena.flush().unwrap();
    arena.set_element(batch, 100, &dot(100, 1)).unwrap();
    arena.flush().unwrap();

    let mut encoder = stage.gpu.encoder();
    stage.draw(&mut encoder, arena, &dots);
    stage.expect(encoder, COUNT, 1);

    for access in [Access::Uniform, Access::Storage] {
        let group = arena.bind_group_layout_for(layout.shape(access));
        if (stage.driver, access) == (Driver::WebGl2, Access::Storage) {
            return assert!(matches!(group, Err(Error::DeviceLimit { .. })));
        }
        let declarations = Declarations::new().batch(&layout, access, 0, 0, "dots");
        let shader = shader(declarations, "dots(instance)");
        let mut encoder = stage.gpu.encoder();
        let mut pass = stage.canvas.pass(&mut encoder);
        pass.set_pipeline(&stage.canvas.pipeline(&shader, &group.unwrap()));
        for window in arena.windows(batch, access).unwrap() {
            arena.bind(&mut pass, 0, window).unwrap();
            pass.draw(0..3, window.instances());
        }
        drop(pass);
        stage.expect(encoder, COUNT, 1);
    }
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn per_draw_batched_and_storage_drawing_give_the_same_picture() {
    Stage::on_all(|stage, mut arena| {
        draw_three_ways::<2>(stage, &mut arena, 48);
        // 272 bytes have no dense window in 4 KiB.
        draw_three_ways::<16>(stage, &mut arena, 320);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn the_arena_grows_twice_between_the_pushes_and_draws_of_one_pass() {
    Stage::on_all(|stage, mut arena| {
        let mut encoder = stage.gpu.encoder();
        let mut pass = stage.canvas.pass(&mut encoder);
        pass.set_pipeline(&stage.pipeline::<2>(&arena));
        let mut count = 0;
        while arena.epoch() < 2 {
            let pushed = arena.push(&dot::<2>(count, 1)).unwrap();
            arena.bind(&mut pass, 0, pushed).unwrap();
            pass.draw(0..3, 0..1);
            count += 1;
        }
        drop(pass);
        arena.flush().unwrap();
        stage.expect(encoder, count, 1);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn the_arena_grows_between_flush_into_and_the_pass() {
    Stage::on_all(|stage, mut arena| {
        let dots = insert_dots::<2>(&mut arena, 10, 1);
        let mut encoder = stage.gpu.encoder();
        arena.flush_into(&mut encoder).unwrap();
        grow(&mut arena);
        stage.draw(&mut encoder, &arena, &dots);
        stage.expect(encoder, 10, 1);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn encoders_that_were_flushed_before_and_after_growth_are_recorded_afterwards() {
    Stage::on_all(|stage, mut arena| {
        let entry = Shape::of::<Dot>().fixed_layout_entry(0, ShaderStages::VERTEX);
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries: &[entry] };
        let layout = stage.gpu.device.create_bind_group_layout(&descriptor);
        let source = shader(Declarations::new().uniform::<Dot>(0, 0, "one"), "one");
        let of_group = stage.canvas.pipeline(&source, &layout);
        let dots = insert_dots::<2>(&mut arena, 2, 1);
        let group = Group::new(&layout).value(0, dots[1]);

        // In the second frame, the first flush has nothing to send.
        for shades in [[1, 2], [2, 3]] {
            arena.begin_frame();
            let [mut early, mut late] = [stage.gpu.encoder(), stage.gpu.encoder()];
            arena.flush_into(&mut early).unwrap();
            dots.iter()
                .zip(0..)
                .for_each(|(&it, cell)| arena.set(it, &dot(cell, shades[1])).unwrap());
            grow(&mut arena);
            arena.flush_into(&mut late).unwrap();
            for encoder in [&mut late, &mut early] {
                let mut pass = stage.canvas.pass(encoder);
                pass.set_pipeline(&stage.pipeline::<2>(&arena));
                arena.bind(&mut pass, 0, dots[0]).unwrap();
                pass.draw(0..3, 0..1);
                pass.set_pipeline(&of_group);
                arena.bind_group(&mut pass, 0, &group).unwrap();
                pass.draw(0..3, 0..1);
            }
            stage.expect(early, 2, shades[0]);
            stage.expect(late, 2, shades[1]);
        }
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_value_is_removed_after_its_draw_was_recorded() {
    Stage::on_all(|stage, mut arena| {
        let dots = insert_dots::<2>(&mut arena, 10, 1);
        let mut encoder = stage.gpu.encoder();
        stage.draw(&mut encoder, &arena, &dots);
        dots.into_iter().for_each(|dot| arena.remove(dot).unwrap());
        insert_dots::<2>(&mut arena, 10, 2);
        arena.flush().unwrap();
        stage.expect(encoder, 10, 1);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_bundle_is_replayed_after_its_values_change_and_rebuilt_after_growth() {
    Stage::on_all(|stage, mut arena| {
        let dots = insert_dots::<2>(&mut arena, 10, 0);
        let pipeline = stage.pipeline::<2>(&arena);
        let descriptor = wgpu::RenderBundleEncoderDescriptor {
            color_formats: &[Some(Canvas::FORMAT)],
            sample_count: 1,
            ..Default::default()
        };
        let (mut cached, mut recorded_at) = (Cached::new(), Vec::new());
        for shade in 1..6 {
            arena.begin_frame();
            if shade == 3 {
                grow(&mut arena);
            }
            for (&handle, cell) in dots.iter().zip(0..) {
                arena.set(handle, &dot(cell, shade)).unwrap();
            }
            let bundle = cached.get(&arena, |arena| {
                recorded_at.push(shade);
                let mut bundle = stage.gpu.device.create_render_bundle_encoder(&descriptor);
                bundle.set_pipeline(&pipeline);
                for &dot in &dots {
                    arena.bind(&mut bundle, 0, dot)?;
                    bundle.draw(0..3, 0..1);
                }
                Ok::<_, Error>(bundle.finish(&Default::default()))
            });
            let mut encoder = stage.gpu.encoder();
            arena.flush_into(&mut encoder).unwrap();
            stage.canvas.pass(&mut encoder).execute_bundles([bundle.unwrap()]);
            stage.expect(encoder, 10, shade);
        }
        assert_eq!(recorded_at, [1, 3]);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_new_device_draws_the_old_picture() {
    let mut stage = Stage::open(Driver::Vulkan);
    let mut arena = stage.gpu.arena();
    let dots = insert_dots::<2>(&mut arena, 300, 1);
    arena.flush().unwrap();
    for driver in [Driver::Gl, Driver::WebGl2, Driver::Vulkan] {
        stage.gpu.device.destroy();
        stage = Stage::open(driver);
        arena.rebuild(&stage.gpu.device, &stage.gpu.queue).unwrap();
        let mut encoder = stage.gpu.encoder();
        stage.draw(&mut encoder, &arena, &dots);
        stage.expect(encoder, 300, 1);
    }
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_prefix_in_the_last_slot_is_read_through_its_whole_array() {
    Stage::on_all(|stage, mut arena| {
        insert_dots::<2>(&mut arena, 16, 0);
        let dots: Vec<Dot> = (0..30).map(|cell| dot(cell, 1)).collect();
        let prefix = arena.insert_prefix::<_, 256>(&dots).unwrap();
        arena.shrink_to_fit().unwrap();
        arena.flush().unwrap();

        let shader =
            shader(Declarations::new().uniform::<[Dot; 256]>(0, 0, "many"), "many[instance]");
        let mut encoder = stage.gpu.encoder();
        let mut pass = stage.canvas.pass(&mut encoder);
        pass.set_pipeline(
            &stage.canvas.pipeline(&shader, &arena.bind_group_layout::<[Dot; 256]>()),
        );
        arena.bind(&mut pass, 0, prefix).unwrap();
        pass.draw(0..3, 0..30);
        drop(pass);
        stage.expect(encoder, 30, 1);
    });
}

/// A group of the caller's with these entries, and a pipeline that reads it.
fn own_group(
    stage: &Stage,
    shader: &str,
    entries: &[(wgpu::BindGroupLayoutEntry, wgpu::BindingResource<'_>)],
) -> (wgpu::BindGroup, wgpu::RenderPipeline) {
    let (layouts, entries): (Vec<_>, Vec<_>) = (entries.iter().cloned())
        .map(|(entry, resource)| (entry, BindGroupEntry { binding: entry.binding, resource }))
        .unzip();
    let device = &stage.gpu.device;
    let layout = &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &layouts,
    });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &entries,
    });
    (group, stage.canvas.pipeline(shader, layout))
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_group_of_the_callers_mixes_fixed_and_dynamic_values_in_any_order() {
    Stage::on_all(|stage, mut arena| {
        let [_, fixed] = [0, 1].map(|n| arena.insert(&UVec4::splat(n)).unwrap());
        let picks = [1, 2].map(|n| arena.insert(&UVec4::splat(n)).unwrap());
        let dots = arena.insert(&[dot::<2>(9, 0), dot(0, 1), dot(1, 1)]).unwrap();
        arena.flush().unwrap();

        let declarations = Declarations::new().uniform::<[Dot; 3]>(0, 7, "many");
        let declarations =
            declarations.uniform::<UVec4>(0, 2, "pick").uniform::<UVec4>(0, 4, "one");
        let (array, vector) = (Shape::of::<[Dot; 3]>(), Shape::of::<UVec4>());
        let entries = [
            (array.layout_entry(7, ShaderStages::VERTEX), arena.binding(array).unwrap()),
            (
                vector.fixed_layout_entry(4, ShaderStages::VERTEX),
                arena.fixed_binding(fixed).unwrap(),
            ),
            (vector.layout_entry(2, ShaderStages::VERTEX), arena.binding(vector).unwrap()),
        ];
        let (group, pipeline) =
            own_group(stage, &shader(declarations, "many[pick.x * one.x]"), &entries);

        let mut encoder = stage.gpu.encoder();
        let mut pass = stage.canvas.pass(&mut encoder);
        pass.set_pipeline(&pipeline);
        for pick in &picks {
            arena.set_bind_group(&mut pass, 0, &group, [(7, &dots), (2, pick)]).unwrap();
            pass.draw(0..3, 0..1);
        }
        drop(pass);
        stage.expect(encoder, 2, 1);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_new_empty_arena_can_be_bound_and_reads_as_zeros() {
    for stage in Driver::ALL.map(Stage::open) {
        let arena = stage.gpu.arena();
        // As large as a binding can be on WebGL2.
        let shape = Shape::of::<[Dot; 341]>();
        let entry = (shape.layout_entry(0, ShaderStages::VERTEX), arena.binding(shape).unwrap());
        let shader = shader(Declarations::new().uniform::<[Dot; 341]>(0, 0, "many"), "many[340]");
        let (group, pipeline) = own_group(&stage, &shader, &[entry]);

        let mut encoder = stage.gpu.encoder();
        let mut pass = stage.canvas.pass(&mut encoder);
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[0]);
        pass.draw(0..3, 0..1);
        drop(pass);
        stage.expect(encoder, 1, 0);
    }
}
