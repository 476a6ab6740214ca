//! Reads the blocks of GLSL, with the structs and constants that they name.
//!
//! Functions and other variables are only skipped, so a shader may use any extension in them.

mod block;
mod boundaries;
mod constants;
mod member;
mod naga;
mod qualifiers;
mod scope;
mod types;
mod vulkan;

use std::cell::Cell;
use std::collections::{HashMap, HashSet};

use bumpalo::Bump;

use super::block::{Block, Packing, Space};
use super::detect;
use super::diagnostic::Diagnostic;
use super::doubts::Doubts;
use super::preprocess::{not_defined, preprocess_shader};
use super::session::Session;
use super::shader::{Shader, Skipped};
use super::token::{Cursor, Token, blame_unfinished, first_hole};
use super::unseen::{self, Unseen};
use crate::layout::Layout;
use crate::restate::Restater;
use crate::rules::Scalar;
use crate::walk::Elements;
use boundaries::{declaration_len, skip};
pub use naga::faults as naga_faults;
use qualifiers::Qualifiers;
use scope::Scope;

pub fn read<'a>(session: &'a Session<'a>, name: &str, text: &str) -> Result<Shader, Diagnostic> {
    let source = preprocess_shader(session, name, text)?;
    if !source.macros.is_defined("__VERSION__") {
        detect::refuse_foreign(source.tokens)?;
    }
    let mut scope = Scope {
        session,
        is_vulkan: vulkan::is_target(name, &source),
        shader: Shader { file: name.into(), pasted: source.included, ..Shader::default() },
        doubts_on_all: hidden_defaults(&source.unseen, session.memory),
        unseen: source.unseen,
        constants: HashMap::new(),
        types: HashMap::new(),
        struct_order: Vec::new(),
        uniform_defaults: Qualifiers::default(),
        buffer_defaults: Qualifiers::default(),
        doubts: Cell::default(),
        restater: Restater::default(),
    };
    let mut rest = source.tokens;
    while let Some(first) = rest.first() {
        // On a line with more, a hole may be a qualifier.
        let is_alone = rest.get(1).is_none_or(|next| next.line != first.line || next.text == ";");
        if let Some(hole) = first_hole(&rest[..1]).filter(|_| is_alone) {
            scope.unseen.pass_hole(hole);
            rest = &rest[1..];
            continue;
        }
        let declaration;
        let len = declaration_len(rest).map_err(|error| first_hole(rest).unwrap_or(error))?;
        (declaration, rest) = rest.split_at(len);
        scope.doubts.set(doubts_on_layout(declaration, session.memory));
        let Err(error) = scope.declaration(Cursor::new(declaration, first.line)) else { continue };
        let has = |word| declaration.iter().any(|token| token.text == word);
        match first_hole(declaration) {
            Some(hole) if has("uniform") || has("buffer") => return Err(hole),
            Some(hole) => scope.unseen.pass_hole(hole),
            None => return Err(blame_unfinished(declaration, error)),
        }
    }
    scope.finish()
}

/// Those on a declaration's tokens. A hole for a set or a binding only leaves that unknown.
fn doubts_on_layout<'a>(tokens: &[Token<'a>], memory: &'a Bump) -> Doubts<'a> {
    let is_number = |at: usize| {
        tokens[at].is_hole
            && matches!(
                tokens[..at],
                [.., Token { text: "set" | "binding", .. }, Token { text: "=", .. }]
            )
    };
    let others = (0..tokens.len()).filter(|&at| !is_number(at));
    others.fold(Doubts::NONE, |all, at| all.and(tokens[at].doubts, memory))
}

/// The doubts that hide a `layout(…) uniform;`.
fn hidden_defaults<'a>(unseen: &Unseen<'a>, memory: &'a Bump) -> Doubts<'a> {
    unseen.hidden.windows(2).fold(Doubts::NONE, |all, pair| match pair {
        [Token { text: "uniform" | "buffer", doubts, .. }, Token { text: ";", .. }] => {
            all.and(*doubts, memory)
        }
        _ => all,
    })
}

