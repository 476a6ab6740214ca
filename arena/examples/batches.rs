//! Thousands of objects in a few instanced draws, from uniform windows or from one storage array.

mod common;

use common::{Canvas, Outcome};
use glam::Vec3;
use uniform_arena::{Access, Arena, Declarations, Uniform};

#[derive(Uniform)]
struct Tile {
    color: Vec3,
    cell: u32,
}

// `tiles` is generated, and hides which kind of binding it reads.
const SHADER: &str = "
struct Shaded { @builtin(position) position: vec4f, @location(0) color: vec3f }

@vertex fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Shaded {
    let tile = tiles(instance);
    return Shaded(corner(vertex, tile.cell), tile.color);
}

@fragment fn paint(shaded: Shaded) -> @location(0) vec4f {
    return vec4f(shaded.color, 1);
}";

fn main() -> Outcome {
    let (device, queue) = common::open()?;
    let canvas = Canvas::new(&device, &queue);

    let mut arena = Arena::new(&device, &queue);
    let layout = arena.batch_layout::<Tile>(16 << 10)?;
    let tiles = arena.insert_batch(&layout, 4096)?;
    arena.write_batch(tiles, (0..4096).map(|cell| Tile { color: Vec3::Z, cell }))?;

    // A renderer picks one: storage where the device has it, and uniform windows on WebGL2.
    for (access, lit) in [(Access::Uniform, 1234), (Access::Storage, 3000)] {
        let declarations = Declarations::new().batch(&layout, access, 0, 0, "tiles").wgsl()?;
        let group = arena.bind_group_layout_for(layout.shape(access))?;
        let pipeline = canvas.pipeline(&(declarations + SHADER), &group);

        arena.begin_frame();
        arena.set_element(tiles, lit, &Tile { color: Vec3::X, cell: lit as u32 })?;

        let mut encoder = device.create_command_encoder(&Default::default());
        let report = arena.flush_into(&mut encoder)?;
        let mut pass = canvas.pass(&mut encoder);
        pass.set_pipeline(&pipeline);
        let windows = arena.windows(tiles, access)?;
        println!("{access:?}: {} draws, {} bytes sent", windows.len(), report.uploaded_bytes);
        for window in windows {
            arena.bind(&mut pass, 0, window)?;
            pass.draw(0..3, window.instances());
        }
        drop(pass);

        let pixels = canvas.submit_and_read(encoder);
        assert_eq!([pixels[lit], pixels[4095]], [[255, 0, 0, 255], [0, 0, 255, 255]]);
    }
    Ok(())
}
