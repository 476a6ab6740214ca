use uniform_arena::Uniform;

#[derive(Uniform)]
struct Nothing;

#[derive(Uniform)]
struct AllSkipped(#[uniform(skip)] f32);

#[derive(Uniform)]
struct NoLamps {
    lamps: [glam::Vec4; 0],
}

fn main() {}
