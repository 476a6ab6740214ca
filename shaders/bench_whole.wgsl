// Draws each object as one point, on a pixel of its own, which gets a checksum of the object's
// every field and of its mesh. The benchmark declares `SIZE`, the target's, and the contender
// declares `Model` and `fn object(instance: u32) -> Model`.

struct Point {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) checksum: u32,
}

fn add3(sum: u32, values: vec3f) -> u32 {
    return ((sum * 31u + u32(values.x)) * 31u + u32(values.y)) * 31u + u32(values.z);
}

fn add4(sum: u32, values: vec4f) -> u32 {
    return add3(sum, values.xyz) * 31u + u32(values.w);
}

// Mesh n is vertex n.
@vertex
fn vertex(@builtin(vertex_index) mesh: u32, @builtin(instance_index) instance: u32) -> Point {
    let drawn = object(instance);
    var sum = mesh;
    sum = add4(add4(add4(add4(sum, drawn.model[0]), drawn.model[1]), drawn.model[2]), drawn.model[3]);
    sum = add3(add3(add3(sum, drawn.normal[0]), drawn.normal[1]), drawn.normal[2]);
    sum = add4(sum, vec4f(drawn.color, drawn.roughness));

    let index = u32(drawn.model[0].x);
    let place = (vec2f(vec2u(index % SIZE.x, index / SIZE.x)) + 0.5) / vec2f(SIZE);
    return Point(vec4f(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y, 0.0, 1.0), sum);
}

@fragment
fn fragment(point: Point) -> @location(0) u32 {
    return point.checksum;
}
