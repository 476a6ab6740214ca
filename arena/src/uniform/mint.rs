//! mint's vectors and matrices, and through them those of other math libraries.

use mint::{
    ColumnMatrix2, ColumnMatrix2x3, ColumnMatrix2x4, ColumnMatrix3, ColumnMatrix3x2,
    ColumnMatrix3x4, ColumnMatrix4, ColumnMatrix4x2, ColumnMatrix4x3, IntoMint, Point2, Point3,
    Quaternion, RowMatrix2, RowMatrix2x3, RowMatrix2x4, RowMatrix3, RowMatrix3x2, RowMatrix3x4,
    RowMatrix4, RowMatrix4x2, RowMatrix4x3, Vector2, Vector3, Vector4,
};
use uniform_arena_layout::{Extent, Layout};

use super::array::Element;
use super::form::{AsColumns, AsMint, AsPacked, AsRows, PackAs, UnpackAs};
use super::matrix::Matrix;
use super::pack::Uniform;
use super::rows::{from_rows, to_rows};
use super::scalar::Component;
use super::through::through;
use super::unpack::Unpack;
use super::vector::Vector;
use crate::error::Result;

#[diagnostic::do_not_recommend]
impl<T: IntoMint<MintType: Uniform> + Clone> PackAs<AsMint> for T {
    const EXTENT: Extent = <T::MintType as Uniform>::EXTENT;

    #[inline]
    fn pack(&self, out: &mut [u8]) {
        <T::MintType as Uniform>::pack(&self.clone().into(), out);
    }

    fn layout() -> Layout {
        <T::MintType as Uniform>::layout()
    }
}

#[diagnostic::do_not_recommend]
impl<T: IntoMint<MintType: Unpack + Into<T>> + Clone> UnpackAs<AsMint> for T {
    #[inline]
    fn unpack(bytes: &[u8]) -> Result<Self> {
        <T::MintType as Unpack>::unpack(bytes).map(Into::into)
    }
}

macro_rules! vectors {
    ($($ty:ident = $len:literal),+) => {$(
        through!(
            impl[S: Component + Copy] Uniform, $ty<S> => Vector<S, $len>,
            |v| Vector((*v).into()), |v| v.0.into()
        );
        #[diagnostic::do_not_recommend]
        impl<S: Component + Copy> Element for $ty<S> {}
    )+};
}
vectors!(Vector2 = 2, Vector3 = 3, Vector4 = 4, Point2 = 2, Point3 = 3, Quaternion = 4);

// mint names a matrix by rows × columns, and shaders by columns × rows.
macro_rules! matrices {
    ($by_column:ident, $by_row:ident = $columns:literal x 2) => {
        matrices!(@both AsColumns, Matrix<$columns, 2>, $by_column, $by_row);
    };
    ($by_column:ident, $by_row:ident = $columns:literal x $rows:tt) => {
        matrices!(@both Uniform, Matrix<$columns, $rows>, $by_column, $by_row);
        #[diagnostic::do_not_recommend]
        impl Element for $by_column<f32> {}
        #[diagnostic::do_not_recommend]
        impl Element for $by_row<f32> {}
    };
    (@both $form:ident, $proxy:ty, $by_column:ident, $by_row:ident) => {
        through!(impl[] $form, $by_column<f32> => $proxy, |m| Matrix((*m).into()), |m| m.0.into());
        through!(
            impl[] $form, $by_row<f32> => $proxy,
            |m| Matrix($by_column::from(*m).into()), |m| $by_column::from(m.0).into()
        );
    };
}
matrices!(ColumnMatrix2, RowMatrix2 = 2 x 2);
matrices!(ColumnMatrix2x3, RowMatrix2x3 = 3 x 2);
matrices!(ColumnMatrix2x4, RowMatrix2x4 = 4 x 2);
matrices!(ColumnMatrix3x2, RowMatrix3x2 = 2 x 3);
matrices!(ColumnMatrix3, RowMatrix3 = 3 x 3);
matrices!(ColumnMatrix3x4, RowMatrix3x4 = 4 x 3);
matrices!(ColumnMatrix4x2, RowMatrix4x2 = 2 x 4);
matrices!(ColumnMatrix4x3, RowMatrix4x3 = 3 x 4);
matrices!(ColumnMatrix4, RowMatrix4 = 4 x 4);

through!(
    impl[] AsPacked, ColumnMatrix2<f32> => Vector<f32, 4>,
    |m| Vector((*m).into()), |v| v.0.into()
);
through!(
    impl[] AsPacked, RowMatrix2<f32> => Vector<f32, 4>,
    |m| Vector(ColumnMatrix2::from(*m).into()), |v| ColumnMatrix2::from(v.0).into()
);

through!(
    impl[] AsRows, ColumnMatrix3x4<f32> => Matrix<3, 4>,
    |m| to_rows::<3>((*m).into()), |m| from_rows::<3>(m).into()
);
through!(impl[] AsRows, RowMatrix3x4<f32> => Matrix<3, 4>, |m| Matrix((*m).into()), |m| m.0.into());
