//! Setting the vectors and matrices of each version of glam by name.
#![allow(unused_macros, reason = "every version is optional")]

/// Implements `Value` for a type of one `Kind` that converts to and from an array.
macro_rules! converted {
    ($kind:ident, $ty:ty => $plain:ty, $to:expr, $from:expr) => {
        impl Value for $ty {
            fn fits(layout: &Layout, numbers: Numbers) -> bool {
                matches!(layout.kind(), Kind::$kind { .. }) && <$plain>::fits(layout, numbers)
            }

            #[inline]
            fn write(&self, layout: &Layout, out: &mut [u8]) {
                let to_plain: fn(&Self) -> $plain = $to;
                to_plain(self).write(layout, out);
            }

            #[inline]
            fn read(layout: &Layout, bytes: &[u8]) -> Self {
                let from_plain: fn($plain) -> Self = $from;
                from_plain(<$plain>::read(layout, bytes))
            }
        }

        impl Static for $ty {}
    };
}

macro_rules! vectors {
    ($scalar:ty: $($ty:ty = $len:literal),+) => {$(
        converted!(Vector, $ty => [$scalar; $len], |v| (*v).into(), Self::from);
    )+};
}

macro_rules! matrices {
    ($($ty:ty = $columns:literal x $rows:literal),+) => {$(
        converted!(
            Matrix, $ty => [[f32; $rows]; $columns],
            |m| m.to_cols_array_2d(), |columns| Self::from_cols_array_2d(&columns)
        );
    )+};
}

/// A module of impls for one version, with `Affine3` if the version has it.
macro_rules! version {
    ($feature:literal, $glam:ident $(, $affine3:ident)?) => {
        #[cfg(feature = $feature)]
        mod $glam {
            use ::$glam::*;
            use uniform_arena_layout::{Kind, Layout};

            use crate::reflect::value::sealed::{Numbers, Static, Value};

            vectors!(f32: Vec2 = 2, Vec3 = 3, Vec3A = 3, Vec4 = 4);
            vectors!(i32: IVec2 = 2, IVec3 = 3, IVec4 = 4);
            vectors!(u32: UVec2 = 2, UVec3 = 3, UVec4 = 4);
            vectors!(bool: BVec2 = 2, BVec3 = 3, BVec3A = 3, BVec4 = 4, BVec4A = 4);
            converted!(Vector, Quat => [f32; 4], |q| (*q).into(), Self::from_array);
            matrices!(Mat4 = 4 x 4, Mat3 = 3 x 3, Mat3A = 3 x 3, Mat2 = 2 x 2);
            matrices!(Affine2 = 3 x 2, Affine3A = 4 x 3 $(, $affine3 = 4 x 3)?);
        }
    };
}
version!("glam-030", glam_030);
version!("glam-031", glam_031, Affine3);
version!("glam-032", glam_032, Affine3);
version!("glam-033", glam_033, Affine3);
version!("glam", glam, Affine3);
