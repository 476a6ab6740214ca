//! The directives that paste a file's text.

use crate::tree::Tree;

const RAY: &str = "struct Ray { vec3 from; vec3 to; };";
const SUN: &str = "layout(std140) uniform Sun { Ray ray; float glow; };";
const LAID_OUT: &str = "Sun: ray.from 0, ray.to 16, glow 32";

#[test]
fn an_include_is_found_beside_its_file_and_then_in_each_folder() {
    let tree = Tree::of(&[
        ("sky/a.frag", &format!("#include \"parts/all.glsl\"\n{SUN}")),
        ("sky/parts/all.glsl", "#include <ray.h>"),
        ("first/ray.h", RAY),
        ("second/ray.h", "struct Ray { float other; };"),
    ]);
    assert_eq!(tree.uniforms("sky/a.frag -I first -I second"), LAID_OUT);
    assert_eq!(tree.uniforms("sky/a.frag -Isecond -Ifirst"), "Sun: ray.other 0, glow 16");
    tree.assert_refused("sky/a.frag", "sky/a.frag:2", "sky/parts/all.glsl:1: cannot find `ray.h`");
    assert!(tree.run("check sky/a.frag -I third").err.contains("no such folder"));
}

#[test]
fn a_guard_lets_a_file_be_included_twice_and_gets_no_note() {
    let lengths = "const int RAYS = 2;";
    for guarded in [
        format!("#ifndef RAY_H\n#define RAY_H\n#include \"ray.h\"\n{RAY}{lengths}\n#endif"),
        format!("#pragma once\n#include \"ray.h\"\n{RAY}{lengths}"),
    ] {
        let twice = format!("#include \"ray.h\"\n#include \"./ray.h\"\n{SUN}");
        let tree = Tree::of(&[("a.frag", &twice), ("ray.h", &guarded)]);
        assert_eq!(tree.uniforms("a.frag"), LAID_OUT);
        tree.assert_clean("a.frag");
    }
}

#[test]
fn a_missing_include_stops_only_a_block_that_it_is_part_of() {
    let tree = Tree::of(&[
        ("a.frag", &format!("{RAY}{SUN}\n#include \"clouds.glsl\"\nvoid main() {{}}")),
        ("b.frag", "layout(std140) uniform U {\n#include \"members.glsl\"\nfloat last; };"),
    ]);
    assert_eq!(tree.uniforms("a.frag"), LAID_OUT);
    assert!(
        tree.run("check a.frag").err.starts_with("a.frag:2: warning: cannot find `clouds.glsl`")
    );
    tree.assert_refused("b.frag", "b.frag:2", "cannot find `members.glsl`");
}

#[test]
fn a_fault_is_shown_in_the_file_that_holds_it() {
    let tree = Tree::of(&[
        ("a.frag", &format!("#include \"lib/ray.h\"\n{SUN}")),
        ("lib/ray.h", "\n\nstruct Ray { point from; };"),
    ]);
    tree.assert_refused("a.frag", "lib/ray.h:3", "unknown type `point`");
}

#[test]
fn wgsl_has_plain_imports_that_paste_a_file_once() {
    for import in
        ["#import <./lib/ray.wgsl>", "#import \"lib/ray.wgsl\"", "#import ray", "#import lib/ray"]
    {
        let source = format!("{import}\n{import}\n@group(0) @binding(0) var<uniform> ray: Ray;");
        let tree =
            Tree::of(&[("a.wgsl", &source), ("lib/ray.wgsl", "struct Ray { a: f32, b: vec3f }")]);
        assert_eq!(tree.uniforms("a.wgsl -I lib"), "Ray: a 0, b 16", "{import}");
    }
}

#[test]
fn the_way_an_included_file_was_saved_changes_nothing() {
    let tree = Tree::of(&[("a.frag", &format!("#include \"lib\\ray.h\"\r\n{SUN}"))]);
    let text = format!("\u{feff}#pragma once\r\n{RAY}");
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [text.into_bytes(), utf16] {
        tree.write("lib/ray.h", saved);
        assert_eq!(tree.uniforms("a.frag"), LAID_OUT);
    }
}

