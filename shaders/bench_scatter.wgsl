// The hand-written scatter: one invocation puts one changed object in its place.

alias Object = array<vec4u, 8>;

@group(0) @binding(0) var<storage, read> indices: array<u32>;
@group(0) @binding(1) var<storage, read> values: array<Object>;
@group(0) @binding(2) var<storage, read_write> objects: array<Object>;

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&indices) {
        objects[indices[id.x]] = values[id.x];
    }
}
