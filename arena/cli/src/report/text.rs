//! The report for a terminal. The colours are stripped on the way out where they are not wanted.

use std::fmt::{self, Write};

use anstyle::{Ansi256Color, Style};
use uniform_arena_layout::map::ROW_BYTES;
use uniform_arena_layout::{Leaf, MemoryMap};

use super::entry::{Entry, Report, Row};
use super::palette::PALETTE;
use crate::advice;

const BOLD: Style = Style::new().bold();
const BLACK: Ansi256Color = Ansi256Color(16);
const GREY: Ansi256Color = Ansi256Color(244);
/// A longer name pushes out its own row, not every row.
const MAX_COLUMN_WIDTH: usize = 48;

impl Report<'_> {
    /// That of each block, with a blank line before all but the first.
    pub fn texts(&self) -> impl Iterator<Item = String> {
        self.entries(|_| true).enumerate().map(|(index, entry)| {
            let mut text = String::from(if index == 0 { "" } else { "\n" });
            entry.write(&mut text).expect("writing to a string cannot fail");
            text
        })
    }
}

impl Entry<'_> {
    fn write(&self, out: &mut String) -> fmt::Result {
        let (block, map) = (self.block, self.map());
        write!(out, "{BOLD}{}{BOLD:#} ({}", block.name, block.place)?;
        for variable in block.variable.iter().filter(|&variable| *variable != block.name) {
            write!(out, ", as {variable}")?;
        }
        for (label, number) in [("group", block.group), ("binding", block.binding)] {
            number.iter().try_for_each(|number| write!(out, ", {label} {number}"))?;
        }
        writeln!(out, ")\n{}\n", self.summary())?;
        self.write_table(out, &map)?;
        writeln!(out)?;
        map.write_painted(out, |member, marks| {
            let style = match member {
                Some(index) => BLACK.on(Ansi256Color(PALETTE[index % PALETTE.len()].1)),
                None => GREY.on_default(),
            };
            format!("{style}{marks}{style:#}")
        })?;
        self.write_advice(out)
    }

    /// Leaves out the array elements that the map folds.
    fn write_table(&self, out: &mut String, map: &MemoryMap) -> fmt::Result {
        let is_drawn = |row: &Row<'_>| {
            let start = row.leaf.offset - row.leaf.offset % ROW_BYTES;
            map.rows.binary_search_by_key(&start, |row| row.offset).is_ok()
        };
        let mut table =
            vec![["offset", "size", "member", "type", "stride", "padding"].map(From::from)];
        let mut arrays = self.arrays.iter().filter(|array| !array.layout.is_leaf()).peekable();
        for rows in self.members.chunk_by(|a, b| is_drawn(a) == is_drawn(b)) {
            if rows.len() == 1 || is_drawn(&rows[0]) {
                for row in rows {
                    while let Some(array) = arrays.next_if(|it| it.offset <= row.leaf.offset) {
                        let holds_row = row.leaf.path.starts_with(&array.path);
                        table.extend(holds_row.then(|| self.array_cells(array)));
                    }
                    table.push(self.cells(row));
                }
            } else {
                table.push([":", "", &format!("{} more", rows.len()), "", "", ""].map(From::from));
            }
        }
        let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|column| {
            let widths = table.iter().map(|cells| cells[column].chars().count());
            widths.max().unwrap_or_default().min(MAX_COLUMN_WIDTH)
        });
        table.iter().try_for_each(|[offset, size, member, ty, stride, padding]| {
            let line =
                format!("{offset:>a$}  {size:>b$}  {member:c$}  {ty:d$}  {stride:e$}  {padding}");
            writeln!(out, "{}", line.trim_end())
        })
    }

    fn array_cells(&self, array: &Leaf<'_>) -> [String; 6] {
        let [offset, size] = [array.offset, array.layout.size()].map(|bytes| bytes.to_string());
        let stride = format!("{} array", array.array_stride().unwrap_or_default());
        [offset, size, array.path.clone(), self.type_of(array), stride, String::new()]
    }

    fn cells(&self, row: &Row<'_>) -> [String; 6] {
        let list = |parts: [(Option<u64>, &str); 2]| {
            let parts = parts.iter().filter(|(bytes, _)| *bytes != Some(0));
            let parts = parts.filter_map(|&(bytes, label)| Some(format!("{} {label}", bytes?)));
            parts.collect::<Vec<_>>().join(", ")
        };
        let Row { leaf, padding_inside, padding_after } = row;
        [
            leaf.offset.to_string(),
            leaf.layout.size().to_string(),
            leaf.path.clone(),
            self.type_of(leaf),
            list([(leaf.array_stride(), "array"), (leaf.matrix_stride(), "matrix")]),
            list([(Some(*padding_inside), "inside"), (Some(*padding_after), "after")]),
        ]
    }

    fn write_advice(&self, out: &mut String) -> fmt::Result {
        if let Some(size) = advice::without_filler(self.block) {
            let old = self.block.layout.size();
            writeln!(
                out,
                "\nScalars as the filler at its end would make it {size} bytes, not {old}."
            )?;
        }
        let Some(tightest) = &self.tightest else {
            return match self.padding() {
                0 => Ok(()),
                _ if !advice::is_advised(self.block) => Ok(()),
                _ => writeln!(out, "\nFound no member order that is smaller."),
            };
        };
        let (size, new_size) = (self.block.layout.size(), tightest.size());
        write!(out, "\nReordering saves {} bytes ({size} to {new_size})", size - new_size)?;
        match (self.slot(&self.block.layout), self.slot(tightest)) {
            (slot, new_slot) if slot == new_slot => writeln!(out, "; the slot stays {slot}:"),
            (slot, new_slot) => writeln!(out, " and shrinks the slot from {slot} to {new_slot}:"),
        }?;
        let mut orders = self.orders(tightest).into_iter();
        orders.try_for_each(|(name, members)| writeln!(out, "  {name}: {}", members.join(", ")))
    }
}
