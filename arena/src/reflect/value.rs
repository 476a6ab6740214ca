//! The Rust values that can be set by name, laid out by WGSL's own rules.

use std::array;

use crate::layout::{Extent, Kind, Layout, Rules, Scalar};

/// A Rust value that can be written to a member of a [`Record`](super::Record), and read back.
///
/// | WGSL | Rust |
/// | --- | --- |
/// | `f32`, `i32`, `u32`, `f16` | The same. `u32` also takes `bool`. |
/// | A vector | An array of scalars, or a glam vector. |
/// | A matrix | An array of columns, or a glam matrix. With 2 or 4 rows, also a flat array. |
/// | An array | An array of the same length. Arrays of structs are set member by member. |
///
/// Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be set or read by name",
    note = "use a scalar, a vector, a matrix or an array of those; set a struct member by member"
)]
pub trait Value: sealed::Value {}

#[diagnostic::do_not_recommend]
impl<V: sealed::Value> Value for V {}

mod sealed {
    use super::{Extent, Layout};

    pub trait Value: Sized {
        /// Under WGSL's rules, which give every type that it fits the same bytes.
        const EXTENT: Extent;
        const IS_SCALAR: bool = false;

        fn fits(layout: &Layout) -> bool;

        /// Leaves padding as it is.
        fn write(&self, out: &mut [u8]);

        fn read(bytes: &[u8]) -> Self;
    }
}

macro_rules! scalars {
    ($($ty:ty = $scalar:ident),+) => {$(
        impl sealed::Value for $ty {
            const EXTENT: Extent = Extent::scalar(Scalar::$scalar);
            const IS_SCALAR: bool = true;

            fn fits(layout: &Layout) -> bool {
                *layout.kind() == Kind::Scalar(Scalar::$scalar)
            }

            #[inline]
            fn write(&self, out: &mut [u8]) {
                out[..size_of::<Self>()].copy_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn read(bytes: &[u8]) -> Self {
                Self::from_le_bytes(array::from_fn(|index| bytes[index]))
            }
        }
    )+};
}
scalars!(f32 = F32, i32 = I32, u32 = U32);
#[cfg(feature = "half")]
scalars!(half::f16 = F16);

const fn stride<V: sealed::Value>() -> usize {
    Rules::Wgsl.stride(V::EXTENT) as usize
}

impl<V: sealed::Value, const N: usize> sealed::Value for [V; N] {
    const EXTENT: Extent = match V::EXTENT.size * N as u64 {
        size if V::IS_SCALAR && N == 3 => Extent { size, align: 4 * V::EXTENT.align },
        _ => Rules::Wgsl.array(V::EXTENT, N as u64),
    };

    fn fits(layout: &Layout) -> bool {
        let holds = |len: u64, element: &Layout, stride_there: u64| {
            len == N as u64 && stride_there == stride::<V>() as u64 && V::fits(element)
        };
        match *layout.kind() {
            Kind::Vector { scalar, len, .. } => {
                holds(len.into(), &Layout::scalar(scalar), scalar.size())
            }
            Kind::Matrix { scalar, columns, rows, stride, .. } => {
                let is_dense = stride == scalar.size() * u64::from(rows);
                holds(columns.into(), &Layout::vector(scalar, rows), stride)
                    || is_dense
                        && holds((columns * rows).into(), &Layout::scalar(scalar), scalar.size())
            }
            Kind::Array { ref element, len, stride, .. } => holds(len, element, stride),
            _ => false,
        }
    }

    #[inline]
    fn write(&self, out: &mut [u8]) {
        let out = &mut out[..Self::EXTENT.size as usize];
        for (element, out) in self.iter().zip(out.chunks_exact_mut(const { stride::<V>() })) {
            element.write(out);
        }
    }

    #[inline]
    fn read(bytes: &[u8]) -> Self {
        array::from_fn(|index| V::read(&bytes[index * stride::<V>()..]))
    }
}

/// Implements `Value` for a type of one [`Kind`] that converts to and from another.
macro_rules! converted {
    ($kind:ident, $ty:ty => $plain:ty, $to:expr, $from:expr) => {
        impl sealed::Value for $ty {
            const EXTENT: Extent = <$plain>::EXTENT;
            const IS_SCALAR: bool = <$plain>::IS_SCALAR;

            fn fits(layout: &Layout) -> bool {
                matches!(layout.kind(), Kind::$kind { .. }) && <$plain>::fits(layout)
            }

            #[inline]
            fn write(&self, out: &mut [u8]) {
                let to_plain: fn(&Self) -> $plain = $to;
                to_plain(self).write(out);
            }

            #[inline]
            fn read(bytes: &[u8]) -> Self {
                let from_plain: fn($plain) -> Self = $from;
                from_plain(<$plain>::read(bytes))
            }
        }
    };
}
converted!(Scalar, bool => u32, |value| (*value).into(), |bits| bits != 0);

#[cfg(feature = "glam")]
mod with_glam {
    use glam::*;

    use super::{Extent, Kind, Layout, sealed};

    macro_rules! vectors {
        ($plain:ty: $($ty:ty),+) => {
            $(converted!(Vector, $ty => $plain, |vector| (*vector).into(), Self::from);)+
        };
    }
    vectors!([f32; 2]: Vec2);
    vectors!([f32; 3]: Vec3, Vec3A);
    vectors!([f32; 4]: Vec4);
    vectors!([i32; 2]: IVec2);
    vectors!([i32; 3]: IVec3);
    vectors!([i32; 4]: IVec4);
    vectors!([u32; 2]: UVec2);
    vectors!([u32; 3]: UVec3);
    vectors!([u32; 4]: UVec4);
    vectors!([bool; 2]: BVec2);
    vectors!([bool; 3]: BVec3, BVec3A);
    vectors!([bool; 4]: BVec4, BVec4A);
    converted!(Vector, Quat => [f32; 4], |quat| quat.to_array(), Self::from_array);

    macro_rules! matrices {
        ($($ty:ty = $columns:literal x $rows:literal),+) => {$(
            converted!(
                Matrix, $ty => [[f32; $rows]; $columns],
                |matrix| matrix.to_cols_array_2d(),
                |columns| Self::from_cols_array_2d(&columns)
            );
        )+};
    }
    matrices!(Mat2 = 2 x 2, Mat3 = 3 x 3, Mat3A = 3 x 3, Mat4 = 4 x 4);
    matrices!(Affine2 = 3 x 2, Affine3 = 4 x 3, Affine3A = 4 x 3);
}
