//! Partial updates of typed values.

use glam::{Mat2, Mat4, Vec2, Vec3};
use uniform_arena::{Error, Handle, Uniform, field};

use crate::support::Gpu;

#[derive(Clone, Copy, Default, Uniform)]
struct Lamp {
    color: Vec3,
    range: f32,
}

#[derive(Clone, Copy, Default, Uniform)]
struct Pair<T>(#[uniform(skip)] (), T, T);

#[derive(Clone, Default, Uniform)]
struct Scene {
    lit: bool,
    lamps: [[Lamp; 3]; 2],
    pair: Pair<Vec2>,
    #[uniform(array)]
    spread: [f32; 3],
    #[uniform(packed)]
    dense: [[u32; 6]; 2],
    #[uniform(vector)]
    points: [[f32; 3]; 2],
    #[uniform(columns)]
    skew: Mat2,
}

#[test]
fn setting_a_field_gives_the_bytes_of_setting_the_whole() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let mut scene = Scene::default();
    let (by_part, whole) = (arena.insert(&scene).unwrap(), arena.insert(&scene).unwrap());
    macro_rules! change {
        ($value:expr => $($path:tt)+) => {
            scene.$($path)+ = $value;
            arena.set(whole, &scene).unwrap();
            arena.set_field(by_part, field!(Scene, $($path)+), &$value).unwrap();
            arena.flush().unwrap();
            let sent = &gpu.read(arena.buffer())[arena.offset(by_part).unwrap() as usize..];
            assert_eq!(&sent[..Scene::SIZE], arena.bytes(whole).unwrap(), stringify!($($path)+));
        };
    }

    let last = 2;
    change!(true => lit);
    change!(4.0 => lamps[1][last].range);
    change!(Vec3::ONE => lamps[1][last].color);
    change!([Lamp { color: Vec3::X, range: 2.0 }; 3] => lamps[last - 2]);
    change!(Vec2::ONE => pair.2);
    change!([1.0, 2.0, 3.0] => spread);
    change!(5.0 => spread[1]);
    change!([9; 6] => dense[1]);
    change!(6 => dense[1][4]);
    change!([1.0, 2.0, 3.0] => points[1]);
    change!(Mat2::from_angle(1.0) => skew);
}

#[test]
fn one_joint_of_a_skin_sends_one_joint() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let skin = arena.insert(&[Mat4::ZERO; 256]).unwrap();
    arena.flush().unwrap();
    arena.set_field(skin, field!([Mat4; 256], [200]), &Mat4::IDENTITY).unwrap();
    assert_eq!(arena.flush().unwrap().uploaded_bytes, 64);
    let joint = arena.offset(skin).unwrap() as usize + 200 * 64;
    let identity = Mat4::IDENTITY.to_cols_array();
    assert_eq!(&gpu.read(arena.buffer())[joint..][..64], bytemuck::bytes_of(&identity));
}

#[test]
fn a_bad_index_or_handle_writes_nothing() {
    let mut arena = Gpu::noop().arena();
    let scene = arena.insert(&Scene::default()).unwrap();
    let short: Handle<[Mat4; 256]> = arena.insert_prefix(&[Mat4::ZERO; 30]).unwrap();
    let removed = arena.insert(&Lamp::default()).unwrap();
    arena.remove(removed).unwrap();
    arena.flush().unwrap();

    for index in [3, usize::MAX] {
        let error = arena.set_field(scene, field!(Scene, lamps[0][index].range), &1.0).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("the array holds 3, got index {index}; stay within the array")
        );
    }
    let past_prefix = arena.set_field(short, field!([Mat4; 256], [30]), &Mat4::IDENTITY);
    assert!(matches!(past_prefix, Err(Error::OutOfRange { .. })));
    assert!(matches!(
        arena.set_field(removed, field!(Lamp, range), &1.0),
        Err(Error::Stale { .. })
    ));
    assert_eq!(arena.flush().unwrap().uploaded_bytes, 0);
}
