use uniform_arena::Uniform;

#[derive(Uniform)]
enum Light {
    Sun,
    Point { range: f32 },
}

#[derive(Uniform)]
enum Side {
    Left = -1,
    Right = 1,
}

fn main() {}
