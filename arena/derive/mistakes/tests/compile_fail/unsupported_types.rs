use uniform_arena::Uniform;

struct Underived;

#[derive(Uniform)]
struct Scene {
    time: f64,
    count: usize,
    lamps: Vec<glam::Vec4>,
    other: Underived,
}

fn main() {}
