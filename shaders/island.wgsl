// The demo's island. In front of this go `view`, `material`, `shadow_map`, `shadow_sampler` and
// `fn object(instance: u32) -> Object`, generated from the Rust.

const SUNLIGHT = vec3f(2.3, 1.65, 1.05);
const SKYLIGHT = vec3f(0.26, 0.32, 0.55);
const BOUNCE = vec3f(0.1, 0.07, 0.12);
// Shadows are looked up this far off a surface, so that it does not shade itself.
const SHADOW_OFFSET = 0.003;

struct Vertex {
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
}

@vertex
fn shadow_vertex(vertex: Vertex) -> @builtin(position) vec4f {
    return view.world_to_clip * (object(vertex.instance).model * vec4f(vertex.position, 1.0));
}

// Faces are flat and small, so all but the shadow is worked out at their corners.
struct Lit {
    @builtin(position) clip: vec4f,
    @location(0) in_shadow_map: vec3f,
    @location(1) from_sun: vec3f,
    @location(2) from_elsewhere: vec3f,
}

@vertex
fn lit_vertex(vertex: Vertex) -> Lit {
    let thing = object(vertex.instance);
    let world = thing.model * vec4f(vertex.position, 1.0);
    let normal = normalize(thing.normal * vertex.normal);
    let halfway = normalize(normalize(view.eye - world.xyz) + view.to_sun);
    let gloss = material.specular * pow(max(dot(normal, halfway), 1e-4), material.shininess);
    let ambient = mix(BOUNCE, SKYLIGHT, 0.5 + 0.5 * normal.y);
    let shadow = view.world_to_shadow * (world + vec4f(SHADOW_OFFSET * normal, 0.0));

    var lit: Lit;
    lit.clip = view.world_to_clip * world;
    lit.in_shadow_map = shadow.xyz * vec3f(0.5, -0.5, 1.0) + vec3f(0.5, 0.5, 0.0);
    lit.from_sun = SUNLIGHT * (thing.color + gloss) * max(dot(normal, view.to_sun), 0.0);
    lit.from_elsewhere = ambient * thing.color + thing.glow * material.glow_color;
    return lit;
}

@fragment
fn lit_fragment(lit: Lit) -> @location(0) vec4f {
    let at = lit.in_shadow_map;
    let sun = textureSampleCompare(shadow_map, shadow_sampler, at.xy, at.z);
    let light = lit.from_elsewhere + sun * lit.from_sun;
    // Highlights roll off, and the square root stands in for sRGB.
    return vec4f(sqrt(light * inverseSqrt(1.0 + light * light)), 1.0);
}

struct Sky {
    @builtin(position) clip: vec4f,
    @location(0) at: vec2f,
}

@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> Sky {
    let at = vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0;
    return Sky(vec4f(at, 0.0, 1.0), at);
}

@fragment
fn sky_fragment(sky: Sky) -> @location(0) vec4f {
    let dusk = mix(vec3f(0.06, 0.07, 0.15), vec3f(0.27, 0.22, 0.42), smoothstep(-1.0, 0.5, sky.at.y));
    return vec4f(mix(dusk, vec3f(0.93, 0.58, 0.48), smoothstep(0.0, 1.5, sky.at.y)), 1.0);
}
