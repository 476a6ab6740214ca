struct Post {
    skew: mat2x2f,
    taps: array<f32, 5>,
}

@group(0) @binding(0) var<uniform> post: Post;
