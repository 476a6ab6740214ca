struct Sun {
    power: f32,
    color: vec3f,
}

@group(0) @binding(0) var<uniform> sun: Sun;

@vertex fn cover(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4f(4 * vec2f(vec2u(vertex & 1, vertex >> 1)) - 1, 0, 1);
}
