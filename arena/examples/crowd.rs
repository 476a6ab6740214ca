//! A pool that draws itself: a crowd whose members come, go and change, with two materials and two
//! levels of detail, seen by two views. The arena culls, groups and draws.

mod common;

use common::{Canvas, Outcome};
use glam::camera::rh::proj::directx::orthographic;
use glam::{Vec3, Vec4, vec3, vec4};
use uniform_arena::{Access, Arena, Declarations, Drawable, Id, Mesh, Pool, Sphere, Uniform, View};

#[derive(Uniform)]
struct Walker {
    /// Its pixel, and its place on a square of 64 by 64 metres.
    cell: u32,
    #[uniform(skip)]
    team: usize,
    #[uniform(skip)]
    mesh: Id<Mesh>,
}

impl Walker {
    fn position(&self) -> Vec3 {
        vec3((self.cell % 64) as f32, (self.cell / 64) as f32, 0.0)
    }
}

impl Drawable for Walker {
    type Key = usize;

    fn key(&self) -> usize {
        self.team
    }

    fn mesh(&self) -> Id<Mesh> {
        self.mesh
    }

    fn bounds(&self) -> Sphere {
        Sphere::new(self.position(), RADIUS)
    }
}

const RADIUS: f32 = 0.5;
const DETAILED_RADII: f32 = 41.0;
const EYE: Vec3 = vec3(10.0, 10.0, 0.0);
const TEAM_COLORS: [Vec4; 2] = [vec4(1.0, 0.0, 0.0, 1.0), vec4(0.0, 1.0, 0.0, 1.0)];

// `walker` and `team_color` are generated. The fine mesh is the first triangle, and adds blue.
const SHADER: &str = "
struct Shaded { @builtin(position) position: vec4f, @location(0) color: vec4f }

@vertex fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Shaded {
    return Shaded(corner(vertex % 3, walker(instance).cell), team_color + vec4f(0, 0, f32(vertex < 3), 0));
}

@fragment fn paint(shaded: Shaded) -> @location(0) vec4f { return shaded.color; }";

fn main() -> Outcome {
    let (device, queue) = common::open()?;
    println!("as suits the device:");
    run(Arena::new(&device, &queue), &device, &queue)?;
    println!("forced onto the GPU, which takes only larger crowds by itself:");
    match Arena::builder().cull_on_gpu(true).build(&device, &queue) {
        Ok(arena) => run(arena, &device, &queue)?,
        Err(lack) => println!("  {lack}"),
    }
    println!("with uniform windows, as on WebGL2:");
    run(Arena::builder().list_access(Access::Uniform).build(&device, &queue)?, &device, &queue)
}

fn run(mut arena: Arena, device: &wgpu::Device, queue: &wgpu::Queue) -> Outcome {
    let canvas = Canvas::new(device, queue);
    let lists = arena.list_layout::<Walker>()?;
    let declarations =
        Declarations::new().uniform::<Vec4>(0, 0, "team_color").list(&lists, 1, "walker");
    let groups = [&arena.bind_group_layout::<Vec4>(), &lists.bind_group_layout()];
    let pipeline = canvas.pipeline_with(&(declarations.wgsl()? + SHADER), &groups);
    let teams = [arena.insert(&TEAM_COLORS[0])?, arena.insert(&TEAM_COLORS[1])?];

    let mut meshes = Pool::new();
    let mesh = meshes.insert(Mesh::vertices(0..3).beyond(DETAILED_RADII, Mesh::vertices(3..6)));
    let mut crowd: Pool<Walker> =
        (0..4000).map(|cell| Walker { cell, team: cell as usize % 2, mesh }).collect();
    let first: Vec<Id<Walker>> = crowd.ids().collect();

    let views = [
        orthographic(0.0, 40.0, 0.0, 25.0, -1.0, 1.0),
        orthographic(20.0, 64.0, 50.0, 64.0, -1.0, 1.0),
    ]
    .map(|matrix| View::new(matrix.to_cols_array()).eye(EYE));

    for frame in 0..3 {
        arena.begin_frame();
        crowd.remove(first[frame]);
        crowd[first[100 + 2 * frame]].team = 1;
        crowd.insert(Walker { cell: 4000 + frame as u32, team: 0, mesh });

        let mut visible = Vec::new();
        for view in views {
            visible.push(arena.push_visible(&crowd, &meshes, view)?);
        }

        let mut encoder = device.create_command_encoder(&Default::default());
        let sent = arena.flush_into(&mut encoder)?.uploaded_bytes;
        let mut pass = canvas.pass(&mut encoder);
        pass.set_pipeline(&pipeline);
        for seen in &visible {
            arena.draw_visible(&mut pass, 1, seen, .., |pass, team| {
                arena.bind(pass, 0, teams[team])
            })?;
        }
        drop(pass);

        assert_eq!(canvas.submit_and_read(encoder), expected(&crowd, &views));
        let culler = if visible[0].on_gpu() { "GPU" } else { "CPU" };
        println!("  frame {frame}: culled on the {culler}, {sent} bytes sent");
    }
    Ok(())
}

fn expected(crowd: &Pool<Walker>, views: &[View]) -> Vec<[u8; 4]> {
    let mut pixels = vec![[0; 4]; 4096];
    for walker in crowd.values().filter(|&walker| views.iter().any(|view| view.sees(walker))) {
        let is_fine = walker.position().distance(EYE) <= DETAILED_RADII * RADIUS;
        let color = TEAM_COLORS[walker.team] + Vec4::Z * f32::from(is_fine);
        pixels[walker.cell as usize] = color.to_array().map(|it| (it * 255.0) as u8);
    }
    pixels
}
