//! Rust types checked against hand-written shaders.

use glam::{Mat2, Mat4, Vec2, Vec3};
use uniform_arena::reflect::{self, Schema};
use uniform_arena::{Error, Uniform};

#[derive(Uniform)]
struct Lamp {
    color: Vec3,
    range: f32,
}

#[derive(Uniform)]
struct Scene {
    view_proj: Mat4,
    lamps: [Lamp; 2],
    lit: bool,
    pan: Vec2,
}

const LAMP: &str = "color: vec3f, range: f32";
const SCENE: &str = "view_proj: mat4x4f, lamps: array<Lamp, 2>, lit: u32, pan: vec2f";

/// The differences between `T` and a uniform of type `U`, as they are printed.
fn differences<T: Uniform>(types: &str) -> Vec<String> {
    match reflect::check::<T>(&format!("{types}\n@group(0) @binding(0) var<uniform> u: U;"), "u") {
        Ok(()) => Vec::new(),
        Err(Error::Mismatch { differences, .. }) => {
            differences.iter().map(|it| it.to_string()).collect()
        }
        Err(other) => panic!("{other}"),
    }
}

fn scene_differences(lamp: &str, scene: &str) -> Vec<String> {
    differences::<Scene>(&format!("struct Lamp {{ {lamp} }} struct U {{ {scene} }}"))
}

#[test]
fn filler_and_spelling_are_no_difference() {
    assert_eq!(scene_differences(LAMP, SCENE), [""; 0]);
    for filler in ["_pad0", "padding", "pad_a", "_webgl2_padding_8b", "unused1"] {
        let scene = SCENE.replace("lit: u32", &format!("lit: u32, {filler}: f32"));
        assert_eq!(scene_differences(LAMP, &scene.replace("view_proj", "viewProj")), [""; 0]);
    }
}

#[test]
fn a_forgotten_member_is_not_taken_for_filler() {
    for name in ["gamma", "paddle", "padding_left"] {
        assert_eq!(
            scene_differences(LAMP, &SCENE.replace("lit: u32", &format!("lit: u32, {name}: f32"))),
            [format!("`{name}` is missing in Rust, and f32 at offset 100 in the shader")]
        );
    }
    assert_eq!(
        scene_differences("color: vec3f, _pad: f32", SCENE),
        ["`lamps[0].range` is f32 at offset 76 in Rust, and missing in the shader"]
    );
}

#[test]
fn swapped_fields_of_one_type_are_caught_by_name() {
    #[derive(Uniform)]
    struct Clip {
        near: f32,
        _far: f32,
    }

    assert_eq!(
        differences::<Clip>("struct U { _far: f32, near: f32 }"),
        [
            "`near` is f32 at offset 0 in Rust, and f32 at offset 4 in the shader",
            "`_far` is f32 at offset 4 in Rust, and f32 at offset 0 in the shader",
        ]
    );
}

#[test]
fn every_difference_is_listed_with_both_offsets_and_types() {
    assert_eq!(
        scene_differences("color: vec4f, range: f32", &SCENE.replace("u32", "i32")),
        [
            "`lamps[0].color` is vec3f at offset 64 in Rust, and vec4f at offset 64 in the shader",
            "`lamps[0].range` is f32 at offset 76 in Rust, and f32 at offset 80 in the shader",
            "`lamps` is array<Lamp, 2> with stride 16 at offset 64 in Rust, \
             and array<Lamp, 2> with stride 32 at offset 64 in the shader",
            "`lit` is bool at offset 96 in Rust, and i32 at offset 128 in the shader",
            "`pan` is vec2f at offset 104 in Rust, and vec2f at offset 136 in the shader",
        ]
    );
    assert_eq!(
        differences::<[Mat4; 2]>("alias U = array<mat4x4f, 3>;"),
        ["the whole value is array<mat4x4f, 2> at offset 0 in Rust, \
          and array<mat4x4f, 3> at offset 0 in the shader"]
    );
}

#[test]
fn filler_past_the_end_of_the_binding_is_a_difference() {
    assert_eq!(
        differences::<Lamp>(&format!("struct U {{ {LAMP}, _pad: vec4f }}")),
        ["the whole value is Lamp of 16 bytes at offset 0 in Rust, \
          and U of 32 bytes at offset 0 in the shader"]
    );
}

#[test]
fn each_way_to_write_a_std140_type_in_wgsl_is_accepted() {
    #[derive(Uniform)]
    struct Blur(#[uniform(array)] [f32; 3], #[uniform(columns)] Mat2);

    let blur = |taps, skew| {
        differences::<Blur>(&format!(
            "struct Tap {{ @size(16) weight: f32 }} struct U {{ taps: array<{taps}, 3>, skew: {skew} }}"
        ))
    };
    assert_eq!(blur("vec4f", "array<vec4f, 2>"), [""; 0]);
    assert_eq!(blur("Tap", "mat2x4f"), [""; 0]);
    assert_eq!(
        blur("vec4u", "mat2x2f"),
        [
            "`_0[0]` is f32 at offset 0 in Rust, and vec4u at offset 0 in the shader",
            "`_1` is mat2x2f with columns 16 apart at offset 48 in Rust, \
             and mat2x2f with columns 8 apart at offset 48 in the shader",
        ]
    );
    assert_eq!(differences::<Mat4>("struct U { view_proj: mat4x4f }"), [""; 0]);
}

#[test]
fn a_match_that_gl_would_lose_is_refused() {
    #[derive(Uniform)]
    struct Ported {
        near: f32,
        _pad: f32,
        far: f32,
    }

    let check = |members| reflect::check::<Ported>(&format!("struct U {{ {members} }}"), "U");
    assert_eq!(check("near: f32, _pad: f32, @align(8) far: f32"), Ok(()));
    for members in ["near: f32, @align(8) far: f32", "@size(8) near: f32, far: f32"] {
        let error = check(members).unwrap_err().to_string();
        assert!(error.contains("at offset 8, but wgpu's GL backend reads 4 at 4"), "{error}");
    }
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let source = "\u{feff}struct U {\r\n    color: vec3f,\r\n    range: f32,\r\n}\r\n";
    assert_eq!(reflect::check::<Lamp>(source, "U"), Ok(()));
}

#[test]
fn a_shader_that_cannot_be_compared_says_why() {
    let error = |source, name| Schema::from_wgsl(source, name).unwrap_err().to_string();
    assert_eq!(
        error("struct Fog { a: f32 } @group(0) @binding(0) var<uniform> camera: Fog;", "camra"),
        "the shader has no `camra`; the nearest names are `camera`, `Fog`"
    );
    assert_eq!(error("", "u"), "the shader has no `u`; it declares no uniform and no struct");
    assert!(error("\nstruct U { a: f32 b: f32 }", "U").starts_with("line 2 of the shader"));
    assert!(error("struct U { a: array<f32> }", "U").contains("no constant length"));
    assert!(error("struct U { a: array<f32, 2> }", "U").contains("use `vec4` elements"));
}
