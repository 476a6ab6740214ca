//! Values set and read by name.

use std::collections::HashSet;

use glam::{Mat2, Mat3, Mat4, Vec3, Vec4};
use serde_json::Value as Json;
use uniform_arena::Error;
use uniform_arena::reflect::Schema;

#[cfg(target_os = "linux")]
use crate::support::Driver;
use crate::support::Gpu;

const SHADER: &str = "
    struct Lamp { color: vec3f, range: f32 }
    struct Scene {
        count: u32, skew: mat2x2f, normal: mat3x3f, lamps: array<Lamp, 3>, path: array<vec3f, 2>,
    }
    @group(1) @binding(2) var<uniform> scene: Scene;
    @group(1) @binding(3) var<uniform> joints: array<mat4x4f, 256>;";

fn schema(name: &str) -> Schema {
    Schema::from_wgsl(SHADER, name).unwrap()
}

#[test]
fn recorded_cases_have_their_numbers_except_where_naga_departs() {
    let cases: Vec<Json> =
        serde_json::from_str(include_str!("../../layout/tests/cases/wgsl.json")).unwrap();
    let (mut agreed, mut refused) = (0, Vec::new());
    for case in &cases {
        match Schema::from_wgsl(case["source"].as_str().unwrap(), "u") {
            Err(Error::BadShader { .. }) if case["legal"] == false => {}
            Err(error) => refused.push(error.to_string()),
            Ok(schema) => {
                assert_eq!(
                    (&case["legal"], &case["size"]),
                    (&true.into(), &schema.layout().size().into())
                );
                let members = case["members"].as_array().unwrap();
                assert_eq!(schema.layout().leaves().count(), members.len(), "{case}");
                for (leaf, member) in schema.layout().leaves().zip(members) {
                    assert!(
                        member["path"] == leaf.path && member["offset"] == leaf.offset,
                        "{case}"
                    );
                    for (key, ours) in [
                        ("array_stride", leaf.array_stride()),
                        ("matrix_stride", leaf.matrix_stride()),
                    ] {
                        assert!(member[key].is_null() || member[key].as_u64() == ours, "{case}");
                    }
                }
                agreed += 1;
            }
        }
    }
    assert_eq!(agreed + 1, cases.iter().filter(|case| case["legal"] == true).count());
    assert!(refused[0].contains("but wgpu (naga) reads it at"), "{refused:?}");
}

#[test]
fn a_difference_is_let_through_only_where_wgpu_refuses_the_shader() {
    let gpu = Gpu::noop();
    for (align, first, wgpu_accepts) in [(16, "vec2f", false), (32, "vec4f", true)] {
        let source = format!(
            "struct S {{ @align({align}) a: f32 }} struct U {{ first: {first}, s: S }}
             @group(0) @binding(0) var<uniform> u: U;"
        );
        assert_eq!(Schema::from_wgsl(&source, "u").is_err(), wgpu_accepts);
        let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let _ =
            gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        assert_eq!(pollster::block_on(scope.pop()).is_none(), wgpu_accepts);
    }
}

