//! The derive's offsets and bytes, against figures from WebGL2 and the std140 rules.

use glam::{Affine2, Affine3, Affine3A, BVec2, Mat2, Mat3, Mat3A, Mat4, Vec2, Vec3, Vec3A};
use uniform_arena::{FieldPath, Uniform, field};

fn offsets<T: Uniform>() -> Vec<u64> {
    T::layout().leaves().map(|leaf| leaf.offset).collect()
}

/// Packs into dirty memory, and checks that nothing past the value is touched.
fn packed<T: Uniform, Word: bytemuck::Pod>(value: &T) -> Vec<Word> {
    let mut bytes = vec![0xcd; T::SIZE + 16];
    value.pack(&mut bytes);
    assert_eq!(bytes.split_off(T::SIZE), [0xcd; 16]);
    assert_eq!(T::layout().extent(), T::EXTENT);
    bytes.chunks(size_of::<Word>()).map(bytemuck::pod_read_unaligned).collect()
}

/// The numbers of a packed value, row by row.
fn rows<T: Uniform>(value: &T) -> Vec<[i8; 4]> {
    packed(value).into_iter().map(|row: [f32; 4]| row.map(|number| number as i8)).collect()
}

#[test]
fn offsets_are_those_that_webgl2_reports() {
    #[derive(Uniform)]
    struct Light(Vec3, f32);
    #[derive(Uniform)]
    struct Frame(Mat3, #[uniform(array)] [f32; 3], Light, Vec2);
    #[derive(Uniform)]
    struct SharedRow(Vec3, f32, Mat4);
    #[derive(Uniform)]
    struct TwoRows(Mat4, Vec3, Vec3);

    assert_eq!((offsets::<Frame>(), Frame::SIZE), (vec![0, 48, 96, 108, 112], 128));
    assert_eq!((offsets::<SharedRow>(), SharedRow::SIZE), (vec![0, 12, 16], 80));
    assert_eq!((offsets::<TwoRows>(), TwoRows::SIZE), (vec![0, 64, 80], 96));
}

#[test]
fn every_kind_of_padding_is_zero() {
    #[derive(Uniform)]
    struct Small(f32);
    #[derive(Uniform)]
    struct Gaps(f32, Vec2, Small, Vec3A, [Vec2; 2], f32);

    let with_hidden_lane = Vec3A::from_vec4(glam::vec4(5., 6., 7., 99.));
    let pairs = [Vec2::splat(8.), Vec2::splat(9.)];
    assert_eq!(
        rows(&Gaps(1., Vec2::new(2., 3.), Small(4.), with_hidden_lane, pairs, 10.)),
        [[1, 0, 2, 3], [4, 0, 0, 0], [5, 6, 7, 0], [8, 8, 0, 0], [9, 9, 0, 0], [10, 0, 0, 0]]
    );
}

#[test]
fn matrices_go_column_by_column() {
    #[derive(Uniform)]
    struct Plain(#[uniform(matrix)] [f32; 9]);
    #[derive(Uniform)]
    struct TwoRows(#[uniform(columns)] Affine2, #[uniform(packed)] Mat2);

    let numbers: [f32; 12] = std::array::from_fn(|index| index as f32 + 1.);
    let columns = [[1, 2, 3, 0], [4, 5, 6, 0], [7, 8, 9, 0], [10, 11, 12, 0]];
    assert_eq!(rows(&Mat3::from_cols_slice(&numbers)), columns[..3]);
    assert_eq!(rows(&Mat3A::from_cols_slice(&numbers)), columns[..3]);
    assert_eq!(rows(&Plain(numbers[..9].try_into().unwrap())), columns[..3]);
    assert_eq!(rows(&Affine3::from_cols_array(&numbers)), columns);
    let mut affine = Affine3A::from_cols_array(&numbers);
    affine.translation = Vec3A::from_vec4(affine.translation.extend(99.));
    assert_eq!(rows(&affine), columns);
    assert_eq!(
        rows(&TwoRows(Affine2::from_cols_slice(&numbers), Mat2::from_cols_slice(&numbers))),
        [[1, 2, 0, 0], [3, 4, 0, 0], [5, 6, 0, 0], [1, 2, 3, 4]]
    );
}

#[test]
fn attributes_see_through_aliases_and_outer_arrays() {
    type Triple = [f32; 3];
    #[derive(Uniform)]
    struct Forms(
        #[uniform(vector)] [Triple; 1],
        #[uniform(array)] Triple,
        #[uniform(packed)] [[f32; 5]; 1],
    );

    assert_eq!(
        rows(&Forms([[1., 2., 3.]], [4., 5., 6.], [[7., 8., 9., 10., 11.]])),
        [[1, 2, 3, 0], [4, 0, 0, 0], [5, 0, 0, 0], [6, 0, 0, 0], [7, 8, 9, 10], [11, 0, 0, 0]]
    );
}

#[test]
fn into_converts_a_field_or_each_of_its_elements() {
    /// Has `Into` and no `IntoMint`, like the types of nalgebra and cgmath.
    #[derive(Clone)]
    struct Foreign(f32);
    impl From<Foreign> for mint::Vector3<f32> {
        fn from(Foreign(number): Foreign) -> Self {
            [number; 3].into()
        }
    }
    impl From<Foreign> for [[f32; 2]; 2] {
        fn from(Foreign(number): Foreign) -> Self {
            [[number, 0.], [0., number]]
        }
    }
    #[derive(Uniform)]
    struct Converted(
        #[uniform(into = mint::Vector3<f32>)] Foreign,
        #[uniform(into = "f32")] u8,
        #[uniform(into = mint::Vector3<f32>)] [Foreign; 2],
        #[uniform(into = [[f32; 2]; 2], columns)] Foreign,
    );

    assert_eq!(
        rows(&Converted(Foreign(1.), 2, [Foreign(3.), Foreign(4.)], Foreign(5.))),
        [[1, 1, 1, 2], [3, 3, 3, 0], [4, 4, 4, 0], [5, 0, 0, 0], [0, 5, 0, 0]]
    );

    let mut arena = crate::support::Gpu::noop().arena();
    let zeros = Converted(Foreign(0.), 0, [Foreign(0.), Foreign(0.)], Foreign(0.));
    let handle = arena.insert(&zeros).unwrap();
    let path: FieldPath<Converted, Foreign> = field!(Converted, 2[1]);
    arena.set_field(handle, path, &Foreign(7.)).unwrap();
    let expected = [&[0; 32][..], bytemuck::bytes_of(&[7f32; 3]), &[0; 36]].concat();
    assert_eq!(arena.bytes(handle).unwrap(), expected);
}

#[test]
fn bools_and_enums_are_u32() {
    #[derive(Uniform)]
    #[repr(u32)]
    enum Mode {
        First,
        Far = 7,
        Next,
        Last = u32::MAX,
    }
    #[derive(Uniform)]
    struct Flags(bool, Mode, BVec2, #[uniform(array)] [Mode; 2], Mode);

    let flags =
        Flags(true, Mode::Far, BVec2::new(false, true), [Mode::Next, Mode::First], Mode::Last);
    assert_eq!(packed::<_, [u32; 4]>(&flags), [[1, 7, 0, 1], [8, 0, 0, 0], [0; 4], [!0, 0, 0, 0]]);
}

#[test]
fn generic_structs_skip_and_rename() {
    #[derive(Uniform)]
    #[uniform(rename = "Rig{N}_{T}")]
    struct Rig<'a, T, Tag, const N: usize = 2>
    where
        T: Copy,
    {
        #[uniform(skip)]
        _tag: &'a Tag,
        r#in: T,
        #[uniform(rename = "bones")]
        joints: [T; N],
    }

    let rig = Rig { _tag: &String::new(), r#in: Vec2::ONE, joints: [Vec2::NEG_ONE] };
    assert_eq!(rows(&rig), [[1, 1, 0, 0], [-1, -1, 0, 0]]);
    let layout = Rig::<[Vec3; 4], ()>::layout();
    assert_eq!(layout.name(), Some("Rig2_Vec3_4"));
    assert_eq!(layout.members().iter().map(|it| &it.name).collect::<Vec<_>>(), ["in", "bones"]);
}

#[test]
fn the_derive_works_through_a_re_export_and_inside_a_macro() {
    mod engine {
        pub use uniform_arena as gpu;
    }
    macro_rules! declare {
        ($name:ident, $field:ident: $ty:ty) => {
            #[derive(engine::gpu::Uniform)]
            #[uniform(crate = engine::gpu)]
            struct $name {
                $field: $ty,
            }
        };
    }
    declare!(Fade, out: f32);
    #[derive(Uniform)]
    #[uniform(crate = "engine::gpu")]
    struct Post(Fade);

    assert_eq!(rows(&Post(Fade { out: 3. })), [[3, 0, 0, 0]]);
}

#[test]
fn a_newtype_is_a_struct_unless_it_is_transparent() {
    #[derive(Uniform)]
    struct Nested(u32);
    #[derive(Uniform)]
    #[uniform(transparent)]
    struct Bits {
        #[uniform(skip)]
        _label: (),
        bits: u32,
    }
    #[derive(Uniform)]
    struct Between<T>(f32, T, f32);

    assert_eq!((offsets::<Between<Nested>>(), Between::<Nested>::SIZE), (vec![0, 16, 32], 48));
    let between = Between(0., Bits { _label: (), bits: 7 }, 0.);
    assert_eq!(packed::<_, u32>(&between), [0, 7, 0, 0]);
    assert_eq!(offsets::<Between<Bits>>(), [0, 4, 8]);
}

#[test]
fn narrow_integers_start_in_the_lowest_bits() {
    #[derive(Uniform)]
    struct Narrow(
        #[uniform(packed)] [u8; 4],
        #[uniform(packed)] [u16; 2],
        #[uniform(packed)] [i8; 3],
        #[uniform(packed)] [[u8; 4]; 1],
    );

    let words = packed::<_, u32>(&Narrow([1, 2, 3, 4], [5, 6], [-1, 0, 7], [[8, 0, 0, 9]]));
    assert_eq!(words, [0x0403_0201, 0x0006_0005, 0x0007_00ff, 0, 0x0900_0008, 0, 0, 0]);
}

#[test]
fn with_takes_the_whole_field_in_generic_and_private_types() {
    struct Private(f32);
    #[derive(Uniform)]
    #[uniform(transparent)]
    struct Target(f32);
    #[derive(Uniform)]
    pub struct Curve<'a, T: Copy + Into<f32>, const N: usize> {
        #[uniform(with = Self::floats, into = [f32; N], packed)]
        points: &'a [T; N],
        #[uniform(with = count, into = f32)]
        names: Vec<&'a str>,
        #[uniform(with = "unwrapped", into = "Target")]
        private: Private,
    }
    impl<T: Copy + Into<f32>, const N: usize> Curve<'_, T, N> {
        fn floats(points: &[T; N]) -> [f32; N] {
            points.map(T::into)
        }
    }
    fn count(names: &[&str]) -> f32 {
        names.len() as f32
    }
    fn unwrapped(private: &Private) -> Target {
        Target(private.0)
    }

    let curve = Curve { points: &[1_u8, 2, 3], names: vec!["a"; 4], private: Private(5.) };
    assert_eq!(rows(&curve), [[1, 2, 3, 0], [4, 5, 0, 0]]);

    let mut arena = crate::support::Gpu::noop().arena();
    let handle = arena.insert(&curve).unwrap();
    arena.set_field(handle, field!(Curve<u8, 3>, names), &vec!["b"; 6]).unwrap();
    assert_eq!(arena.bytes(handle).unwrap()[16..20], 6f32.to_le_bytes());
}

#[test]
fn a_path_goes_through_pointers_and_newtypes() {
    #[derive(Uniform)]
    #[uniform(transparent)]
    struct Pairs(std::sync::Arc<[Vec2; 2]>);
    #[derive(Uniform)]
    struct Inner {
        first: f32,
        pairs: Pairs,
    }
    #[derive(Uniform)]
    struct Outer<'a> {
        inner: &'a Inner,
        #[uniform(packed)]
        weights: Box<[f32; 3]>,
    }

    let inner = Inner { first: 1., pairs: Pairs([Vec2::ZERO; 2].into()) };
    let mut arena = crate::support::Gpu::noop().arena();
    let handle = arena.insert(&Outer { inner: &inner, weights: Box::default() }).unwrap();
    arena.set_field(handle, field!(Outer, inner.pairs.0[1]), &Vec2::splat(2.)).unwrap();
    arena.set_field(handle, field!(Outer, weights[2]), &3.).unwrap();
    let expected: [[f32; 4]; 4] = [[1., 0., 0., 0.], [0.; 4], [2., 2., 0., 0.], [0., 0., 3., 0.]];
    assert_eq!(arena.bytes(handle).unwrap(), bytemuck::bytes_of(&expected));
}
