//! Macros and flags that nobody defined.

use crate::command::{blocks, offsets, run};
use crate::tree::Tree;

const BIND: &str = "\n@group(0) @binding(0) var<uniform> sun: Sun;";

#[test]
fn a_macro_that_would_add_a_member_is_named() {
    for (file, source) in [
        ("a.wgsl", format!("struct Sun {{ aim: vec4f,\n#ifdef HALO\nhalo: vec4f,\n#endif\nglow: vec4f }}{BIND}")),
        ("a.wesl", format!("struct Sun {{ aim: vec4f,\n@if(HALO) halo: vec4f,\nglow: vec4f }}{BIND}")),
        ("a.frag", "layout(std140) uniform Sun { vec4 aim;\n#if HALO > 0\nvec4 halo[HALO];\n#endif\nvec4 glow; };".into()),
    ] {
        let tree = Tree::of(&[(file, &source)]);
        assert_eq!(tree.uniforms(file), "Sun: aim 0, glow 16");
        let note = format!("{file}:2: note: `HALO` is not defined, and defining it could change `Sun`");
        for command in ["layout", "check", "rust"] {
            let run = tree.run(&format!("{command} {file}"));
            assert!(run.status == Some(0) && run.err.starts_with(&note), "{run:?}");
        }
        assert_eq!(tree.json(file)["blocks"][0]["notes"][0]["line"], 2);

        assert_eq!(tree.uniforms(&format!("{file} -D HALO")), "Sun: aim 0, halo 16, glow 32");
        tree.assert_clean(&format!("{file} -D HALO"));
        tree.assert_clean(&format!("{file} -U HALO"));
    }
}

#[test]
fn a_macro_is_named_however_far_it_is_from_the_block() {
    let block = "layout(std140) uniform Sun { Ray rays[COUNT]; };";
    let ray = "struct Ray { vec4 aim; };\n";
    for before in [
        format!("{ray}#ifdef HALO\n#define COUNT 8\n#else\n#define COUNT 2\n#endif\n"),
        format!(
            "{ray}#ifdef HALO\nconst int N = 8;\n#else\nconst int N = 2;\n#endif\nconst int COUNT = N;"
        ),
        format!("{ray}#ifndef HALO\n#define HALO 2\n#endif\n#define COUNT HALO\n"),
        format!("{ray}#define COUNT 2\n#ifdef HALO\nlayout(row_major) uniform;\n#endif\n"),
        "#define COUNT 2\n#ifdef HALO\n#define WIDE\n#endif\n\
         struct Ray { vec4 aim;\n#ifdef WIDE\nvec4 more;\n#endif\n};"
            .into(),
    ] {
        let run = run("check -", format!("{before}{block}"));
        assert!(
            run.err.contains("`HALO` is not defined, and defining it could change `Sun`"),
            "{before}: {run:?}"
        );
    }
}

#[test]
fn a_macro_that_hides_a_block_is_named_and_no_other_struct_stands_in() {
    let types = "struct Varyings { @location(0) uv: vec2f } struct Sun { rays: array<f32, 4> }\n";
    for (file, hidden) in [
        ("a.wgsl", format!("#ifdef DAY{BIND}\n#endif")),
        ("a.wesl", format!("@if(DAY) {{{BIND}\n}}")),
    ] {
        let tree = Tree::of(&[(file, &format!("{types}{hidden}\n@fragment fn paint() {{}}"))]);
        assert_eq!(tree.uniforms(file), "");
        let note = tree.run(&format!("check {file}")).err;
        assert!(
            note.contains(":2: note: `DAY` is not defined, which hides the uniform `sun`"),
            "{note}"
        );
        assert_eq!(tree.uniforms(&format!("{file} -D DAY")), "Sun: rays 0");
        assert_eq!(tree.run(&format!("check {file} -D DAY")).status, Some(1));
    }
    let glsl = run("check -", "#ifdef DAY\nlayout(std140) uniform Sun { vec4 aim; };\n#endif");
    assert!(glsl.err.contains("`DAY` is not defined, which hides the uniform `Sun`"), "{glsl:?}");
}

#[test]
fn a_macro_that_no_block_uses_gets_no_note() {
    let tree = Tree::of(&[
        (
            "a.wgsl",
            &format!(
                "struct Sun {{ aim: vec4f }}{BIND}\nfn f() {{\n#ifdef HALO\n_ = #{{SIZE}};\n#endif\n}}"
            ),
        ),
        (
            "stages.slang",
            "#version 450\nlayout(std140) uniform Sun { vec4 aim; };\n\
             #pragma stage vertex\n#define STEP 1\nvoid main() {}\n\
             #pragma stage fragment\n#define STEP 2\nvoid main() {}",
        ),
    ]);
    tree.assert_clean("a.wgsl stages.slang");
    assert_eq!(tree.uniforms("a.wgsl stages.slang"), "Sun: aim 0; Sun: aim 0");
}

#[test]
fn a_macro_with_two_values_is_refused_once_a_block_uses_it() {
    let tree = Tree::of(&[(
        "a.frag",
        "#define N 1\n#define N 2\nlayout(std140) uniform U { vec4 a[N]; };",
    )]);
    tree.assert_refused("a.frag", "a.frag:2", "another value");
}

#[test]
fn a_group_that_is_given_elsewhere_is_only_unknown() {
    for group in ["#{SKY_GROUP}", "constants::SKY_GROUP"] {
        let source = format!(
            "struct Sun {{ aim: vec4f }}\n@group({group}) @binding(3) var<uniform> sun: Sun;"
        );
        let unknown = &blocks("-", &source)[0];
        assert_eq!(offsets(unknown), "aim 0");
        assert!(unknown["group"].is_null() && unknown["binding"] == 3, "{unknown}");
        assert_eq!(blocks("- -D SKY_GROUP=2", &source)[0]["group"], 2);
    }
}

#[test]
fn wesl_conditions_have_operators_and_branches() {
    let source = format!(
        "struct Sun {{ @if(A && !B) a: vec4f, @elif(B || C) b: vec4f, @else c: vec4f }}{BIND}"
    );
    for (flags, member) in
        [("-D A", "a 0"), ("-D A -D B", "b 0"), ("-D A=false -D C", "b 0"), ("-U A", "c 0")]
    {
        assert_eq!(offsets(&blocks(&format!("- {flags}"), &source)[0]), member, "{flags}");
    }
}
