//! Older versions of glam, and encase's types.

use uniform_arena::layout::Layout;
use uniform_arena::reflect::Record;
use uniform_arena::{Uniform, Unpack};

use crate::support::Gpu;

/// Packs into dirty memory, and checks that the value comes back.
fn packed<T: Unpack + PartialEq>(value: &T) -> Vec<u8> {
    let mut bytes = vec![0xcd; T::SIZE];
    value.pack(&mut bytes);
    assert!(T::unpack(&bytes).unwrap() == *value);
    bytes
}

/// The layout and the bytes of a struct of one version's types.
macro_rules! every_type {
    ($glam:ident) => {{
        use $glam::*;

        #[derive(Uniform, Unpack, PartialEq)]
        struct All {
            floats: Four<Vec2, Vec3, Vec3A, Vec4>,
            signed: Four<IVec2, IVec3, IVec4, Quat>,
            unsigned: Four<UVec2, UVec3, UVec4, BVec2>,
            bools: Four<BVec3, BVec3A, BVec4, BVec4A>,
            matrices: Four<Mat3, Mat3A, [Mat4; 2], Affine3A>,
            #[uniform(columns)]
            skew: Mat2,
            #[uniform(packed)]
            dense: Mat2,
            #[uniform(columns)]
            flat: Affine2,
        }

        let n: [f32; 17] = std::array::from_fn(|index| index as f32 + 1.);
        let (v, on) = (Vec4::from_slice(&n), [true, false, true]);
        let (i, u) = (-v.as_ivec4(), v.as_uvec4());
        let all = All {
            floats: Four(v.zw(), v.xyz(), v.wzy().into(), v),
            signed: Four(i.zw(), i.xyz(), i, Quat::from_vec4(v)),
            unsigned: Four(u.zw(), u.xyz(), u, BVec2::new(false, true)),
            bools: Four(on.into(), on.into(), [true; 4].into(), [false, true, true, false].into()),
            matrices: Four(
                Mat3::from_cols_slice(&n),
                Mat3A::from_cols_slice(&n),
                [Mat4::from_cols_slice(&n), Mat4::from_cols_slice(&n[1..])],
                Affine3A::from_cols_slice(&n),
            ),
            skew: Mat2::from_cols_slice(&n),
            dense: Mat2::from_cols_slice(&n),
            flat: Affine2::from_cols_slice(&n),
        };

        let mut arena = Gpu::noop().arena();
        let bare = arena.insert(&Mat4::ZERO).unwrap();
        arena.set_named(&Record::from(bare), "[3]", &v).unwrap();
        assert_eq!(arena.get(bare).unwrap().w_axis, v);
        (All::layout(), packed(&all))
    }};
}

#[derive(Uniform, Unpack, PartialEq)]
struct Four<A, B, C, D>(A, B, C, D);

/// Shaders read the current version's types in the conformance tests.
#[test]
fn every_version_of_glam_is_packed_as_the_current_one() {
    let current: (Layout, Vec<u8>) = every_type!(glam);
    assert_eq!(every_type!(glam_030), current);
    assert_eq!(every_type!(glam_031), current);
    assert_eq!(every_type!(glam_032), current);
    assert_eq!(every_type!(glam_033), current);
}

/// These are Bevy's versions. The offsets follow from WGSL's table of sizes and alignments.
#[test]
#[allow(dead_code, reason = "encase's derive writes functions that nothing calls")]
fn a_shader_type_keeps_the_layout_that_encase_gives_it() {
    use glam_033::{UVec2, UVec3};

    #[derive(encase::ShaderType, PartialEq)]
    struct Material {
        id: u32,
        size: UVec2,
        color: UVec3,
        #[shader(align(16))]
        last: u32,
    }

    let material = Material { id: 1, size: UVec2::new(2, 3), color: UVec3::new(4, 5, 6), last: 7 };
    let words: [u32; 12] = [1, 0, 2, 3, 4, 5, 6, 0, 7, 0, 0, 0];
    assert_eq!(packed(&uniform_arena::encase_012::Encased(material)), bytemuck::bytes_of(&words));
}

/// WGSL's arrays of scalars are dense, where std140's would take 16 bytes for each.
#[test]
fn a_shader_type_ends_in_zeros() {
    let grid = uniform_arena::encase_013::Encased([[1_u32, 2, 3], [4, 5, 6]]);
    assert_eq!(packed(&grid), bytemuck::bytes_of(&[1_u32, 2, 3, 4, 5, 6, 0, 0]));
}
