//! `#if` and its kin.

use super::{Preprocessor, line_len, not_defined};
use crate::read::branches::{Chain, Reach, Test};
use crate::read::doubts::Doubts;
use crate::read::token::{Cursor, Token};
use crate::read::{Diagnostic, condition};

pub struct Conditional<'a> {
    start: Token<'a>,
    outer: Reach<'a>,
    chain: Chain<'a>,
    has_else: bool,
}

impl Conditional<'_> {
    pub fn unclosed(&self) -> Diagnostic {
        self.start.error("this `#if` has no `#endif`")
    }
}

impl<'a> Preprocessor<'a> {
    /// `open` holds the conditionals of this file, and `after` the rest of its tokens.
    pub(super) fn conditional(
        &mut self,
        open: &mut Vec<Conditional<'a>>,
        name: Token<'a>,
        mut rest: Cursor<'a>,
        after: &[Token<'a>],
    ) -> Result<(), Diagnostic> {
        let mut current = if name.text.starts_with("if") {
            let outer = self.reach;
            Conditional { start: name, outer, chain: Chain::within(outer), has_else: false }
        } else {
            open.pop().ok_or_else(|| name.error(format!("this `#{}` has no `#if`", name.text)))?
        };
        let kind = match (name.text, rest.peek(0)) {
            ("endif", _) => {
                self.reach = current.outer;
                return Ok(());
            }
            _ if current.has_else => {
                return Err(name.error(format!("this `#{}` comes after an `#else`", name.text)));
            }
            ("else", "") => "else",
            ("else", kind @ ("if" | "ifdef" | "ifndef")) if self.is_wgsl() => {
                rest.advance();
                kind
            }
            ("else", _) => return Err(rest.expected("nothing after `#else`")),
            (kind, _) => kind,
        };
        current.has_else = kind == "else";
        self.reach = current.chain.branch(self.session.memory, || {
            let test = self.test(kind, rest)?;
            let is_guard = test.holds && is_include_guard(kind, rest, after);
            Ok(if is_guard { Test::ELSE } else { test })
        })?;
        open.push(current);
        Ok(())
    }

    fn test(&mut self, kind: &str, mut rest: Cursor<'a>) -> Result<Test<'a>, Diagnostic> {
        let memory = self.session.memory;
        if kind == "else" {
            return Ok(Test::ELSE);
        } else if kind == "ifdef" && rest.peek(0) == "0" {
            // naga_oil's way to comment lines out.
            return Ok(Test { holds: false, doubts: Doubts::NONE });
        } else if kind.ends_with("def") {
            let name = rest.name()?;
            let holds = self.macros.is_defined(name.text) == (kind == "ifdef");
            return Ok(Test { holds, doubts: self.macros.doubts_on(name) });
        }
        let mut tokens = self.macros.expand_condition(rest.rest)?;
        let mut undefined = None;
        for name in tokens.iter_mut().filter(|it| it.is_name() && !it.is_boolean()) {
            undefined = undefined.or(Some(*name));
            *name = Token { text: "0", doubts: self.macros.doubts_on(*name), ..*name };
        }
        let test = condition::test(&tokens, rest.line(), memory)?;
        // Only desktop GLSL reads a name that is not defined as zero.
        match undefined.filter(|_| !test.doubts.is_none()) {
            Some(name) if self.is_es => Err(not_defined(name)),
            Some(name) if self.is_wgsl() => {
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
