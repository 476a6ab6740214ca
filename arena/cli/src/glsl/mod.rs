//! Reads the uniform blocks of GLSL, with the structs and constants that they name.
//!
//! Functions and other variables are only skipped, so a shader may use any extension in them.

mod block;
mod constants;
mod qualifiers;
mod types;

use std::collections::HashMap;

use bumpalo::Bump;
use uniform_arena_layout::restate::Restater;
use uniform_arena_layout::{Layout, Rules};

use crate::advice::{self, Depth};
use crate::expression::Value;
use crate::preprocess::{self, Define};
use crate::shader::{Block, Diagnostic, Expansion, Language, Packing, Shader};
use crate::token::{self, Cursor, Token};
use qualifiers::Qualifiers;

pub fn read(source: &str, defines: &[Define], memory: &Bump) -> Result<Shader, Diagnostic> {
    let tokens = preprocess::preprocess(source, Language::Glsl, defines, memory)?;
    let mut reader = Reader::default();
    let mut rest = &tokens[..];
    while let Some(first) = rest.first() {
        let declaration;
        (declaration, rest) = rest.split_at(declaration_len(rest)?);
        reader.declaration(Cursor::new(declaration, first.line))?;
    }
    if reader.shader.blocks.is_empty() {
        reader.show_structs()?;
    }
    Ok(reader.shader)
}

/// A declaration ends with `;`, or with the body of a function.
fn declaration_len(tokens: &[Token<'_>]) -> Result<usize, Diagnostic> {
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

/// A struct or a constant that cannot be worked out is an error only once a block names it.
#[derive(Default)]
struct Reader<'a> {
    shader: Shader,
    /// The components of each; a scalar has one.
    constants: HashMap<&'a str, Result<Vec<Value>, Diagnostic>>,
    /// As std140, with column-major matrices.
    structs: HashMap<&'a str, Result<Layout, Diagnostic>>,
    struct_order: Vec<Token<'a>>,
    /// What `layout(…) uniform;` has set.
    defaults: Qualifiers<'a>,
    has_code: bool,
    restater: Restater,
    expansion: Expansion,
}

impl<'a> Reader<'a> {
    fn declaration(&mut self, mut rest: Cursor<'a>) -> Result<(), Diagnostic> {
        if rest.eat("precision") {
            return skip(rest);
        }
        let qualifiers = Qualifiers::parse(&mut rest)?;
        match (rest.peek(0), rest.peek(1)) {
            (";", _) if qualifiers.is_uniform => self.defaults = qualifiers.or(&self.defaults),
            (";", _) => {}
            ("struct", _) => {
                self.structure(&mut rest)?;
                self.has_code |= rest.peek(0) != ";";
                skip(rest)?;
            }
            (_, "{") if qualifiers.is_uniform => self.block(&qualifiers, rest)?,
            (_, "{") if qualifiers.is_other_storage => self.has_code = true,
            // A call with no return type before it: a macro that some other file defines.
            (name, "(") if name != "subroutine" => {
                return Err(preprocess::not_defined(rest.name()?));
            }
            _ if qualifiers.is_const => self.constants(rest)?,
            _ => {
                self.has_code = true;
                skip(rest)?;
            }
        }
        Ok(())
    }

    fn show_structs(&mut self) -> Result<(), Diagnostic> {
        self.shader.has_no_uniforms = self.has_code;
        for name in &self.struct_order {
            let layout = match self.structs[name.text].clone() {
                Ok(layout) => layout,
                Err(reason) if self.has_code => {
                    self.shader.omissions.push(reason);
                    continue;
                }
                Err(reason) => return Err(reason),
            };
            self.expansion.add(name.line, &layout)?;
            let tightest = advice::tightest(&layout, Rules::Std140, Depth::Nested);
            self.shader.blocks.push(Block { tightest, ..plain_block(*name, layout) });
        }
        Ok(())
    }
}

fn plain_block(name: Token<'_>, layout: Layout) -> Block {
    Block {
        name: name.text.into(),
        variable: None,
        line: name.line,
        group: None,
        binding: None,
        packing: Packing::Std140,
        layout,
        tightest: None,
        is_placed_by_hand: false,
        refusals: Vec::new(),
        naga_difference: None,
    }
}

/// Passes over a declaration, unless a missing `;` or an unknown word has hidden a block in it.
fn skip(mut rest: Cursor<'_>) -> Result<(), Diagnostic> {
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
