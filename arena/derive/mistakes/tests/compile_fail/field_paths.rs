use uniform_arena::{Arena, Handle, Uniform, field};

#[derive(Uniform)]
struct Lamp {
    color: glam::Vec3,
    #[uniform(skip)]
    id: u32,
}

fn update(arena: &mut Arena, lamp: Handle<Lamp>) {
    arena.set_field(lamp, field!(Lamp, colour), &glam::Vec3::ONE);
    arena.set_field(lamp, field!(Lamp, color), &glam::Vec4::ONE);
    arena.set_field(lamp, field!(Lamp, color.x), &1.0);
    arena.set_field(lamp, field!(Lamp, id), &1);
}

fn main() {}
