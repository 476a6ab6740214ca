//! Shortens tables of numbers as they are read, since a token takes 48 bytes and a digit one.
//!
//! No layout can depend on what is dropped. GLSL's arrays are never evaluated, and what is kept of
//! a WGSL constant is already past [`MAX_EXPANDED_TOKENS`].

use std::collections::HashSet;

use super::token::{Token, nesting};
use crate::limits::MAX_EXPANDED_TOKENS;

/// Room for a row of rows that are shortened already. It bounds how often a token is looked at.
const MAX_ELEMENT_TOKENS: usize = 8 * MAX_EXPANDED_TOKENS;

#[derive(Default)]
pub struct Tables<'a> {
    /// An included table may have no brackets of its own.
    current: List,
    outer: Vec<List>,
    /// The names that the long lists have kept, each with the start of its list.
    names: HashSet<(usize, &'a str)>,
}

/// Indices of tokens.
#[derive(Default)]
struct List {
    start: usize,
    last_comma: usize,
}

impl<'a> Tables<'a> {
    /// Adds `token`. If that ends an element of a long list which names nothing new, it replaces it.
    pub fn push(&mut self, tokens: &mut Vec<Token<'a>>, mut token: Token<'a>) {
        let fresh = List { start: tokens.len(), last_comma: tokens.len() };
        match (nesting(&token), token.text) {
            (1, _) => self.outer.push(std::mem::replace(&mut self.current, fresh)),
            (-1, _) => self.current = self.outer.pop().unwrap_or(fresh),
            (_, ";") => self.current = fresh,
            (_, ",") => {
                let List { start, last_comma } = self.current;
                let element = &tokens[last_comma..];
                if last_comma - start > MAX_EXPANDED_TOKENS && self.is_only_data(element) {
                    // A directive must still end with its line.
                    token.starts_line |= element.iter().any(|it| it.starts_line);
                    tokens.truncate(last_comma);
                }
                self.current.last_comma = tokens.len();
            }
            _ => {}
        }
        tokens.push(token);
    }

    fn is_only_data(&mut self, element: &[Token<'a>]) -> bool {
        let is_data = |token: &Token<'_>| {
            token.is_name()
                || token
                    .text
                    .starts_with(|c: char| c.is_ascii_digit() || "()[]{}<>,.+-*/".contains(c))
        };
        if element.len() > MAX_ELEMENT_TOKENS || !element.iter().all(is_data) {
            return false;
        }
        let known = self.names.len();
        let names = element.iter().filter(|token| token.is_name());
        self.names.extend(names.map(|name| (self.current.start, name.text)));
        self.names.len() == known
    }
}
