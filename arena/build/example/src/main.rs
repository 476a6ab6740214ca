//! Shader first: `build.rs` writes every struct and group number here from `shaders/`.

mod canvas;
mod shaders {
    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

use glam::{Mat3, Vec3};
use uniform_arena::Arena;

use canvas::{Canvas, Outcome};
use shaders::{ground, sky};

fn main() -> Outcome {
    let [sky, ground] = draw()?;
    println!("the sky is {sky:?}, and the ground {ground:?}");
    Ok(())
}

/// One pixel from each shader.
fn draw() -> Outcome<[[u8; 4]; 2]> {
    let canvas = Canvas::open()?;
    let mut arena = Arena::new(&canvas.device, &canvas.queue);

    // Both shaders import `Sun`, so `sky::Sun` and `ground::Sun` are one type.
    let sun = arena.insert(&sky::Sun { power: 0.5, color: Vec3::new(2.0, 1.6, 0.8) })?;
    let red_for_blue = Mat3::from_cols(Vec3::Z, Vec3::Y, Vec3::X);
    let soil = arena.insert(&ground::Soil { wetness: 0.25, tint: red_for_blue })?;

    let groups =
        [arena.bind_group_layout::<ground::Sun>(), arena.bind_group_layout::<ground::Soil>()];
    let sky_pipeline = canvas.pipeline(&link(include_str!("../shaders/sky.wgsl")), &groups[..1]);
    let ground_pipeline = canvas.pipeline(&link(include_str!("../shaders/ground.wgsl")), &groups);

    let mut encoder = canvas.device.create_command_encoder(&Default::default());
    arena.flush_into(&mut encoder)?;
    let mut pass = canvas.pass(&mut encoder);
    pass.set_pipeline(&sky_pipeline);
    arena.bind(&mut pass, sky::SUN_GROUP, sun)?;
    pass.draw(0..3, 0..1);

    pass.set_scissor_rect(1, 0, 1, 1);
    pass.set_pipeline(&ground_pipeline);
    arena.bind(&mut pass, ground::SOIL_GROUP, soil)?;
    pass.draw(0..3, 0..1);
    drop(pass);
    canvas.submit_and_read(encoder)
}

/// Stands in for the linker that a larger project has, such as `wesl` or `naga_oil`.
fn link(shader: &str) -> String {
    shader.replace("#import <./lib/scene.wgsl>", include_str!("../shaders/lib/scene.wgsl"))
}

#[test]
#[ignore = "needs a GPU driver"]
fn each_shader_reads_what_its_struct_holds() {
    let (drawn, expected) = (draw().unwrap(), [[255, 204, 102, 255], [77, 153, 191, 255]]);
    let mut channels = drawn.as_flattened().iter().zip(expected.as_flattened());
    assert!(channels.all(|(&drawn, &expected)| drawn.abs_diff(expected) <= 1), "{drawn:?}");
}
