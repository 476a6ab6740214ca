//! Values in which every scalar differs, each with the WGSL that should read it.
//!
//! Nothing here knows an offset: the expressions follow the derive's documentation.

use std::array;
use std::rc::Rc;
use std::sync::Arc;

use glam::*;
use uniform_arena::{Id, Pool, Uniform};

/// Numbers the scalars of one value.
#[derive(Default)]
pub struct Probe {
    /// A WGSL expression of type `u32`, and what it should give.
    pub reads: Vec<(String, u32)>,
}

impl Probe {
    fn number(&self) -> u16 {
        self.reads.len() as u16 + 1
    }

    pub fn expect(&mut self, wgsl_type: &str, place: &str, bits: u32) {
        self.reads.push((format!("from_{wgsl_type}({place})"), bits));
    }
}

pub trait Sample {
    const IS_SCALAR: bool = false;

    /// A value for the shader's `place`. `form` is the field's attribute, if it has one.
    fn sample(probe: &mut Probe, place: &str, form: &str) -> Self;
}

macro_rules! scalars {
    ($($ty:ty, $wgsl:literal, $value:expr, $bits:expr;)+) => {$(
        impl Sample for $ty {
            const IS_SCALAR: bool = true;

            fn sample(probe: &mut Probe, place: &str, _: &str) -> Self {
                let value: Self = $value(probe.number());
                probe.expect($wgsl, place, $bits(value));
                value
            }
        }
    )+};
}
scalars! {
    f32, "f32", |n| f32::from(n) + 0.25, f32::to_bits;
    i32, "i32", |n| -i32::from(n), i32::cast_unsigned;
    u32, "u32", |n| !u32::from(n), u32::from;
    bool, "u32", |n| n % 3 != 0, u32::from;
    half::f16, "f16", |n| half::f16::from_f32(f32::from(n)), |half| f32::from(half).to_bits();
}

impl<T: Sample, const N: usize> Sample for [T; N] {
    fn sample(probe: &mut Probe, place: &str, form: &str) -> Self {
        array::from_fn(|index| {
            let split = |rows: usize| format!("{place}[{}][{}]", index / rows, index % rows);
            let place = match (T::IS_SCALAR, form, N) {
                (true, "array", _) if size_of::<T>() == 2 => format!("{place}[{index}].value"),
                (false, "vector", _) if align_of::<T>() == 2 => format!("{place}[{index}].value"),
                (true, "array", _) => format!("{place}[{index}].x"),
                (true, "packed", _) => split(4),
                (true, "matrix", 9 | 16) | (true, "columns", 4) => split(N.isqrt()),
                (false, "rows", 4) => return T::sample(probe, &moved(place, index), ""),
                _ => format!("{place}[{index}]"),
            };
            T::sample(probe, &place, form)
        })
    }
}

/// Column `index` of a transform that has `rows`: where it takes that axis, or the origin.
fn moved(place: &str, index: usize) -> String {
    let [x, y, z, w] = array::from_fn(|axis| u8::from(axis == index));
    format!("(vec4f({x}, {y}, {z}, {w}) * {place})")
}

macro_rules! pointers {
    ($($pointer:ident),+) => {$(
        impl<T: Sample> Sample for $pointer<T> {
            fn sample(probe: &mut Probe, place: &str, form: &str) -> Self {
                Self::new(T::sample(probe, place, form))
            }
        }
    )+};
}
pointers!(Box, Rc, Arc);

/// Packed 8-bit and 16-bit integers, each read from its bits of a word.
macro_rules! narrow {
    ($($ty:ty as $unsigned:ty),+) => {$(
        impl<const N: usize> Sample for [$ty; N] {
            fn sample(probe: &mut Probe, place: &str, _: &str) -> Self {
                let bits = <$ty>::BITS as usize;
                array::from_fn(|index| {
                    let (word, shift) = (index * bits / 32, index * bits % 32);
                    let word = match (N * bits).div_ceil(32) {
                        1 => place.into(),
                        2..=4 => format!("{place}[{word}]"),
                        _ => format!("{place}[{}][{}]", word / 4, word % 4),
                    };
                    let number = !probe.number() as $unsigned;
                    let read = format!("({word} >> {shift}u) & {}u", <$unsigned>::MAX);
                    probe.expect("u32", &read, number.into());
                    number as $ty
                })
            }
        }
    )+};
}
narrow!(u8 as u8, i8 as u8, u16 as u16, i16 as u16);

