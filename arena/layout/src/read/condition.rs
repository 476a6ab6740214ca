//! The value of an `#if` or `@if`, and whether a further macro could change it.

use bumpalo::Bump;

use super::branches::Test;
use super::diagnostic::{Diagnostic, Line};
use super::doubts::Doubts;
use super::expression;
use super::token::{Cursor, Token, doubts_of, first_hole};

/// Every name in `tokens` has been replaced by a value, with the doubts on that value.
pub fn test<'a>(
    tokens: &[Token<'a>],
    line: Line<'a>,
    memory: &'a Bump,
) -> Result<Test<'a>, Diagnostic> {
    first_hole(tokens).map_or(Ok(()), Err)?;
    let holds = |tokens: &[Token<'a>]| {
        let no_names = |name: Token<'_>, _: Option<Token<'_>>| Err(name.error("it is unknown"));
        expression::evaluate(Cursor::new(tokens, line), &no_names).map(|value| value.is_true())
    };
    // `A && B` is false whatever `A` is, once `B` is known to be.
    let masked = tokens.iter().map(|&token| match token.doubts.is_none() {
        true => token,
        false => Token { text: "unknown", ..token },
    });
    Ok(match holds(&masked.collect::<Vec<_>>()) {
        Ok(holds) => Test { holds, doubts: Doubts::NONE },
        Err(_) => Test { holds: holds(tokens)?, doubts: doubts_of(tokens, memory) },
    })
}
