// Draws object n as one point, which writes n + 1 to pixel n of a 512 by 512 target.
// The benchmark declares `fn object(instance: u32)`.

struct Model {
    model: mat4x4f,
    normal: mat3x3f,
    color: vec3f,
    roughness: f32,
}

struct Point {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) seed: u32,
}

@vertex
fn vertex(@builtin(instance_index) instance: u32) -> Point {
    let seed = object(instance).model[0].x;
    let pixel = vec2f(seed % 512.0, floor(seed / 512.0)) + 0.5;
    return Point(vec4f(pixel.x / 256.0 - 1.0, 1.0 - pixel.y / 256.0, 0.0, 1.0), u32(seed));
}

@fragment
fn fragment(point: Point) -> @location(0) u32 {
    return point.seed + 1u;
}
