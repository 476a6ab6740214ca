//! Folders as arguments.

use crate::tree::Tree;

const USER: &str = "import package::sun::Sun;\n@group(1) @binding(2) var<uniform> sun: Sun;";

#[test]
fn a_folder_is_searched_for_imports_and_ends_with_a_summary() {
    let tree = Tree::of(&[
        ("fx/sky.wesl", USER),
        ("fx/water/lake.wesl", USER),
        ("fx/sun.wesl", "struct Sun { aim: vec4f } struct Varyings { uv: vec2f }"),
        ("fx/notes.txt", "Not a shader."),
        ("fx/.backup/sky.wesl", "Nor this."),
        ("fx/node_modules/other.wgsl", "Nor ours."),
    ]);
    let run = tree.run("check fx");
    assert_eq!(run.out, "3 files: 0 not read, 2 blocks, 0 warnings or notes, 0 findings\n");
    assert_eq!(run.status, Some(0));
    assert_eq!(tree.uniforms("fx"), "Sun: aim 0; Sun: aim 0");
}

#[test]
fn a_fault_in_a_shared_file_is_one_finding() {
    let tree = Tree::of(&[
        ("fx/a.wesl", USER),
        ("fx/b.wesl", USER),
        ("fx/sun.wesl", "struct Sun { rays: array<f32, 4> }"),
    ]);
    tree.write("fx/c.wesl", "import super::a::sun;");
    for folder in ["fx", "./fx"] {
        let run = tree.run(&format!("check {folder}"));
        assert!(run.status == Some(1) && run.out.ends_with(", 1 finding\n"), "{run:?}");
        assert_eq!(run.out.matches("error[").count(), 1);
    }
}

#[test]
fn a_folder_never_passes_for_what_was_not_read() {
    let tree = Tree::of(&[
        ("fx/a.frag", "layout(std140) uniform U { vec4 a; };"),
        ("fx/b.hlsl", "cbuffer U { float4 a; };"),
        ("empty/notes.txt", ""),
    ]);
    let run = tree.run("check fx");
    assert!(
        run.status == Some(2) && run.out.starts_with("2 files: 1 not read, 1 block"),
        "{run:?}"
    );
    tree.assert_refused("empty", "empty", "holds no shader");
}

#[test]
fn a_fragment_is_judged_where_it_is_included() {
    let tree = Tree::of(&[
        ("fx/a.frag", "#define RAYS 4\n#include \"sun.glsl\""),
        ("fx/sun.glsl", "layout(std140) uniform Sun { vec4 rays[RAYS]; };"),
    ]);
    assert_eq!(tree.run("check fx").status, Some(0));
    tree.assert_refused("fx/sun.glsl", "fx/sun.glsl:1", "`RAYS` is not defined");
}

#[test]
fn rust_writes_a_module_for_each_file_and_a_shared_struct_once() {
    let tree = Tree::of(&[
        ("fx/sky.wesl", USER),
        ("fx/water/lake.wesl", USER),
        ("fx/sun.wesl", "struct Sun { aim: vec4f }"),
    ]);
    let code = tree.run("rust fx").out;
    assert_eq!(code.matches("pub struct").count(), 1, "{code}");
    assert_eq!(code.matches("pub use super::sun::Sun;").count(), 2, "{code}");
    for line in
        ["pub mod water_lake {", "pub const SUN_GROUP: u32 = 1;", "pub const SUN_BINDING: u32 = 2;"]
    {
        assert!(code.contains(line), "{code}");
    }
}

#[test]
fn a_folder_holds_the_shaders_that_are_named_only_for_their_stage() {
    let tree = Tree::of(&[
        ("fx/sky.vs", "#version 330\nuniform Sky { vec4 tint; };"),
        ("fx/sea.fsh", "struct Sea { tint: vec4f }\nvar<uniform> sea: Sea;"),
        ("fx/sun.frag", "#version 330\nlayout(std140) uniform Sun { vec4 tint; };"),
    ]);
    assert_eq!(tree.uniforms("fx"), "Sea: tint 0; Sky: tint 0; Sun: tint 0");
    assert_eq!(tree.run("check fx").status, Some(1));
}

#[test]
fn patterns_leave_files_and_folders_out_but_not_what_is_imported() {
    let tree = Tree::of(&[
        ("fx/sky.wesl", USER),
        ("fx/sun.wesl", "struct Sun { aim: vec4f }"),
        ("fx/old/deep/b.hlsl", "cbuffer U { float4 a; };"),
    ]);
    for pattern in ["old", "old/", "fx/old", "*.hlsl", "old/**/*.hlsl", "deep/b.hlsl"] {
        let run = tree.run(&format!("check fx --exclude {pattern} --exclude sun.wesl"));
        assert!(run.out.starts_with("1 file: 0 not read, 1 block"), "{pattern}: {run:?}");
    }
    assert_eq!(tree.run("check fx --exclude ol --exclude old/*.hlsl").status, Some(2));
    tree.assert_refused("fx --exclude *", "fx", "holds no shader");
    tree.assert_refused("fx --exclude [a", "[a", "not a pattern");
}
