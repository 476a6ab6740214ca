//! The scalar and vector constants that lengths and offsets may name.

use super::boundaries::skip;
use super::scope::Scope;
use crate::read::diagnostic::Diagnostic;
use crate::read::expression::{self, Outcome, Value};
use crate::read::preprocess::not_defined;
use crate::read::token::{Cursor, Token};

/// Each scalar, with the prefix of its vectors.
const SCALARS: [(&str, &str); 5] =
    [("int", "ivec"), ("uint", "uvec"), ("float", "vec"), ("double", "dvec"), ("bool", "bvec")];

impl<'a> Scope<'a> {
    /// Reads `int A = 1, B = A + 1;`.
    pub(super) fn constants(&mut self, mut rest: Cursor<'a>) -> Result<(), Diagnostic> {
        skip(rest)?;
        let ty = rest.name()?.text;
        // An array, or a function that returns a `const`.
        if rest.peek(0) == "[" || rest.peek(1) == "(" {
            return Ok(());
        }
        loop {
            let name = rest.name()?;
            let components = self.components(ty, name, rest.operand());
            self.constants.insert(name.text, self.with_doubts(components));
            if !rest.eat(",") {
                return rest.expect(";");
            }
        }
    }

    /// Evaluates `what`, which must be an integer of at least `least`.
    pub(super) fn count(
        &self,
        tokens: Cursor<'_>,
        what: &str,
        least: u32,
    ) -> Result<u32, Diagnostic> {
        let count = self.evaluate(tokens)?.integer().and_then(|it| u32::try_from(it).ok());
        count.filter(|&count| count >= least).ok_or_else(|| {
            Diagnostic::new(tokens.line(), format!("{what} must be an integer of {least} or more"))
        })
    }

    fn components(
        &self,
        ty: &str,
        name: Token<'_>,
        initializer: Cursor<'_>,
    ) -> Result<Vec<Value>, Diagnostic> {
        let (scalar, parts) = parts(ty, initializer).ok_or_else(|| unknown_value(name))?;
        let misfit = || name.error(format!("`{}` does not fit `{ty}`", name.text));
        let convert = |part| expression::call(scalar, &[self.evaluate(part)?]).ok_or_else(misfit);
        parts.into_iter().map(convert).collect()
    }

    fn evaluate(&self, tokens: Cursor<'_>) -> Outcome {
        expression::evaluate(tokens, &|name, component| {
            let unknown = || self.undeclared(name.text, not_defined(name));
            let values = self.rely_on(self.constants.get(name.text).ok_or_else(unknown)?)?;
            let index = match component {
                None => (values.len() == 1).then_some(0),
                Some(component) => ["xyzw", "rgba", "stpq"]
                    .iter()
                    .find_map(|set| set.find(component.text))
                    .filter(|_| component.text.len() == 1),
            };
            index.and_then(|index| values.get(index).copied()).ok_or_else(|| unknown_value(name))
        })
    }
}

/// The scalar type of `= 1` or `= ivec2(1, 2)`, and the expression of each component.
fn parts<'a>(ty: &str, mut rest: Cursor<'a>) -> Option<(&'static str, Vec<Cursor<'a>>)> {
    rest.expect("=").ok()?;
    if let Some((scalar, _)) = SCALARS.into_iter().find(|&(scalar, _)| scalar == ty) {
        return Some((scalar, vec![rest]));
    }
    let (scalar, len) = SCALARS.into_iter().find_map(|(scalar, prefix)| {
        Some((scalar, (2..=4).find(|len| ty == format!("{prefix}{len}"))?))
    })?;
    let mut parts = vec![(rest.eat(ty) && rest.eat("(")).then(|| rest.operand())?];
    while rest.eat(",") {
        parts.push(rest.operand());
    }
    if let [all] = parts[..] {
        parts.resize(len, all);
    }
    (parts.len() == len && rest.eat(")") && rest.rest.is_empty()).then_some((scalar, parts))
}

fn unknown_value(name: Token<'_>) -> Diagnostic {
    name.error(format!("cannot work out a scalar from `{}`", name.text))
        .with_cure("give the length a scalar constant of its own")
}
