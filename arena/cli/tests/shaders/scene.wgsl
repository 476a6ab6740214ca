#define_import_path demo::scene
// Éclairage — 照明. #import nothing
/* Comments /* nest */ here. */

const LAMPS = 2u * 4;
alias Color = vec4<f32>;

struct Lamp {
    range: f32,
    color: Color,
    falloff: f32,
}

struct Scene {
    view: mat4x4f,
    lamps: array<Lamp, LAMPS>,
#ifdef SKINNED
    joints: array<mat4x4<f32>, #{JOINTS}u>,
#else ifdef MORPHED
    weights: vec4f,
#endif
    größe: vec2f,
};

struct Particles { all: array<vec4f> }

@group(0) @binding(0) var<uniform> scene: Scene;
@group(1) @binding(2) var<uniform> model: mat4x4f;
@group(2) @binding(0) var<storage> particles: Particles;

@vertex
fn main(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return scene.view * model * vec4f(position, 1.0);
}
