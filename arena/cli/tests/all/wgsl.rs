use crate::command::{assert_refused, blocks, offsets, run};

#[test]
fn defines_pick_branches_and_fill_in_values() {
    for (defines, end) in [
        ("", "größe 448"),
        (" -D MORPHED", "weights 448, größe 464"),
        (" -D MORPHED -D SKINNED -D JOINTS=4", "joints 448, größe 704"),
    ] {
        let [scene, model] = &blocks(&format!("scene.wgsl{defines}"), "")[..] else { panic!() };
        assert!(offsets(scene).ends_with(end), "{}", offsets(scene));
        assert_eq!((offsets(model).as_str(), &model["line"]), ("model 0", &28.into()));
    }
    let run = run("layout scene.wgsl -D SKINNED", "");
    assert!(run.err.starts_with("scene.wgsl:18: error: `JOINTS` is not defined"), "{run:?}");
}

#[test]
fn a_define_leaves_plain_wgsl_alone() {
    let source = "const N = 2; // #1\nstruct U { a: array<vec4f, N> }";
    assert_eq!(blocks("- -D N=5", source)[0]["size"], 32);
}

#[test]
fn a_struct_with_no_fixed_layout_is_named_and_the_rest_are_shown() {
    let source = "struct All { a: array<f32> }\nstruct One { a: f32, b: vec3f }";
    assert_eq!(Vec::from_iter(blocks("-", source).iter().map(offsets)), ["a 0, b 16"]);
    assert!(run("layout -", source).err.contains(":1: warning: `All` holds an array"));
}

#[test]
fn what_cannot_be_resolved_is_named_with_its_line() {
    assert_refused("struct U { a: View }\n#import bevy_render::{View}", 2, "`bevy_render::View`");
    assert_refused("\nimport package::lamp::Lamp; struct U { a: Lamp }", 2, "`-I`");
    assert_refused("#ifdef A\n#endif\nstruct U {\n a: Lamp }", 4, "Lamp");
}