impl<'a> Scope<'a> {
    fn declaration(&mut self, mut rest: Cursor<'a>) -> Result<(), Diagnostic> {
        // An attribute, such as `[[vk::binding(0)]]`.
        if [rest.peek(0), rest.peek(1)] == ["[", "["] {
            rest.bracketed()?;
        }
        if rest.eat("precision") {
            return skip(rest);
        }
        let qualifiers = Qualifiers::parse(&mut rest)?;
        if qualifiers.is_reference {
            let address = (Layout::scalar(Scalar::U64), Doubts::NONE);
            self.types.insert(rest.peek(0), Ok(address));
        }
        match (qualifiers.space(), rest.peek(0), rest.peek(1)) {
            (Some(space), ";", _) => self.set_defaults(space, &qualifiers),
            (None, ";", _) => {}
            (_, "struct", _) => {
                self.structure(&mut rest)?;
                self.shader.has_code |= rest.peek(0) != ";";
                skip(rest)?;
            }
            (Some(space), _, "{") => self.add_block(rest.name()?, space, &qualifiers, rest)?,
            (None, _, "{") if qualifiers.is_other_storage => self.shader.has_code = true,
            // A call with no return type before it: a macro that some other file defines.
            (_, name, "(") if name != "subroutine" => {
                return Err(self.undeclared(name, not_defined(rest.name()?)));
            }
            _ if qualifiers.is_const => self.constants(rest)?,
            _ => {
                self.shader.has_code = true;
                skip(rest).map_err(|error| self.unseen.explain(rest.peek(0), error))?;
            }
        }
        Ok(())
    }

    fn add_block(
        &mut self,
        name: Token<'a>,
        space: Space,
        qualifiers: &Qualifiers<'a>,
        rest: Cursor<'a>,
    ) -> Result<(), Diagnostic> {
        let block = self.block(name, space, qualifiers, rest);
        self.doubts.set(self.doubts.get().and(self.doubts_on_all, self.session.memory));
        match self.with_doubts(block) {
            Ok((block, doubts)) => {
                self.shader.blocks.push(Block { notes: doubts.notes_on(name.text), ..block });
            }
            Err(error) if space == Space::Uniform => return Err(error),
            Err(error) => self.shader.left_out.push((name.text.into(), error)),
        }
        Ok(())
    }

    fn set_defaults(&mut self, space: Space, qualifiers: &Qualifiers<'a>) {
        let defaults = qualifiers.or(&self.defaults(space));
        match space {
            Space::Storage => self.buffer_defaults = defaults,
            _ => self.uniform_defaults = defaults,
        }
        self.doubts_on_all = self.doubts_on_all.and(self.doubts.get(), self.session.memory);
    }

    fn finish(mut self) -> Result<Shader, Diagnostic> {
        for &name in self.struct_order.iter().filter(|name| **name.line.file == self.shader.file) {
            let block = self.types[name.text].clone().and_then(|(layout, doubts)| {
                let layout = types::within_limits(name, layout, Elements::All)?;
                let block = Block::new(name.text, name.line.into(), Packing::Std140, layout);
                Ok(Block { notes: doubts.notes_on(name.text), ..block })
            });
            match block {
                Ok(block) => self.shader.structs.push(block),
                Err(reason) => {
                    self.shader.skipped.push(Skipped {
                        name: name.text.into(),
                        reason,
                        is_faulty: true,
                    });
                }
            }
        }
        let shown: HashSet<_> = self.shader.blocks.iter().map(|block| &*block.name).collect();
        for words in self.unseen.hidden.windows(3).filter(|words| words[2].text == "{") {
            let space = match words[0].text {
                "uniform" => Space::Uniform,
                "buffer" => Space::Storage,
                _ => continue,
            };
            if !shown.contains(words[1].text) {
                self.shader.hidden.extend(unseen::hidden_block(space, words[1])?);
            }
        }
        let lost_uniform = self.unseen.holes.first().cloned();
        Ok(Shader { missing: self.unseen.warnings(), lost_uniform, ..self.shader })
    }
}
