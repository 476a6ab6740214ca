//! glam's vectors and matrices.

use glam::{
    Affine2, Affine3, Affine3A, BVec2, BVec3, BVec3A, BVec4, BVec4A, IVec2, IVec3, IVec4, Mat2,
    Mat3, Mat3A, Mat4, Quat, UVec2, UVec3, UVec4, Vec2, Vec3, Vec3A, Vec4, Vec4Swizzles,
};

use super::form::{AsColumns, AsPacked, PackAs};
use super::matrix::Matrix;
use super::vector::Vector;
use super::{Element, Uniform};
use crate::layout::{Extent, Layout};

macro_rules! vectors {
    ($scalar:ty: $($ty:ty = $len:literal),+) => {$(
        pack_through!(impl[] Uniform, $ty => Vector<$scalar, $len>, |v| Vector((*v).into()));
        #[diagnostic::do_not_recommend]
        impl Element for $ty {}
    )+};
}
vectors!(f32: Vec2 = 2, Vec3 = 3, Vec3A = 3, Vec4 = 4, Quat = 4);
vectors!(i32: IVec2 = 2, IVec3 = 3, IVec4 = 4);
vectors!(u32: UVec2 = 2, UVec3 = 3, UVec4 = 4);
vectors!(bool: BVec2 = 2, BVec3 = 3, BVec3A = 3, BVec4 = 4, BVec4A = 4);

/// Packs each column with one 16-byte store. Going through plain arrays takes up to three.
macro_rules! matrices {
    ($($ty:ty = $columns:literal x $rows:literal, |$matrix:ident| $padded_columns:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl Uniform for $ty {
            const EXTENT: Extent = <Matrix<$columns, $rows> as Uniform>::EXTENT;

            #[inline]
            fn pack(&self, out: &mut [u8]) {
                let $matrix = self;
                let columns: [Vec4; $columns] = $padded_columns;
                let out = &mut out[..Self::SIZE];
                for (index, column) in columns.iter().enumerate() {
                    out[16 * index..][..16].copy_from_slice(bytemuck::bytes_of(&column.to_array()));
                }
            }

            fn layout() -> Layout {
                <Matrix<$columns, $rows> as Uniform>::layout()
            }
        }

        #[diagnostic::do_not_recommend]
        impl Element for $ty {}
    )+};
}
matrices! {
    Mat4 = 4 x 4, |m| [m.x_axis, m.y_axis, m.z_axis, m.w_axis];
    Mat3 = 3 x 3, |m| padded_columns(m);
    Mat3A = 3 x 3, |m| [m.x_axis.extend(0.0), m.y_axis.extend(0.0), m.z_axis.extend(0.0)];
    Affine3A = 4 x 3, |m| [m.x_axis, m.y_axis, m.z_axis, m.w_axis].map(|axis| axis.extend(0.0));
    Affine3 = 4 x 3, |m| {
        let [x, y, z] = padded_columns(&m.matrix3);
        [x, y, z, m.translation.extend(0.0)]
    };
}

/// Loads four floats at a time. The last load starts one early, to stay within the matrix.
#[inline]
fn padded_columns(matrix: &Mat3) -> [Vec4; 3] {
    let floats: &[f32; 9] = matrix.as_ref();
    let load = |start: usize| Vec4::from_slice(&floats[start..]);
    let without_w = |row| Vec4::select(Vec4::W.cmpeq(Vec4::ZERO), row, Vec4::ZERO);
    [without_w(load(0)), without_w(load(3)), without_w(load(5).yzwx())]
}

pack_through!(impl[] PackAs<AsColumns>, Mat2 => Matrix<2, 2>, |m| Matrix(m.to_cols_array_2d()));
pack_through!(impl[] PackAs<AsColumns>, Affine2 => Matrix<3, 2>, |m| Matrix(m.to_cols_array_2d()));
pack_through!(impl[] PackAs<AsPacked>, Mat2 => Vector<f32, 4>, |m| Vector(m.to_cols_array()));
