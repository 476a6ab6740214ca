//! A pool for many values: a crowd whose members come, go and change, culled for two views.

mod common;

use std::ops::Range;

use common::{Canvas, Outcome};
use glam::Vec3;
use uniform_arena::{Access, Arena, Declarations, Id, Pool, Uniform};

#[derive(Uniform)]
struct Walker {
    color: Vec3,
    cell: u32,
}

// `walker` is generated.
const SHADER: &str = "
struct Shaded { @builtin(position) position: vec4f, @location(0) color: vec3f }

@vertex fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Shaded {
    let it = walker(instance);
    return Shaded(corner(vertex, it.cell), it.color);
}

@fragment fn paint(shaded: Shaded) -> @location(0) vec4f { return vec4f(shaded.color, 1); }";

/// The cells that each view sees.
const VIEWS: [Range<u32>; 2] = [0..1000, 3000..4096];

fn main() -> Outcome {
    let (device, queue) = common::open()?;
    println!("with storage:");
    run(Arena::new(&device, &queue), &device, &queue)?;
    println!("with uniform windows, as on WebGL2:");
    run(Arena::builder().list_access(Access::Uniform).build(&device, &queue)?, &device, &queue)
}

fn run(mut arena: Arena, device: &wgpu::Device, queue: &wgpu::Queue) -> Outcome {
    let canvas = Canvas::new(device, queue);
    let lists = arena.list_layout::<Walker>()?;
    let declarations = Declarations::new().list(&lists, 0, "walker").wgsl()?;
    let pipeline = canvas.pipeline(&(declarations + SHADER), &lists.bind_group_layout());

    let mut crowd: Pool<Walker> = (0..4000).map(|cell| Walker { color: Vec3::Z, cell }).collect();
    let first: Vec<Id<Walker>> = crowd.ids().collect();

    for frame in 0..3 {
        arena.begin_frame();

        // All of the frame's changes come before its first list.
        crowd.remove(first[frame]);
        crowd[first[3500 + frame]].color = Vec3::X;
        crowd.insert(Walker { color: Vec3::Y, cell: 4000 + frame as u32 });

        let mut visible = Vec::new();
        for view in VIEWS {
            let seen = crowd.iter().filter(|(_, walker)| view.contains(&walker.cell));
            visible.push(arena.push_list(&crowd, seen.map(|(id, _)| id))?);
        }

        let mut encoder = device.create_command_encoder(&Default::default());
        let sent = arena.flush_into(&mut encoder)?.uploaded_bytes;
        let mut pass = canvas.pass(&mut encoder);
        pass.set_pipeline(&pipeline);
        let mut draws = 0;
        for list in visible {
            arena.draw_list(&mut pass, 0, list, .., |pass, instances| {
                pass.draw(0..3, instances);
                draws += 1;
            })?;
        }
        drop(pass);

        assert_eq!(canvas.submit_and_read(encoder), expected(&crowd));
        println!("  frame {frame}: {draws} draws, {sent} bytes sent");
    }
    Ok(())
}

fn expected(crowd: &Pool<Walker>) -> Vec<[u8; 4]> {
    let mut pixels = vec![[0; 4]; 4096];
    for Walker { color, cell } in crowd.values() {
        if VIEWS.iter().any(|view| view.contains(cell)) {
            pixels[*cell as usize] = color.extend(1.0).to_array().map(|it| (it * 255.0) as u8);
        }
    }
    pixels
}
