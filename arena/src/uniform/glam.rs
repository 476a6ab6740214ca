//! glam's vectors and matrices.

use glam::{
    Affine2, Affine3, Affine3A, BVec2, BVec3, BVec3A, BVec4, BVec4A, IVec2, IVec3, IVec4, Mat2,
    Mat3, Mat3A, Mat4, Quat, UVec2, UVec3, UVec4, Vec2, Vec3, Vec3A, Vec4,
};

use super::form::{AsColumns, AsPacked, PackAs};
use super::matrix::Matrix;
use super::refused::refuse;
use super::vector::Vector;
use super::{Element, Uniform};

macro_rules! vectors {
    ($scalar:ty: $($ty:ty = $len:literal),+) => {$(
        pack_through!(impl[] Uniform, $ty => Vector<$scalar, $len>, |v| Vector((*v).into()));
        impl Element for $ty {}
    )+};
}
vectors!(f32: Vec2 = 2, Vec3 = 3, Vec3A = 3, Vec4 = 4, Quat = 4);
vectors!(i32: IVec2 = 2, IVec3 = 3, IVec4 = 4);
vectors!(u32: UVec2 = 2, UVec3 = 3, UVec4 = 4);
vectors!(bool: BVec2 = 2, BVec3 = 3, BVec3A = 3, BVec4 = 4, BVec4A = 4);

macro_rules! matrices {
    ($trait:path: $($ty:ty = $columns:literal x $rows:literal),+) => {$(
        pack_through!(
            impl[] $trait, $ty => Matrix<$columns, $rows>,
            |m| Matrix(m.to_cols_array_2d())
        );
    )+};
}
matrices!(Uniform: Mat3 = 3 x 3, Mat3A = 3 x 3, Mat4 = 4 x 4, Affine3 = 4 x 3, Affine3A = 4 x 3);
impl Element for Mat3 {}
impl Element for Mat3A {}
impl Element for Mat4 {}
impl Element for Affine3 {}
impl Element for Affine3A {}

refuse!(ThreeOrFourRows: Mat2, Affine2);
matrices!(PackAs<AsColumns>: Mat2 = 2 x 2, Affine2 = 3 x 2);
pack_through!(impl[] PackAs<AsPacked>, Mat2 => Vector<f32, 4>, |m| Vector(m.to_cols_array()));
