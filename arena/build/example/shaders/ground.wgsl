#import <./lib/scene.wgsl>

struct Soil {
    wetness: f32,
    // `tint * color` is the light that it gives back.
    tint: mat3x3f,
}

@group(1) @binding(0) var<uniform> soil: Soil;

@fragment fn paint() -> @location(0) vec4f {
    return vec4f(soil.tint * sun.color * sun.power * (1 - soil.wetness), 1);
}
