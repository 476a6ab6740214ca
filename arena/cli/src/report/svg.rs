//! The memory maps as one picture, on a background of its own so that it suits dark pages too.

use std::io::{self, Write};

use uniform_arena_layout::MemoryMap;
use uniform_arena_layout::map::{CELL_BYTES, ROW_BYTES, Row};
use uniform_arena_layout::read::printable;

use super::entry::{Entry, Report};
use super::palette::PALETTE;

const MARGIN: u64 = 20;
const LINE: u64 = 28;
const BYTE_WIDTH: u64 = 20;
const GAP: u64 = 3;
const SWATCH: u64 = 22;
/// A little more than a character of a 13-pixel monospace font.
const CHAR_WIDTH: u64 = 8;
const PADDING_FILL: &str = "#e1e4e8";

const PLAIN: &str = "";
const TITLE: &str = r#" font-weight="bold""#;
const FAINT: &str = r##" fill="#59636e""##;

struct Canvas<'a> {
    body: &'a mut dyn Write,
    width: u64,
    /// The top of the current line.
    y: u64,
}

impl Report<'_> {
    pub fn write_svg(&self, mut out: impl Write) -> io::Result<()> {
        // The size comes first, so a first drawing only measures.
        let (width, height) = self.draw(&mut io::sink())?;
        writeln!(
            out,
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="13" fill="#1f2328">
<rect width="{width}" height="{height}" rx="8" fill="#ffffff"/>"##
        )?;
        self.draw(&mut out)?;
        writeln!(out, "</svg>")?;
        out.flush()
    }

    /// Returns the width and height of the picture.
    fn draw(&self, body: &mut dyn Write) -> io::Result<(u64, u64)> {
        let mut canvas = Canvas { body, width: 0, y: 0 };
        self.entries(|_| true).try_for_each(|entry| canvas.entry(&entry))?;
        Ok((canvas.width + MARGIN, canvas.y + MARGIN))
    }
}

impl Canvas<'_> {
    fn entry(&mut self, entry: &Entry<'_>) -> io::Result<()> {
        let (map, summary) = (entry.map(), entry.summary());
        self.y += MARGIN;
        self.text(MARGIN, TITLE, &entry.block.name)?;
        self.y += LINE * 2 / 3;
        self.text(MARGIN, FAINT, &summary)?;
        self.y += LINE;

        let offsets = text_width(&entry.block.layout.size().to_string()).max(text_width("offset"));
        let left = MARGIN + offsets + 2 * CHAR_WIDTH;
        self.text(MARGIN + offsets - text_width("offset"), FAINT, "offset")?;
        for start in (0..ROW_BYTES).step_by(CELL_BYTES as usize) {
            self.text(left + start * BYTE_WIDTH, FAINT, &format!("+{start}"))?;
        }
        self.y += LINE;
        map.rows.iter().try_for_each(|row| self.row(left, row))?;
        self.legend(&map, MARGIN + text_width(&summary))
    }

    fn row(&mut self, left: u64, row: &Row) -> io::Result<()> {
        let offset = row.offset.to_string();
        self.text(left - 2 * CHAR_WIDTH - text_width(&offset), FAINT, &offset)?;
        for cell in &row.cells {
            self.cell(left + cell.start * BYTE_WIDTH, cell.size * BYTE_WIDTH - GAP, cell.member)?;
        }
        if !row.labels.is_empty() {
            self.text(left + ROW_BYTES * BYTE_WIDTH + CHAR_WIDTH, PLAIN, &row.labels.join(", "))?;
        }
        self.y += LINE;
        if let Some(fold) = &row.fold {
            self.text(left, FAINT, &format!("… {fold}"))?;
            self.y += LINE;
        }
        Ok(())
    }

    fn legend(&mut self, map: &MemoryMap, right: u64) -> io::Result<()> {
        self.y += LINE / 2;
        let mut x = MARGIN;
        for (member, name) in map.legend_entries() {
            let width = SWATCH + CHAR_WIDTH + text_width(name);
            if x > MARGIN && x + width > right {
                (x, self.y) = (MARGIN, self.y + LINE);
            }
            self.cell(x, SWATCH, member)?;
            self.text(x + SWATCH + CHAR_WIDTH, PLAIN, name)?;
            x += width + 2 * CHAR_WIDTH;
        }
        self.y += LINE;
        Ok(())
    }

    /// The letter keeps members apart for readers who cannot tell the colours apart.
    fn cell(&mut self, x: u64, width: u64, member: Option<usize>) -> io::Result<()> {
        let fill = member.map_or(PADDING_FILL, |index| PALETTE[index % PALETTE.len()].0);
        let (y, height) = (self.y, LINE - GAP);
        writeln!(
            self.body,
            r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="3" fill="{fill}"/>"#
        )?;
        match member {
            Some(_) => {
                let letter = MemoryMap::symbol(member).to_string();
                self.text(x + (width - CHAR_WIDTH) / 2, PLAIN, &letter)
            }
            None => Ok(()),
        }
    }

    fn text(&mut self, x: u64, style: &str, text: &str) -> io::Result<()> {
        self.width = self.width.max(x + text_width(text));
        let (baseline, text) = (self.y + 17, printable(text));
        let text = html_escape::encode_text(&text);
        writeln!(self.body, r#"<text x="{x}" y="{baseline}"{style}>{text}</text>"#)
    }
}

/// Allows two columns for a character outside ASCII, as CJK names need.
fn text_width(text: &str) -> u64 {
    text.chars().map(|c| if c.is_ascii() { CHAR_WIDTH } else { 2 * CHAR_WIDTH }).sum()
}
