//! Splits text into tokens.

use super::diagnostic::{Diagnostic, Line};
use super::language::Language;
use super::tables::Tables;
use super::token::{Token, is_word_char};

const PAIRS: [&str; 13] =
    ["##", "::", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "++", "--"];

/// Ends every line with LF and, in GLSL, joins those that end in `\`. Later lines keep their
/// numbers.
pub fn logical_lines(source: &str, language: Language) -> String {
    let mut joined = String::with_capacity(source.len() + 1);
    let mut owed = 0;
    for line in source.lines().flat_map(|line| line.split('\r')) {
        owed += 1;
        match line.strip_suffix('\\').filter(|_| language == Language::Glsl) {
            Some(start) => joined += start,
            None => {
                joined += line;
                joined.extend(std::iter::repeat_n('\n', std::mem::take(&mut owed)));
            }
        }
    }
    joined
}

pub fn tokenize<'a>(
    mut rest: &'a str,
    mut line: Line<'a>,
    language: Language,
) -> Result<Vec<Token<'a>>, Diagnostic> {
    let (mut tokens, mut tables) = (Vec::new(), Tables::default());
    let (mut starts_line, mut is_spaced) = (true, true);
    while let Some(first) = rest.chars().next() {
        let blank = match rest.as_bytes() {
            [b'/', b'/', ..] if language == Language::Wgsl => {
                rest.find(is_wgsl_line_break).unwrap_or(rest.len())
            }
            [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', ..] => comment_len(rest, language)
                .ok_or_else(|| Diagnostic::new(line, "this comment is never closed"))?,
            _ if is_blank(first) => first.len_utf8(),
            _ => 0,
        };
        let text;
        (text, rest) = rest.split_at(if blank > 0 { blank } else { token_len(rest, first) });
        if blank > 0 {
            line.number += text.matches('\n').count() as u32;
            (starts_line, is_spaced) = (starts_line || first == '\n', true);
        } else {
            tables.push(&mut tokens, Token { starts_line, is_spaced, ..Token::word(text, line) });
            (starts_line, is_spaced) = (false, false);
        }
    }
    Ok(tokens)
}

fn token_len(text: &str, first: char) -> usize {
    if matches!(text.as_bytes(), [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) {
        let is_hex = matches!(text.as_bytes(), [b'0', b'x' | b'X', ..]);
        let continues = |pair: &[u8]| match *pair {
            [b'e' | b'E', b'+' | b'-'] => !is_hex,
            [_, next] => next.is_ascii_alphanumeric() || next == b'.',
            _ => false,
        };
        1 + text.as_bytes().windows(2).take_while(|pair| continues(pair)).count()
    } else if is_word_char(first) {
        text.find(|c| !is_word_char(c)).unwrap_or(text.len())
    } else if first == '"' {
        let end = text[1..].find(['"', '\n']).filter(|&at| text.as_bytes()[at + 1] == b'"');
        end.map_or(1, |at| at + 2)
    } else if PAIRS.iter().any(|pair| text.starts_with(pair)) {
        2
    } else {
        first.len_utf8()
    }
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}')
}

fn is_wgsl_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Block comments nest in WGSL, but not in GLSL.
fn comment_len(text: &str, language: Language) -> Option<usize> {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        (at, depth) = match text.as_bytes().get(at..at + 2)? {
            b"*/" => (at + 2, depth - 1),
            b"/*" if language == Language::Wgsl => (at + 2, depth + 1),
            _ => (at + 1, depth),
        };
    }
    Some(at)
}
