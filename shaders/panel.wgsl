// Paints egui's triangles. Positions arrive in clip space; colours are sRGB and premultiplied.

@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var image_sampler: sampler;

struct Paint {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

@vertex
fn panel_vertex(@location(0) at: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Paint {
    return Paint(vec4f(at, 0.0, 1.0), uv, color);
}

@fragment
fn panel_fragment(paint: Paint) -> @location(0) vec4f {
    return paint.color * textureSample(image, image_sampler, paint.uv);
}
