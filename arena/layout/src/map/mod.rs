//! The memory map: which member owns each byte.

mod rows;
mod text;

pub use rows::{CELL_BYTES, Cell, Fold, MemoryMap, ROW_BYTES, Row};
