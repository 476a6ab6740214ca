//! Where a declaration ends.

use crate::read::diagnostic::Diagnostic;
use crate::read::token::{self, Cursor, Token};

/// A declaration ends with `;`, or with the body of a function.
pub fn declaration_len(tokens: &[Token<'_>]) -> Result<usize, Diagnostic> {
    let brace = tokens.iter().position(|token| matches!(token.text, "{" | ";"));
    let is_function = brace.is_some_and(|at| {
        at > 0 && tokens[at].text == "{" && matches!(tokens[at - 1].text, ")" | "]")
    });
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate() {
        depth += token::nesting(token);
        if depth < 0 {
            return Err(token.error(format!("this `{}` closes nothing", token.text)));
        } else if depth == 0 && token.text == if is_function { "}" } else { ";" } {
            return Ok(at + 1);
        }
    }
    let lack = if depth > 0 { "a closing bracket" } else { "its `;`" };
    let start = tokens[0].text.escape_debug();
    Err(tokens[0].error(format!("the declaration that starts with `{start}` lacks {lack}")))
}

/// Passes over a declaration, unless a missing `;` or an unknown word has hidden a block in it.
pub fn skip(mut rest: Cursor<'_>) -> Result<(), Diagnostic> {
    while let Some(token) = rest.advance() {
        match (token.text, rest.peek(0)) {
            (")" | "]" | "=", "{") => break,
            (_, next @ ("uniform" | "struct" | "{")) | (next @ ("uniform" | "struct"), _) => {
                let after = token.text.escape_debug();
                return Err(token
                    .error(format!("did not expect `{next}` at `{after}`"))
                    .with_cure("look for a missing `;`, or define the macro there with `-D`"));
            }
            _ => {}
        }
    }
    Ok(())
}
