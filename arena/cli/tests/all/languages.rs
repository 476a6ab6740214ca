//! Which language a file is in, and which of GLSL's targets.

use crate::command::{blocks, run};
use crate::tree::Tree;

#[test]
fn a_language_that_is_not_read_is_refused_by_name() {
    let hlsl = "cbuffer Sun : register(b1) { float3 aim; };";
    let slang = "struct Sun { float3 aim; };\nParameterBlock<Sun> sun;";
    let metal = "using namespace metal;\nstruct Sun { float3 aim; };";
    let program = "const SKY: &str =\n\"struct Sun { aim: vec3f }\";";
    for (file, source, place, cause) in [
        ("sky.hlsl", hlsl, "sky.hlsl", "HLSL, which is not read\n  cure: compile it to SPIR-V"),
        ("sky.frag", hlsl, "sky.frag:1", "HLSL"),
        ("sky.slang", slang, "sky.slang", "Slang, which is not read\n  cure: compile it to SPIR-V"),
        ("sky", slang, "sky:1", "compile it to SPIR-V"),
        ("sky.metal", metal, "sky.metal", "Metal"),
        ("sky.txt", metal, "sky.txt:1", "Metal"),
        ("sky.rs", program, "sky.rs", "Rust, not a shader\n  cure: move the shader to a file"),
        ("sky.txt", program, "sky.txt:2", "a program and not a shader"),
        ("sky.frag", "\u{1}\0\0\0", "sky.frag", "zero bytes"),
    ] {
        Tree::of(&[(file, source)]).assert_refused(file, place, cause);
    }
}

#[test]
fn a_version_line_means_glsl_whatever_else_is_there() {
    let source =
        "#version 450\n#pragma name \"Sky: dusk\"\nlayout(std140) uniform Sun { vec4 aim; };";
    let tree = Tree::of(&[("sky.slang", source), ("sky", source)]);
    assert_eq!(tree.uniforms("sky.slang sky"), "Sun: aim 0; Sun: aim 0");
}

#[test]
fn glsl_may_borrow_the_names_of_hlsl() {
    let source = "#define float4 vec4\nlayout(std140) uniform U { float a; float4 b; };";
    assert_eq!(blocks("-", source)[0]["size"], 32);
}

#[test]
fn a_block_that_only_vulkan_compiles_is_std140() {
    let plain = "#version 450\nlayout(binding = 0) uniform Sun { vec4 aim; };\n";
    assert_eq!(run("check -", plain).status, Some(1));
    assert_eq!(run("check - -D VULKAN", plain).status, Some(0));
    for sign in [
        "void main() { gl_Position = aim * gl_InstanceIndex; }",
        "layout(set = 1, binding = 0) uniform sampler2D clouds;",
        "layout(binding = 1) uniform texture2D clouds;",
        "layout(constant_id = 0) const int STEPS = 4;",
        "layout(push_constant) uniform Step { float time; };",
    ] {
        Tree::of(&[("a.vert", &format!("{plain}{sign}"))]).assert_clean("a.vert");
    }
    Tree::of(&[("a.vert", plain), ("a.vert.spv", "")]).assert_clean("a.vert");
}

#[test]
fn the_standard_layout_is_legal_but_wgpu_refuses_it() {
    let source = "requires uniform_buffer_standard_layout;
        @group(0) @binding(0) var<uniform> rays: array<vec2f, 4>;";
    let rays = &blocks("-", source)[0];
    assert!(rays["legal"] == true && rays["members"][0]["array_stride"] == 8, "{rays}");
    let findings = run("check -", source).out;
    assert!(findings.starts_with("<stdin>:1: error[naga]: wgpu (naga) refuses"), "{findings}");
    assert!(!findings.contains("uniform-rules"), "{findings}");
}

#[test]
fn a_slang_file_with_no_version_is_glsl_unless_it_looks_like_slang() {
    for helper in [
        "vec2 turn(vec2 a) { return a.yx; }",
        "#define TAU 6.28\nfloat half_of(float a);",
        "// Nothing yet.\n",
    ] {
        Tree::of(&[("helper.slang", helper)]).assert_clean("helper.slang");
    }
    let slang = "struct Sun { float hour; };\nuniform Sun sun;";
    Tree::of(&[("sky.slang", slang)]).assert_refused("sky.slang", "sky.slang", "Slang");
}
