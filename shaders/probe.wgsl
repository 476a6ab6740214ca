// Yellow, unless both blocks read the same buffer.

@group(0) @binding(0) var<uniform> red: vec4f;
@group(1) @binding(0) var<uniform> green: vec4f;

@vertex
fn probe_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn probe_fragment() -> @location(0) vec4f {
    return red + green;
}