/// The offsets follow from WGSL's table of sizes and alignments.
#[test]
fn members_land_where_wgsl_puts_them() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let junk = arena.insert(&[Vec4::NAN; 10]).unwrap();
    arena.remove(junk).unwrap();
    arena.begin_frame();

    let scene = arena.insert_record(&schema("scene")).unwrap();
    arena.set_named(&scene, "skew", &Mat2::from_cols_array(&[1., 2., 3., 4.])).unwrap();
    arena.set_named(&scene, "normal", &Mat3::from_diagonal(Vec3::splat(5.))).unwrap();
    arena.set_named(&scene, "normal[2][0]", &6.).unwrap();
    arena.set_named(&scene, "lamps[1].range", &7.).unwrap();
    arena.set_named(&scene, " lamps [ 1 ] . color ", &[8., 8., 8.]).unwrap();
    arena.set_named(&scene, &format!("lamps[{}].color.g", 2), &9.).unwrap();
    arena.set_named(&scene, "path", &[Vec3::ONE, Vec3::NEG_ONE]).unwrap();
    arena.flush().unwrap();

    let sent = &gpu.read(arena.buffer())[arena.offset(&scene).unwrap() as usize..][..160];
    let row = |bytes| bytemuck::pod_read_unaligned::<[f32; 4]>(bytes).map(|number| number as i8);
    assert_eq!(
        sent.chunks(16).map(row).collect::<Vec<_>>(),
        [
            [0, 0, 1, 2],
            [3, 4, 0, 0],
            [5, 0, 0, 0],
            [0, 5, 0, 0],
            [6, 0, 5, 0],
            [0, 0, 0, 0],
            [8, 8, 8, 7],
            [0, 9, 0, 0],
            [1, 1, 1, 0],
            [-1, -1, -1, 0],
        ]
    );
    assert_eq!(sent[..8], [0; 8]);
    assert_eq!(arena.get_named(&scene, "skew"), Ok([1., 2., 3., 4.]));
    assert_eq!(arena.get_named(&scene, "normal[2]"), Ok(Vec3::new(6., 0., 5.)));
    assert_eq!(arena.get_named(&scene, "path"), Ok([[1.; 3], [-1.; 3]]));
    arena.set_named(&scene, "count", &true).unwrap();
    assert_eq!(arena.get_named(&scene, "count"), Ok(1_u32));
}

#[test]
fn a_resolved_path_serves_every_record_of_its_layout_and_no_other() {
    let mut arena = Gpu::noop().arena();
    let elbow = schema("joints").path::<Mat4>("[17]").unwrap();
    let [scene, joints] = &Schema::all_from_wgsl(SHADER).unwrap()[..] else { panic!() };
    assert_eq!((joints.name(), joints.group(), joints.binding()), ("joints", Some(1), Some(3)));
    let (scene, joints) =
        (arena.insert_record(scene).unwrap(), arena.insert_record(joints).unwrap());
    arena.flush().unwrap();

    arena.set_named(&joints, &elbow, &Mat4::IDENTITY).unwrap();
    assert_eq!(arena.flush().unwrap().uploaded_bytes, 64);
    assert_eq!(arena.get_named(&joints, "[17][3].w"), Ok(1.));
    let error = arena.set_named(&scene, &elbow, &Mat4::IDENTITY).unwrap_err();
    assert!(error.to_string().contains("resolved for another layout"), "{error}");
}

#[test]
fn a_wrong_name_index_or_type_says_so_and_writes_nothing() {
    let mut arena = Gpu::noop().arena();
    let scene = arena.insert_record(&schema("scene")).unwrap();
    arena.flush().unwrap();
    for (path, message) in [
        ("lamps[1].colour", "`lamps[1]` has no `colour`; the nearest names are `color`, `range`"),
        ("Lamps", "`scene` has no `Lamps`; the nearest names are `lamps`, "),
        ("path[0].w", "`path[0]` has no `w`; the nearest names are `x`, `y`, `z`"),
        ("lamps[3].color", "`lamps` is array<Lamp, 3>, whose last index is 2, and got 3"),
        ("lamps.color", "`lamps` is array<Lamp, 3>, which has no members"),
        ("count[0]", "`count` is u32, which has no elements"),
        ("lamps[-1]", "`[-1]` is neither"),
        ("lamps[99999999999999999999]", "is neither"),
        ("lamps[1", "`[1` is neither"),
        ("lamps[1]color", "`color` is neither"),
        ("lamps[1].", "`.` is neither"),
        ("lamps[1].range", "`lamps[1].range` is f32 in the shader, and `[f32; 3]` does not fit"),
        ("normal", "`normal` is mat3x3f in the shader"),
        ("lamps", "`lamps` is array<Lamp, 3> in the shader"),
    ] {
        let error = arena.set_named(&scene, path, &[1.; 3]).unwrap_err().to_string();
        assert!(error.contains(message), "{path}: {error}");
    }
    assert!(matches!(arena.set_named(&scene, "count", &1_i32), Err(Error::WrongType { .. })));
    assert!(matches!(arena.set_named(&scene, "normal", &[1.; 9]), Err(Error::WrongType { .. })));
    assert!(matches!(arena.set_named(&scene, "normal", &[1.; 12]), Err(Error::WrongType { .. })));
    assert!(matches!(arena.set_named(&scene, "skew", &Vec4::ONE), Err(Error::WrongType { .. })));
    assert_eq!(arena.flush().unwrap().uploaded_bytes, 0);
    assert_eq!(arena.bytes(&scene).unwrap(), [0; 160]);
}

