//! The facts about each block.

use std::collections::BTreeSet;

use uniform_arena_layout::read::{Block, Packing, Shader, Space};
use uniform_arena_layout::{Elements, Kind, Layout, Leaf, MemoryMap, Scalar};

use crate::advice;

pub struct Report<'a> {
    pub shaders: &'a [Shader],
    alignment: u64,
}

/// What is reported about one block.
pub struct Entry<'a> {
    pub shader: &'a Shader,
    pub block: &'a Block,
    alignment: u64,
    pub members: Vec<Row<'a>>,
    /// Those of structs and of arrays, and one that has no length. Each element is as the first.
    pub arrays: Vec<Leaf<'a>>,
    /// The same members in the order that wastes least, if that is smaller.
    pub tightest: Option<Layout>,
}

pub struct Row<'a> {
    pub leaf: Leaf<'a>,
    /// Bytes between its elements or columns, and after the last of them.
    pub padding_inside: u64,
    /// Bytes up to the next member, or to the end of the block.
    pub padding_after: u64,
}

impl<'a> Report<'a> {
    pub fn new(shaders: &'a [Shader], alignment: u64) -> Self {
        Self { shaders, alignment }
    }

    /// Each is made only when it is asked for, as all those of a folder may not fit in memory.
    pub fn entries(&self, wanted: impl Fn(&Block) -> bool) -> impl Iterator<Item = Entry<'a>> {
        let blocks =
            self.shaders.iter().flat_map(|it| it.shown().iter().map(move |block| (it, block)));
        let alignment = self.alignment;
        blocks.filter(move |(_, block)| wanted(block)).map(move |(shader, block)| {
            let (arrays, tightest) = (arrays(block), advice::for_block(shader, block));
            Entry { shader, block, alignment, members: rows(block, &arrays), arrays, tightest }
        })
    }
}

fn arrays(block: &Block) -> Vec<Leaf<'_>> {
    let arrays = block.parts_of(Elements::First, |part| matches!(part.kind(), Kind::Array { .. }));
    arrays.filter(|array| !array.layout.is_leaf() || is_open(block, array)).collect()
}

pub fn is_open(block: &Block, part: &Leaf<'_>) -> bool {
    block.open_array().is_some_and(|(path, ..)| path == part.path)
}

