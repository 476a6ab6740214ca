//! Drawing a memory map as text.

use std::fmt::{self, Write};

use super::rows::{CELL_BYTES, Fold, MemoryMap, ROW_BYTES};

#[doc(hidden)]
impl MemoryMap {
    /// The character that marks a cell's owner: a letter, reused after 52 members, or `.`.
    pub fn symbol(member: Option<usize>) -> char {
        const LETTERS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
        member.map_or('.', |index| LETTERS[index % LETTERS.len()].into())
    }

    /// Each owner of a cell with its name, ending with padding.
    pub fn legend_entries(&self) -> impl Iterator<Item = (Option<usize>, &str)> {
        let members = self.legend.iter().enumerate().map(|(index, name)| (Some(index), &**name));
        members.chain([(None, "padding")])
    }

    /// Draws it as text, one character to a byte. `paint` may dress the marks of each owner.
    pub fn write_painted(
        &self,
        out: &mut impl Write,
        paint: impl Fn(Option<usize>, String) -> String,
    ) -> fmt::Result {
        let marks = |member: Option<usize>, count: u64| {
            paint(member, Self::symbol(member).to_string().repeat(count as usize))
        };
        let width = self.rows.last().map_or(0, |row| row.offset.to_string().len()).max(6);
        writeln!(out, "{:>width$}  +0   +4   +8   +12", "offset")?;
        for row in &self.rows {
            write!(out, "{:>width$} ", row.offset)?;
            for cell in &row.cells {
                let gap = if cell.start % CELL_BYTES == 0 { " " } else { "" };
                write!(out, "{gap}{}", marks(cell.member, cell.size))?;
            }
            let labels = row.labels.join(", ");
            if !labels.is_empty() {
                let missing = ROW_BYTES - row.cells.iter().map(|cell| cell.size).sum::<u64>();
                write!(out, "{:1$}  {labels}", "", (missing + missing / CELL_BYTES) as usize)?;
            }
            writeln!(out)?;
            if let Some(fold) = &row.fold {
                writeln!(out, "{:>width$}  {fold}", ":")?;
            }
        }

        let mut column = usize::MAX;
        for (member, name) in self.legend_entries() {
            let entry_width = name.chars().count() + 4;
            if column.saturating_add(entry_width) > 78 {
                writeln!(out)?;
                column = 0;
            }
            write!(out, "  {} {name}", marks(member, 1))?;
            column += entry_width;
        }
        writeln!(out)
    }
}

impl fmt::Display for MemoryMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_painted(f, |_, marks| marks)
    }
}

impl fmt::Display for Fold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} more bytes of {}", self.size, self.label)
    }
}