#[test]
fn a_cycle_is_refused() {
    let tree = Tree::of(&[
        ("a.frag", "#include \"b.h\""),
        ("b.h", "#include \"c.h\""),
        ("c.h", "\n#include \"b.h\""),
    ]);
    tree.assert_refused("a.frag", "c.h:2", "closes a cycle");
}

#[test]
fn the_limits_count_across_files() {
    let tree =
        Tree::of(&[("deep.frag", "#include \"deep0.h\""), ("wide.frag", "#include \"wide0.h\"")]);
    for level in 0..70 {
        tree.write(&format!("deep{level}.h"), format!("#include \"deep{}.h\"", level + 1));
    }
    tree.assert_refused("deep.frag", "deep63.h:1", "limit of 64 levels");

    for level in 0..40 {
        tree.write(
            &format!("wide{level}.h"),
            format!("#include \"wide{}.h\"\n", level + 1).repeat(2),
        );
    }
    tree.write("wide40.h", "");
    let doubling = tree.run("check wide.frag");
    assert!(
        doubling.status == Some(2) && doubling.err.contains("limit of 4194304 bytes"),
        "{doubling:?}"
    );

    tree.write("long.h", format!("float {};\n", "a".repeat(1016)).repeat(3 << 10));
    tree.write("long.frag", "#include \"long.h\"\n#include \"long.h\"");
    tree.assert_refused("long.frag", "long.frag:2", "limit of 4194304 bytes");
}

#[test]
fn a_bracketed_import_looks_beside_its_file_first() {
    let tree = Tree::of(&[
        ("fx/ray.wgsl", "struct Ray { far: vec4f }"),
        ("fx/sea/ray.wgsl", "struct Ray { near: vec4f }"),
        ("fx/sea/a.wgsl", "#import <ray.wgsl>\nvar<uniform> ray: Ray;"),
    ]);
    for arguments in ["fx", "fx/sea/a.wgsl", "fx/sea/a.wgsl -I fx"] {
        assert_eq!(tree.uniforms(arguments), "Ray: near 0", "{arguments}");
    }
}

#[test]
fn a_path_that_means_another_file_only_because_a_folder_is_read_is_a_warning() {
    let glsl = Tree::of(&[
        ("fx/ray.h", RAY),
        ("fx/sea/ray.h", "struct Ray { float other; };"),
        ("fx/sea/a.frag", &format!("#include <ray.h>\n{SUN}")),
    ]);
    let wesl = Tree::of(&[
        ("fx/ray.wesl", "struct Ray { far: vec4f }"),
        ("fx/shaders/ray.wesl", "struct Ray { near: vec4f }"),
        ("fx/shaders/a.wesl", "import package::ray::Ray;\nvar<uniform> ray: Ray;"),
    ]);
    for (tree, files) in
        [(glsl, ["`fx/ray.h`", "fx/sea/ray.h`"]), (wesl, ["`fx/ray.wesl`", "fx/shaders/ray.wesl`"])]
    {
        let warning = tree.run("check fx").err;
        assert!(files.iter().all(|file| warning.contains(file)), "{warning}");
        assert_eq!(tree.run("check fx -I fx").err, "");
    }
}

#[test]
fn a_declaration_that_a_header_leaves_unfinished_is_blamed_on_the_header() {
    for (file, shader, header) in [
        ("a.frag", SUN, format!("{RAY}\nstray words")),
        ("a.frag", SUN, format!("\n{}", RAY.trim_end_matches(';'))),
        ("a.wgsl", "var<uniform> u: vec4f;", "\nconst RAYS = 2".into()),
    ] {
        let tree =
            Tree::of(&[(file, &format!("#include \"ray.h\"\n\n{shader}")), ("ray.h", &header)]);
        tree.assert_refused(file, "ray.h:2", "is unfinished here");
    }
}
