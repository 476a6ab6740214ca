use uniform_arena::{Id, Uniform};

struct Material;

#[derive(Uniform)]
struct Object {
    material: Id<Material>,
    layers: [Id<Material>; 2],
    #[uniform(array)]
    decals: [Id<Material>; 2],
}

fn main() {}
