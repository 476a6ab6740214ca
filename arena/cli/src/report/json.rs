//! The report for programs. Keys may be added, but none changes its meaning.

use serde::Serialize;

use super::{Entry, Report, is_row_major};

#[derive(Serialize)]
struct Document<'a> {
    blocks: Vec<Block<'a>>,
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
    advice: Option<Advice<'a>>,
    warnings: Vec<Warning<'a>>,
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
struct Warning<'a> {
    line: u32,
    message: &'a str,
    cure: Option<&'a str>,
}

impl Report<'_> {
    pub fn json(&self) -> String {
        let document = Document { blocks: self.entries.iter().map(block).collect() };
        serde_json::to_string_pretty(&document).expect("it holds only strings and integers") + "\n"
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
        r#type: entry.type_name(row.leaf.layout),
        row_major: is_row_major(row.leaf.layout),
        padding_inside: row.padding_inside,
        padding_after: row.padding_after,
    });
    let advice = block.tightest.as_ref().map(|tightest| Advice {
        size: tightest.size(),
        saved: block.layout.size() - tightest.size(),
        slot: entry.slot(tightest),
        orders: (entry.orders(tightest).into_iter())
            .map(|(name, members)| Order { name, members })
            .collect(),
    });
    let warnings = block.refusals.iter().chain(&block.naga_difference);
    Block {
        name: &block.name,
        rules: block.packing.name(),
        size: block.layout.size(),
        legal: block.refusals.is_empty(),
        file: entry.file,
        line: block.line,
        variable: block.variable.as_deref(),
        group: block.group,
        binding: block.binding,
        padding: entry.padding(),
        slot: entry.slot(&block.layout),
        members: members.collect(),
        advice,
        warnings: warnings
            .map(|it| Warning { line: it.line, message: &it.message, cure: it.cure.as_deref() })
            .collect(),
    }
}
