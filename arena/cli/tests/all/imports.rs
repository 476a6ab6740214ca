//! The modules of naga_oil and of WESL.

use crate::tree::Tree;

const RAY: &str = "const RAYS = 2;\nstruct Ray { from_: vec3f, to: vec3f }\n";
const LAID_OUT: &str = "Ray: from_ 0, to 16";

fn bound(import: &str, ty: &str) -> String {
    format!("{import}\n@group(0) @binding(0) var<uniform> u: {ty};")
}

#[test]
fn naga_oil_imports_have_paths_lists_and_aliases() {
    let module = format!("#define_import_path sky::optics\n{RAY}");
    for (import, ty) in [
        ("#import sky::optics::Ray", "Ray"),
        ("#import sky::optics::Ray as Beam", "Beam"),
        ("#import sky::optics", "optics::Ray"),
        ("#import sky::optics as o", "o::Ray"),
        ("#import sky::{\n    optics::{RAYS, Ray},\n}", "Ray"),
        ("#import sky::optics RAYS, Ray", "Ray"),
        ("#import \"lib/deep/any.wgsl\"::Ray", "Ray"),
        ("", "sky::optics::Ray"),
    ] {
        let tree = Tree::of(&[("a.wgsl", &bound(import, ty)), ("lib/deep/any.wgsl", &module)]);
        assert_eq!(tree.uniforms("a.wgsl -I lib"), LAID_OUT, "{import}");
    }
}

#[test]
fn wesl_imports_follow_the_folders() {
    for (import, ty) in [
        ("import package::light::optics::Ray;", "Ray"),
        ("import package::light::{optics::{Ray as Beam, RAYS}};", "Beam"),
        ("import super::super::light::optics;", "optics::Ray"),
        ("import sky::light::optics::Ray;", "Ray"),
        ("@if(!FLAT) import package::light::optics::Ray;", "Ray"),
        ("", "package::light::optics::Ray"),
    ] {
        let tree = Tree::of(&[
            ("crates/sky/src/passes/a.wesl", &bound(import, ty)),
            ("crates/sky/src/light/optics.wesl", RAY),
        ]);
        assert_eq!(tree.uniforms("crates/sky/src/passes/a.wesl -I crates"), LAID_OUT, "{import}");
    }
}

#[test]
fn a_name_means_what_its_own_module_declares() {
    let tree = Tree::of(&[
        (
            "a.wesl",
            &bound(
                "import super::far; const N = 1; struct Ray { a: array<vec4f, N> }
            struct U { far: far::Ray, near: Ray, last: vec4f }",
                "U",
            ),
        ),
        ("far.wesl", "const N = 3; struct Ray { b: array<vec4f, N> }"),
    ]);
    assert_eq!(tree.uniforms("a.wesl"), "U: far.b 0, near.a 48, last 64");
}

#[test]
fn an_imported_variable_is_laid_out_and_placed_where_it_is_declared() {
    let tree = Tree::of(&[
        ("a.wesl", "import super::bindings::u;\nfn f() { _ = u.to; }"),
        ("bindings.wesl", &bound(RAY, "Ray")),
    ]);
    let block = &tree.json("a.wesl")["blocks"][0];
    assert!(block["file"] == "bindings.wesl" && block["line"] == 4, "{block}");
}

#[test]
fn a_flag_that_hides_an_imported_variable_or_its_import_is_named() {
    let variable = "@group(0) @binding(0) var<uniform> aim: vec4f;";
    for (import, flag) in [
        ("@if(DAY) import super::sun::aim;", ""),
        ("import super::sun::aim as a;", "@if(DAY)"),
        ("import super::sun; fn f() { _ = sun::aim; }", "@if(DAY)"),
    ] {
        let tree = Tree::of(&[("a.wesl", import), ("sun.wesl", &format!("{flag} {variable}"))]);
        let note = tree.run("check a.wesl").err;
        assert!(
            note.contains("`DAY` is not defined, which hides the uniform `aim`"),
            "{import}: {note}"
        );
        assert_eq!(tree.uniforms("a.wesl -D DAY"), "aim: aim 0");
    }
}

