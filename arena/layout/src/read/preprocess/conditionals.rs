//! `#if` and its kin.

use super::lines::line_len;
use super::macros::{Macros, not_defined};
use crate::read::branches::{Chain, Reach, Test};
use crate::read::condition;
use crate::read::diagnostic::Diagnostic;
use crate::read::doubts::Doubts;
use crate::read::language::Language;
use crate::read::session::Session;
use crate::read::token::{Cursor, Token};

struct Conditional<'a> {
    start: Token<'a>,
    outer: Reach<'a>,
    chain: Chain<'a>,
    has_else: bool,
}

/// Those that are open in one file, the innermost last.
pub struct Conditionals<'a> {
    session: &'a Session<'a>,
    open: Vec<Conditional<'a>>,
}

impl<'a> Conditionals<'a> {
    pub fn new(session: &'a Session<'a>) -> Self {
        Self { session, open: Vec::new() }
    }

    pub fn finish(self) -> Result<(), Diagnostic> {
        self.open.last().map_or(Ok(()), |open| Err(open.start.error("this `#if` has no `#endif`")))
    }

    /// Takes the directive `name`, met at the reach `outer`, and gives the reach of the tokens
    /// `after` it.
    pub fn step(
        &mut self,
        macros: &mut Macros<'a>,
        outer: Reach<'a>,
        name: Token<'a>,
        mut rest: Cursor<'a>,
        after: &[Token<'a>],
    ) -> Result<Reach<'a>, Diagnostic> {
        let mut current = if name.text.starts_with("if") {
            Conditional { start: name, outer, chain: Chain::within(outer), has_else: false }
        } else {
            self.open
                .pop()
                .ok_or_else(|| name.error(format!("this `#{}` has no `#if`", name.text)))?
        };
        let kind = match (name.text, rest.peek(0)) {
            ("endif", _) => return Ok(current.outer),
            _ if current.has_else => {
                return Err(name.error(format!("this `#{}` comes after an `#else`", name.text)));
            }
            ("else", "") => "else",
            ("else", kind @ ("if" | "ifdef" | "ifndef"))
                if self.session.language == Language::Wgsl =>
            {
                rest.advance();
                kind
            }
            ("else", _) => return Err(rest.expected("nothing after `#else`")),
            (kind, _) => kind,
        };
        current.has_else = kind == "else";
        let reach = current.chain.branch(self.session.memory, || {
            let test = self.test(macros, kind, rest)?;
            let is_guard = test.holds && is_include_guard(kind, rest, after);
            Ok(if is_guard { Test::ELSE } else { test })
        })?;
        self.open.push(current);
        Ok(reach)
    }

    fn test(
        &self,
        macros: &mut Macros<'a>,
        kind: &str,
        mut rest: Cursor<'a>,
    ) -> Result<Test<'a>, Diagnostic> {
        let memory = self.session.memory;
        if kind == "else" {
            return Ok(Test::ELSE);
        } else if kind == "ifdef" && rest.peek(0) == "0" {
            // naga_oil's way to comment lines out.
            return Ok(Test { holds: false, doubts: Doubts::NONE });
        } else if kind.ends_with("def") {
            let name = rest.name()?;
            let holds = macros.is_defined(name.text) == (kind == "ifdef");
            return Ok(Test { holds, doubts: macros.doubts_on(name) });
        }
        let mut tokens = macros.expand_condition(rest.rest)?;
        let mut undefined = None;
        for name in tokens.iter_mut().filter(|it| it.is_name() && !it.is_boolean()) {
            undefined = undefined.or(Some(*name));
            *name = Token { text: "0", doubts: macros.doubts_on(*name), ..*name };
        }
        let test = condition::test(&tokens, rest.line(), memory)?;
        // Only desktop GLSL reads a name that is not defined as zero.
        match undefined.filter(|_| !test.doubts.is_none()) {
            Some(name) if macros.is_defined("GL_es_profile") => Err(not_defined(name)),
            Some(name) if self.session.language == Language::Wgsl => {
                Ok(Test { doubts: Doubts::fault(name.line, &not_defined(name), memory), ..test })
            }
            _ => Ok(test),
        }
    }
}

/// `#ifndef NAME`, then `#define NAME`. If `#endif` follows a value, it gives a default instead.
fn is_include_guard(kind: &str, condition: Cursor<'_>, after: &[Token<'_>]) -> bool {
    let words: Vec<_> = condition.rest.iter().map(|token| token.text).collect();
    let (("ifndef", [name]) | ("if", ["!", "defined", name] | ["!", "defined", "(", name, ")"])) =
        (kind, &words[..])
    else {
        return false;
    };
    let text = |at: usize| after.get(at).map_or("", |token| token.text);
    [0, 1, 2].map(text) == ["#", "define", name] && {
        let len = line_len(after);
        len == 3 || [len, len + 1].map(text) != ["#", "endif"]
    }
}
