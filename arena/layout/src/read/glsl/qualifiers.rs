//! The qualifiers before a declaration.

use crate::read::block::Space;
use crate::read::diagnostic::Diagnostic;
use crate::read::language::is_listed;
use crate::read::token::Cursor;

/// Qualifiers that have no bearing on a layout.
const NEUTRAL: &str = "highp mediump lowp precise invariant flat smooth noperspective centroid \
                       sample patch coherent volatile restrict readonly writeonly nonprivate \
                       devicecoherent queuefamilycoherent workgroupcoherent subgroupcoherent \
                       shadercallcoherent";
/// The same within `layout(…)`, in lower case.
const NEUTRAL_LAYOUTS: &str =
    "buffer_reference_align descriptor_heap descriptor_stride bindless_sampler bindless_image";

/// The values are evaluated only if a block needs them.
#[derive(Clone, Copy, Default)]
pub struct Qualifiers<'a> {
    pub is_const: bool,
    pub is_uniform: bool,
    pub is_buffer: bool,
    pub is_other_storage: bool,
    pub is_push_constant: bool,
    /// Whether the block declares a type of pointer.
    pub is_reference: bool,
    /// Whether there is any qualifier at all.
    pub is_written: bool,
    /// `std140`, `std430`, `scalar`, `shared` or `packed`.
    pub packing: Option<&'static str>,
    pub row_major: Option<bool>,
    pub set: Option<Cursor<'a>>,
    pub binding: Option<Cursor<'a>>,
    pub offset: Option<Cursor<'a>>,
    pub align: Option<Cursor<'a>>,
    /// The first name in a `layout(…)` that is none of the above.
    pub unknown: Option<&'a str>,
}

impl<'a> Qualifiers<'a> {
    pub fn parse(rest: &mut Cursor<'a>) -> Result<Self, Diagnostic> {
        let mut qualifiers = Self::default();
        loop {
            match rest.peek(0) {
                "layout" => {
                    rest.advance();
                    qualifiers.is_written = true;
                    qualifiers.parse_layout(rest)?;
                    continue;
                }
                "subroutine" if rest.peek(1) != "(" => {}
                "const" => qualifiers.is_const = true,
                "uniform" => qualifiers.is_uniform = true,
                "buffer" => qualifiers.is_buffer = true,
                "in" | "out" | "shared" => qualifiers.is_other_storage = true,
                // Such as `perprimitiveEXT out Block { … }`, but not a block called `LightsEXT`.
                word if word.ends_with("EXT") || word.ends_with("NV") => {
                    if !word.starts_with(char::is_lowercase) || qualifiers.space().is_some() {
                        return Ok(qualifiers);
                    }
                    qualifiers.is_other_storage = true;
                }
                word if is_listed(NEUTRAL, word) => {}
                _ => return Ok(qualifiers),
            }
            qualifiers.is_written = true;
            rest.advance();
        }
    }

    pub fn space(&self) -> Option<Space> {
        match *self {
            Self { is_uniform: true, is_push_constant: true, .. } => Some(Space::Immediate),
            Self { is_uniform: true, .. } => Some(Space::Uniform),
            _ => self.is_buffer.then_some(Space::Storage),
        }
    }

    /// These, with what they leave open taken from an enclosing scope.
    pub fn or(mut self, outer: &Self) -> Self {
        self.packing = self.packing.or(outer.packing);
        self.row_major = self.row_major.or(outer.row_major);
        self.align = self.align.or(outer.align);
        self.unknown = self.unknown.or(outer.unknown);
        self
    }

    /// The last of two that disagree wins, and desktop GLSL ignores their case.
    fn parse_layout(&mut self, rest: &mut Cursor<'a>) -> Result<(), Diagnostic> {
        rest.expect("(")?;
        loop {
            let name = rest.name()?.text;
            let value = rest.eat("=").then(|| rest.operand());
            match name.to_ascii_lowercase().as_str() {
                "row_major" => self.row_major = Some(true),
                "column_major" => self.row_major = Some(false),
                "push_constant" => self.is_push_constant = true,
                "buffer_reference" => self.is_reference = true,
                // It takes no default from `layout(…) buffer;`.
                "shaderrecordext" | "shaderrecordnv" => {
                    self.packing = self.packing.or(Some("std430"))
                }
                other if is_listed(NEUTRAL_LAYOUTS, other) => {}
                "set" => self.set = value,
                "binding" => self.binding = value,
                "offset" => self.offset = value,
                "align" => self.align = value,
                other => {
                    let packings = ["std140", "std430", "scalar", "shared", "packed"];
                    match packings.into_iter().find(|&packing| packing == other) {
                        Some(packing) => self.packing = Some(packing),
                        None => self.unknown = self.unknown.or(Some(name)),
                    }
                }
            }
            if !rest.eat(",") {
                return rest.expect(")");
            }
        }
    }
}
