// Draws each object as one point, on a pixel of its own, which gets the frame in which the object
// last changed and the vertex, whose number tells its key and mesh. The benchmark declares `SIZE`,
// the target's, and the contender declares `Object` and `fn object(instance: u32) -> Object`.

struct Point {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) drawn: u32,
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Point {
    let color = vec3u(object(instance).color);
    let place = (vec2f(vec2u(color.x % SIZE.x, color.x / SIZE.x)) + 0.5) / vec2f(SIZE);
    let position = vec4f(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y, 0.0, 1.0);
    return Point(position, ((color.y << 17u) | vertex) + 1u);
}

@fragment
fn fragment(point: Point) -> @location(0) u32 {
    return point.drawn;
}
