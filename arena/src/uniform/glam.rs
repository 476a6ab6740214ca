//! The vectors and matrices of each version of glam.
#![allow(unused_macros, reason = "every version is optional")]

macro_rules! vectors {
    ($scalar:ty: $($ty:ty = $len:literal),+) => {$(
        vectors!($ty = [$scalar; $len], Self::from);
    )+};
    ($ty:ty = [$scalar:ty; $len:literal], $from_array:expr) => {
        through!(
            impl[] Uniform, $ty => Vector<$scalar, $len>,
            |v| Vector((*v).into()), |v| $from_array(v.0)
        );
        #[diagnostic::do_not_recommend]
        impl Element for $ty {}
    };
}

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

        through!(@back [] Unpack, $ty => Matrix<$columns, $rows>, |m| Self::from_cols_array_2d(&m.0));
        #[diagnostic::do_not_recommend]
        impl Element for $ty {}
    )+};
}

macro_rules! two_row_matrices {
    ($($ty:ty = $columns:literal),+) => {$(
        through!(
            impl[] AsColumns, $ty => Matrix<$columns, 2>,
            |m| Matrix(m.to_cols_array_2d()), |m| Self::from_cols_array_2d(&m.0)
        );
    )+};
}

macro_rules! affine_rows {
    ($($ty:ty),+) => {$(
        through!(
            impl[] AsRows, $ty => Matrix<3, 4>,
            |m| to_rows(m.to_cols_array_2d()), |m| Self::from_cols_array_2d(&from_rows(m))
        );
    )+};
}

/// A module of impls for one version, with `Affine3` if the version has it.
macro_rules! version {
    ($feature:literal, $glam:ident $(, $affine3:ident)?) => {
        #[cfg(feature = $feature)]
        mod $glam {
            use ::$glam::*;
            use uniform_arena_layout::{Extent, Layout};

            use crate::uniform::array::Element;
            use crate::uniform::form::{AsColumns, AsPacked, AsRows};
            use crate::uniform::matrix::Matrix;
            use crate::uniform::pack::Uniform;
            use crate::uniform::rows::{from_rows, to_rows};
            use crate::uniform::through::through;
            use crate::uniform::unpack::Unpack;
            use crate::uniform::vector::Vector;

            vectors!(f32: Vec2 = 2, Vec3 = 3, Vec3A = 3, Vec4 = 4);
            vectors!(i32: IVec2 = 2, IVec3 = 3, IVec4 = 4);
            vectors!(u32: UVec2 = 2, UVec3 = 3, UVec4 = 4);
            vectors!(bool: BVec2 = 2, BVec3 = 3, BVec3A = 3, BVec4 = 4, BVec4A = 4);
            vectors!(Quat = [f32; 4], Self::from_array);

            matrices! {
                Mat4 = 4 x 4, |m| [m.x_axis, m.y_axis, m.z_axis, m.w_axis];
                Mat3 = 3 x 3, |m| padded_columns(m);
                Mat3A = 3 x 3, |m| [m.x_axis.extend(0.0), m.y_axis.extend(0.0), m.z_axis.extend(0.0)];
                Affine3A = 4 x 3, |m| [m.x_axis, m.y_axis, m.z_axis, m.w_axis].map(|axis| axis.extend(0.0));
                $($affine3 = 4 x 3, |m| {
                    let [x, y, z] = padded_columns(&m.matrix3);
                    [x, y, z, m.translation.extend(0.0)]
                };)?
            }

            affine_rows!(Affine3A $(, $affine3)?);
            through!(
                impl[] AsRows, Mat4 => Matrix<3, 4>,
                |m| to_rows(m.to_cols_array_2d()), |m| Self::from_cols_array_2d(&from_rows(m))
            );

            two_row_matrices!(Mat2 = 2, Affine2 = 3);
            through!(
                impl[] AsPacked, Mat2 => Vector<f32, 4>,
                |m| Vector(m.to_cols_array()), |v| Self::from_cols_array(&v.0)
            );

            /// Loads four floats at a time. The last load starts one early, to stay within the matrix.
            #[inline]
            fn padded_columns(matrix: &Mat3) -> [Vec4; 3] {
                let floats: &[f32; 9] = matrix.as_ref();
                let load = |start: usize| Vec4::from_slice(&floats[start..]);
                let without_w = |row| Vec4::select(Vec4::W.cmpeq(Vec4::ZERO), row, Vec4::ZERO);
                [without_w(load(0)), without_w(load(3)), without_w(load(5).yzwx())]
            }
        }
    };
}
version!("glam-030", glam_030);
version!("glam-031", glam_031, Affine3);
version!("glam-032", glam_032, Affine3);
version!("glam-033", glam_033, Affine3);
version!("glam", glam, Affine3);
