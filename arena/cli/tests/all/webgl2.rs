//! WebGL2's rule on sizes holds only for shaders that it can run.

use crate::tree::Tree;

const BINDINGS: &str = "struct Step { seconds: f32 }
    @group(0) @binding(0) var<uniform> step: Step;
    @group(0) @binding(1) var<storage> ages: array<f32>;
    @group(0) @binding(2) var marks: texture_storage_2d<r32float, read>;\n";

#[test]
fn a_uniform_may_have_any_size_unless_webgl2_could_bind_it() {
    for (functions, status) in [
        ("@compute @workgroup_size(1) fn c() { _ = step; }", 0),
        ("@fragment fn f() { _ = step; age(); } fn age() { _ = ages[0]; }", 0),
        ("@fragment fn f() { _ = step; _ = marks; }", 0),
        ("@vertex fn v() { _ = step; } @fragment fn f() { _ = ages[0]; }", 0),
        ("@compute @workgroup_size(1) fn c() { _ = step; } @fragment fn f() {}", 0),
        ("@compute @workgroup_size(1) fn c() { _ = ages[0]; } @fragment fn f() { _ = step; }", 1),
        ("@fragment fn f() { _ = step; } @fragment fn g() { _ = step; _ = ages[0]; }", 1),
        ("@fragment fn f() { _ = step;\n#ifndef WEBGL\n_ = ages[0];\n#endif\n}", 1),
        ("@fragment fn f() { _ = step; @if(!WEBGL) _ = ages[0]; }", 1),
        ("fn helper() { _ = step; }", 1),
    ] {
        let run = Tree::of(&[("a.wgsl", &format!("{BINDINGS}{functions}"))]).run("check a.wgsl");
        assert_eq!(run.status, Some(status), "{functions}: {run:?}");
    }
}

#[test]
fn a_shared_file_is_judged_by_the_shaders_that_use_it() {
    let user = |stage| format!("import super::bindings::step;\n{stage} fn main() {{ _ = step; }}");
    let tree = Tree::of(&[
        ("fx/bindings.wesl", BINDINGS),
        ("fx/age.wesl", &user("@compute @workgroup_size(1)")),
    ]);
    assert_eq!(tree.run("check fx").status, Some(0));
    tree.write("fx/paint.wesl", user("@fragment"));
    assert!(tree.run("check fx").out.ends_with(", 1 finding\n"));
}

#[test]
fn a_size_is_one_finding_at_its_struct_however_many_shaders_bind_it() {
    let tree = Tree::of(&[(
        "fx/dial.wgsl",
        "\nstruct Dial { all: array<vec4f, 1024>, last: f32 }\nstruct Knob { a: f32 }",
    )]);
    for (name, import) in [("a", "#import dial"), ("b", "import super::dial::{Dial, Knob};")] {
        let variables = format!("var<uniform> {name}: Dial;\nvar<uniform> {name}2: Knob;");
        tree.write(&format!("fx/{name}.wgsl"), format!("{import}\n{variables}"));
    }
    let out = tree.run("check fx").out;
    for part in ["dial.wgsl:2: error[over-16k]", "dial.wgsl:3: error[webgl2-size]", " 2 findings"] {
        assert!(out.contains(part), "{out}");
    }
}

#[test]
fn a_stages_inputs_and_outputs_are_not_taken_for_uniforms() {
    for member in ["@location(0) uv: vec2f", "@builtin(front_facing) is_front: bool"] {
        let source = format!("struct Passed {{ {member} }} struct Sun {{ aim: vec4f }}");
        let tree = Tree::of(&[("a.wgsl", &source)]);
        tree.assert_clean("a.wgsl");
        assert_eq!(tree.uniforms("a.wgsl"), "Sun: aim 0");
    }
}
