use crate::command::run;

const BIND: &str = "\n@group(0) @binding(0) var<uniform> u: U;";

/// The line and name of each finding, all of which must have a cure.
fn findings(source: &str) -> String {
    let run = run("check -", source);
    assert_eq!(run.status, Some(i32::from(!run.out.is_empty())), "{run:?}");
    let lines = Vec::from_iter(run.out.lines());
    let findings = lines.chunks(2).map(|finding| {
        assert!(finding[1].starts_with("  cure: "), "{run:?}");
        let (place, _) = finding[0].strip_prefix("<stdin>:").unwrap().split_once(']').unwrap();
        place.replace(": error[", " ")
    });
    findings.collect::<Vec<_>>().join(", ")
}

#[test]
fn each_wgsl_fault_is_found_on_its_line() {
    for (structs, expected) in [
        ("struct U { a: vec4f,\n b: array<f32, 4> }", "2 uniform-rules"),
        ("struct U { a: vec3f,\n b: bool }", "2 uniform-rules"),
        ("struct U { a: vec2f }", "1 webgl2-size"),
        ("struct U { a: vec4f,\n b: array<mat2x2f, 2> }", "2 gl-backend"),
        ("struct U {\n@size(16) a: f32,\n b: f32,\n c: f32, d: vec4f }", "2 gl-backend"),
        ("struct U { a: f32,\n@align(16) b: f32 }", "2 gl-backend"),
        ("struct S { @size(32) a: vec4f }\nstruct U { s: array<S, 2> }", "2 gl-backend"),
        ("struct S { @align(32) a: f32 }\nstruct U { a: vec4f, s: S }", "2 naga, 2 gl-backend"),
        ("struct U { a: f16,\n b: vec2h, c: vec2f }", "2 dx12-backend"),
        ("struct U { a: array<vec4f, 1025> }", "1 over-16k"),
        ("struct U { a: array<vec4f, 4096> }", "1 over-16k"),
        ("struct U { a: array<vec4f, 4097> }", "1 over-64k"),
    ] {
        assert_eq!(findings(&format!("{structs}{BIND}")), expected, "{structs}");
    }
}

#[test]
fn an_immediate_has_none_of_a_uniforms_rules_but_may_hold_no_array() {
    let immediate = |ty| {
        findings(&format!(
            "struct S {{ a: f32 }} struct U {{ a: f32, b: {ty} }} var<immediate> u: U;"
        ))
    };
    assert_eq!([immediate("S"), immediate("array<vec4f, 2>")], ["", "1 naga"]);
}

#[test]
fn sound_layouts_pass() {
    for structs in [
        "struct U { a: array<vec4f, 1024> }",
        // Attributes that only restate std140.
        "struct S { @size(16) a: f32 } struct U { s: array<S, 4>, @align(16) b: vec4f }",
        "struct S { a: f32 } struct U { s: S, @align(16) b: f32 }",
        "struct U { a: f16, _pad: f16, b: vec2h, c: vec2f }",
        // Not a uniform's.
        "struct Vertex { uv: array<f32, 3> } struct U { a: mat3x3f }",
    ] {
        assert_eq!(findings(&format!("{structs}{BIND}")), "", "{structs}");
    }
    assert_eq!(findings("struct Vertex { uv: vec2f } fn main() {}"), "");
    assert_eq!(run("check frame.frag scene.frag scene.wgsl", "").status, Some(0));
}

#[test]
fn a_file_of_structs_has_its_outermost_ones_checked() {
    let source = "struct S { a: f32 }\nstruct U { s: S, b: vec4f }\nstruct V { a: f32 }";
    assert_eq!(findings(source), "3 webgl2-size");
}

#[test]
fn glsl_blocks_must_be_std140() {
    let source = "uniform A { vec4 a; };\nlayout(std140) uniform;\nuniform B { mat2 b; };
        layout(packed) uniform C { vec4 c; };";
    assert_eq!(findings(source), "1 not-std140, 4 not-std140");
}

#[test]
fn findings_can_be_allowed_but_unreadable_files_cannot() {
    let source = format!("struct U {{ a: mat3x2f }}{BIND}");
    assert_eq!(run("check - --allow gl-backend", &source).status, Some(1));
    assert_eq!(run("check - --allow gl-backend,webgl2-size", &source).status, Some(0));
    let run = run("check missing.wgsl -", &source);
    assert!(run.status == Some(2) && run.out.contains("webgl2-size"), "{run:?}");
    assert!(run.err.starts_with("missing.wgsl: error: cannot read"), "{run:?}");
}
