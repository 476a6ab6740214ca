use uniform_arena::Uniform;

type Columns = [[f32; 4]; 4];

#[derive(Uniform)]
struct Object {
    color: [f32; 3],
    model: Columns,
}

#[derive(Uniform)]
struct Four<T> {
    values: [T; 4],
}

#[derive(Uniform)]
struct Counts {
    lamps: Four<u32>,
}

fn main() {}
