//! The one reader of shaders, behind the inspector, `reflect` and the build script's call.
//!
//! Text becomes tokens in `preprocess`, and a [`Shader`] in `glsl` or `wgsl`. Only declarations
//! are read, so a mistake inside a function is not reported. [`limits`](crate::limits) bounds the
//! input.
//!
//! ```
//! let shader = uniform_arena_layout::read::Reader::default().read_wgsl(
//!     "struct Light { id: u32, color: vec3f }
//!      @group(1) @binding(0) var<uniform> light: Light;",
//! )?;
//! let light = &shader.blocks[0];
//! assert_eq!(light.layout.members()[1].offset, 16);
//! assert!(shader.refusals(light).is_empty());
//! # Ok::<(), uniform_arena_layout::read::Diagnostic>(())
//! ```

mod block;
mod branches;
mod condition;
mod diagnostic;
mod doubts;
pub mod dx12;
mod expression;
mod files;
pub mod filler;
mod glsl;
mod language;
mod preprocess;
mod project;
mod search;
mod session;
mod shader;
#[cfg(feature = "spirv")]
mod spirv;
mod token;
mod unseen;
mod wgsl;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bumpalo::Bump;

pub use block::{Block, Packing, Space};
pub use diagnostic::{Diagnostic, Place, printable};
pub use files::is_stdin;
pub use language::{Language, is_shader_name};
pub use project::{Input, Project};
pub use shader::Shader;

use search::Search;
use session::Session;

/// Macros and folders to read shaders with. It remembers the files that they share, so one reader
/// serves one run.
#[derive(Default)]
pub struct Reader {
    /// `None` for a macro that is meant to be undefined.
    macros: BTreeMap<String, Option<String>>,
    language: Option<Language>,
    search: Search,
}

impl Reader {
    /// Defines a macro or, with no value, says that it is meant to be undefined.
    pub fn set_macro(&mut self, name: &str, value: Option<&str>) {
        self.macros.insert(name.into(), value.map(String::from));
    }

    /// Adds a folder to search, after those added before.
    pub fn search_in(&mut self, folder: impl Into<PathBuf>) {
        self.search.add(folder.into());
    }

    /// Reads all text as this language.
    pub fn set_language(&mut self, language: Language) {
        self.language = Some(language);
    }

    /// Reads a file, or standard input for `-`.
    pub fn read(&self, path: &Path) -> Result<Shader, Diagnostic> {
        let name = if is_stdin(path) { "<stdin>".into() } else { path.display().to_string() };
        let bytes = files::read_bytes(path, &name)?;
        if language::is_spirv(path, &bytes) {
            #[cfg(feature = "spirv")]
            return spirv::read(&name, &bytes);
            #[cfg(not(feature = "spirv"))]
            return Err(Diagnostic::new(
                Place::whole(name),
                "this is SPIR-V, which this build does not read",
            )
            .with_cure("give its source, or turn on the `spirv` feature of uniform-arena-build"));
        }
        let text = files::decode(&bytes, &name)?;
        let language = self.language.map_or_else(|| Language::of(&name, &text), Ok)?;
        self.read_text(&name, &text, language)
    }

    /// The folders that are searched.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.search.paths()
    }

    /// Reads WGSL that is in no file.
    pub fn read_wgsl(&self, text: &str) -> Result<Shader, Diagnostic> {
        // `include_str!` and `read_to_string` keep the byte order mark that some editors write.
        self.read_text("", text.trim_start_matches('\u{feff}'), Language::Wgsl)
    }

    fn read_text(&self, name: &str, text: &str, language: Language) -> Result<Shader, Diagnostic> {
        let memory = Bump::new();
        let session = Session::new(self, language, &memory);
        let shader = match language {
            Language::Wgsl => wgsl::read(&session, name, text),
            Language::Glsl => glsl::read(&session, name, text),
        }?;
        Ok(Shader { imports: session.files_read(), ..shader })
    }
}
