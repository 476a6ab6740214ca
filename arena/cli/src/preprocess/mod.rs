//! GLSL's preprocessor, with the forms that Bevy's naga_oil adds to WGSL.
//!
//! The preprocessors on crates.io expand a macro in full before their caller sees a token, so
//! forty lines of macros that double themselves exhaust memory. This one works to a budget.

mod macros;

use std::mem;
use std::str::FromStr;

use bumpalo::Bump;

use crate::expression::{self, Value};
use crate::shader::{Diagnostic, Language, NO_LINE};
use crate::token::{self, Cursor, Token};
use macros::Macros;

/// A `-D` option, as the text that would follow `#define`.
#[derive(Clone)]
pub struct Define(String);

impl FromStr for Define {
    type Err = &'static str;

    fn from_str(option: &str) -> Result<Self, Self::Err> {
        let (name, value) = option.split_once('=').unwrap_or((option, "1"));
        match token::tokenize(name, Language::Glsl).as_deref() {
            Ok([name]) if name.is_name() => Ok(Self(format!("{} {value}", name.text))),
            _ => Err("write NAME or NAME=VALUE"),
        }
    }
}

/// The tokens of the chosen branches, with macros expanded. Each keeps the line it was used on.
pub fn preprocess<'a>(
    source: &str,
    language: Language,
    defines: &[Define],
    memory: &'a Bump,
) -> Result<Vec<Token<'a>>, Diagnostic> {
    let source = memory.alloc_str(&token::logical_lines(source, language));
    let tokens = memory.alloc_slice_copy(&token::tokenize(source, language)?);
    let mut preprocessor = Preprocessor {
        language,
        macros: Macros::new(language, memory),
        conditionals: Vec::new(),
        is_es: false,
        unexpanded: Vec::new(),
        output: Vec::new(),
    };
    for Define(definition) in defines {
        preprocessor.macros.define_text(definition, NO_LINE)?;
    }
    for line in tokens.chunk_by(|_, next| !next.starts_line) {
        match line {
            [hash @ Token { text: "#", .. }, rest @ ..]
                if rest.first().is_none_or(|next| next.text != "{") =>
            {
                preprocessor.directive(Cursor::new(rest, hash.line))?;
            }
            _ if preprocessor.is_taken() => preprocessor.unexpanded.extend(line),
            _ => {}
        }
    }
    if let Some(open) = preprocessor.conditionals.last() {
        return Err(Diagnostic::new(open.line, "this `#if` has no `#endif`"));
    }
    preprocessor.expand()?;
    Ok(preprocessor.output)
}

struct Preprocessor<'a> {
    language: Language,
    macros: Macros<'a>,
    conditionals: Vec<Conditional>,
    is_es: bool,
    /// The tokens since the macros last changed. A call may span an `#if`.
    unexpanded: Vec<Token<'a>>,
    output: Vec<Token<'a>>,
}

struct Conditional {
    line: u32,
    branch: Branch,
    has_else: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    /// No condition has held yet.
    Sought,
    Taken,
    /// An earlier branch was taken, or the whole conditional is left out.
    Passed,
}

impl<'a> Preprocessor<'a> {
    fn is_taken(&self) -> bool {
        self.conditionals.last().is_none_or(|open| open.branch == Branch::Taken)
    }

    fn expand(&mut self) -> Result<(), Diagnostic> {
        self.output.extend(self.macros.expand(&mem::take(&mut self.unexpanded))?);
        Ok(())
    }

