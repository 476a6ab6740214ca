//! `uniform_arena_build`, run by Cargo.

use crate::package::{Package, library};

fn package(name: &str, options: &str, main: &str) -> Package {
    let build = library().join("build");
    let package =
        Package::new(name, &format!("[build-dependencies]\nuniform-arena-build.path = {build:?}"));
    let script = format!(
        "fn main() -> Result<(), uniform_arena_build::Error> {{
            uniform_arena_build::Shaders::new(\"shaders\"){options}.generate()
        }}"
    );
    package.write("build.rs", &script);
    let program = format!(
        r#"#![deny(warnings)]
        mod shaders {{ include!(concat!(env!("OUT_DIR"), "/shaders.rs")); }}
        fn show<T: uniform_arena::Uniform>(_: Option<T>) {{
            T::layout().leaves().for_each(|leaf| print!("{{}} {{}}, ", leaf.path, leaf.offset));
        }}
        fn main() {{ {main} }}"#
    );
    package.write("src/main.rs", &program);
    package
}

#[test]
fn a_change_in_an_import_changes_the_rust_or_breaks_its_build() {
    let main = "let sun = shaders::sky::Sun { hour: 6.0, aim: glam::Vec3::X };
        show::<shaders::lake::Sun>(Some(sun));
        print!(\"group {}\", shaders::sky::SUN_GROUP);";
    let package = package("changed-shaders", r#".include("vendor").define("GROUP", 2)"#, main);
    let user = "import sun::Sun;\n@group(#{GROUP}) @binding(0) var<uniform> sun: Sun;";
    package.write("shaders/sky.wesl", user);
    package.write("shaders/lake.wesl", user);
    package.write("vendor/sun.wesl", "struct Sun { hour: f32, aim: vec3f }");
    assert_eq!(package.output(), "hour 0, aim 16, group 2");
    assert!(!package.run().err.contains("Compiling changed-shaders"), "it ran again for nothing");

    package.write("vendor/sun.wesl", "struct Sun { aim: vec3f, hour: f32 }");
    assert_eq!(package.output(), "aim 0, hour 12, group 2");

    for (members, cause) in [
        ("aim: vec3f, minute: f32", "has no field named `hour`"),
        ("aim: vec3f, hour: u32", "expected `u32`"),
        ("aim: vec3f,\nhour: Hour", "sun.wesl:2: `Hour` is not declared"),
        ("aim: vec3f, hour: f32, @if(HALO) halo: f32", "`undefine(\"HALO\")`"),
    ] {
        package.write("vendor/sun.wesl", &format!("struct Sun {{ {members} }}"));
        let run = package.run();
        assert!(run.status != Some(0) && run.err.contains(cause), "{members}: {}", run.err);
    }

    package.write("vendor/sun.wesl", "struct Sun { hour: f32, aim: vec3f }");
    package.output();
    package.write("shaders/new/moon.wesl", "var<uniform> moon: Moon;");
    assert!(package.run().err.contains("`Moon` is not declared"), "a new file went unnoticed");
}

#[test]
fn shader_names_stay_names() {
    let main = "show::<shaders::mod_::Option>(None);
        show::<shaders::_2d_my_sky_frag::Self_>(None);
        show::<shaders::glam::Vec32>(None);
        print!(\"{}\", shaders::_2d_my_sky_frag::FN_BINDING);";
    let package = package("odd-names", "", main);
    package.write(
        "shaders/mod.wgsl",
        "struct Result { gen: f32, box: f32, viewProj: f32, view_proj: f32 }
        struct Option { größe: vec4f, some: Result }
        @group(0) @binding(0) var<uniform> dyn: Option;",
    );
    package.write(
        "shaders/2d/my sky'; }.frag",
        "layout(std140, binding = 7) uniform Self { float self, type, _, _1, crate; } fn;",
    );
    package.write(
        "shaders/glam.wgsl",
        "struct Vec3 { a: vec3f } @group(0) @binding(0) var<uniform> v: Vec3;",
    );
    assert_eq!(
        package.output(),
        "größe 0, some.gen 16, some.box 20, some.viewProj 24, some.view_proj 28, \
         self 0, type 4, _ 8, _1 12, crate 16, a 0, 7"
    );
}

#[test]
fn a_prelude_is_put_first_and_filler_need_not_be_named() {
    let main = "let sun = shaders::sky::Sun { hour: 6.0, ..Default::default() };
        print!(\"{} {} \", sun.pad, sun.rays[39].aim.x);
        show(Some(shaders::sky::Tide { level: 1.0, ..Default::default() }));";
    let package = package("prelude", r#".prelude("head.wgsl").exclude("old")"#, main);
    package.write(
        "head.wgsl",
        "struct Ray { aim: vec4f } struct Sun { hour: f32, pad: f32, rays: array<Ray, 40> }",
    );
    package.write(
        "shaders/sky.wgsl",
        "struct Tide { level: f32, _pad: f32 }
        @group(0) @binding(0) var<uniform> sun: Sun;
        @group(0) @binding(1) var<uniform> tide: Tide;",
    );
    package.write("shaders/old/moon.wgsl", "var<uniform> moon: Moon;");
    assert_eq!(package.output(), "0 0 level 0, _pad 4, ");
}
