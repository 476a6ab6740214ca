//! mint's vectors and matrices, and through them those of other math libraries.

use mint::{
    ColumnMatrix2, ColumnMatrix2x3, ColumnMatrix2x4, ColumnMatrix3, ColumnMatrix3x2,
    ColumnMatrix3x4, ColumnMatrix4, ColumnMatrix4x2, ColumnMatrix4x3, IntoMint, Point2, Point3,
    Quaternion, RowMatrix2, RowMatrix2x3, RowMatrix2x4, RowMatrix3, RowMatrix3x2, RowMatrix3x4,
    RowMatrix4, RowMatrix4x2, RowMatrix4x3, Vector2, Vector3, Vector4,
};

use super::form::{AsColumns, AsMint, AsPacked, PackAs};
use super::matrix::Matrix;
use super::scalar::Component;
use super::vector::Vector;
use super::{Element, Uniform};

pack_through!(
    impl[T: IntoMint<MintType: Uniform> + Clone] PackAs<AsMint>, T => T::MintType,
    |value| value.clone().into()
);

macro_rules! vectors {
    ($($ty:ident = $len:literal),+) => {$(
        pack_through!(
            impl[S: Component + Copy] Uniform, $ty<S> => Vector<S, $len>,
            |v| Vector((*v).into())
        );
        #[diagnostic::do_not_recommend]
        impl<S: Component + Copy> Element for $ty<S> {}
    )+};
}
vectors!(Vector2 = 2, Vector3 = 3, Vector4 = 4, Point2 = 2, Point3 = 3, Quaternion = 4);

// mint names a matrix by rows × columns, and shaders by columns × rows.
macro_rules! matrices {
    ($by_column:ident, $by_row:ident = $columns:literal x 2) => {
        matrices!(@both PackAs<AsColumns>, Matrix<$columns, 2>, $by_column, $by_row);
    };
    ($by_column:ident, $by_row:ident = $columns:literal x $rows:tt) => {
        matrices!(@both Uniform, Matrix<$columns, $rows>, $by_column, $by_row);
        #[diagnostic::do_not_recommend]
        impl Element for $by_column<f32> {}
        #[diagnostic::do_not_recommend]
        impl Element for $by_row<f32> {}
    };
    (@both $trait:path, $proxy:ty, $by_column:ident, $by_row:ident) => {
        pack_through!(impl[] $trait, $by_column<f32> => $proxy, |m| Matrix((*m).into()));
        pack_through!(
            impl[] $trait, $by_row<f32> => $proxy,
            |m| Matrix($by_column::from(*m).into())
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

pack_through!(
    impl[] PackAs<AsPacked>, ColumnMatrix2<f32> => Vector<f32, 4>,
    |m| Vector((*m).into())
);
pack_through!(
    impl[] PackAs<AsPacked>, RowMatrix2<f32> => Vector<f32, 4>,
    |m| Vector(ColumnMatrix2::from(*m).into())
);
