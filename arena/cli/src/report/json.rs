//! The report for programs. Keys may be added, but none changes its meaning.

use std::io::{self, Write};

use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};
use uniform_arena_layout::read::{Diagnostic, Space, filler};
use uniform_arena_layout::{Kind, Leaf};

use super::entry::{Entry, Report, is_open};

#[derive(Serialize)]
struct Document<'a> {
    blocks: Blocks<'a>,
    storage: Blocks<'a>,
    immediates: Blocks<'a>,
    notes: Vec<Warning>,
}

/// Those of one space, each written as it is made.
struct Blocks<'a>(&'a Report<'a>, Space);

impl Serialize for Blocks<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(report, space) = self;
        let mut list = serializer.serialize_seq(None)?;
        for entry in report.entries(|block| block.space == *space) {
            list.serialize_element(&block(&entry))?;
        }
        list.end()
    }
}

#[derive(Serialize)]
struct Block<'a> {
    name: &'a str,
    rules: &'a str,
    size: u64,
    legal: bool,
    file: &'a str,
    line: u32,
    variable: Option<&'a str>,
    group: Option<u32>,
    binding: Option<u32>,
    padding: u64,
    slot: u64,
    members: Vec<Member<'a>>,
    arrays: Vec<Array<'a>>,
    advice: Option<Advice<'a>>,
    warnings: Vec<Warning>,
    notes: Vec<Warning>,
}

#[derive(Serialize)]
struct Member<'a> {
    path: &'a str,
    offset: u64,
    size: u64,
    array_stride: Option<u64>,
    matrix_stride: Option<u64>,
    r#type: String,
    row_major: bool,
    padding_inside: u64,
    padding_after: u64,
    filler: bool,
}

#[derive(Serialize)]
struct Array<'a> {
    path: &'a str,
    offset: u64,
    length: Option<u64>,
    array_stride: Option<u64>,
    r#type: String,
}

#[derive(Serialize)]
struct Advice<'a> {
    size: u64,
    saved: u64,
    slot: u64,
    orders: Vec<Order<'a>>,
}

#[derive(Serialize)]
struct Order<'a> {
    name: &'a str,
    members: Vec<&'a str>,
}

#[derive(Serialize)]
struct Warning {
    file: String,
    line: u32,
    message: String,
    cure: Option<String>,
}

impl From<Diagnostic> for Warning {
    fn from(Diagnostic { place, message, cure }: Diagnostic) -> Self {
        Self { file: place.file, line: place.line, message, cure }
    }
}

impl Report<'_> {
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        let [blocks, storage, immediates] =
            [Space::Uniform, Space::Storage, Space::Immediate].map(|space| Blocks(self, space));
        let notes = self.shaders.iter().flat_map(|it| it.omissions().chain(it.hidden.clone()));
        let document =
            Document { blocks, storage, immediates, notes: notes.map(Warning::from).collect() };
        serde_json::to_writer_pretty(&mut out, &document)?;
        writeln!(out)?;
        out.flush()
    }
}

fn block<'a>(entry: &'a Entry<'a>) -> Block<'a> {
    let block = entry.block;
    let members = entry.members.iter().map(|row| Member {
        path: &row.leaf.path,
        offset: row.leaf.offset,
        size: row.leaf.layout.size(),
        array_stride: row.leaf.array_stride(),
        matrix_stride: row.leaf.matrix_stride(),
        r#type: entry.type_of(&row.leaf),
        row_major: row.leaf.layout.is_row_major(),
        padding_inside: row.padding_inside,
        padding_after: row.padding_after,
        filler: row.leaf.path.rsplit('.').next().is_some_and(filler::is_filler),
    });
    let array = |array: &'a Leaf<'a>| Array {
        path: &array.path,
        offset: array.offset,
        length: match array.layout.kind() {
            Kind::Array { len, .. } if !is_open(block, array) => Some(*len),
            _ => None,
        },
        array_stride: array.array_stride(),
        r#type: entry.type_of(array),
    };
    let advice = entry.tightest.as_ref().map(|tightest| Advice {
        size: tightest.size(),
        saved: block.layout.size() - tightest.size(),
        slot: entry.slot(tightest),
        orders: (entry.orders(tightest).into_iter())
            .map(|(name, members)| Order { name, members })
            .collect(),
    });
    Block {
        name: &block.name,
        rules: block.packing.name(),
        size: block.layout.size(),
        legal: entry.shader.refusals(block).is_empty(),
        file: &block.place.file,
        line: block.place.line,
        variable: block.variable.as_deref(),
        group: block.group,
        binding: block.binding,
        padding: entry.padding(),
        slot: entry.slot(&block.layout),
        members: members.collect(),
        arrays: entry.arrays.iter().map(array).collect(),
        advice,
        warnings: entry.shader.misreadings(block).map(Warning::from).collect(),
        notes: block.notes.iter().cloned().map(Warning::from).collect(),
    }
}
