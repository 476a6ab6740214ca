//! The text of generated declarations, and the names that they refuse.

use glam::{Vec2, Vec3, Vec4};
use uniform_arena::{Access, Declarations, Error, Uniform};

use crate::support::Gpu;

#[derive(Uniform)]
struct Lamp {
    color: Vec3,
    lit: bool,
}

fn refusal(result: Result<String, Error>) -> String {
    let error = result.unwrap_err();
    assert!(matches!(error, Error::Undeclarable { .. }), "{error:?}");
    error.to_string()
}

/// The noop device panics on a module that naga refuses.
fn validate(gpu: &Gpu, wgsl: &str) {
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    let _ = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
}

#[test]
fn a_shared_struct_comes_first_and_once() {
    #[derive(Uniform)]
    struct Room([Lamp; 2]);
    #[derive(Uniform)]
    struct Car(Lamp);

    let wgsl =
        Declarations::new().include::<Room>().include::<Car>().include::<Lamp>().wgsl().unwrap();
    let headers: Vec<_> = wgsl.lines().filter(|line| line.starts_with("struct")).collect();
    assert_eq!(headers, ["struct Lamp {", "struct Room {", "struct Car {"]);
}

#[test]
fn each_language_has_its_own_spelling() {
    #[derive(Uniform)]
    struct Grid {
        #[uniform(array)]
        cells: [[i32; 2]; 3],
    }

    let declarations = Declarations::new().uniform::<Grid>(1, 2, "grid");
    assert_eq!(
        declarations.wgsl().unwrap(),
        "struct Grid {\n    cells: array<array<vec4i, 2>, 3>,\n}\n\n\
         @group(1) @binding(2) var<uniform> grid: Grid;\n"
    );
    assert_eq!(
        declarations.glsl_450().unwrap(),
        "struct Cell32_array_vec4i_2 {\n    ivec4 value[2];\n};\n\n\
         struct Grid {\n    Cell32_array_vec4i_2 cells[3];\n};\n\n\
         layout(std140, set = 1, binding = 2) uniform grid_block { Grid grid; };\n"
    );
    assert_eq!(
        declarations.glsl_es_300().unwrap(),
        "struct Cell32_array_vec4i_2 {\n    highp ivec4 value[2];\n};\n\n\
         struct Grid {\n    Cell32_array_vec4i_2 cells[3];\n};\n\n\
         layout(std140) uniform grid_block { Grid grid; };\n"
    );
}

#[test]
fn filler_avoids_the_names_of_fields() {
    #[derive(Uniform)]
    struct Ported {
        _pad0: f32,
        _pad2: f32,
    }

    let wgsl = Declarations::new().uniform::<Ported>(0, 0, "ported").wgsl().unwrap();
    assert!(wgsl.contains("_pad1: u32,\n    _pad3: u32,\n}"), "{wgsl}");
    validate(&Gpu::noop(), &wgsl);
}

#[test]
fn a_reserved_field_name_is_refused_only_where_it_is_reserved() {
    #[derive(Uniform)]
    struct Camera {
        target: Vec3,
    }
    #[derive(Uniform)]
    struct Blur {
        sample: Vec2,
    }

    let (camera, blur) =
        (Declarations::new().include::<Camera>(), Declarations::new().include::<Blur>());
    assert_eq!(
        refusal(camera.wgsl()),
        "cannot declare `Camera.target` in WGSL: the name is reserved; \
         give the field `#[uniform(rename = \"…\")]`"
    );
    assert!(refusal(blur.glsl_450()).contains("`Blur.sample` in GLSL 4.50"));
    assert!(camera.glsl_es_300().is_ok() && blur.wgsl().is_ok());
}

#[test]
fn names_are_checked_against_each_language() {
    for (name, in_wgsl, in_glsl) in [
        ("tint", true, true),
        ("tint_", true, true),
        ("material", true, true),
        ("imageSize2", true, true),
        ("größe", true, false),
        ("a__b", true, false),
        ("gl_tint", true, false),
        ("usampler2DMSArray", true, false),
        ("uvec3", true, false),
        ("vec4f", false, true),
        ("array", false, true),
        ("mat3x4", false, false),
        ("__a", false, false),
        ("", false, false),
        ("2d", false, false),
        ("a; var b", false, false),
    ] {
        let declarations = Declarations::new().uniform::<Vec4>(0, 0, name);
        let accepted = (declarations.wgsl().is_ok(), declarations.glsl_450().is_ok());
        assert_eq!(accepted, (in_wgsl, in_glsl), "{name}");
    }
}

#[test]
fn every_word_that_naga_reserves_is_refused() {
    for word in wgpu::naga::keywords::wgsl::RESERVED {
        assert!(Declarations::new().uniform::<Vec4>(0, 0, word).wgsl().is_err(), "{word}");
    }
}

