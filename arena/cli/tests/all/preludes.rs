//! Files that a program puts before its shaders.

use crate::tree::Tree;

const HEAD: &str = "struct Ray { a: f32, b: vec3f }";
const USER: &str = "\n@group(0) @binding(0) var<uniform> ray: Ray;";

#[test]
fn a_prelude_comes_before_each_shader_of_its_language() {
    let tree = Tree::of(&[
        ("fx/head.wgsl", HEAD),
        ("fx/a.wgsl", USER),
        ("fx/b.wgsl", &format!("#import head{USER}")),
        ("head.glsl", "#if __VERSION__ == 450\nstruct Ray { vec2 c; float d; };\n#endif"),
        ("fx/c.frag", "#version 450\nlayout(std140) uniform U { Ray ray; };"),
    ]);
    assert_eq!(
        tree.uniforms("fx --prelude fx/head.wgsl --prelude head.glsl"),
        "Ray: a 0, b 16; Ray: a 0, b 16; U: ray.c 0, ray.d 8"
    );
    assert_eq!(tree.json("fx/a.wgsl --prelude fx/head.wgsl")["blocks"][0]["line"], 2);
    tree.assert_refused("fx/a.wgsl --prelude gone.wgsl", "gone.wgsl", "no such file");
}

#[test]
fn an_unknown_name_is_traced_to_the_file_that_declares_it() {
    let tree = Tree::of(&[
        ("fx/a.wgsl", USER),
        ("fx/b.frag", "layout(std140) uniform U { vec4 rays[RAYS]; };"),
        ("fx/sizes.glsl", "const int RAYS = 2;"),
        ("lib/deep/head.wgsl", HEAD),
    ]);
    tree.assert_refused("fx/a.wgsl -I lib", "fx/a.wgsl:2", "`--prelude lib/deep/head.wgsl`");
    tree.assert_refused("fx/b.frag", "fx/b.frag:1", "`--prelude fx/sizes.glsl`");
    let unknown = tree.run("check fx/a.wgsl").err;
    assert!(unknown.contains("`--prelude`") && !unknown.contains("-D"), "{unknown}");
}

#[test]
fn a_prelude_that_could_be_in_either_language_comes_before_both() {
    let tree = Tree::of(&[
        ("flags.txt", "#define FOG"),
        (
            "a.wgsl",
            "struct A {\n#ifdef FOG\nfog: vec4f,\n#endif\nsun: vec4f }\n@group(0) @binding(0) var<uniform> a: A;",
        ),
        (
            "b.frag",
            "#version 450\nlayout(std140) uniform B {\n#ifdef FOG\nvec4 fog;\n#endif\nvec4 sun; };",
        ),
    ]);
    assert_eq!(
        tree.uniforms("a.wgsl b.frag --prelude flags.txt"),
        "A: fog 0, sun 16; B: fog 0, sun 16"
    );
}