fn rows<'a>(block: &'a Block, arrays: &[Leaf<'_>]) -> Vec<Row<'a>> {
    // What follows a first element that stands for all is not its padding.
    let cut =
        arrays.iter().filter(|it| block.elements() == Elements::First && !it.layout.is_leaf());
    let ends: BTreeSet<_> = cut.filter_map(|it| Some(it.offset + it.array_stride()?)).collect();
    let mut leaves = block.parts(Layout::is_leaf).peekable();
    let next_row = || {
        let leaf = leaves.next()?;
        let next = leaves.peek().map_or(block.layout.size(), |next| next.offset);
        let next = ends
            .range(leaf.offset + leaf.layout.size()..)
            .next()
            .map_or(next, |&end| next.min(end));
        Some(Row {
            padding_inside: leaf.layout.size() - data_bytes(leaf.layout),
            padding_after: next - leaf.offset - leaf.layout.size(),
            leaf,
        })
    };
    std::iter::from_fn(next_row).collect()
}

fn data_bytes(layout: &Layout) -> u64 {
    match layout.kind() {
        Kind::Array { element, len, .. } => len * data_bytes(element),
        Kind::Matrix { scalar, columns, rows, .. } => scalar.size() * u64::from(columns * rows),
        Kind::Struct { members, .. } => members.iter().map(|it| data_bytes(&it.layout)).sum(),
        _ => layout.size(),
    }
}

impl Entry<'_> {
    pub fn padding(&self) -> u64 {
        self.block.layout.size() - data_bytes(&self.block.layout)
    }

    /// The room that `layout` takes in a buffer of many.
    pub fn slot(&self, layout: &Layout) -> u64 {
        layout.size().next_multiple_of(self.alignment)
    }

    pub fn summary(&self) -> String {
        let (Block { layout, packing, space, .. }, padding) = (self.block, self.padding());
        let (rules, size) = (packing.name(), layout.size());
        let with = if self.block.is_open_ended { " with one element" } else { "" };
        let bytes = format!("{size} bytes{with}, {padding} of them padding");
        match space {
            Space::Uniform => format!(
                "{rules}, {bytes}; a slot of {} at alignment {}",
                self.slot(layout),
                self.alignment
            ),
            _ => format!("{}, {rules}, {bytes}", space.noun()),
        }
    }

    /// A member's or an array's type.
    pub fn type_of(&self, part: &Leaf<'_>) -> String {
        match part.layout.kind() {
            Kind::Array { element, .. } if is_open(self.block, part) => {
                self.array_name(element, None)
            }
            _ => self.type_name(part.layout),
        }
    }

    fn array_name(&self, element: &Layout, len: Option<u64>) -> String {
        let name = self.type_name(element);
        match (self.block.packing, len) {
            (Packing::Wgsl, Some(len)) => format!("array<{name}, {len}>"),
            (Packing::Wgsl, None) => format!("array<{name}>"),
            // The outermost length comes first.
            (_, len) => {
                let (base, inner) = name.split_at(name.find('[').unwrap_or(name.len()));
                format!("{base}[{}]{inner}", len.map(|len| len.to_string()).unwrap_or_default())
            }
        }
    }

    pub fn map(&self) -> MemoryMap {
        self.block.as_struct().memory_map()
    }

    /// The name and new member order of each struct that the advice changes.
    pub fn orders<'a>(&self, tightest: &'a Layout) -> Vec<(&'a str, Vec<&'a str>)> {
        let changed = advice::reordered(&self.block.layout, tightest).into_iter();
        changed.map(|it| (it.name().unwrap_or_default(), advice::member_names(it))).collect()
    }

    /// A type, as the shader's language spells it.
    fn type_name(&self, layout: &Layout) -> String {
        let is_wgsl = self.block.packing == Packing::Wgsl;
        let (scalar, shape) = match *layout.kind() {
            Kind::Array { ref element, len, .. } => return self.array_name(element, Some(len)),
            Kind::Vector { scalar, len, .. } => (scalar, format!("vec{len}")),
            Kind::Matrix { scalar, columns, rows, .. } if columns == rows && !is_wgsl => {
                (scalar, format!("mat{columns}"))
            }
            Kind::Matrix { scalar, columns, rows, .. } => (scalar, format!("mat{columns}x{rows}")),
            Kind::Scalar(scalar) => (scalar, String::new()),
            _ => return layout.name().unwrap_or_default().into(),
        };
        let (wgsl, suffix, glsl, prefix) = match scalar {
            Scalar::F16 => ("f16", "h", "float16_t", "f16"),
            Scalar::F32 => ("f32", "f", "float", ""),
            Scalar::F64 => ("f64", "<f64>", "double", "d"),
            Scalar::I32 => ("i32", "i", "int", "i"),
            Scalar::U32 => ("u32", "u", "uint", "u"),
            Scalar::I8 => ("i8", "<i8>", "int8_t", "i8"),
            Scalar::U8 => ("u8", "<u8>", "uint8_t", "u8"),
            Scalar::I16 => ("i16", "<i16>", "int16_t", "i16"),
            Scalar::U16 => ("u16", "<u16>", "uint16_t", "u16"),
            Scalar::I64 => ("i64", "<i64>", "int64_t", "i64"),
            Scalar::U64 => ("u64", "<u64>", "uint64_t", "u64"),
            _ => ("bool", "<bool>", "bool", "b"),
        };
        let order = if layout.is_row_major() { "row_major " } else { "" };
        match (is_wgsl, shape.is_empty()) {
            (true, true) => wgsl.into(),
            (true, false) => shape + suffix,
            (false, true) => glsl.into(),
            (false, false) => format!("{order}{prefix}{shape}"),
        }
    }
}
