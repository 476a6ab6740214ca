//! A described group shows the value of each draw, whatever happens to the buffer.

use glam::{UVec4, Vec4};
use uniform_arena::{Arena, Declarations, Group, GroupLayout, Handle};

use super::canvas::Canvas;
use super::groups::blue_texel;
use super::stage::{Dot, Stage, dot, shader};
use crate::support::grow;

/// The colour of `one` with blue added from `tint` and the texture, in the cell that `at` gives.
const MIXED: &str = "
    struct Found { cell: u32, color: vec3f }
    fn mixed() -> Found {
        let texel = textureSampleLevel(image, nearest, vec2f(0.5), 0.0);
        return Found(at.x, one.color + texel.rgb + tint.rgb);
    }";
const BLUE_IN_TEXTURE: u8 = 100;

struct Material {
    pipeline: wgpu::RenderPipeline,
    group: Group,
}

fn blue(shade: u8) -> Vec4 {
    Vec4::Z * f32::from(shade) / 255.0
}

impl Material {
    /// Prepares the group on another thread, with a tint of `shade`.
    fn load(stage: &Stage, arena: &mut Arena, shade: u8) -> Self {
        let layout = GroupLayout::builder("material")
            .per_draw::<UVec4>(7, "at")
            .value::<Vec4>(4, "tint")
            .texture(0, "image")
            .sampler(1, "nearest")
            .per_draw::<Dot>(2, "one")
            .build(&stage.gpu.device)
            .unwrap();
        let source = shader(Declarations::new().group(&layout, 0), "mixed()") + MIXED;
        let pipeline = stage.canvas.pipeline(&source, layout.bind_group_layout());
        let image = blue_texel(&stage.gpu, BLUE_IN_TEXTURE);
        let sampler = stage.gpu.device.create_sampler(&Default::default());
        let prepare =
            move || layout.group().pending(4, &blue(shade)).texture(0, &image).sampler(1, &sampler);
        let mut group = std::thread::spawn(prepare).join().unwrap();
        arena.insert_pending(&mut group).unwrap();
        Self { pipeline, group }
    }

    fn draw(&self, arena: &Arena, pass: &mut wgpu::RenderPass<'_>, (one, at): Object) {
        pass.set_pipeline(&self.pipeline);
        arena.bind_group_with(pass, 0, &self.group, [(7, &at), (2, &one)]).unwrap();
        pass.draw(0..3, 0..1);
    }
}

type Object = (Handle<Dot>, Handle<UVec4>);

fn insert(arena: &mut Arena, cell: u32, shade: u8) -> Object {
    (arena.insert(&dot(cell, shade)).unwrap(), arena.insert(&UVec4::splat(cell)).unwrap())
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_group_is_kept_while_the_arena_grows_between_the_draws_of_one_pass() {
    Stage::on_all(|stage, mut arena| {
        let material = Material::load(stage, &mut arena, 0);
        for (count, shade) in [(3, 1), (300, 2), (300, 3), (700, 4)] {
            arena.begin_frame();
            let mut encoder = stage.gpu.encoder();
            let mut pass = stage.canvas.pass(&mut encoder);
            for cell in 0..count {
                let one = arena.push(&dot(cell, shade)).unwrap();
                let at = arena.push(&UVec4::splat(cell)).unwrap();
                material.draw(&arena, &mut pass, (one, at));
            }
            drop(pass);
            arena.set(material.group.handle(4).unwrap(), &blue(10 * shade)).unwrap();
            arena.flush().unwrap();
            stage.expect(encoder, count, 11 * shade + BLUE_IN_TEXTURE);
        }
        assert!(arena.epoch() > 4);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn each_value_of_a_draw_is_read_from_a_buffer_that_its_encoder_has_written() {
    Stage::on_all(|stage, mut arena| {
        let material = Material::load(stage, &mut arena, 0);
        let mut objects = vec![insert(&mut arena, 0, 0)];
        arena.flush().unwrap();
        material.draw(&arena, &mut stage.canvas.pass(&mut stage.gpu.encoder()), objects[0]);
        arena.begin_frame();

        // Each encoder is flushed into another buffer, and has one more object, which only that
        // buffer and the later ones hold.
        let mut encoders = [1, 2, 3].map(|shade| {
            if shade > 1 {
                grow(&mut arena);
                objects.push(insert(&mut arena, objects.len() as u32, 0));
            }
            for (&(one, _), cell) in objects.iter().zip(0..) {
                arena.set(one, &dot(cell, shade)).unwrap();
            }
            arena.set(material.group.handle(4).unwrap(), &blue(10 * shade)).unwrap();
            let mut encoder = stage.gpu.encoder();
            arena.flush_into(&mut encoder).unwrap();
            (shade, encoder)
        });
        grow(&mut arena);
        for (shade, encoder) in encoders.iter_mut().rev() {
            let mut pass = stage.canvas.pass(encoder);
            for &object in &objects[..usize::from(*shade)] {
                material.draw(&arena, &mut pass, object);
            }
        }
        for (shade, encoder) in encoders {
            stage.expect(encoder, shade.into(), 11 * shade + BLUE_IN_TEXTURE);
        }

        // What was built on those buffers must not serve a later frame.
        arena.begin_frame();
        arena.set(material.group.handle(4).unwrap(), &blue(40)).unwrap();
        let mut encoder = stage.gpu.encoder();
        arena.flush_into(&mut encoder).unwrap();
        let mut pass = stage.canvas.pass(&mut encoder);
        objects.iter().for_each(|&object| material.draw(&arena, &mut pass, object));
        drop(pass);
        stage.expect(encoder, 3, 43 + BLUE_IN_TEXTURE);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_bundle_recorded_in_a_frame_with_growth_shows_later_values() {
    Stage::on_all(|stage, mut arena| {
        let material = Material::load(stage, &mut arena, 10);
        let object @ (one, at) = insert(&mut arena, 0, 1);
        let mut encoder = stage.gpu.encoder();
        arena.flush_into(&mut encoder).unwrap();
        grow(&mut arena);
        material.draw(&arena, &mut stage.canvas.pass(&mut encoder), object);

        let descriptor = wgpu::RenderBundleEncoderDescriptor {
            color_formats: &[Some(Canvas::FORMAT)],
            sample_count: 1,
            ..Default::default()
        };
        let mut bundle = stage.gpu.device.create_render_bundle_encoder(&descriptor);
        bundle.set_pipeline(&material.pipeline);
        arena.bind_group_with(&mut bundle, 0, &material.group, [(2, &one), (7, &at)]).unwrap();
        bundle.draw(0..3, 0..1);
        let bundle = bundle.finish(&Default::default());
        stage.expect(encoder, 1, 11 + BLUE_IN_TEXTURE);

        arena.begin_frame();
        arena.set(one, &dot(0, 2)).unwrap();
        let mut encoder = stage.gpu.encoder();
        arena.flush_into(&mut encoder).unwrap();
        stage.canvas.pass(&mut encoder).execute_bundles([&bundle]);
        stage.expect(encoder, 1, 12 + BLUE_IN_TEXTURE);
    });
}
