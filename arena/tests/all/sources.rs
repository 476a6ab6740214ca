//! Rust types checked against immediates, storage blocks, and shaders with macros and imports.

use std::fs;
use std::path::Path;

use glam::{Vec2, Vec3};
use uniform_arena::reflect::{self, Source};
use uniform_arena::{Error, Uniform};

#[derive(Uniform)]
struct Ray {
    aim: Vec3,
    reach: f32,
}

fn error<T: Uniform>(wgsl: &str, name: &str) -> String {
    reflect::check::<T>(wgsl, name).unwrap_err().to_string()
}

#[test]
fn a_nested_struct_in_an_immediate_is_judged_by_its_rules() {
    #[derive(Uniform)]
    struct Span {
        near: f32,
        far: f32,
    }
    #[derive(Uniform)]
    struct Draw {
        span: Span,
        id: u32,
    }

    let shader = |filler| {
        format!(
            "struct Span {{ near: f32, far: f32, {filler} }} struct Draw {{ span: Span, id: u32 }}
            var<immediate> draw: Draw;"
        )
    };
    for name in ["draw", "Draw"] {
        let error = error::<Draw>(&shader(""), name);
        assert!(
            error.ends_with("`id` is u32 at offset 16 in Rust, and u32 at offset 8 in the shader"),
            "{error}"
        );
        assert_eq!(reflect::check::<Draw>(&shader("_pad: vec2f"), name), Ok(()));
    }
}

#[test]
fn the_element_of_a_storage_array_must_have_its_stride() {
    #[derive(Uniform)]
    struct Bird {
        at: Vec2,
    }

    let shader = "struct Bird { at: vec2f } struct Ray { aim: vec3f, reach: f32 }
        @group(0) @binding(0) var<storage> birds: array<Bird>;
        @group(0) @binding(1) var<storage> rays: array<Ray>;";
    assert_eq!(reflect::check::<Ray>(shader, "rays"), Ok(()));
    assert_eq!(reflect::check::<[Ray; 3]>(shader, "rays"), Ok(()));
    for name in ["birds", "Bird"] {
        let error = error::<Bird>(shader, name);
        assert!(error.contains("with stride 16") && error.contains("with stride 8"), "{error}");
    }
}

#[test]
fn a_newtype_where_the_shader_has_a_plain_value_is_told_to_be_transparent() {
    #[derive(Uniform)]
    struct Metres(f32);
    #[derive(Uniform)]
    struct Wrapped {
        aim: Vec3,
        reach: Metres,
    }
    #[derive(Uniform)]
    #[uniform(transparent)]
    struct Feet(f32);
    #[derive(Uniform)]
    struct Cured {
        aim: Vec3,
        reach: Feet,
    }

    let shader = "struct Ray { aim: vec3f, reach: f32 }";
    let error = error::<Wrapped>(shader, "Ray");
    assert!(error.ends_with("put `#[uniform(transparent)]` on `Metres`"), "{error}");
    assert_eq!(reflect::check::<Cured>(shader, "Ray"), Ok(()));
}

#[test]
fn a_gap_that_direct3d_closes_is_refused() {
    #[derive(Uniform)]
    struct Halves {
        gain: half::f16,
        #[uniform(vector)]
        pan: [half::f16; 2],
    }

    let shader = |filler| format!("enable f16; struct U {{ gain: f16, {filler} pan: vec2h }}");
    let error = error::<Halves>(&shader(""), "U");
    assert!(error.contains("Direct3D 12") && error.contains("reads it at 2"), "{error}");
    assert_eq!(reflect::check::<Halves>(&shader("_pad: f16,"), "U"), Ok(()));
}

