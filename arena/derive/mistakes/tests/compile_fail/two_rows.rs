use uniform_arena::Uniform;

#[derive(Uniform)]
struct Sprite {
    skew: glam::Mat2,
    frames: [glam::Affine2; 4],
    #[uniform(matrix)]
    plain: [[f32; 2]; 2],
}

fn main() {}