#[test]
fn two_things_with_one_name_are_refused() {
    #[derive(Uniform)]
    struct Row<const N: usize>([Vec4; N]);
    #[derive(Uniform)]
    #[uniform(rename = "Row{N}")]
    struct Numbered<const N: usize>([Vec4; N]);

    let new = Declarations::new;
    let message = refusal(new().include::<Row<1>>().include::<Row<2>>().wgsl());
    assert!(message.contains("`Row` in WGSL: two different structs"), "{message}");
    assert!(refusal(new().uniform::<Lamp>(0, 0, "Lamp").wgsl()).contains("declared twice"));
    let wgsl = new().include::<Numbered<1>>().include::<Numbered<2>>().wgsl().unwrap();
    assert!(wgsl.contains("struct Row1 {") && wgsl.contains("struct Row2 {"), "{wgsl}");
}

#[test]
fn two_variables_at_one_binding_are_refused() {
    let layout = Gpu::noop().arena().batch_layout::<Lamp>(4096).unwrap();
    let sun = || Declarations::new().uniform::<Lamp>(1, 2, "sun");
    let twice = sun().uniform::<Vec4>(1, 2, "fog");
    assert_eq!(
        refusal(twice.wgsl()),
        "cannot declare `fog` in WGSL: `sun` is already at binding 2 of group 1; \
         choose another binding"
    );
    let with_batch = sun().batch(&layout, Access::Storage, 1, 2, "lamp");
    assert!(refusal(with_batch.glsl_450()).contains("`sun` is already at binding 2"));
    assert!(sun().uniform::<Vec4>(2, 1, "fog").uniform::<Vec4>(1, 1, "sky").wgsl().is_ok());
    assert!(twice.glsl_es_300().is_ok(), "that language has no binding numbers");
}

#[test]
fn half_a_word_of_padding_is_a_member() {
    #[derive(Uniform)]
    struct Fade(half::f16, #[uniform(vector)] [half::f16; 2], half::f16, Vec4);

    assert_eq!(
        Declarations::new().include::<Fade>().wgsl().unwrap(),
        "enable f16;\n\nstruct Fade {\n    _0: f16,\n    _pad0: f16,\n    _1: vec2h,\n    \
         _2: f16,\n    _pad1: f16,\n    _3: vec4f,\n}\n"
    );
}

#[test]
fn es_300_refuses_storage_and_f16() {
    let layout = Gpu::noop().arena().batch_layout::<Lamp>(4096).unwrap();
    let storage = Declarations::new().batch(&layout, Access::Storage, 0, 0, "lamp");
    assert!(refusal(storage.glsl_es_300()).contains("`Access::Uniform`"));

    let halves = Declarations::new().uniform::<half::f16>(0, 0, "fade");
    assert!(halves.wgsl().unwrap().starts_with("enable f16;\n"));
    assert!(refusal(halves.glsl_es_300()).contains("32-bit"));
}

#[test]
fn a_batch_has_one_getter_for_both_kinds_of_access() {
    #[derive(Uniform)]
    struct Odd([Vec4; 17]);

    let gpu = Gpu::noop();
    let arena = gpu.arena();
    let (odd, small) =
        (arena.batch_layout::<Odd>(4096).unwrap(), arena.batch_layout::<Vec2>(4096).unwrap());
    assert!(odd.stride() > 272);
    for access in [Access::Uniform, Access::Storage] {
        let declarations = Declarations::new()
            .batch(&odd, access, 0, 0, "odd")
            .batch(&small, access, 0, 1, "small");
        let wgsl = declarations.wgsl().unwrap();
        assert!(wgsl.contains(&format!("_pad0: array<vec4u, {}>", (odd.stride() - 272) / 16)));
        validate(&gpu, &(wgsl + "fn f() -> vec2f { return odd(1u)._0[16].xy + small(2u); }"));
    }
}

#[test]
fn constants_come_first_and_once_and_their_names_are_checked() {
    #[derive(Uniform)]
    #[uniform(rename = "Kind")]
    enum LampKind {
        Sun = 3,
        _Spare,
    }

    let kinds = || Declarations::new().constants::<LampKind>();
    let wgsl = kinds().include::<Lamp>().constants::<LampKind>().wgsl().unwrap();
    let start = "const Kind_Sun: u32 = 3u;\nconst Kind__Spare: u32 = 4u;\n\nstruct Lamp";
    assert!(wgsl.starts_with(start), "{wgsl}");
    assert!(
        refusal(kinds().glsl_450()).contains("`Kind__Spare` in GLSL 4.50: the name is reserved")
    );
    assert!(refusal(kinds().uniform::<Vec4>(0, 0, "Kind_Sun").wgsl()).contains("declared twice"));
}
