//! Affine transforms as three rows, which take 48 bytes where four columns take 64.

use std::array;

use super::form::AsRows;
use super::matrix::Matrix;
use super::through::through;

/// The first three rows of `columns`, each as a column of the shader's matrix.
#[inline(always)]
pub(super) fn to_rows<const ROWS: usize>(columns: [[f32; ROWS]; 4]) -> Matrix<3, 4> {
    let [x, y, z, w] = columns;
    let row = |row: usize| [x[row], y[row], z[row], w[row]];
    Matrix([row(0), row(1), row(2)])
}

/// The columns again. A fourth row is that of every affine transform.
#[inline]
pub(super) fn from_rows<const ROWS: usize>(Matrix([x, y, z]): Matrix<3, 4>) -> [[f32; ROWS]; 4] {
    let rows = [x, y, z, [0.0, 0.0, 0.0, 1.0]];
    array::from_fn(|column| array::from_fn(|row| rows[row][column]))
}

through!(impl[] AsRows, [[f32; 3]; 4] => Matrix<3, 4>, |m| to_rows(*m), from_rows);
through!(impl[] AsRows, [[f32; 4]; 4] => Matrix<3, 4>, |m| to_rows(*m), from_rows);
