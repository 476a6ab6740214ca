#import <./lib/scene.wgsl>

@fragment fn paint() -> @location(0) vec4f {
    return vec4f(sun.color * sun.power, 1);
}
