//! Matrices, and the plain arrays that stand for them.

use std::array;

use uniform_arena_layout::{Extent, Layout, Rules, Scalar};

use super::form::{AsColumns, AsMatrix};
use super::pack::Uniform;
use super::through::through;
use super::unpack::{Unpack, take, try_array};
use super::vector::Vector;
use crate::error::Result;

/// What every library's matrices are converted to: an array of columns.
pub(super) struct Matrix<const COLUMNS: usize, const ROWS: usize>(pub [[f32; ROWS]; COLUMNS]);

impl<const N: usize> Matrix<N, N> {
    #[inline]
    fn from_flat(flat: &[f32]) -> Self {
        Self(array::from_fn(|column| array::from_fn(|row| flat[column * N + row])))
    }

    #[inline]
    fn into_flat<const LEN: usize>(self) -> [f32; LEN] {
        array::from_fn(|index| self.0[index / N][index % N])
    }
}

#[diagnostic::do_not_recommend]
impl<const COLUMNS: usize, const ROWS: usize> Uniform for Matrix<COLUMNS, ROWS> {
    const EXTENT: Extent = Rules::Std140.matrix(Scalar::F32, COLUMNS as u8, ROWS as u8);

    #[inline]
    fn pack(&self, out: &mut [u8]) {
        // Plain indices: with iterators here, the optimiser copies the matrix through the stack.
        let (out, stride) = (&mut out[..Self::SIZE], Self::SIZE / COLUMNS);
        for column in 0..COLUMNS {
            let padded: [f32; 4] =
                array::from_fn(|row| if row < ROWS { self.0[column][row] } else { 0.0 });
            out[column * stride..][..stride].copy_from_slice(bytemuck::bytes_of(&padded));
        }
    }

    fn layout() -> Layout {
        Layout::matrix(Rules::Std140, Scalar::F32, COLUMNS as u8, ROWS as u8, false)
    }
}

#[diagnostic::do_not_recommend]
impl<const COLUMNS: usize, const ROWS: usize> Unpack for Matrix<COLUMNS, ROWS> {
    #[inline]
    fn unpack(bytes: &[u8]) -> Result<Self> {
        let (bytes, stride) = (take::<Self>(bytes, Self::EXTENT)?, Self::SIZE / COLUMNS);
        try_array(|column| Vector::unpack(&bytes[column * stride..]).map(|column| column.0))
            .map(Self)
    }
}

macro_rules! plain_matrices {
    ($form:ty, $rows:literal; $($columns:literal),+) => {$(
        through!(
            impl[] $form, [[f32; $rows]; $columns] => Matrix<$columns, $rows>,
            |m| Matrix(*m), |m| m.0
        );
    )+};
}
plain_matrices!(AsColumns, 2; 2, 3, 4);
plain_matrices!(AsMatrix, 3; 2, 3, 4);
plain_matrices!(AsMatrix, 4; 2, 3, 4);

through!(impl[] AsColumns, [f32; 4] => Matrix<2, 2>, |m| Matrix::from_flat(m), Matrix::into_flat);
through!(impl[] AsMatrix, [f32; 9] => Matrix<3, 3>, |m| Matrix::from_flat(m), Matrix::into_flat);
through!(impl[] AsMatrix, [f32; 16] => Matrix<4, 4>, |m| Matrix::from_flat(m), Matrix::into_flat);
