//! The `layout` command: the same facts as text, JSON and SVG.

mod json;
mod svg;
mod text;

use std::fmt;

use uniform_arena_layout::{Kind, Layout, Leaf, MemoryMap, Scalar};

use crate::advice;
use crate::shader::{Block, Packing, Shader};

/// A colour for each member, as RGB and as the nearest of a terminal's 256. Neighbours differ in
/// lightness as well as hue, and black text is legible on all of them.
const PALETTE: [(&str, u8); 10] = [
    ("#5fafff", 75),
    ("#ffd75f", 221),
    ("#5fd7af", 79),
    ("#ff875f", 209),
    ("#d7afff", 183),
    ("#afd75f", 149),
    ("#ff87af", 211),
    ("#afffff", 159),
    ("#d7af5f", 179),
    ("#afafff", 147),
];

pub struct Report<'a> {
    entries: Vec<Entry<'a>>,
}

/// What is reported about one block.
struct Entry<'a> {
    file: &'a str,
    block: &'a Block,
    alignment: u64,
    members: Vec<Row<'a>>,
}

struct Row<'a> {
    leaf: Leaf<'a>,
    /// Bytes between its elements or columns, and after the last of them.
    padding_inside: u64,
    /// Bytes up to the next member, or to the end of the block.
    padding_after: u64,
}

impl<'a> Report<'a> {
    pub fn new(shaders: &'a [Shader], alignment: u64) -> Self {
        let entries = shaders.iter().flat_map(|shader| {
            shader.blocks.iter().map(move |block| Entry {
                file: &shader.file,
                block,
                alignment,
                members: rows(block),
            })
        });
        Self { entries: entries.collect() }
    }
}

fn rows(block: &Block) -> Vec<Row<'_>> {
    let mut leaves = block.leaves().peekable();
    let next_row = || {
        let leaf = leaves.next()?;
        let next = leaves.peek().map_or(block.layout.size(), |next| next.offset);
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
        _ => layout.size(),
    }
}

impl Entry<'_> {
    fn padding(&self) -> u64 {
        let data: u64 = self.members.iter().map(|row| data_bytes(row.leaf.layout)).sum();
        self.block.layout.size() - data
    }

    /// The room that `layout` takes in a buffer of many.
    fn slot(&self, layout: &Layout) -> u64 {
        layout.size().next_multiple_of(self.alignment)
    }

    fn summary(&self) -> String {
        let layout = &self.block.layout;
        format!(
            "{}, {} bytes, {} of them padding; a slot of {} at alignment {}",
            self.block.packing.name(),
            layout.size(),
            self.padding(),
            self.slot(layout),
            self.alignment
        )
    }

    fn map(&self) -> MemoryMap {
        self.block.as_struct().memory_map()
    }

    /// The name and new member order of each struct that the advice changes.
    fn orders<'a>(&self, tightest: &'a Layout) -> Vec<(&'a str, Vec<&'a str>)> {
        let changed = advice::reordered(&self.block.layout, tightest).into_iter();
        changed.map(|it| (it.name().unwrap_or_default(), advice::member_names(it))).collect()
    }

    /// A leaf's type, as the shader's language spells it.
    fn type_name(&self, layout: &Layout) -> String {
        let is_wgsl = self.block.packing == Packing::Wgsl;
        let (scalar, shape) = match *layout.kind() {
            Kind::Array { ref element, len, .. } => {
                let element = self.type_name(element);
                return if is_wgsl {
                    format!("array<{element}, {len}>")
                } else {
                    format!("{element}[{len}]")
                };
            }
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
            Scalar::I64 => ("i64", "<i64>", "int64_t", "i64"),
            Scalar::U64 => ("u64", "<u64>", "uint64_t", "u64"),
            _ => ("bool", "<bool>", "bool", "b"),
        };
        let order = if is_row_major(layout) { "row_major " } else { "" };
        match (is_wgsl, shape.is_empty()) {
            (true, true) => wgsl.into(),
            (true, false) => shape + suffix,
            (false, true) => glsl.into(),
            (false, false) => format!("{order}{prefix}{shape}"),
        }
    }
}

pub fn is_row_major(layout: &Layout) -> bool {
    matches!(layout.innermost().kind(), Kind::Matrix { row_major: true, .. })
}

/// Escapes the control characters with which a shader or its name could drive a terminal.
pub fn printable(text: &str) -> String {
    let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(escape).collect()
}

pub fn written(write: impl FnOnce(&mut String) -> fmt::Result) -> String {
    let mut text = String::new();
    write(&mut text).expect("writing to a string cannot fail");
    text
}
