// The demo's three books. In front of this goes `fn object(instance: u32) -> Book`, generated from
// the Rust type.

struct Cover {
    @builtin(position) clip: vec4f,
    // From -1 to 1 across the book.
    @location(0) at: vec2f,
    @location(1) color: vec3f,
}

@vertex
fn book_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Cover {
    let book = object(instance);
    let corner = index % 3u + index / 3u;
    let at = vec2f(vec2u(corner & 1u, corner >> 1u)) * 2.0 - 1.0;
    return Cover(vec4f(book.centre + at * book.half_size, 0.0, 1.0), at, book.color);
}

@fragment
fn book_fragment(cover: Cover) -> @location(0) vec4f {
    let spine = cover.at.x < -0.72;
    let pages = all(abs(cover.at - vec2f(0.2, -0.88)) < vec2f(1.0, 0.07));
    let label = all(abs(cover.at - vec2f(0.14, 0.5)) < vec2f(0.55, 0.16));
    let cloth = cover.color * select(1.0, 0.7, spine);
    return vec4f(select(cloth, vec3f(0.96, 0.92, 0.82), pages || label), 1.0);
}
