//! What an editor needs: values of any type, typed handles by name, and reloaded shaders.

use glam::{IVec2, Mat2, Mat3, Vec2, Vec3, Vec4};
use uniform_arena::reflect::Dynamic::{self, Bool, Float, Int, List, Struct, Uint};
use uniform_arena::reflect::{Record, Schema};
use uniform_arena::{Error, Handle, Uniform, Unpack};

use crate::support::Gpu;

fn schema(members: &str) -> Schema {
    let source = format!(
        "enable f16, wgpu_f64; struct Lamp {{ color: vec3f, range: f32 }} struct U {{ {members} }}"
    );
    Schema::from_wgsl(&source, "U").unwrap()
}

fn members<const N: usize>(members: [(&str, Dynamic); N]) -> Dynamic {
    Struct(members.map(|(name, value)| (name.into(), value)).into())
}

fn floats<const N: usize>(numbers: [f64; N]) -> Dynamic {
    List(numbers.map(Float).into())
}

/// The offsets follow from WGSL's table of sizes and alignments, and the bits from IEEE 754.
#[test]
fn a_dynamic_value_of_every_type_lands_where_wgsl_puts_it() {
    let mut arena = Gpu::noop().arena();
    let all = "a: i32, b: u32, c: vec2h, d: f64, e: i64, f: u64, g: mat2x2f, h: array<Lamp, 1>";
    let record = arena.insert_record(&schema(all)).unwrap();
    let value = members([
        ("a", Int(-2)),
        ("b", Uint(u32::MAX.into())),
        ("c", floats([1., -2.])),
        ("d", Float(1.)),
        ("e", Int(i64::MIN)),
        ("f", Uint(u64::MAX - 1)),
        ("g", List(vec![floats([1., 0.]), floats([0., 2.])])),
        ("h", List(vec![members([("color", floats([0., 1., 0.])), ("range", Float(2.))])])),
    ]);
    arena.set_named(&record, "", &value).unwrap();

    let (one, two) = (0x3f80_0000, 0x4000_0000);
    let expected: [[u32; 4]; 5] = [
        [!1, !0, 0xc000_3c00, 0],
        [0, 0x3ff0_0000, 0, 1 << 31],
        [!1, !0, one, 0],
        [0, two, 0, 0],
        [0, one, 0, two],
    ];
    assert_eq!(arena.bytes(&record).unwrap(), bytemuck::bytes_of(&expected));
    assert_eq!(arena.get_named(&record, ""), Ok(value));

    let range = record.schema().path("h[0]").unwrap();
    arena.set_named(&record, &range, &members([("range", Int(3))])).unwrap();
    assert_eq!(arena.get_named(&record, "h[0].range"), Ok(3f32));
    assert_eq!(arena.get_named(&record, "h[0].color"), Ok(Vec3::Y));
}

