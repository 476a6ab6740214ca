//! The tokens of GLSL, WGSL and the preprocessor, and a cursor over them.

use bumpalo::Bump;

use super::diagnostic::{Diagnostic, Line};
use super::doubts::Doubts;
use super::language::Language;
use crate::limits::MAX_NAME_BYTES;

const PAIRS: [&str; 13] =
    ["##", "::", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "++", "--"];

/// A word, a number, a string or an operator.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub line: Line<'a>,
    pub doubts: Doubts<'a>,
    pub starts_line: bool,
    /// Whether a space or a comment comes before it.
    pub is_spaced: bool,
    /// Whether it is never expanded, as the name of a macro met inside that macro is not.
    pub is_final: bool,
}

impl<'a> Token<'a> {
    pub fn word(text: &'a str, line: Line<'a>) -> Self {
        let doubts = Doubts::NONE;
        Self { text, line, doubts, starts_line: false, is_spaced: true, is_final: false }
    }

    pub fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| is_word_char(c) && !c.is_ascii_digit())
    }

    pub fn is_boolean(&self) -> bool {
        matches!(self.text, "true" | "false")
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.line, message)
    }

    pub fn check_length(&self) -> Result<(), Diagnostic> {
        if self.text.len() > MAX_NAME_BYTES {
            let message = format!("this name is longer than the limit of {MAX_NAME_BYTES} bytes");
            return Err(self.error(message));
        }
        Ok(())
    }
}

/// Those on any of the tokens.
pub fn doubts_of<'a>(tokens: &[Token<'a>], memory: &'a Bump) -> Doubts<'a> {
    tokens.iter().fold(Doubts::NONE, |doubts, token| doubts.and(token.doubts, memory))
}

/// The tokens as text, spaced as they were written.
pub fn spell(tokens: &[Token<'_>]) -> String {
    tokens.iter().flat_map(|token| [if token.is_spaced { " " } else { "" }, token.text]).collect()
}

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
    let mut tokens = Vec::new();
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
            tokens.push(Token { starts_line, is_spaced, ..Token::word(text, line) });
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

fn is_word_char(c: char) -> bool {
    unicode_ident::is_xid_continue(c)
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

/// Reads a declaration or a directive from left to right.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a [Token<'a>],
    /// The line to blame when nothing is left.
    last_line: Line<'a>,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [Token<'a>], line: Line<'a>) -> Self {
        Self { rest: tokens, last_line: tokens.last().map_or(line, |token| token.line) }
    }

    /// The text of the token `ahead` places on; empty past the end.
    pub fn peek(&self, ahead: usize) -> &'a str {
        self.rest.get(ahead).map_or("", |token| token.text)
    }

    pub fn line(&self) -> Line<'a> {
        self.rest.first().map_or(self.last_line, |token| token.line)
    }

    pub fn advance(&mut self) -> Option<Token<'a>> {
        self.rest.split_off_first().copied()
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.peek(0) == text && self.advance().is_some()
    }

    pub fn expect(&mut self, text: &str) -> Result<(), Diagnostic> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// Takes a bracket and all up to its partner, and returns what is between them.
    pub fn bracketed(&mut self) -> Result<Self, Diagnostic> {
        let (line, mut depth) = (self.line(), 0);
        let last = self.rest.iter().position(|token| {
            depth += nesting(token);
            depth <= 0
        });
        let unclosed = || Diagnostic::new(line, "this bracket lacks its partner");
        let last = last.filter(|&last| last > 0).ok_or_else(unclosed)?;
        let inside = &self.rest[1..last];
        self.rest = &self.rest[last + 1..];
        Ok(Self::new(inside, line))
    }

    pub fn name(&mut self) -> Result<Token<'a>, Diagnostic> {
        match self.rest.first() {
            Some(&token) if token.is_name() => {
                token.check_length()?;
                self.advance();
                Ok(token)
            }
            _ => Err(self.expected("a name")),
        }
    }

    /// Takes everything before the next comma, semicolon or closing bracket at this level.
    pub fn operand(&mut self) -> Self {
        let mut depth = 0;
        let end = self.rest.iter().position(|token| {
            depth += nesting(token);
            depth < 0 || depth == 0 && matches!(token.text, "," | ";")
        });
        let (line, operand) = (self.line(), &self.rest[..end.unwrap_or(self.rest.len())]);
        self.rest = &self.rest[operand.len()..];
        Self::new(operand, line)
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.peek(0) {
            "" => String::new(),
            text => format!(", but found `{}`", text.escape_debug()),
        };
        Diagnostic::new(self.line(), format!("expected {what}{found}"))
    }
}

/// 1 for an opening bracket, -1 for a closing one.
pub fn nesting(token: &Token<'_>) -> i32 {
    match token.text {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}
