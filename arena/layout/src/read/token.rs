//! The tokens of GLSL, WGSL and the preprocessor, and a cursor over them.

use bumpalo::Bump;

use super::diagnostic::{Diagnostic, Line};
use super::doubts::Doubts;
use crate::limits::MAX_NAME_BYTES;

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
    /// Whether it is a template's hole. Its doubts then hold the fault that says so.
    pub is_hole: bool,
}

impl<'a> Token<'a> {
    pub fn word(text: &'a str, line: Line<'a>) -> Self {
        let doubts = Doubts::NONE;
        Self {
            text,
            line,
            doubts,
            starts_line: false,
            is_spaced: true,
            is_final: false,
            is_hole: false,
        }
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

/// What is wrong with the first hole among them.
pub fn first_hole(tokens: &[Token<'_>]) -> Option<Diagnostic> {
    tokens.iter().find(|token| token.is_hole)?.doubts.check().err()
}

/// A declaration that fails and runs on into another file went wrong in the file where it began.
pub fn blame_unfinished(declaration: &[Token<'_>], error: Diagnostic) -> Diagnostic {
    let [first, .., last] = declaration else { return error };
    let own = || declaration.iter().take_while(|token| token.line.file == first.line.file);
    match own().last() {
        Some(end) if first.line.file != last.line.file && own().map(nesting).sum::<i32>() == 0 => {
            let message = format!(
                "the declaration that starts with `{}` is unfinished here, and runs on into `{}`",
                first.text.escape_debug(),
                last.line.file
            );
            end.error(message).with_cure("look for a missing `;`, or for stray text")
        }
        _ => error,
    }
}

/// The tokens as text, spaced as they were written.
pub fn spell(tokens: &[Token<'_>]) -> String {
    tokens.iter().flat_map(|token| [if token.is_spaced { " " } else { "" }, token.text]).collect()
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

pub fn is_word_char(c: char) -> bool {
    unicode_ident::is_xid_continue(c)
}
