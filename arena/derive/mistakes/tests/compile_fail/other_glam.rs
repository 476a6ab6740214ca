use uniform_arena::Uniform;

/// Stands for a version of glam whose feature is off.
mod glam {
    pub struct Mat4;
    pub struct Affine3A;
}

#[derive(Uniform)]
struct Skin {
    root: glam::Mat4,
    joints: [glam::Mat4; 2],
    #[uniform(rows)]
    model: glam::Affine3A,
}

fn main() {}
