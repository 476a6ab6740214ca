//! A shader, with the macros and folders that it is read with.

use std::fmt::Display;
use std::path::PathBuf;

use uniform_arena_layout::read::{Block, Reader, Shader, Space};
use uniform_arena_layout::{Elements, Kind, Layout};

use super::path;
use super::schema::{Schema, bad_shader};
use crate::error::{Error, Result};

/// A shader, read as the inspector reads it: with macros, includes and imports.
///
/// ```
/// use uniform_arena::{Uniform, reflect::Source};
///
/// #[derive(Uniform)]
/// struct Fog { density: f32, height: f32 }
///
/// let source = Source::wgsl("struct Fog { density: f32, @if(LOW_FOG) height: f32 }");
/// source.define("LOW_FOG", true).schema("Fog")?.check::<Fog>()?;
/// # Ok::<(), uniform_arena::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Source {
    origin: Origin,
    macros: Vec<(String, Option<String>)>,
    folders: Vec<PathBuf>,
    preludes: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
enum Origin {
    Wgsl(String),
    File(PathBuf),
}

impl Source {
    /// WGSL or WESL that is in no file, so that only [`include`](Self::include) finds its imports.
    pub fn wgsl(text: impl Into<String>) -> Self {
        Self::new(Origin::Wgsl(text.into()))
    }

    /// A file of WGSL, WESL or GLSL. It is read anew, with its imports, by each call that needs it.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::new(Origin::File(path.into()))
    }

    /// Defines a macro or a flag, as the inspector's `-D` does.
    pub fn define(mut self, name: &str, value: impl Display) -> Self {
        self.macros.push((name.into(), Some(value.to_string())));
        self
    }

    /// Says that a macro or a flag is meant to be undefined, as `-U` does.
    pub fn undefine(mut self, name: &str) -> Self {
        self.macros.push((name.into(), None));
        self
    }

    /// Adds a folder to search for includes and imports, as `-I` does.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push(folder.into());
        self
    }

    /// Puts a file before the shader, as `--prelude` does.
    pub fn prelude(mut self, path: impl Into<PathBuf>) -> Self {
        self.preludes.push(path.into());
        self
    }

    /// Reads the variable or the GLSL block called `name`, or else the struct. A struct that only
    /// storage blocks or immediates hold is judged by their rules.
    ///
    /// # Errors
    ///
    /// Those of [`Schema::from_wgsl`]. A file that cannot be read is a bad shader.
    pub fn schema(&self, name: &str) -> Result<Schema> {
        let shader = self.read()?;
        if let Some(block) = shader.blocks.iter().find(|it| it.variable.as_deref() == Some(name)) {
            return Schema::new(&shader, block.clone(), None);
        }
        let own = shader.structs.iter().chain(&shader.interfaces).find(|it| it.name == name);
        let held = shader.blocks.iter().filter_map(|block| held_struct(block, name));
        match (own, held.min_by_key(|(block, _)| block.space != Space::Uniform)) {
            (Some(own), None | Some((Block { space: Space::Uniform, .. }, _))) => {
                Schema::new(&shader, own.clone(), None)
            }
            (_, Some((block, stride))) => Schema::new(&shader, block, stride),
            (None, None) => Err(unknown(&shader, name)),
        }
    }

    /// Reads every uniform variable or block, in source order.
    ///
    /// # Errors
    ///
    /// [`Error::BadShader`], as for [`Schema::from_wgsl`], or if an
    /// undefined macro hides a block, an imported uniform cannot be laid out, or a template's hole
    /// may declare one.
    pub fn uniforms(&self) -> Result<Vec<Schema>> {
        let shader = self.read()?;
        let gap = shader.hidden.first().or(shader.lost_uniform.as_ref());
        gap.map_or(Ok(()), |note| Err(bad_shader(note)))?;
        let uniforms = shader.blocks.iter().filter(|block| block.space == Space::Uniform);
        uniforms.map(|block| Schema::new(&shader, block.clone(), None)).collect()
    }

    fn new(origin: Origin) -> Self {
        Self { origin, macros: Vec::new(), folders: Vec::new(), preludes: Vec::new() }
    }

    fn read(&self) -> Result<Shader> {
        let mut reader = Reader::default();
        self.macros.iter().for_each(|(name, value)| reader.set_macro(name, value.as_deref()));
        self.folders.iter().for_each(|folder| reader.search_in(folder));
        self.preludes.iter().for_each(|path| reader.add_prelude(path));
        let shader = match &self.origin {
            Origin::Wgsl(text) => reader.read_wgsl(text),
            Origin::File(path) => reader.read(path),
        };
        shader.map_err(|fault| bad_shader(&fault))
    }
}

impl Schema {
    /// Reads the uniform, storage or immediate variable called `name`, or else the struct.
    /// [`Source`] does the same with macros and imports.
    ///
    /// Only declarations are read, so a mistake inside a function is left for wgpu to report.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchName`], or [`Error::BadShader`] if the source is malformed, its address space
    /// refuses the type, wgpu would accept it and read other offsets than WGSL says, or an undefined
    /// macro could change it.
    pub fn from_wgsl(source: &str, name: &str) -> Result<Self> {
        Source::wgsl(source).schema(name)
    }

    /// Reads every uniform variable, in source order.
    ///
    /// # Errors
    ///
    /// [`Error::BadShader`], as for [`from_wgsl`](Self::from_wgsl).
    pub fn all_from_wgsl(source: &str) -> Result<Vec<Self>> {
        Source::wgsl(source).uniforms()
    }
}

/// The struct `name` as `block` lays it out, and the stride of a storage block's array of it.
fn held_struct(block: &Block, name: &str) -> Option<(Block, Option<u64>)> {
    let layout = block.layout.structs().into_iter().find(|it| it.name() == Some(name))?;
    let is_array = |part: &Layout| matches!(part.kind(), Kind::Array { .. });
    let stride =
        block.layout.walk(Elements::First, is_array).find_map(|array| match array.layout.kind() {
            Kind::Array { element, stride, .. } if element.name() == Some(name) => Some(*stride),
            _ => None,
        });
    let mut held = block.clone();
    if block.layout.name() != Some(name) {
        (held.group, held.binding, held.is_open_ended) = (None, None, false);
    }
    (held.name, held.variable, held.layout) = (name.into(), None, layout.clone());
    Some((held, stride.filter(|_| block.space != Space::Uniform)))
}

fn unknown(shader: &Shader, name: &str) -> Error {
    let left_out = shader.left_out.iter().find(|(it, _)| it == name).map(|(_, reason)| reason);
    let skipped = shader.skipped.iter().find(|it| it.name == name).map(|it| &it.reason);
    let quoted = format!("`{name}`");
    let noted = shader.hidden.iter().chain(&shader.missing).find(|it| it.message.contains(&quoted));
    left_out.or(skipped).or(noted).map(bad_shader).unwrap_or_else(|| {
        let blocks = shader.blocks.iter().chain(&shader.structs);
        path::no_such_name(
            name,
            "the shader",
            blocks.map(|it| &**it.variable.as_ref().unwrap_or(&it.name)),
        )
    })
}