#[test]
fn a_macro_that_could_change_the_type_must_be_settled() {
    let source = Source::wgsl("struct Ray { aim: vec3f,\n#ifdef FAR\nreach: f32\n#endif\n}");
    let unsettled = source.schema("Ray").unwrap_err().to_string();
    assert!(
        unsettled.starts_with("line 2") && unsettled.contains("`undefine(\"FAR\")`"),
        "{unsettled}"
    );
    let check = |source: Source| source.schema("Ray").unwrap().check::<Ray>();
    assert_eq!(check(source.clone().define("FAR", 1)), Ok(()));
    assert!(matches!(check(source.undefine("FAR")), Err(Error::Mismatch { .. })));
}

#[test]
fn files_are_read_with_their_imports_and_anew_each_time() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sources");
    fs::create_dir_all(&folder).unwrap();
    let write = |name, text| fs::write(folder.join(name), text).unwrap();
    write("ray.h", "struct Ray { vec3 aim; float reach; };");
    write("a.frag", "#include \"ray.h\"\nlayout(std140) uniform Sun { Ray ray; };");
    let glsl = Source::file(folder.join("a.frag"));
    assert_eq!(glsl.schema("Ray").unwrap().check::<Ray>(), Ok(()));

    write("optics.wesl", "struct Ray { aim: vec3f, reach: f32 }");
    let wesl = Source::wgsl("import optics::Ray; @group(1) @binding(0) var<uniform> ray: Ray;");
    assert!(wesl.schema("ray").unwrap_err().to_string().contains("with `include`"));
    let wesl = wesl.include(&folder);
    assert_eq!(wesl.uniforms().unwrap()[0].check::<Ray>(), Ok(()));
    write("optics.wesl", "\nstruct Ray { aim: Aim }");
    let error = wesl.schema("ray").unwrap_err().to_string();
    assert!(error.starts_with("line 2") && error.contains("optics.wesl"), "{error}");
}

/// The bytes follow from std140: a `row_major` matrix is an array of its rows, 16 bytes apart.
#[test]
fn a_row_major_matrix_is_set_read_and_migrated_by_its_columns() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("row_major");
    fs::create_dir_all(&folder).unwrap();
    let schema = |order: &str| {
        let path = folder.join(format!("{order}.frag"));
        let block =
            format!("layout(std140, {order}) uniform Skin {{ float gain; mat4x3 bones[2]; }};");
        fs::write(&path, block).unwrap();
        Source::file(path).schema("Skin").unwrap()
    };
    let mut arena = crate::support::Gpu::noop().arena();
    let skin = arena.insert_record(&schema("row_major")).unwrap();
    let columns = [[1_f32, 2., 3.], [4., 5., 6.], [7., 8., 9.], [10., 11., 12.]];
    arena.set_named(&skin, "gain", &0.5).unwrap();
    arena.set_named(&skin, "bones[1]", &columns).unwrap();
    arena.set_named(&skin, "bones[0][3]", &[-1_f32, -2., -3.]).unwrap();
    let rows: [[f32; 4]; 7] = [
        [0.5, 0., 0., 0.],
        [0., 0., 0., -1.],
        [0., 0., 0., -2.],
        [0., 0., 0., -3.],
        [1., 4., 7., 10.],
        [2., 5., 8., 11.],
        [3., 6., 9., 12.],
    ];
    assert_eq!(arena.bytes(&skin).unwrap(), bytemuck::bytes_of(&rows));
    assert_eq!(arena.get_named(&skin, "bones[1][2].y"), Ok(8_f32));
    let by_columns = arena.migrate(&skin, &schema("column_major")).unwrap();
    assert_eq!(arena.get_named(&by_columns, "bones[1]"), Ok(columns));

    let path = folder.join("crowd.frag");
    fs::write(&path, "layout(std140, row_major) uniform Crowd { mat4x3 bones[200]; };").unwrap();
    let crowd = arena.insert_record(&Source::file(path).schema("Crowd").unwrap()).unwrap();
    arena.flush().unwrap();
    arena.set_named(&crowd, "bones[90]", &columns).unwrap();
    assert_eq!(arena.flush().unwrap().changed_bytes, 48);
}
