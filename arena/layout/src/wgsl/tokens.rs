//! Just enough of a lexer to find where declarations and attributes begin and end.

use super::Diagnostic;
use crate::limits::MAX_NAME_BYTES;

/// A word, a number, or one character of punctuation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    pub line: u32,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(is_word_char)
    }
}

pub(super) fn tokenize(source: &str) -> Result<Vec<Token<'_>>, Diagnostic> {
    let mut tokens = Vec::new();
    let (mut start, mut line) = (0, 1);
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        let (len, is_token) = if rest.starts_with("//") {
            (rest.find(is_line_break).unwrap_or(rest.len()), false)
        } else if rest.starts_with("/*") {
            let unclosed = || Diagnostic::new(line, "this comment is never closed");
            (block_comment_len(rest).ok_or_else(unclosed)?, false)
        } else if is_word_char(first) {
            (rest.find(|c| !is_word_char(c)).unwrap_or(rest.len()), true)
        } else {
            (first.len_utf8(), !is_blank(first))
        };
        if is_token && len > MAX_NAME_BYTES {
            let message = format!("this name is longer than the limit of {MAX_NAME_BYTES} bytes");
            return Err(Diagnostic::new(line, message));
        } else if is_token {
            tokens.push(Token { text: &rest[..len], start, line });
        } else {
            line += (start..start + len).filter(|&at| ends_line(source, at)).count() as u32;
        }
        start += len;
    }
    Ok(tokens)
}

/// Whether the byte at `at` ends a line as editors count them: LF, CR LF or a lone CR.
fn ends_line(source: &str, at: usize) -> bool {
    matches!(source.as_bytes()[at..], [b'\n', ..] | [b'\r', ..=b'\t' | 0x0b.., ..])
}

/// WGSL's block comments nest.
fn block_comment_len(text: &str) -> Option<usize> {
    let (mut at, mut depth) = (0, 0);
    loop {
        match text.as_bytes().get(at..at + 2)? {
            b"/*" => (at, depth) = (at + 2, depth + 1),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_blank(c: char) -> bool {
    is_line_break(c) || matches!(c, ' ' | '\t' | '\u{200e}' | '\u{200f}')
}

/// Any other character outside ASCII is left for naga to judge.
fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !(c.is_ascii() || is_blank(c))
}