#[test]
fn a_dynamic_value_that_does_not_fit_says_where_and_writes_nothing() {
    let mut arena = Gpu::noop().arena();
    let record = arena.insert_record(&schema("n: u32, h: f16, lamps: array<Lamp, 1>")).unwrap();
    arena.flush().unwrap();
    let lamps = |name, value| List(vec![members([("range", Float(1.)), (name, value)])]);
    for (path, value, message) in [
        ("n", Int(-1), "cannot set `n`: it is u32, and got `Int(-1)`"),
        ("n", Uint(1 << 32), "got `Uint(4294967296)`"),
        ("n", Float(1.), "got `Float(1.0)`"),
        ("h", Float(7e4), "it is f16, and got `Float(70000.0)`"),
        ("h", Bool(true), "got `Bool(true)`"),
        ("lamps", members([]), "it is array<Lamp, 1>, and got a struct"),
        (
            "lamps",
            lamps("color", floats([1.; 4])),
            "`lamps[0].color`: it is vec3f, and got a list of 4",
        ),
        ("lamps", lamps("color", floats([1., 1e39, 1.])), "`lamps[0].color[1]`: it is f32"),
        ("lamps", lamps("colour", Int(0)), "`Lamp` has no `colour`; the nearest names are `color`"),
    ] {
        let error = arena.set_named(&record, path, &value).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(arena.bytes(&record).unwrap(), [0; 32]);
    assert_eq!(arena.flush().unwrap().uploaded_bytes, 0);
}

#[test]
fn a_suffix_is_suggested_only_where_it_could_be_the_cure() {
    let mut arena = Gpu::noop().arena();
    let record = arena.insert_record(&schema("n: u32, size: vec2f")).unwrap();
    let suggests = |result: Result<(), Error>| result.unwrap_err().to_string().contains("1_u32");
    assert!(suggests(arena.set_named(&record, "n", &1)));
    assert!(suggests(arena.set_named(&record, "size", &[1, 2])));
    assert!(!suggests(arena.set_named(&record, "size", &1)));
    assert!(!suggests(arena.set_named(&record, "size", &IVec2::ONE)));
    assert!(!suggests(arena.set_named(&record, "size", &Vec3::ONE)));
    assert!(!suggests(arena.set_named(&record, "size.x", &1_u32)));
    assert!(!suggests(arena.get_named::<i32>(&record, "n").map(drop)));
}

#[derive(Uniform, Unpack, Debug, Default, PartialEq)]
struct Brush {
    on: bool,
    #[uniform(array)]
    radii: [f32; 2],
    path: [Vec2; 2],
    #[uniform(columns)]
    skew: Mat2,
    #[uniform(rename = "normal")]
    basis: Mat3,
}

#[test]
fn a_typed_value_is_set_by_name_at_its_std140_strides() {
    let mut arena = Gpu::noop().arena();
    let handle = arena.insert(&Brush::default()).unwrap();
    let (record, skew) = (Record::from(handle), Mat2::from_cols_array(&[1., 2., 3., 4.]));
    arena.set_named(&record, "on", &true).unwrap();
    arena.set_named(&record, "radii", &[5., 6.]).unwrap();
    arena.set_named(&record, "path", &[Vec2::X, Vec2::Y]).unwrap();
    arena.set_named(&record, "skew", &skew).unwrap();
    arena.set_named(&record, "normal[2].z", &Int(7)).unwrap();

    let basis = Mat3::from_diagonal(Vec3::new(1., 1., 7.));
    let expected = Brush { on: true, radii: [5., 6.], path: [Vec2::X, Vec2::Y], skew, basis };
    let packed = arena.insert(&expected).unwrap();
    assert_eq!(arena.bytes(handle), arena.bytes(packed));
    assert_eq!(arena.get_named(&record, "on"), Ok(Bool(true)));
    assert_eq!(arena.get_named(&record, "radii"), Ok([5f32, 6.]));
    assert_eq!(arena.get_named(&record, "skew"), Ok(skew));
    assert!(matches!(arena.set_named(&record, "skew", &[1.; 4]), Err(Error::WrongType { .. })));
    arena.remove(handle).unwrap();
    assert!(!arena.contains(&record));
}

#[test]
fn names_past_a_prefix_read_zeros_and_cannot_be_set() {
    let mut arena = Gpu::noop().arena();
    let short: Handle<[Vec4; 64]> = arena.insert_prefix(&[Vec4::ONE]).unwrap();
    let record = Record::from(short);
    assert_eq!(arena.get_named(&record, "[63]"), Ok(Vec4::ZERO));
    assert!(arena.set_named(&record, "[63]", &Vec4::ONE).is_err());
}

#[test]
fn migration_carries_by_name_and_type_and_zeroes_the_rest() {
    let mut arena = Gpu::noop().arena();
    let before = "gone: f32, moved: f32, retyped: u32, widened: vec2f, turn: mat2x2f, \
                  longer: array<Lamp, 1>, shorter: array<vec4f, 3>";
    let after = "shorter: array<vec4f, 2>, longer: array<Lamp, 2>, widened: vec3f, \
                 retyped: f32, turn: mat2x2f, added: f32, moved: f32";
    let old = arena.insert_record(&schema(before)).unwrap();
    arena.set_named(&old, "gone", &1.).unwrap();
    arena.set_named(&old, "moved", &2.).unwrap();
    arena.set_named(&old, "retyped", &3_u32).unwrap();
    arena.set_named(&old, "widened", &[4., 4.]).unwrap();
    arena.set_named(&old, "turn", &[5., 6., 7., 8.]).unwrap();
    arena.set_named(&old, "longer[0].range", &9.).unwrap();
    arena.set_named(&old, "shorter", &[[10.; 4], [11.; 4], [12.; 4]]).unwrap();
    let untouched = arena.bytes(&old).unwrap().to_vec();

    let new = arena.migrate(&old, &schema(after)).unwrap();
    let expected: [[f32; 4]; 7] = [
        [10.; 4],
        [11.; 4],
        [0., 0., 0., 9.],
        [0.; 4],
        [0.; 4],
        [5., 6., 7., 8.],
        [0., 2., 0., 0.],
    ];
    assert_eq!(arena.bytes(&new).unwrap(), bytemuck::bytes_of(&expected));
    assert_eq!(arena.bytes(&old).unwrap(), untouched);

    arena.remove(&old).unwrap();
    assert!(matches!(arena.migrate(&old, &schema(after)), Err(Error::Stale { .. })));
    assert_eq!(arena.len(), 1);
}

#[test]
fn a_typed_value_migrates_with_what_a_writer_set_and_reaches_the_gpu() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let handle = arena.insert(&Brush::default()).unwrap();
    arena.writer().set(handle, &Brush { on: true, ..Brush::default() }).unwrap();
    let new = arena.migrate(&handle, &schema("skew: mat2x2f, on: u32")).unwrap();
    arena.flush().unwrap();
    let sent = &gpu.read(arena.buffer())[arena.offset(&new).unwrap() as usize..][..20];
    assert_eq!(sent, bytemuck::bytes_of(&[1f32.to_bits(), 0, 0, 1f32.to_bits(), 1]));
}
