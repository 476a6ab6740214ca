//! What a shader might have held: text behind undefined macros, files that were not found, and
//! the holes of a template.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::block::Space;
use super::diagnostic::{Diagnostic, Line};
use super::doubts::Doubts;
use super::token::Token;

#[derive(Default)]
pub struct Unseen<'a> {
    /// Each has the doubts that hide it.
    pub hidden: Vec<Token<'a>>,
    pub missing: Vec<Diagnostic>,
    /// Those of a template that stand between declarations.
    pub holes: Vec<Diagnostic>,
    declared: OnceCell<HashMap<&'a str, Doubts<'a>>>,
}

impl<'a> Unseen<'a> {
    pub fn hide(&mut self, tokens: &[Token<'a>], doubts: Doubts<'a>) {
        self.hidden.extend(tokens.iter().map(|&token| Token { doubts, ..token }));
    }

    /// Records a hole of a template that may hold declarations.
    pub fn pass_hole(&mut self, fault: Diagnostic) {
        let message = format!("{}, so what it declares is not shown", fault.message);
        self.holes.push(Diagnostic { message, ..fault });
    }

    /// The files that were not found, and the holes.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        [&self.missing[..], &self.holes].concat()
    }

    /// Gives the error about an unknown `name` a better cure, if the name may be in here.
    pub fn explain(&self, name: &str, error: Diagnostic) -> Diagnostic {
        match (self.declared().get(name), self.missing.first()) {
            (Some(doubts), _) => doubts.explain_hidden(error),
            (None, Some(Diagnostic { place, message, .. })) => error.with_cure(format!(
                "it may be in a missing file ({place}: {message}); pass its folder with `-I`"
            )),
            (None, None) => match self.holes.first() {
                Some(Diagnostic { place, .. }) => error.with_cure(format!(
                    "this is a template, and its hole at {place} may declare it; put the file \
                     that does first with `--prelude`, or give the shader that the template makes"
                )),
                None => error,
            },
        }
    }

    fn declared(&self) -> &HashMap<&'a str, Doubts<'a>> {
        self.declared.get_or_init(|| {
            let names = self.hidden.windows(2).filter_map(|pair| match pair {
                [Token { text: "struct" | "alias" | "const" | "define", .. }, name]
                | [name, Token { text: "=", .. }] => Some((name.text, name.doubts)),
                _ => None,
            });
            names.collect()
        })
    }
}

pub fn not_found(line: Line<'_>, path: &str) -> Diagnostic {
    Diagnostic::new(line, format!("cannot find `{path}`"))
        .with_cure("pass the folder that its path starts from with `-I`")
}

/// The notes on a block that is left out. Where a fault leaves a uniform out, that is an error.
pub fn hidden_block(space: Space, name: Token<'_>) -> Result<Vec<Diagnostic>, Diagnostic> {
    match name.doubts.check() {
        Ok(doubts) => {
            Ok(doubts.notes(&format!("which hides the {} `{}`", space.noun(), name.text)))
        }
        Err(fault) if space == Space::Uniform => Err(fault),
        Err(fault) => Ok(vec![fault.leaving_out(name.text)]),
    }
}
