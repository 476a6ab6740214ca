//! Matrices, and the plain arrays that stand for them.

use std::array;

use super::Uniform;
use super::form::{AsColumns, AsMatrix, PackAs};
use super::vector::pack_densely;
use crate::layout::{Extent, Layout, Rules, Scalar};

/// What every library's matrices are converted to: an array of columns.
pub(super) struct Matrix<const COLUMNS: usize, const ROWS: usize>(pub [[f32; ROWS]; COLUMNS]);

impl<const N: usize> Matrix<N, N> {
    #[inline]
    fn from_flat(flat: &[f32]) -> Self {
        Self(array::from_fn(|column| array::from_fn(|row| flat[column * N + row])))
    }
}

#[diagnostic::do_not_recommend]
impl<const COLUMNS: usize, const ROWS: usize> Uniform for Matrix<COLUMNS, ROWS> {
    const EXTENT: Extent = Rules::Std140.matrix(Scalar::F32, COLUMNS as u8, ROWS as u8);

    #[inline]
    fn pack(&self, out: &mut [u8]) {
        let slots = out[..Self::SIZE].chunks_exact_mut(Self::SIZE / COLUMNS);
        for (column, out) in self.0.iter().zip(slots) {
            pack_densely(column, out);
        }
    }

    fn layout() -> Layout {
        Layout::matrix(Rules::Std140, Scalar::F32, COLUMNS as u8, ROWS as u8, false)
    }
}

macro_rules! plain_matrices {
    ($form:ty, $rows:literal; $($columns:literal),+) => {$(
        pack_through!(
            impl[] PackAs<$form>, [[f32; $rows]; $columns] => Matrix<$columns, $rows>,
            |m| Matrix(*m)
        );
    )+};
}
plain_matrices!(AsColumns, 2; 2, 3, 4);
plain_matrices!(AsMatrix, 3; 2, 3, 4);
plain_matrices!(AsMatrix, 4; 2, 3, 4);

pack_through!(impl[] PackAs<AsColumns>, [f32; 4] => Matrix<2, 2>, |m| Matrix::from_flat(m));
pack_through!(impl[] PackAs<AsMatrix>, [f32; 9] => Matrix<3, 3>, |m| Matrix::from_flat(m));
pack_through!(impl[] PackAs<AsMatrix>, [f32; 16] => Matrix<4, 4>, |m| Matrix::from_flat(m));