#[test]
fn an_import_that_no_block_needs_stops_nothing() {
    for import in
        ["#import clouds::billow", "import package::clouds::billow;", "import super::broken::f;"]
    {
        let tree = Tree::of(&[
            ("a.wgsl", &bound(&format!("{import}\n{RAY}"), "Ray")),
            ("broken.wgsl", "fn f( {"),
        ]);
        assert_eq!(tree.uniforms("a.wgsl"), LAID_OUT, "{import}");
        assert!(tree.run("check a.wgsl").err.contains(":1: warning"), "{import}");
    }
}

#[test]
fn faults_findings_and_notes_are_shown_in_the_module_that_holds_them() {
    let tree = Tree::of(&[("a.wesl", &bound("import super::optics::Ray;", "Ray"))]);
    tree.assert_refused("a.wesl", "a.wesl:1", "cannot find `super::optics::Ray`");
    tree.write("optics.wesl", "struct Beam { a: f32 }");
    tree.assert_refused("a.wesl", "a.wesl:1", "`optics.wesl` does not declare `Ray`");
    tree.write("optics.wesl", "\n\nstruct Ray { a: Point }");
    tree.assert_refused("a.wesl", "optics.wesl:3", "`Point` is not declared");

    tree.write("optics.wesl", "struct Ray {\n a: array<f32, 4>,\n @if(WIDE) b: vec4f }");
    let run = tree.run("check a.wesl");
    assert!(run.out.starts_with("optics.wesl:2: error[uniform-rules]"), "{run:?}");
    assert!(run.err.starts_with("optics.wesl:3: note: `WIDE`"), "{run:?}");
}

#[test]
fn two_modules_with_one_path_are_not_guessed_between() {
    let module = format!("#define_import_path optics\n{RAY}");
    let tree = Tree::of(&[
        ("a.wgsl", &bound("#import optics::Ray", "Ray")),
        ("lib/new/o.wgsl", &module),
        ("lib/old/o.wgsl", &module),
    ]);
    tree.assert_refused("a.wgsl -I lib", "a.wgsl:1", "is in both");
    assert_eq!(tree.uniforms("a.wgsl -I lib/new"), LAID_OUT);
}

#[test]
fn modules_may_import_each_other_but_types_may_not_hold_each_other() {
    let tree = Tree::of(&[
        ("a.wesl", &bound("import super::b::B; const N = 2; struct A { b: B }", "A")),
        ("b.wesl", "import super::a::N; struct B { all: array<vec4f, N> }"),
    ]);
    assert_eq!(tree.json("a.wesl")["blocks"][0]["size"], 32);
    tree.write("b.wesl", "import super::a::A; struct B { a: A }");
    tree.assert_refused("a.wesl", "a.wesl:1", "A -> B -> A");
    tree.write("b.wesl", "import super::a::B;");
    tree.assert_refused("a.wesl", "b.wesl:1", "cycle");
}

#[test]
fn the_limit_on_nesting_counts_across_modules() {
    let tree = Tree::of(&[("a.wesl", &bound("", "super::m0::S"))]);
    for level in 0..100 {
        tree.write(
            &format!("m{level}.wesl"),
            format!("struct S {{ s: super::m{}::S }}", level + 1),
        );
    }
    let run = tree.run("check a.wesl");
    assert!(run.status == Some(2) && run.err.contains("limit of 64 levels"), "{run:?}");
}

#[test]
fn a_module_that_is_not_text_is_named_where_an_import_is_not_found() {
    let tree = Tree::of(&[("a.wgsl", &bound("#import sky::optics::Ray", "Ray"))]);
    let module = format!("#define_import_path sky::optics\n{RAY}");
    tree.write("lib/any.wgsl", Vec::from_iter(module.encode_utf16().flat_map(u16::to_le_bytes)));
    tree.assert_refused("a.wgsl -I lib", "a.wgsl:1", "`lib/any.wgsl`, but it holds zero bytes");
}
