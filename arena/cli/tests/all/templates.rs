//! Shaders with holes that a program fills.

use crate::command::{assert_refused, blocks, offsets, run};

const HOLES: [&str; 5] = ["{{X}}", "{{ X }}", "${X}", "$X", "{X}"];
const WGSL: &str = "struct U { a: f32, b: vec3f }\n@group(0) @binding(0) var<uniform> u: U;";
const GLSL: &str = "layout(std140) uniform U { float a; vec3 b; };";

#[test]
fn a_hole_that_no_block_needs_stops_nothing() {
    for (block, other) in [
        (WGSL, "struct Other {\n?\n}"),
        (WGSL, "struct Other { a: f32, ? b: ? }"),
        (WGSL, "var image: texture_storage_2d<?, write>;"),
        (WGSL, "const N = ?;"),
        (WGSL, "@compute @workgroup_size(?) fn main(?) {\n?\n}"),
        (GLSL, "struct Other {\n?\n};"),
        (GLSL, "#define N ?\nconst int M = ?;"),
        (GLSL, "void main() {\n?\n}"),
        (GLSL, "#version 450\n#if 0\n?\n#endif"),
    ] {
        for hole in HOLES {
            let source = format!("{}\n{block}", other.replace('?', hole));
            assert_eq!(offsets(&blocks("-", &source)[0]), "a 0, b 16", "{source}");
            assert_eq!(run("check -", &source).err, "", "{source}");
        }
    }
}

#[test]
fn a_hole_in_a_block_is_refused_until_it_is_filled() {
    for (source, size) in [
        ("\nvar<uniform> u: array<vec4f, ?>;", 32),
        ("const N = 1;\nvar<uniform> u: array<vec4f, N + ?u>;", 48),
        ("\nvar<uniform> u: vec?f;", 8),
        ("\nlayout(std140) uniform U { vec4 a[?]; };", 32),
        ("\n#define N ?\nlayout(std140) uniform U { vec4 a[N]; };", 32),
    ] {
        // `$X` has no end of its own to keep it from a suffix.
        for hole in HOLES.into_iter().filter(|&it| it != "$X" || !source.contains(':')) {
            let source = source.replace('?', hole);
            assert_refused(&source, 2, &format!("template, and `{hole}` is not filled in"));
            assert_eq!(blocks("- -D X=2", &source)[0]["size"], size, "{source}");
        }
    }
}

#[test]
fn members_may_be_filled_in_or_left_out() {
    let source = "struct U { a: f32,\n{{MORE}}\nz: f32 }\nvar<uniform> u: U;";
    assert_refused(source, 2, "`-U MORE`");
    assert_eq!(offsets(&blocks("- -D MORE=b:vec2f,", source)[0]), "a 0, b 8, z 16");
    assert_eq!(offsets(&blocks("- -U MORE", source)[0]), "a 0, z 4");
    assert_refused(&source.replace("{{MORE}}", "{% if x %} b: f32, {% endif %}"), 2, "template");
}

#[test]
fn a_hole_between_declarations_is_a_warning_and_explains_an_unknown_name() {
    for hole in ["{{include \"ray.wgsl\"}}", "{% include 'ray' %}", "${parts.ray}", "<%= ray %>"] {
        for block in [WGSL, GLSL] {
            let language = if block == WGSL { "wgsl" } else { "glsl" };
            let run = run(&format!("check - --language {language}"), format!("{hole}\n{block}"));
            let is_warned = run.err.starts_with("<stdin>:1: warning: this is a template");
            assert!(run.status == Some(0) && is_warned, "{hole}: {run:?}");
        }
        let run = run("check - --language wgsl", format!("{hole}\nvar<uniform> ray: Ray;"));
        assert!(run.status == Some(2) && run.err.contains("its hole at <stdin>:1"), "{run:?}");
    }
}

#[test]
fn a_hole_for_a_binding_only_leaves_it_unknown() {
    for source in [
        "@group(1) @binding({{SLOT}}) var<uniform> u: vec4f;",
        "layout(set = 1, binding = {{SLOT}}) uniform U { vec4 u; };",
    ] {
        let block = &blocks("-", source)[0];
        assert!(block["group"] == 1 && block["binding"].is_null(), "{block}");
        assert_eq!(blocks("- -D SLOT=3", source)[0]["binding"], 3);
    }
}

#[test]
fn a_hole_that_may_change_a_blocks_rules_is_refused() {
    assert_refused("\n{{ORDER}} layout(std140) uniform U { mat2x4 m; };", 2, "template");
    assert_refused("\n#if {{WIDE}}\nuniform U { float a; };\n#endif", 2, "template");
}

#[test]
fn the_languages_own_braces_are_no_holes() {
    let source = "#define MEMBERS float a; vec3 b;\n#define BODY return;
        const float X = 1.0; const float ROWS[2][1] = {{X}, {X}};
        void main() {BODY}\nlayout(std140) uniform U {MEMBERS};";
    assert_eq!(offsets(&blocks("-", source)[0]), "a 0, b 16");
    assert_eq!(run("check -", source).err, "");
}
