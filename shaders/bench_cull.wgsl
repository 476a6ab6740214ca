// The compute cull by hand. The benchmark declares `Object`, `COUNT`, `MESHES` and `CHANGES`.

const VIEWS = 4u;

struct Upload {
    planes: array<array<vec4f, 6>, VIEWS>,
    values: array<Object, CHANGES>,
    indices: array<u32, CHANGES>,
}

struct Draw { indices: u32, instances: atomic<u32>, first: u32, base: u32, first_instance: u32 }

struct Output { draws: array<Draw, VIEWS * MESHES>, lists: array<u32> }

@group(0) @binding(0) var<storage> upload: Upload;
@group(0) @binding(1) var<storage> meshes: array<u32>;
@group(0) @binding(2) var<storage, read_write> objects: array<Object>;
@group(0) @binding(3) var<storage, read_write> output: Output;

// Puts the changed objects in place, and resets the counters.
@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x < CHANGES {
        objects[upload.indices[id.x]] = upload.values[id.x];
    }
    if id.x < VIEWS * MESHES {
        atomicStore(&output.draws[id.x].instances, 0u);
    }
}

@compute @workgroup_size(64)
fn cull(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= COUNT {
        return;
    }
    let center = objects[id.x].model[3];
    for (var view = 0u; view < VIEWS; view++) {
        var seen = true;
        for (var i = 0; i < 6; i++) {
            seen &= dot(upload.planes[view][i], center) >= -objects[id.x].radius;
        }
        if seen {
            let draw = view * MESHES + meshes[id.x];
            let instance = output.draws[draw].first_instance + atomicAdd(&output.draws[draw].instances, 1u);
            output.lists[instance - 5u * VIEWS * MESHES] = id.x;
        }
    }
}
