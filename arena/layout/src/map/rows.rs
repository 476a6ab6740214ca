//! Finds the owner of each byte, row by row.

use std::collections::HashMap;

use crate::layout::{Kind, Layout};
use crate::rules::Scalar;

/// Bytes in a row of the map.
pub const ROW_BYTES: u64 = 16;
/// Bytes in a cell of the map.
pub const CELL_BYTES: u64 = 4;
/// The size of the smallest scalar but the 8-bit integers, which few types hold.
const HALF_CELL: u64 = 2;
/// A shorter stretch is quicker to read than the note that would replace it.
const MIN_FOLD_BYTES: u64 = 4 * ROW_BYTES;
/// Enough to draw a 64 KiB binding unfolded. Whatever comes later is one fold.
const MAX_ROWS: usize = 4096;

/// A type's bytes in rows of 16, with long arrays folded. `Display` draws it as plain text.
///
/// ```
/// use uniform_arena_layout::{Field, Layout, Rules, Scalar};
///
/// let fade = Field::new("fade", Layout::scalar(Scalar::F32));
/// let pan = Field::new("pan", Layout::vector(Scalar::F32, 2));
/// let map = Layout::structure(Rules::Std140, "Post", [fade, pan]).memory_map();
/// assert!(map.to_string().contains("0  AAAA .... BBBB BBBB  fade, pan"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryMap {
    /// The members that are drawn. The elements of an array share an entry: `lamps[].power`.
    #[doc(hidden)]
    pub legend: Vec<String>,
    /// The rows, by rising offset.
    #[doc(hidden)]
    pub rows: Vec<Row>,
}

/// Sixteen bytes, or fewer at the end of the type.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// Bytes from the start of the type.
    pub offset: u64,
    /// Its cells, left to right.
    pub cells: Vec<Cell>,
    /// The paths of what it holds, such as `lamps[1].power`.
    pub labels: Vec<String>,
    /// What is left out between this row and the next.
    pub fold: Option<Fold>,
}

/// Four bytes, or fewer where narrow scalars split them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cell {
    /// Bytes from the start of the row.
    pub start: u64,
    /// Its width in bytes.
    pub size: u64,
    /// Its owner, as an index into [`MemoryMap::legend`]. Padding has none.
    pub member: Option<usize>,
}

/// Rows that are not drawn. `Display` describes them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fold {
    /// How many bytes they hold.
    pub size: u64,
    /// What they hold: the path of an array, or `padding`.
    pub label: String,
}

impl Layout {
    /// Which member owns each of its bytes.
    pub fn memory_map(&self) -> MemoryMap {
        let mut legend = Legend::default();
        let mut rows = Vec::new();
        let members = self.structs().into_iter().flat_map(Self::members).map(|it| &it.layout);
        let scalars = members.chain([self]).filter_map(Self::component);
        let step = scalars.map(Scalar::size).fold(HALF_CELL, u64::min);
        let mut offset = 0;
        while offset < self.size() {
            let mut row = self.row(offset, step, &mut legend);
            offset = offset.saturating_add(ROW_BYTES);
            if offset < self.size() {
                row.fold = if rows.len() < MAX_ROWS {
                    Probe::at(self, offset).fold
                } else {
                    Some(Fold { size: self.size() - offset, label: "other members".into() })
                };
                offset += row.fold.as_ref().map_or(0, |fold| fold.size);
            }
            rows.push(row);
        }
        MemoryMap { legend: legend.names, rows }
    }

    fn row(&self, offset: u64, step: u64, legend: &mut Legend) -> Row {
        let mut row = Row { offset, cells: Vec::new(), labels: Vec::new(), fold: None };
        for start in (0..ROW_BYTES.min(self.size() - offset)).step_by(step as usize) {
            let probe = Probe::at(self, offset + start);
            let member = probe.is_data.then(|| legend.index(probe.pattern));
            if probe.is_data && row.labels.last() != Some(&probe.path) {
                row.labels.push(probe.path);
            }
            match row.cells.last_mut() {
                Some(cell) if start % CELL_BYTES != 0 && cell.member == member => {
                    cell.size += step;
                }
                _ => row.cells.push(Cell { start, size: step, member }),
            }
        }
        row
    }
}

#[derive(Default)]
struct Legend {
    names: Vec<String>,
    indices: HashMap<String, usize>,
}

impl Legend {
    fn index(&mut self, name: String) -> usize {
        *self.indices.entry(name).or_insert_with_key(|name| {
            self.names.push(if name.is_empty() { "value".into() } else { name.clone() });
            self.names.len() - 1
        })
    }
}

/// What lies at one byte.
#[derive(Default)]
struct Probe {
    path: String,
    /// The path without its indices.
    pattern: String,
    is_data: bool,
    /// The outermost stretch that could be folded from here on.
    fold: Option<Fold>,
}

impl Probe {
    fn at(mut layout: &Layout, mut offset: u64) -> Self {
        let mut probe = Self::default();
        loop {
            match layout.kind() {
                Kind::Struct { members, .. } => {
                    let next = members.partition_point(|member| member.offset <= offset);
                    let owner = members[..next].last();
                    let Some(member) = owner.filter(|m| offset - m.offset < m.layout.size()) else {
                        let end = members.get(next).map_or(layout.size(), |member| member.offset);
                        probe.offer_fold(end - offset, "padding".into());
                        return probe;
                    };
                    for text in [&mut probe.path, &mut probe.pattern] {
                        text.extend([if text.is_empty() { "" } else { "." }, &member.name]);
                    }
                    (layout, offset) = (&member.layout, offset - member.offset);
                }
                Kind::Array { element, len, stride } => {
                    // The first two elements show the stride, and the last one where it ends.
                    let index = offset / stride;
                    probe.pattern.push_str("[]");
                    if index >= 2 {
                        let last = stride.saturating_mul(len - 1);
                        probe.offer_fold(last.saturating_sub(offset), format!("{}[]", probe.path));
                    }
                    probe.path.push_str(&format!("[{index}]"));
                    (layout, offset) = (element, offset % stride);
                    if offset >= element.size() {
                        return probe;
                    }
                }
                Kind::Matrix { scalar, columns, rows, stride, row_major } => {
                    let components = u64::from(*if *row_major { columns } else { rows });
                    probe.is_data = offset % stride < components * scalar.size();
                    return probe;
                }
                Kind::Scalar(_) | Kind::Vector { .. } => return Self { is_data: true, ..probe },
            }
        }
    }

    fn offer_fold(&mut self, bytes: u64, label: String) {
        if self.fold.is_none() && bytes >= MIN_FOLD_BYTES {
            self.fold = Some(Fold { size: bytes - bytes % ROW_BYTES, label });
        }
    }
}
