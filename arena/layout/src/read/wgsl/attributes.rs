//! The attributes before a declaration, a member or a statement, and WESL's `@if` among them.

use crate::read::branches::{Chain, Reach, Test};
use crate::read::condition;
use crate::read::diagnostic::{Diagnostic, Line};
use crate::read::doubts::Doubts;
use crate::read::session::Session;
use crate::read::token::{Cursor, Token};

/// The name and arguments of each.
pub struct Attributes<'a>(Vec<(Token<'a>, &'a [Token<'a>])>);

impl<'a> Attributes<'a> {
    pub fn parse(rest: &mut Cursor<'a>) -> Result<Self, Diagnostic> {
        let mut found = Vec::new();
        while rest.peek(0) == "@" {
            let doubts = rest.rest[0].doubts;
            rest.advance();
            let name = Token { doubts, ..rest.name()? };
            found.push((name, if rest.peek(0) == "(" { rest.bracketed()?.rest } else { &[] }));
        }
        Ok(Self(found))
    }

    pub fn get(&self, name: &str) -> Option<&'a [Token<'a>]> {
        self.0.iter().find(|(it, _)| it.text == name).map(|&(_, arguments)| arguments)
    }

    pub fn names(&self) -> impl Iterator<Item = &Token<'a>> {
        self.0.iter().map(|(name, _)| name)
    }

    /// That of what they stand before. `chain` is that of the sibling before, if it had an `@if`
    /// or an `@elif`.
    pub fn reach(
        &self,
        session: &Session<'a>,
        outer: Reach<'a>,
        chain: &mut Option<Chain<'a>>,
    ) -> Result<Reach<'a>, Diagnostic> {
        let earlier = chain.take();
        let Some(&(name, condition)) = self.0.iter().find(|(name, _)| is_condition(name.text))
        else {
            return Ok(outer);
        };
        let stray = || name.error(format!("this `@{}` has no `@if`", name.text));
        let mut current =
            if name.text == "if" { Chain::within(outer) } else { earlier.ok_or_else(stray)? };
        let reach = current.branch(session.memory, || match name.text {
            "else" => Ok(Test::ELSE),
            _ => test(session, name.line, condition),
        });
        *chain = (name.text != "else").then_some(current);
        reach
    }
}

pub fn is_condition(name: &str) -> bool {
    matches!(name, "if" | "elif" | "else")
}

fn test<'a>(
    session: &Session<'a>,
    line: Line<'a>,
    condition: &[Token<'a>],
) -> Result<Test<'a>, Diagnostic> {
    let memory = session.memory;
    let values = condition.iter().filter(|token| token.text != ",").map(|&token| {
        match session.options.macros.get(token.text).map(Option::as_deref) {
            _ if !token.is_name() || token.is_boolean() => token,
            None => Token {
                text: "0",
                doubts: Doubts::undefined(token.text, token.line, memory),
                ..token
            },
            Some(None | Some("0" | "false")) => Token { text: "0", ..token },
            Some(_) => Token { text: "1", ..token },
        }
    });
    condition::test(&values.collect::<Vec<_>>(), line, memory)
}