    fn directive(&mut self, mut rest: Cursor<'a>) -> Result<(), Diagnostic> {
        let Some(name) = rest.advance() else { return Ok(()) };
        match name.text {
            "if" | "ifdef" | "ifndef" => {
                let branch =
                    if self.is_taken() { self.choose(name.text, rest)? } else { Branch::Passed };
                self.conditionals.push(Conditional { line: name.line, branch, has_else: false });
            }
            "elif" | "else" => self.next_branch(name, rest)?,
            "endif" => {
                self.conditionals.pop().ok_or_else(|| stray(name))?;
            }
            _ if !self.is_taken() => {}
            "define" => {
                self.expand()?;
                self.macros.define(rest)?;
            }
            "undef" => {
                self.expand()?;
                self.macros.undefine(rest.name()?.text);
            }
            "version" => self.version(rest)?,
            "extension" => {
                let extension = rest.name()?.text;
                if rest.peek(1) != "disable" && extension != "all" {
                    self.macros.define_text(&format!("{extension} 1"), name.line)?;
                }
            }
            "line" | "pragma" | "define_import_path" => {}
            "error" => {
                let message = format!("the shader stops here: #error{}", spell(rest.rest));
                return Err(name.error(message).with_cure("choose another branch with `-D`"));
            }
            "include" | "import" => {
                let message = format!("cannot follow `#{}{}`", name.text, spell(rest.rest));
                let cure = "give the shader with its other files pasted in, or the file that \
                            declares the block";
                return Err(name.error(message).with_cure(cure));
            }
            other => return Err(name.error(format!("`#{other}` is not a known directive"))),
        }
        Ok(())
    }

    fn next_branch(&mut self, name: Token<'a>, mut rest: Cursor<'a>) -> Result<(), Diagnostic> {
        let mut open = self.conditionals.pop().ok_or_else(|| stray(name))?;
        if open.has_else {
            return Err(name.error(format!("this `#{}` comes after an `#else`", name.text)));
        }
        let test = match (name.text, rest.peek(0)) {
            ("elif", _) => "if",
            (_, test @ ("if" | "ifdef" | "ifndef")) if self.language == Language::Wgsl => {
                rest.advance();
                test
            }
            (_, "") => "else",
            _ => return Err(rest.expected("nothing after `#else`")),
        };
        open.has_else = test == "else";
        open.branch = match open.branch {
            Branch::Sought => self.choose(test, rest)?,
            _ => Branch::Passed,
        };
        self.conditionals.push(open);
        Ok(())
    }

    fn choose(&mut self, test: &str, mut rest: Cursor<'a>) -> Result<Branch, Diagnostic> {
        let holds = match test {
            "if" => {
                let tokens = self.macros.expand_condition(rest.rest)?;
                // Only desktop GLSL reads a name that is not defined as zero.
                let is_zero = self.language == Language::Glsl && !self.is_es;
                let resolve = |name: Token<'_>, _: Option<Token<'_>>| match is_zero {
                    true => Ok(Value::Int(0)),
                    false => Err(not_defined(name)),
                };
                expression::evaluate(Cursor::new(&tokens, rest.line()), &resolve)?.is_true()
            }
            "ifdef" => self.macros.is_defined(rest.name()?.text),
            "ifndef" => !self.macros.is_defined(rest.name()?.text),
            _ => true,
        };
        Ok(if holds { Branch::Taken } else { Branch::Sought })
    }

    /// Defines the macros that every compiler does for this version.
    fn version(&mut self, rest: Cursor<'a>) -> Result<(), Diagnostic> {
        let (number, profile) = (rest.peek(0), rest.peek(1));
        self.is_es = profile == "es" || number == "100";
        self.macros.define_text(&format!("__VERSION__ {number}"), rest.line())?;
        let flags: &[&str] = match profile {
            _ if self.is_es => &["GL_ES 1", "GL_es_profile 1", "GL_FRAGMENT_PRECISION_HIGH 1"],
            "compatibility" => &["GL_core_profile 1", "GL_compatibility_profile 1"],
            _ => &["GL_core_profile 1"],
        };
        flags.iter().try_for_each(|flag| self.macros.define_text(flag, rest.line()))
    }
}

fn stray(name: Token<'_>) -> Diagnostic {
    name.error(format!("this `#{}` has no `#if`", name.text))
}

pub fn not_defined(name: Token<'_>) -> Diagnostic {
    name.error(format!("`{}` is not defined", name.text))
        .with_cure(format!("define it above, or pass `-D {}=VALUE`", name.text))
}

/// The tokens as text, spaced as they were written.
pub fn spell(tokens: &[Token<'_>]) -> String {
    tokens.iter().flat_map(|token| [if token.is_spaced { " " } else { "" }, token.text]).collect()
}
