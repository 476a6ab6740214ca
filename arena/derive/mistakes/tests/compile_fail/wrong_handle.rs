use uniform_arena::{Arena, Handle, Uniform, field};

#[derive(Uniform)]
struct Camera {
    zoom: f32,
}

#[derive(Uniform)]
struct Material {
    gloss: f32,
}

fn update(arena: &mut Arena, camera: Handle<Camera>) {
    arena.set(camera, &Material { gloss: 1.0 });
    arena.set_field(camera, field!(Material, gloss), &1.0);
}

fn main() {}
