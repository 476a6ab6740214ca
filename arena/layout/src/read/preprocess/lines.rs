//! The lines that the preprocessor works by.

use crate::read::token::Token;

/// An `#import` goes on until its braces close.
pub fn line_len(tokens: &[Token<'_>]) -> usize {
    let is_import = matches!(tokens, [Token { text: "#", .. }, Token { text: "import", .. }, ..]);
    let mut depth = 0;
    let next_line = tokens[1..].iter().position(|token| {
        let is_inside = is_import && depth > 0;
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        token.starts_line && !is_inside
    });
    next_line.map_or(tokens.len(), |at| at + 1)
}

/// The length of the branch that `tokens` start with, up to its `#elif`, `#else` or `#endif`.
pub fn branch_len(tokens: &[Token<'_>]) -> usize {
    let (mut at, mut depth) = (0, 0);
    while at < tokens.len() {
        if let [Token { text: "#", .. }, Token { text, starts_line: false, .. }, ..] = tokens[at..]
        {
            match text {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "elif" | "else" | "endif" if depth == 0 => break,
                "endif" => depth -= 1,
                _ => {}
            }
        }
        at += line_len(&tokens[at..]);
    }
    at
}
