//! The state of reading one GLSL shader.

use std::cell::Cell;
use std::collections::HashMap;

use super::qualifiers::Qualifiers;
use crate::layout::Layout;
use crate::read::block::Space;
use crate::read::diagnostic::Diagnostic;
use crate::read::doubts::Doubts;
use crate::read::expression::Value;
use crate::read::session::Session;
use crate::read::shader::Shader;
use crate::read::token::Token;
use crate::read::unseen::Unseen;
use crate::restate::Restater;

/// A type or a constant that cannot be worked out is an error only once a block names it.
pub type Known<'a, T> = Result<(T, Doubts<'a>), Diagnostic>;

/// What the declarations so far have made known.
pub struct Scope<'a> {
    pub session: &'a Session<'a>,
    pub shader: Shader,
    pub is_vulkan: bool,
    pub unseen: Unseen<'a>,
    /// The components of each; a scalar has one.
    pub constants: HashMap<&'a str, Known<'a, Vec<Value>>>,
    /// As std140, with column-major matrices.
    pub types: HashMap<&'a str, Known<'a, Layout>>,
    pub struct_order: Vec<Token<'a>>,
    /// What `layout(…) uniform;` has set.
    pub uniform_defaults: Qualifiers<'a>,
    pub buffer_defaults: Qualifiers<'a>,
    /// Those on the defaults.
    pub doubts_on_all: Doubts<'a>,
    /// Those on the declaration being read, and on all that it has named so far.
    pub doubts: Cell<Doubts<'a>>,
    pub restater: Restater,
}

impl<'a> Scope<'a> {
    pub fn defaults(&self, space: Space) -> Qualifiers<'a> {
        if space == Space::Storage { self.buffer_defaults } else { self.uniform_defaults }
    }

    /// Gives the error about an unknown `name` the best cure that is known.
    pub fn undeclared(&self, name: &str, error: Diagnostic) -> Diagnostic {
        self.unseen.explain(name, self.session.undeclared(name, error))
    }

    /// A fault among the doubts is the likelier cause of any other error.
    pub fn with_doubts<T>(&self, outcome: Result<T, Diagnostic>) -> Known<'a, T> {
        let doubts = self.doubts.get().check()?;
        Ok((outcome?, doubts))
    }

    pub fn rely_on<'k, T>(&self, known: &'k Known<'a, T>) -> Result<&'k T, Diagnostic> {
        let (value, doubts) = known.as_ref().map_err(Diagnostic::clone)?;
        self.doubts.set(self.doubts.get().and(*doubts, self.session.memory));
        Ok(value)
    }
}
