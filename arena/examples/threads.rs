//! Workers fill fresh values and change lasting ones, with no lock per write.

mod common;

use std::thread;

use common::{Canvas, Outcome};
use glam::Vec3;
use uniform_arena::{Arena, Declarations, Uniform};

#[derive(Uniform)]
struct Particle {
    color: Vec3,
    cell: u32,
}

const SHADER: &str = "
@vertex fn place(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return corner(vertex, particle.cell);
}

@fragment fn paint() -> @location(0) vec4f { return vec4f(particle.color, 1); }";

fn main() -> Outcome {
    let (device, queue) = common::open()?;
    let canvas = Canvas::new(&device, &queue);

    let mut arena = Arena::new(&device, &queue);
    let declarations = Declarations::new().uniform::<Particle>(0, 0, "particle").wgsl()?;
    let pipeline =
        canvas.pipeline(&(declarations + SHADER), &arena.bind_group_layout::<Particle>());
    let mut embers = Vec::new();
    for cell in 1000..2000 {
        embers.push((arena.insert(&Particle { color: Vec3::ZERO, cell })?, cell));
    }

    arena.begin_frame();

    // Chunks are disjoint, so workers pack straight into the arena. `batch_chunks` is the same.
    let (sparks, chunks) = arena.push_chunks(1000, 250)?;
    thread::scope(|scope| {
        for mut chunk in chunks {
            scope.spawn(move || chunk.fill_with(|n| Particle { color: Vec3::ONE, cell: n as u32 }));
        }
    });

    // A writer sets any handles through `&Arena`. The flush applies what it collected.
    thread::scope(|scope| {
        for share in embers.chunks(250) {
            let mut writer = arena.writer();
            scope.spawn(move || {
                for &(ember, cell) in share {
                    writer.set(ember, &Particle { color: Vec3::X, cell }).expect("embers are live");
                }
            });
        }
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    arena.flush_into(&mut encoder)?;
    let mut pass = canvas.pass(&mut encoder);
    pass.set_pipeline(&pipeline);
    for particle in sparks.iter().chain(embers.iter().map(|&(ember, _)| ember)) {
        arena.bind(&mut pass, 0, particle)?;
        pass.draw(0..3, 0..1);
    }
    drop(pass);

    let pixels = canvas.submit_and_read(encoder);
    assert_eq!(pixels[..2000], [[[255; 4]; 1000], [[255, 0, 0, 255]; 1000]].concat());
    println!("four threads filled 1000 sparks, and four lit 1000 embers");
    Ok(())
}
