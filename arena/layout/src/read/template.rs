//! The holes of a template: `{{NAME}}`, `${NAME}`, `$NAME`, `{NAME}`, `{% … %}` and `<% … %>`.
//!
//! One that holds the name of a macro from the options is filled with its value. Any other becomes
//! a token with a fault, which stops only a block that needs it.

use bumpalo::Bump;

use super::diagnostic::Diagnostic;
use super::doubts::Doubts;
use super::language::Language;
use super::lexer;
use super::options::Options;
use super::token::{Token, is_word_char, nesting, spell};
use crate::limits::MAX_SOURCE_BYTES;

/// Bounds the search for a hole's end.
const MAX_HOLE_TOKENS: usize = 64;

pub fn fill<'a>(
    mut rest: &[Token<'a>],
    options: &Options,
    language: Language,
    memory: &'a Bump,
) -> Result<Vec<Token<'a>>, Diagnostic> {
    let mut output: Vec<Token<'a>> = Vec::with_capacity(rest.len());
    let (mut context, mut filled_bytes, mut starts_line) = (Context::default(), 0, false);
    while let Some(&first) = rest.first() {
        let start = output.len();
        let len = context.hole_len(rest, language);
        let taken;
        (taken, rest) = rest.split_at(len.unwrap_or(1));
        starts_line |= first.starts_line;
        let name = len.and_then(|_| name_in(taken));
        match name.and_then(|name| options.macros.get(name)) {
            None if len.is_none() => output.push(first),
            None => output.push(unfilled(taken, name, memory)),
            Some(value) => {
                // As in `vec${N}f`, it may be a part of a word.
                let left = output.pop_if(|left| !first.is_spaced && is_word(left));
                let right = rest.first().filter(|right| !right.is_spaced && is_word(right));
                rest = &rest[usize::from(right.is_some())..];
                let [before, after] = [left.as_ref(), right].map(|it| it.map_or("", |it| it.text));
                let text = [before, value.as_deref().unwrap_or_default(), after].concat();
                filled_bytes += text.len();
                if filled_bytes > MAX_SOURCE_BYTES {
                    let message =
                        format!("its holes are filled past the limit of {MAX_SOURCE_BYTES} bytes");
                    return Err(first.error(message));
                }
                let tokens = lexer::tokenize(memory.alloc_str(&text), first.line, language)?;
                output.extend(tokens.iter().enumerate().map(|(at, &token)| Token {
                    line: first.line,
                    starts_line: at == 0 && left.is_some_and(|left| left.starts_line),
                    is_spaced: if at == 0 {
                        left.unwrap_or(first).is_spaced
                    } else {
                        token.is_spaced
                    },
                    ..token
                }));
            }
        }
        if let Some(token) = output.get_mut(start) {
            token.starts_line = std::mem::take(&mut starts_line);
        }
        output[start..].iter().for_each(|token| context.pass(token));
    }
    Ok(output)
}

/// What tells a hole from the language's own braces.
#[derive(Default)]
struct Context<'a> {
    /// The last two tokens, the nearer first.
    before: [&'a str; 2],
    depth: i32,
    is_in_directive: bool,
}

impl<'a> Context<'a> {
    fn pass(&mut self, token: &Token<'a>) {
        if token.starts_line {
            self.is_in_directive = token.text == "#";
        }
        self.before = [token.text, self.before[0]];
        self.depth += nesting(token);
    }

    /// The length of the hole that `rest` starts with, if it does.
    fn hole_len(&self, rest: &[Token<'_>], language: Language) -> Option<usize> {
        let joined = |at: usize| rest.get(at).filter(|it| !it.is_spaced).map_or("", |it| it.text);
        let is_name = |at: usize| !joined(at).is_empty() && rest[at].is_name();
        let closed_by = |end: &[&str]| {
            let inside = rest[2..].iter().take(MAX_HOLE_TOKENS).take_while(|it| !it.starts_line);
            let at = 2 + inside.take_while(|it| it.text != end[0]).count();
            (rest.get(at)?.text == end[0] && end[1..].iter().all(|it| joined(at + 1) == *it))
                .then_some(at + end.len())
        };
        // An import's list, naga_oil's `#{NAME}`, or the rows of a GLSL array.
        let is_list = matches!(self.before, ["::" | "import" | "#", _] | ["=", "]"]);
        match (rest[0].text, joined(1)) {
            ("$", "{") if joined(2) == "{" => closed_by(&["}", "}"]),
            ("$", "{") => closed_by(&["}"]),
            ("$", _) if is_name(1) => Some(2),
            ("{", "%") => closed_by(&["%", "}"]),
            ("<", "%") => closed_by(&["%", ">"]),
            ("{", "{") if !is_list => closed_by(&["}", "}"]).filter(|&len| {
                len > 4 && rest[2..len].iter().all(|it| !matches!(it.text, "{" | ";"))
            }),
            ("{", _) if !is_list && is_name(1) && joined(2) == "}" => {
                // A macro may be all of a body, or all of a row.
                let ends_head = self.before[0].ends_with(|c| is_word_char(c) || ")]>".contains(c));
                let is_in_word = is_name(3) || joined(3) == "<";
                let is_body = ends_head && self.depth == 0 && !self.is_in_directive && !is_in_word;
                let is_row = language == Language::Glsl && matches!(self.before[0], "{" | ",");
                (!is_body && !is_row).then_some(3)
            }
            _ => None,
        }
    }
}

/// The name that is all a hole holds.
fn name_in<'a>(hole: &[Token<'a>]) -> Option<&'a str> {
    let mut inside = hole.iter().filter(|token| !matches!(token.text, "$" | "{" | "}"));
    inside.next().filter(|name| name.is_name() && inside.next().is_none()).map(|name| name.text)
}

fn unfilled<'a>(hole: &[Token<'a>], name: Option<&str>, memory: &'a Bump) -> Token<'a> {
    let (first, text) = (hole[0], &*memory.alloc_str(spell(hole).trim_start()));
    let cure = match name {
        Some(name) => format!("fill it with `-D {name}=TEXT`, or leave it empty with `-U {name}`"),
        None => "give the shader that the template makes".into(),
    };
    let fault = first.error(format!("this is a template, and `{text}` is not filled in"));
    let doubts = Doubts::fault(first.line, &fault.with_cure(cure), memory);
    Token { text, doubts, is_hole: true, ..first }
}

fn is_word(token: &Token<'_>) -> bool {
    token.text.starts_with(is_word_char)
}
