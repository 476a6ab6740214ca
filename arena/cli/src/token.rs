//! The tokens of GLSL and of the preprocessor, and a cursor over them.

use uniform_arena_layout::limits::MAX_NAME_BYTES;

use crate::shader::{Diagnostic, Language};

const PAIRS: [&str; 12] = ["##", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "++", "--"];

/// A word, a number or an operator.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub line: u32,
    pub starts_line: bool,
    /// Whether a space or a comment comes before it.
    pub is_spaced: bool,
    /// Whether it is the name of a macro met inside that macro, which is never expanded.
    pub is_final: bool,
}

impl Token<'_> {
    pub fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_')
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.line, message)
    }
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

pub fn tokenize(mut rest: &str, language: Language) -> Result<Vec<Token<'_>>, Diagnostic> {
    let mut tokens = Vec::new();
    let (mut line, mut starts_line, mut is_spaced) = (1, true, true);
    while let Some(first) = rest.chars().next() {
        let blank = match rest.as_bytes() {
            [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', ..] => comment_len(rest, language)
                .ok_or_else(|| Diagnostic::new(line, "this comment is never closed"))?,
            _ if first.is_whitespace() => first.len_utf8(),
            _ => 0,
        };
        let text;
        (text, rest) = rest.split_at(if blank > 0 { blank } else { token_len(rest, first) });
        if blank > 0 {
            line += text.matches('\n').count() as u32;
            (starts_line, is_spaced) = (starts_line || first == '\n', true);
        } else {
            tokens.push(Token { text, line, starts_line, is_spaced, is_final: false });
            (starts_line, is_spaced) = (false, false);
        }
    }
    Ok(tokens)
}

fn token_len(text: &str, first: char) -> usize {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    if matches!(text.as_bytes(), [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) {
        let is_hex = matches!(text.as_bytes(), [b'0', b'x' | b'X', ..]);
        let continues = |pair: &[u8]| match *pair {
            [b'e' | b'E', b'+' | b'-'] => !is_hex,
            [_, next] => next.is_ascii_alphanumeric() || next == b'.',
            _ => false,
        };
        1 + text.as_bytes().windows(2).take_while(|pair| continues(pair)).count()
    } else if is_word(first) {
        text.find(|c| !is_word(c)).unwrap_or(text.len())
    } else if PAIRS.iter().any(|pair| text.starts_with(pair)) {
        2
    } else {
        first.len_utf8()
    }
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
    last_line: u32,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [Token<'a>], line: u32) -> Self {
        Self { rest: tokens, last_line: tokens.last().map_or(line, |token| token.line) }
    }

    /// The text of the token `ahead` places on; empty past the end.
    pub fn peek(&self, ahead: usize) -> &'a str {
        self.rest.get(ahead).map_or("", |token| token.text)
    }

    pub fn line(&self) -> u32 {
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

    pub fn name(&mut self) -> Result<Token<'a>, Diagnostic> {
        match self.rest.first() {
            Some(token) if token.text.len() > MAX_NAME_BYTES => Err(token
                .error(format!("this name is longer than the limit of {MAX_NAME_BYTES} bytes"))),
            Some(&token) if token.is_name() => {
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
