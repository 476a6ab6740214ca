//! What the commands know about a file, whichever language it is in.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bumpalo::Bump;
use uniform_arena_layout::limits::{MAX_LEAVES, MAX_SOURCE_BYTES};
pub use uniform_arena_layout::wgsl::Diagnostic;
use uniform_arena_layout::{Field, Layout, Leaf, Rules};

use crate::preprocess::Define;
use crate::{glsl, token, wgsl};

/// The most bytes in all the member paths of one file, which bounds what is printed for it.
const MAX_PATH_BYTES: usize = 16 << 20;

/// The line of a [`Diagnostic`] about a whole file.
pub const NO_LINE: u32 = 0;

pub fn of_file(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(NO_LINE, message)
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    Wgsl,
    Glsl,
}

impl Language {
    pub fn of_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "wgsl" => Some(Self::Wgsl),
            "glsl" | "vert" | "frag" | "comp" | "geom" | "tesc" | "tese" => Some(Self::Glsl),
            _ => None,
        }
    }

    /// Goes by the first token that only one of the languages would have.
    fn of_text(source: &str) -> Self {
        let tokens = token::tokenize(source, Self::Wgsl).unwrap_or_default();
        let language = tokens.iter().find_map(|token| match token.text {
            "@" | ":" | "fn" | "var" | "alias" => Some(Self::Wgsl),
            "extension" | "uniform" | "precision" | "float" | "void" | "?" => Some(Self::Glsl),
            _ => None,
        });
        language.unwrap_or(Self::Glsl)
    }
}

/// The rules that a block was laid out by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Packing {
    Std140,
    Std430,
    Wgsl,
}

impl Packing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Std140 => "std140",
            Self::Std430 => "std430",
            Self::Wgsl => "wgsl",
        }
    }
}

/// A uniform block, or a struct in a file that has no block.
pub struct Block {
    /// The name of the GLSL block or the struct; failing those, of the WGSL variable.
    pub name: String,
    pub variable: Option<String>,
    pub line: u32,
    pub group: Option<u32>,
    pub binding: Option<u32>,
    pub packing: Packing,
    pub layout: Layout,
    /// The same members in the order that wastes least, if that is smaller.
    pub tightest: Option<Layout>,
    /// Whether `offset` or `align` qualifiers fix its order.
    pub is_placed_by_hand: bool,
    /// Why its language does not promise this layout for a uniform.
    pub refusals: Vec<Diagnostic>,
    pub naga_difference: Option<Diagnostic>,
}

impl Block {
    /// Its leaves. Where it is not a struct, their paths start with its name.
    pub fn leaves(&self) -> impl Iterator<Item = Leaf<'_>> {
        self.layout.leaves().map(|mut leaf| {
            if self.layout.name().is_none() {
                leaf.path.insert_str(0, &self.name);
            }
            leaf
        })
    }

    /// Its layout or, for a WGSL uniform that is not a struct, that of a struct of it alone.
    pub fn as_struct(&self) -> Layout {
        if self.layout.name().is_some() {
            return self.layout.clone();
        }
        let mut only = Field::new(&self.name, self.layout.clone());
        // A lone `vec3` has no tail padding.
        only.extent.align = 1;
        Layout::structure(Rules::Wgsl, &self.name, [only])
    }
}

#[derive(Default)]
pub struct Shader {
    pub file: String,
    pub blocks: Vec<Block>,
    /// Whether `blocks` are the structs of a shader with code but no uniforms, which no uniform
    /// rule applies to.
    pub has_no_uniforms: bool,
    /// What was left out, and why.
    pub omissions: Vec<Diagnostic>,
    /// By the name of a struct or a block.
    pub member_lines: HashMap<String, Vec<u32>>,
}

impl Shader {
    pub fn read(
        path: &Path,
        language: Option<Language>,
        defines: &[Define],
    ) -> Result<Self, Diagnostic> {
        let bytes = read_bytes(path).map_err(|error| of_file(format!("cannot read: {error}")))?;
        if bytes.len() > MAX_SOURCE_BYTES {
            return Err(of_file(format!(
                "it is longer than the limit of {MAX_SOURCE_BYTES} bytes"
            )));
        }
        let (source, ..) = encoding_rs::UTF_8.decode(&bytes);
        if source.contains('\0') {
            return Err(of_file("it holds zero bytes, so it is not a shader's source")
                .with_cure("give WGSL or GLSL text, saved as UTF-8"));
        }
        let language = language.or_else(|| Language::of_extension(path));
        let mut shader = match language.unwrap_or_else(|| Language::of_text(&source)) {
            Language::Wgsl => wgsl::read(&source, defines, &Bump::new()),
            Language::Glsl => glsl::read(&source, defines, &Bump::new()),
        }?;
        shader.file = file_name(path);
        if shader.blocks.is_empty() {
            shader.omissions.push(of_file("it has no uniform block or struct to lay out"));
        }
        Ok(shader)
    }

    /// Why what is printed may not be all that the reader expects, or what a GPU reads.
    pub fn warnings(&self) -> Vec<&Diagnostic> {
        let blocks = self.blocks.iter().filter(|_| !self.has_no_uniforms);
        let faults = blocks.flat_map(|block| block.refusals.iter().chain(&block.naga_difference));
        let mut warnings: Vec<_> = self.omissions.iter().chain(faults).collect();
        warnings.sort_by_key(|warning| (warning.line, &warning.message));
        warnings.dedup();
        warnings
    }

    /// The line of the member at `index` of the struct `owner`.
    pub fn member_line(&self, owner: &Layout, index: usize) -> Option<u32> {
        self.member_lines.get(owner.name()?)?.get(index).copied()
    }
}

/// What the blocks of a file add up to. Many blocks may share one large struct.
#[derive(Default)]
pub struct Expansion {
    leaves: u64,
    path_bytes: usize,
}

impl Expansion {
    /// Counts a block, before anything else walks it.
    pub fn add(&mut self, line: u32, layout: &Layout) -> Result<(), Diagnostic> {
        for leaf in layout.leaves() {
            self.leaves += 1;
            self.path_bytes += leaf.path.len();
            let limit = if self.leaves > MAX_LEAVES {
                format!("{MAX_LEAVES} members")
            } else if self.path_bytes > MAX_PATH_BYTES {
                format!("{MAX_PATH_BYTES} bytes of member names")
            } else {
                continue;
            };
            let message = format!("the blocks up to here expand past the limit of {limit}");
            return Err(Diagnostic::new(line, message));
        }
        Ok(())
    }
}

pub fn file_name(path: &Path) -> String {
    if is_stdin(path) { "<stdin>".into() } else { path.display().to_string() }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Stops one byte past the limit.
fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let input: Box<dyn Read> =
        if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    input.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
