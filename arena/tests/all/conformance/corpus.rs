//! The derived structs that shaders are asked to read.

use std::rc::Rc;
use std::sync::Arc;

use glam::*;
use half::f16;
use uniform_arena::{Id, Uniform, Unpack};

use super::Case;
use super::sample::{Probe, Sample};
use super::wrappers::*;

/// Derives each struct, and lists them in `cases()`.
macro_rules! structs {
    ($($name:ident { $($field:ident: $(#[$form:ident])? $ty:ty),+ $(,)? })+) => {
        $(
            #[derive(Uniform, Unpack, PartialEq)]
            pub struct $name { $($(#[uniform($form)])? $field: $ty),+ }

            impl Sample for $name {
                fn sample(probe: &mut Probe, place: &str, _: &str) -> Self {
                    Self { $($field: Sample::sample(
                        probe,
                        &format!("{place}.{}", stringify!($field)),
                        stringify!($($form)?),
                    )),+ }
                }
            }
        )+

        pub fn cases() -> Vec<Case> {
            vec![$(Case::of::<$name>()),+]
        }
    };
}

/// A struct for each ordered pair of fields, so that every kind of gap occurs.
macro_rules! pairs {
    ($($module:ident, $name:ident: $field:tt;)+) => {
        pairs!(@rows [$($name $field)+] $($module $field)+);
    };
    (@rows $seconds:tt $($module:ident $first:tt)+) => {
        $(mod $module {
            use super::*;
            pairs!(@row $first $seconds);
        })+

        fn pairs() -> Vec<Vec<Case>> {
            vec![$($module::cases()),+]
        }
    };
    (@row $first:tt [$($name:ident $second:tt)+]) => {
        pairs!(@flatten $($name $first $second)+);
    };
    (@flatten $($name:ident ($($first:tt)+) ($($second:tt)+))+) => {
        structs!($($name { a: $($first)+, b: $($second)+, last: i32 })+);
    };
}

pairs! {
    after_scalar, ThenScalar: (f32);
    after_vec2, ThenVec2: (Vec2);
    after_vec3, ThenVec3: (Vec3);
    after_bvec3, ThenBVec3: (BVec3);
    after_mat3, ThenMat3: (Mat3);
    after_mat2, ThenMat2: (#[columns] Mat2);
    after_array, ThenArray: (#[array] [u32; 3]);
    after_packed, ThenPacked: (#[packed] [f32; 5]);
    after_small, ThenSmall: (Small);
    after_structs, ThenStructs: ([Odd; 2]);
}

structs! {
    Small { x: f32 }
    Odd { pan: Vec2, on: bool, id: u32, gain: f32 }
    Lamp { position: Vec3, range: f32 }
    Frame { normal: Mat3, weights: #[array] [f32; 3], lamp: Lamp, pan: Vec2 }
    Floats { a: Vec3A, b: f32, c: Quat, d: Vec2, e: Vec4 }
    Integers { a: IVec2, b: UVec3, c: IVec3, d: u32, e: UVec2, f: IVec4, g: UVec4 }
    Bools { a: bool, b: BVec2, c: BVec3A, d: bool, e: BVec4, f: BVec4A, g: #[vector] [bool; 2] }
    Matrices { a: Mat3A, b: f32, c: Mat4, d: Affine3A, e: f32, f: Affine3 }
    TwoRows { a: #[packed] Mat2, b: f32, c: #[columns] Affine2, d: #[columns] [f32; 4] }
    PlainTwoRows { a: #[columns] [[f32; 2]; 2], b: #[columns] [[f32; 2]; 3], c: #[columns] [[f32; 2]; 4] }
    ThreeRows { a: #[matrix] [[f32; 3]; 2], b: #[matrix] [[f32; 3]; 3], c: #[matrix] [[f32; 3]; 4] }
    FourRows { a: #[matrix] [[f32; 4]; 2], b: #[matrix] [[f32; 4]; 3], c: #[matrix] [[f32; 4]; 4] }
    FlatMatrices { a: #[matrix] [f32; 9], b: f32, c: #[matrix] [f32; 16], d: #[matrix] [[f32; 9]; 2] }
    PlainVectors { a: #[vector] [f32; 3], b: #[vector] [i32; 2], c: #[vector] [[u32; 3]; 2], d: f32 }
    VectorArrays { a: [Vec2; 3], b: f32, c: [Vec3; 2], d: f32, e: [IVec4; 1], f: [BVec2; 2] }
    MatrixArrays { a: [Mat3; 2], b: #[columns] [Mat2; 2], c: #[packed] [Mat2; 3], d: [Affine3A; 1] }
    Grids { a: [[Vec2; 2]; 3], b: #[array] [[[i32; 2]; 1]; 2], c: [[Small; 2]; 2], d: #[packed] [[u32; 6]; 2] }
    PackedLengths { a: #[packed] [f32; 1], b: f32, c: #[packed] [i32; 4], d: #[packed] [bool; 9] }
    Deep { a: f32, b: [Frame; 2], c: Pair<Pair<Small>>, d: f32 }
    Enums { a: Mode, b: #[array] [Mode; 3], c: Vec3, d: Mode }
    Generic { a: Pair<f32>, b: Pair<Vec2>, c: Pair<[Vec3; 2]>, d: bool }
    MintVectors { a: mint::Point2<f32>, b: mint::Vector3<f32>, c: mint::Vector4<i32>, d: mint::Quaternion<f32> }
    MintMatrices { a: mint::ColumnMatrix3x2<f32>, b: mint::RowMatrix4x3<f32>, c: #[columns] mint::ColumnMatrix2x4<f32> }
    Foreign { a: #[mint] ForeignVector, b: f32, c: #[mint] [[ForeignVector; 2]; 2] }
    Newtypes { a: f32, b: Bits, c: f32, d: Tint, e: Bits, f: #[array] [Bits; 2], g: [Tint; 2], h: Clear<Vec2>, i: Clear<Small> }
    Narrow { a: #[packed] [u8; 4], b: #[packed] [u16; 2], c: #[packed] [i8; 3], d: #[packed] [i16; 4], e: f32 }
    NarrowRows { a: #[packed] [u16; 5], b: f32, c: #[packed] [u8; 16], d: #[packed] [u8; 35], e: f32 }
    Boxes { a: Box<f32>, b: Box<Vec2>, c: #[packed] Box<[f32; 6]>, d: [Box<Small>; 2], e: #[vector] [Box<[u32; 3]>; 2], f: Box<[Mat3; 2]> }
    Shared { a: Rc<f32>, b: Arc<Vec3>, c: #[vector] Rc<[i32; 2]>, d: [Arc<Lamp>; 2] }
    OlderVectors { a: glam_030::Vec3, b: f32, c: glam_031::Vec3, d: glam_032::Vec3, e: [glam_033::Vec3; 2] }
    OlderMatrices { a: glam_030::Mat3, b: f32, c: glam_031::Mat3, d: glam_032::Mat3, e: [glam_033::Mat3; 2] }
    Rows { a: f32, b: #[rows] Affine3A, c: f32, d: #[rows] Affine3, e: #[rows] [Affine3A; 2], f: #[rows] Mat4 }
    PlainRows { a: #[rows] [[f32; 3]; 4], b: #[rows] mint::ColumnMatrix3x4<f32>, c: #[rows] mint::RowMatrix3x4<f32> }
    Ids { a: f32, b: #[id] Id<u8>, c: #[id] Option<Id<u8>>, d: #[id] [Id<u8>; 2], e: #[id] [Option<Id<u8>>; 2], f: f32 }
    Lamps { ambient: Vec3, count: #[count] u32, lamps: #[prefix] [Lamp; 3] }
    FlagSets { a: #[bitflags] Sides, b: f32, c: Layers, d: #[bitflags] [Sides; 2], e: #[array] [Layers; 2] }
}

mod with_f16 {
    use super::*;

    structs! {
        Half { x: f16 }
        Halves { a: f16, b: f32, c: #[vector] [f16; 3], d: f16, e: #[vector] [f16; 2] }
        NestedHalves { a: f16, b: Half, c: [Half; 2], d: #[array] [f16; 3], e: #[vector] [f16; 4] }
        HalfThenPair { a: f16, b: #[vector] [f16; 2], c: f16, d: #[vector] [f16; 3], e: #[vector] [f16; 2] }
        HalfThenWords { a: f16, b: Vec2, c: Vec3, d: f16, e: Mat3, f: #[vector] [f16; 3], g: u32, h: f16 }
        HalfGrids { a: #[vector] [[f16; 3]; 2], b: f16, c: #[array] [[f16; 2]; 3] }
    }
}

/// Derived structs, in groups whose names do not clash.
pub fn derived() -> Vec<Vec<Case>> {
    let mut groups = pairs();
    groups.push(cases());
    groups.push(vec![Case::one_way::<Converted>()]);
    groups
}

pub fn bare() -> Vec<Case> {
    vec![
        Case::of::<Vec2>(),
        Case::of::<Vec3>(),
        Case::of::<Vec4>(),
        Case::of::<Mat3>(),
        Case::of::<Mat4>(),
        Case::of::<[Vec2; 3]>(),
        Case::of::<[Odd; 3]>(),
        Case::of::<glam_030::Mat3>(),
        Case::of::<glam_031::Vec3>(),
        Case::of::<glam_032::Mat3>(),
        Case::of::<glam_033::Vec3>(),
        Case::of::<Tint>(),
        Case::of::<Box<Lamp>>(),
        Case::of::<[[Vec4; 3]; 2]>(),
    ]
}

pub use with_f16::cases as halves;

#[derive(Uniform, Unpack, PartialEq)]
#[uniform(rename = "Pair_{T}")]
pub struct Pair<T>(T, T);

impl<T: Sample> Sample for Pair<T> {
    fn sample(probe: &mut Probe, place: &str, _: &str) -> Self {
        let mut field = |name| T::sample(probe, &format!("{place}.{name}"), "");
        Self(field("_0"), field("_1"))
    }
}

#[derive(Uniform, Unpack, PartialEq)]
pub enum Mode {
    Wire = 40,
    Solid,
}

impl Sample for Mode {
    const IS_SCALAR: bool = true;

    fn sample(probe: &mut Probe, place: &str, _: &str) -> Self {
        let (mode, number) =
            if probe.reads.len().is_multiple_of(2) { (Self::Wire, 40) } else { (Self::Solid, 41) };
        probe.expect("u32", place, number);
        mode
    }
}

/// Stands for another math library's vector.
#[derive(Clone, PartialEq)]
struct ForeignVector([f32; 3]);

impl mint::IntoMint for ForeignVector {
    type MintType = mint::Vector3<f32>;
}

impl From<ForeignVector> for mint::Vector3<f32> {
    fn from(vector: ForeignVector) -> Self {
        vector.0.into()
    }
}

impl From<mint::Vector3<f32>> for ForeignVector {
    fn from(vector: mint::Vector3<f32>) -> Self {
        Self(vector.into())
    }
}

impl Sample for ForeignVector {
    fn sample(probe: &mut Probe, place: &str, _: &str) -> Self {
        Self(Sample::sample(probe, place, ""))
    }
}