macro_rules! converted {
    ($($($ty:ty),+ = $plain:ty, $convert:expr;)+) => {$($(
        impl Sample for $ty {
            fn sample(probe: &mut Probe, place: &str, form: &str) -> Self {
                $convert(<$plain>::sample(probe, place, if form == "rows" { form } else { "" }))
            }
        }
    )+)+};
}
converted! {
    Vec2, mint::Point2<f32> = [f32; 2], Self::from;
    Vec3, Vec3A, mint::Vector3<f32> = [f32; 3], Self::from;
    Vec4, mint::Quaternion<f32> = [f32; 4], Self::from;
    Quat = [f32; 4], Self::from_array;
    IVec2 = [i32; 2], Self::from;
    IVec3 = [i32; 3], Self::from;
    IVec4, mint::Vector4<i32> = [i32; 4], Self::from;
    UVec2 = [u32; 2], Self::from;
    UVec3 = [u32; 3], Self::from;
    UVec4 = [u32; 4], Self::from;
    BVec2 = [bool; 2], Self::from;
    BVec3, BVec3A = [bool; 3], Self::from;
    BVec4, BVec4A = [bool; 4], Self::from;
    Mat3, Mat3A = [[f32; 3]; 3], |columns| Self::from_cols_array_2d(&columns);
    Affine2 = [[f32; 2]; 3], |columns| Self::from_cols_array_2d(&columns);
    glam_030::Vec3, glam_031::Vec3, glam_032::Vec3, glam_033::Vec3 = [f32; 3], Self::from;
    glam_030::Mat3, glam_031::Mat3, glam_032::Mat3, glam_033::Mat3 =
        [[f32; 3]; 3], |columns| Self::from_cols_array_2d(&columns);
    Affine3, Affine3A = [[f32; 3]; 4], |columns| Self::from_cols_array_2d(&columns);
    mint::ColumnMatrix3x4<f32> = [[f32; 3]; 4], Self::from;
    mint::RowMatrix3x4<f32> = mint::ColumnMatrix3x4<f32>, Self::from;
    mint::ColumnMatrix2x4<f32> = [[f32; 2]; 4], Self::from;
    mint::ColumnMatrix3x2<f32> = [[f32; 3]; 2], Self::from;
    mint::RowMatrix4x3<f32> = [[f32; 4]; 3], |columns: [[f32; 4]; 3]| {
        Self::from(array::from_fn::<_, 4, _>(|row| columns.map(|column| column[row])))
    };
}

impl Sample for Mat2 {
    fn sample(probe: &mut Probe, place: &str, form: &str) -> Self {
        let form = if form == "packed" { "vector" } else { form };
        Self::from_cols_array(&Sample::sample(probe, place, form))
    }
}

impl Sample for Mat4 {
    fn sample(probe: &mut Probe, place: &str, form: &str) -> Self {
        match form {
            "rows" => Affine3A::sample(probe, place, form).into(),
            _ => Self::from_cols_array_2d(&Sample::sample(probe, place, "")),
        }
    }
}

impl Sample for Id<u8> {
    fn sample(probe: &mut Probe, place: &str, _: &str) -> Self {
        #[derive(Uniform)]
        #[uniform(transparent)]
        struct Alone(#[uniform(id)] Id<u8>);

        let pool: Pool<u8> = (0..=probe.number()).map(|_| 0).collect();
        let (id, mut words) = (pool.ids().max().unwrap(), [0_u32; 2]);
        Alone(id).pack(bytemuck::bytes_of_mut(&mut words));
        probe.expect("u32", &format!("{place}.x"), words[0]);
        probe.expect("u32", &format!("{place}.y >> 6u"), id.index());
        id
    }
}

/// The first of an array is `None`.
impl Sample for Option<Id<u8>> {
    fn sample(probe: &mut Probe, place: &str, form: &str) -> Self {
        if place.ends_with("[0]") {
            probe.expect("u32", &format!("{place}.x | {place}.y"), 0);
            return None;
        }
        Some(Id::sample(probe, place, form))
    }
}
