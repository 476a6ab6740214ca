//! The blocks that a shader reaches only through the functions that it calls.

use crate::tree::Tree;

const TIDE: &str = "@group(1) @binding(0) var<uniform> tide: vec4f;";
const WIND: &str = "@group(1) @binding(1) var<uniform> wind: vec4f;";

/// `a.wesl`, which calls the function `f` of the module `sea`.
fn calling(sea: &str) -> Tree {
    Tree::of(&[
        ("a.wesl", "import super::sea::f;\n@fragment fn main() { f(); }"),
        ("sea.wesl", &format!("{TIDE}\n{WIND}\n{sea}")),
    ])
}

#[test]
fn a_uniform_that_an_imported_function_uses_is_checked() {
    let swell = "#define_import_path sea::swell\nstruct Swell { crests: array<f32, 8> }
        @group(1) @binding(0) var<uniform> swell: Swell;
        fn crest() -> f32 { return swell.crests[0]; }";
    for (import, call) in [
        ("#import sea::swell::crest", "crest"),
        ("#import sea::swell::{crest as top}", "top"),
        ("#import sea::swell", "swell::crest"),
        ("#import sea::swell", "crest"),
        ("", "sea::swell::crest"),
    ] {
        let shader = format!("{import}\n@fragment fn main() {{ _ = {call}(); }}");
        let run =
            Tree::of(&[("a.wgsl", &shader), ("lib/any.wgsl", swell)]).run("check a.wgsl -I lib");
        let is_found = run.out.contains("any.wgsl:2: error[uniform-rules]: `Swell.crests`");
        assert!(run.status == Some(1) && is_found && run.err.is_empty(), "{shader}: {run:?}");
    }
}

#[test]
fn calls_are_followed_through_modules_and_round_a_cycle() {
    let tree = calling("import super::deep::g;\nfn f() { h(); } fn h() { g(); }");
    tree.write("deep.wesl", "import super::sea;\nfn g() { _ = sea::tide; sea::f(); }");
    assert_eq!(tree.uniforms("a.wesl"), "tide: tide 0");
    assert!(tree.run("rust a.wesl").out.contains("pub struct Tide"));
}

#[test]
fn what_no_call_reaches_is_not_the_shaders() {
    let tree = calling("fn f() { _ = tide; } fn g() { _ = wind; }");
    tree.write("a.wesl", "import super::sea::{f, g};\n@fragment fn main() { f(); }");
    assert_eq!(tree.uniforms("a.wesl"), "tide: tide 0");
}

#[test]
fn a_local_name_hides_a_uniform_only_while_it_is_in_scope() {
    for (function, uniforms) in [
        ("fn f(tide: f32) { _ = tide; }", ""),
        ("fn f() { let tide = 1; { _ = tide; } }", ""),
        ("fn f() { var sea: Sea; _ = sea.tide; }", ""),
        ("fn f() { let tide = tide.x; }", "tide: tide 0"),
        ("fn f() { { var tide = 1; } _ = tide; }", "tide: tide 0"),
        ("fn f() { for (var tide = 0; ; ) { break; } _ = tide; }", "tide: tide 0"),
    ] {
        assert_eq!(calling(function).uniforms("a.wesl"), uniforms, "{function}");
    }
}

#[test]
fn a_flag_that_hides_a_use_is_named() {
    for sea in [
        "fn f() {\n#ifdef STORM\n_ = wind;\n#else\n_ = tide;\n#endif\n}",
        "fn f() { @if(STORM) if true { g(); } else { g(); } @else _ = tide; } fn g() { _ = wind; }",
        "#ifdef STORM\nfn f() { _ = wind; }\n#else\nfn f() { _ = tide; }\n#endif",
    ] {
        let tree = calling(sea);
        assert_eq!(tree.uniforms("a.wesl"), "tide: tide 0", "{sea}");
        assert_eq!(tree.uniforms("a.wesl -D STORM"), "wind: wind 0", "{sea}");
        let notes = tree.run("check a.wesl").err;
        assert!(notes.contains("`STORM` is not defined, which hides the uniform `wind`"), "{sea}");
        tree.assert_clean("a.wesl -U STORM");
    }
}

#[test]
fn a_module_that_a_called_function_lacks_is_a_warning() {
    let run = calling("import super::gone::g;\nfn f() { g(); }").run("check a.wesl");
    assert!(run.err.starts_with("sea.wesl:3: warning: cannot find `super::gone::g`"), "{run:?}");
}

#[test]
fn the_uniform_of_an_imported_override_belongs_to_the_shader() {
    let tree = Tree::of(&[
        ("lib/base.wgsl", "#define_import_path base\nvirtual fn depth() -> f32 { return 1.0; }"),
        (
            "lib/mist.wgsl",
            "#define_import_path mist\n#import base\nstruct Mist { near: f32, far: f32 }
             @group(0) @binding(0) var<uniform> mist: Mist;
             override fn base::depth() -> f32 { return mist.far; }",
        ),
        ("a.wgsl", "#import base\n#import mist\n@fragment fn paint() { _ = base::depth(); }"),
    ]);
    assert_eq!(tree.uniforms("a.wgsl -I lib"), "Mist: near 0, far 4");
}
