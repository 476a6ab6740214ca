//! What is known about a file, whichever language it is in.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::block::Block;
use super::diagnostic::{Diagnostic, Place};
use crate::layout::Layout;
use crate::limits::MAX_LEAVES;

/// The most bytes in all the member paths of one file, which bounds what is printed for it.
const MAX_PATH_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, Default)]
pub struct Shader {
    pub file: String,
    /// The blocks that it declares, in order, and then the variables that it imports, or that
    /// the functions it calls use.
    pub blocks: Vec<Block>,
    /// Its structs that could be a uniform's type.
    pub structs: Vec<Block>,
    /// Its structs of a stage's inputs or outputs, which are not shown.
    pub interfaces: Vec<Block>,
    /// The other structs.
    pub skipped: Vec<Skipped>,
    /// The blocks that could not be laid out. A uniform of its own is an error instead.
    pub left_out: Vec<(String, Diagnostic)>,
    /// The includes and imports that were not found, and a template's holes between declarations.
    pub missing: Vec<Diagnostic>,
    /// The includes and imports that could mean either of two files.
    pub ambiguous: Vec<Diagnostic>,
    /// The undefined macros that hide a block.
    pub hidden: Vec<Diagnostic>,
    /// The first of `missing` that is a uniform left out, or a hole that may declare one.
    pub lost_uniform: Option<Diagnostic>,
    /// The members for which naga refuses a GLSL struct, whether or not a block holds it.
    pub naga_struct_faults: Vec<Diagnostic>,
    /// Whether it is more than a file of types and constants.
    pub has_code: bool,
    /// Whether it is WGSL with an entry point.
    pub(super) has_entry_point: bool,
    /// Whether it is written to be imported.
    pub is_module: bool,
    /// The canonical paths of the other files that were read.
    pub imports: Vec<PathBuf>,
    /// Those of them that were read as a part of its own text.
    pub(super) pasted: Vec<PathBuf>,
    /// The rest are by the name of a struct or a block, which is unique within a shader.
    pub(super) member_places: HashMap<String, Vec<Place>>,
    /// The place of a WGSL struct, and its name there: it is renamed if two modules share one.
    pub(super) declarations: HashMap<String, (String, Place)>,
    /// Where naga refuses the GLSL for how it is written.
    pub(super) naga_syntax: HashMap<String, Vec<Diagnostic>>,
    pub(super) naga_differences: HashMap<String, Diagnostic>,
    /// The structs in which naga puts an array or a struct off a multiple of 16.
    pub(super) naga_misaligned: HashSet<String>,
    /// Where it requires `uniform_buffer_standard_layout`.
    pub(super) standard_layout: Option<Place>,
}

/// A struct that has no layout as a uniform.
#[derive(Clone, Debug)]
pub struct Skipped {
    pub name: String,
    pub reason: Diagnostic,
    /// Whether it is wrong or past a limit, rather than meant for another use.
    pub is_faulty: bool,
}

impl Shader {
    /// Whether it has no block, not even a hidden one, so that its structs are shown instead.
    pub fn shows_structs(&self) -> bool {
        self.blocks.is_empty() && self.left_out.is_empty() && self.hidden.is_empty()
    }

    /// Whether it holds only types and constants, which are then taken for those of uniforms.
    pub fn is_of_uniform_types(&self) -> bool {
        self.shows_structs() && !self.has_code && !self.is_module
    }

    /// Its blocks, or else its structs.
    pub fn shown(&self) -> &[Block] {
        if self.shows_structs() { &self.structs } else { &self.blocks }
    }

    /// Fails if what is [`shown`](Self::shown) is too much to walk, or is nothing only because of
    /// a fault.
    pub fn check_shown(&self) -> Result<(), Diagnostic> {
        if let Some((_, reason)) = self.left_out.first().filter(|_| self.blocks.is_empty()) {
            return Err(reason.clone());
        }
        if let Some(skipped) =
            self.skipped.iter().find(|it| it.is_faulty && self.is_of_uniform_types())
        {
            return Err(skipped.reason.clone());
        }
        // Many blocks may share one large struct.
        let (mut leaves, mut path_bytes) = (0, 0);
        for block in self.shown() {
            for leaf in block.parts(Layout::is_leaf) {
                (leaves, path_bytes) = (leaves + 1, path_bytes + leaf.path.len());
                let limit = if leaves > MAX_LEAVES {
                    format!("{MAX_LEAVES} members")
                } else if path_bytes > MAX_PATH_BYTES {
                    format!("{MAX_PATH_BYTES} bytes of member names")
                } else {
                    continue;
                };
                let message = format!("the blocks up to here expand past the limit of {limit}");
                return Err(Diagnostic::new(&block.place, message));
            }
        }
        Ok(())
    }

    /// The files, blocks and structs that are not shown, and why.
    pub fn omissions(&self) -> impl Iterator<Item = Diagnostic> {
        let blocks = self.left_out.iter().map(|(name, why)| why.clone().leaving_out(name));
        let structs = self.skipped.iter().filter(|_| self.shows_structs());
        self.missing
            .iter()
            .chain(&self.ambiguous)
            .cloned()
            .chain(blocks)
            .chain(structs.map(|it| it.reason.clone()))
    }

    /// The undefined macros that hide a block or could change one that is shown.
    pub fn notes(&self) -> impl Iterator<Item = &Diagnostic> {
        self.hidden.iter().chain(self.shown().iter().flat_map(|block| &block.notes))
    }

    /// The name that a struct has in its own file.
    pub fn declared_name<'a>(&'a self, layout: &'a Layout) -> &'a str {
        let name = layout.name().unwrap_or_default();
        self.declarations.get(name).map_or(name, |(declared, _)| declared)
    }

    /// The name and place of a block's struct, which its users share, or else its own.
    pub fn declaration<'a>(&'a self, block: &'a Block) -> (&'a str, &'a Place) {
        let declared = block.layout.name().and_then(|name| self.declarations.get(name));
        declared.map_or((&block.name, &block.place), |(name, place)| (name, place))
    }

    /// The place of the member at `index` of the struct `owner`.
    pub fn member_place(&self, owner: &Layout, index: usize) -> Option<&Place> {
        self.member_places.get(owner.name()?)?.get(index)
    }
}