#[test]
fn records_bind_and_end_like_handles() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let lamp = schema("Lamp");
    let [first, second] = [(); 2].map(|()| arena.insert_record(&lamp).unwrap());
    assert_eq!(HashSet::from([first.clone(), second.clone(), first.clone()]).len(), 2);
    let mut encoder = gpu.encoder();
    arena.flush_into(&mut encoder).unwrap();
    arena.bind(&mut encoder.begin_compute_pass(&Default::default()), 0, &second).unwrap();
    gpu.submit(encoder);

    arena.remove(&first).unwrap();
    assert!(matches!(arena.set_named(&first, "range", &1.), Err(Error::Stale { .. })));
    assert!(matches!(arena.get_named::<f32>(&first, "range"), Err(Error::Stale { .. })));
    assert_eq!(arena.get_named(&second, "range"), Ok(0f32));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a GL driver"]
fn gl_refuses_layouts_that_it_would_misread() {
    let mut arena = Driver::Gl.open().arena();
    let mut insert = |members| {
        let schema =
            Schema::from_wgsl(&format!("struct S {{ a: f32 }} struct U {{ {members} }}"), "U");
        arena.insert_record(&schema.unwrap()).map(drop).map_err(|error| error.to_string())
    };
    assert!(
        insert("skew: mat2x2f")
            .unwrap_err()
            .contains("16 bytes at offset 0, but wgpu's GL backend reads 32 at 0")
    );
    assert!(insert("@size(16) a: f32, b: f32").unwrap_err().contains("`b`"));
    assert_eq!(insert("a: f32, @align(16) s: S, @align(16) b: f32"), Ok(()));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a GL driver"]
fn an_arena_moves_to_gl_only_without_records_that_it_would_misread() {
    let (mut arena, gl) = (Gpu::noop().arena(), Driver::Gl.open());
    let skewed = Schema::from_wgsl("struct U { skew: mat2x2f }", "U").unwrap();
    arena.insert_record(&schema("Lamp")).unwrap();
    let kept = arena.insert_record(&skewed).unwrap();
    for _ in 0..20 {
        let brief = arena.insert_record(&skewed).unwrap();
        arena.remove(&brief).unwrap();
    }

    let error = arena.rebuild(&gl.device, &gl.queue).unwrap_err();
    assert!(error.to_string().contains("`skew` (mat2x2f) 16 bytes"), "{error}");
    assert_eq!(arena.epoch(), 0);
    arena.remove(&kept).unwrap();
    assert_eq!(arena.rebuild(&gl.device, &gl.queue), Ok(()));
}

#[test]
fn a_mutable_reference_to_a_record_serves_call_after_call() {
    let mut arena = Gpu::noop().arena();
    let scene = &mut arena.insert_record(&schema("scene")).unwrap();
    arena.set_named(scene, "count", &3_u32).unwrap();
    assert_eq!(arena.get_named(scene, "count"), Ok(3_u32));
    *scene = arena.migrate(scene, &schema("scene")).unwrap();
    assert_eq!(arena.get_named(scene, "count"), Ok(3_u32));
}
