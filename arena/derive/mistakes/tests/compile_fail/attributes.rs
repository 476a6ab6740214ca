use uniform_arena::Uniform;

#[derive(Uniform)]
struct Misspelt(#[uniform(vec)] [f32; 3]);

#[derive(Uniform)]
struct Both(#[uniform(array, packed)] [f32; 3]);

#[derive(Uniform)]
struct TooLong(#[uniform(vector)] [f32; 5]);

#[derive(Uniform)]
#[uniform(packed)]
struct Misplaced(f32);

#[derive(Uniform)]
struct Twice {
    near: f32,
    #[uniform(rename = "near")]
    far: f32,
}

fn main() {}
