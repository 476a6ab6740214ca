//! The uniforms and structs of one WGSL text, in the form that version 0.1.0 gave them.

#![allow(deprecated)]

use std::fmt;

use crate::Layout;
use crate::read::{self, Block, Packing, Place, Reader, Space};

/// Lays out the uniform variables and structs of a shader.
///
/// # Errors
/// If a declaration is malformed or past a limit, a uniform variable has no fixed layout, or the
/// shader depends on a macro or a file.
pub fn read(source: &str) -> Result<Shader, Diagnostic> {
    let inner = Reader::default().read_wgsl(source)?;
    if let Some(doubt) = inner.missing.iter().chain(inner.notes()).next() {
        return Err(doubt.clone().into());
    }
    let uniforms = inner.blocks.iter().filter(|block| block.space == Space::Uniform);
    let differences = inner
        .blocks
        .iter()
        .chain(&inner.structs)
        .filter_map(|block| Some((block.layout.clone(), inner.naga_difference(block)?.into())));
    let lines = inner.structs.iter().map(|it| {
        let places =
            (0..it.layout.members().len()).filter_map(|at| inner.member_place(&it.layout, at));
        places.map(|place| place.line).collect()
    });
    Ok(Shader {
        uniforms: uniforms.map(Declaration::of).collect(),
        structs: inner.structs.iter().map(Declaration::of).collect(),
        skipped: inner
            .skipped
            .iter()
            .map(|it| (it.name.clone(), it.reason.clone().into()))
            .collect(),
        naga_differences: differences.collect(),
        member_lines: lines.collect(),
        inner,
    })
}

/// The types of a shader.
#[derive(Clone, Debug, Default)]
pub struct Shader {
    /// Every `var<uniform>`, in source order.
    pub uniforms: Vec<Declaration>,
    /// Every struct with a fixed layout, in source order.
    pub structs: Vec<Declaration>,
    /// The name of each other struct, with the reason: a runtime-sized array, an atomic, a limit.
    pub skipped: Vec<(String, Diagnostic)>,
    inner: read::Shader,
    naga_differences: Vec<(Layout, Diagnostic)>,
    /// In the order of `inner.structs`.
    member_lines: Vec<Vec<u32>>,
}

/// A uniform variable or a struct.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Declaration {
    /// The name of the variable or struct.
    pub name: String,
    /// The line it is declared on, from 1.
    pub line: u32,
    /// Its `@group`, if it has one.
    pub group: Option<u32>,
    /// Its `@binding`, if it has one.
    pub binding: Option<u32>,
    /// Its type.
    pub layout: Layout,
}

/// Something wrong with a shader.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The line at fault, from 1.
    pub line: u32,
    /// What is wrong.
    pub message: String,
    /// What to do about it, where the message does not make that plain.
    pub cure: Option<String>,
}

impl Shader {
    /// Every reason why the uniform address space refuses this type.
    pub fn refusals(&self, declaration: &Declaration) -> Vec<Diagnostic> {
        self.inner.refusals(&declaration.block()).into_iter().map(Diagnostic::from).collect()
    }

    /// The first place where naga departs from this layout.
    pub fn naga_difference(&self, declaration: &Declaration) -> Option<&Diagnostic> {
        let found = self.naga_differences.iter().find(|(layout, _)| *layout == declaration.layout);
        found.map(|(_, difference)| difference)
    }

    /// Whether it declares a function or a variable, and so is more than a file of types.
    pub fn has_code(&self) -> bool {
        self.inner.has_code
    }

    /// Whether naga's own layout of this type is one that it refuses as a uniform.
    pub fn naga_misaligns(&self, declaration: &Declaration) -> bool {
        self.inner.naga_misaligns(&declaration.block())
    }

    /// The line of each member of the struct called `name`.
    pub fn member_lines(&self, name: &str) -> &[u32] {
        let index = self.inner.structs.iter().position(|it| it.name == name);
        index.map_or(&[], |index| &self.member_lines[index])
    }
}

impl Declaration {
    fn of(block: &Block) -> Self {
        let Block { name, variable, place, group, binding, layout, .. } = block.clone();
        Self { name: variable.unwrap_or(name), line: place.line, group, binding, layout }
    }

    fn block(&self) -> Block {
        let place = Place { file: String::new(), line: self.line };
        Block::new(&self.name, place, Packing::Wgsl, self.layout.clone())
    }
}

impl From<read::Diagnostic> for Diagnostic {
    fn from(read::Diagnostic { place, message, cure }: read::Diagnostic) -> Self {
        Self { line: place.line.max(1), message, cure }
    }
}

impl Diagnostic {
    /// A fault with no cure.
    pub fn new(line: u32, message: impl Into<String>) -> Self {
        Self { line, message: message.into(), cure: None }
    }

    /// The same fault, with a cure.
    #[must_use]
    pub fn with_cure(self, cure: impl Into<String>) -> Self {
        Self { cure: Some(cure.into()), ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)?;
        self.cure.iter().try_for_each(|cure| write!(f, "; {cure}"))
    }
}

impl std::error::Error for Diagnostic {}
