//! Turns a project's shaders into `#[derive(Uniform)]` structs, from `build.rs`.
//!
//! ```no_run
//! fn main() -> Result<(), uniform_arena_build::Error> {
//!     uniform_arena_build::Shaders::new("shaders").generate()
//! }
//! ```
//!
//! The program then includes the result, which needs only `uniform-arena` and `glam`:
//!
//! ```text
//! mod shaders {
//!     include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
//! }
//! ```
//!
//! Each file is a module: `lit/pbr.wgsl` is `lit_pbr`, and `sky.frag` is `sky_frag`. A struct is
//! written once, in the module of the file that declares it, and the modules of the files that use
//! it export it too. A block's variable `camera` gives `CAMERA_GROUP` and `CAMERA_BINDING`.
//!
//! WGSL is read with naga 31. Beside wgpu 30, turn off the default features and turn on `naga-30`.

mod project;
#[doc(hidden)]
pub mod rust;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

#[doc(hidden)]
pub use project::modules;
use uniform_arena_layout::read::{Diagnostic, Place, Project, Reader, printable};

/// The shaders of a project, and how to read them.
#[must_use = "nothing is written until `generate` is called"]
pub struct Shaders {
    paths: Vec<PathBuf>,
    excluded: Vec<String>,
    reader: Reader,
}

impl Shaders {
    /// A shader, or all those in and below a folder, from the package's root.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { paths: vec![path.into()], excluded: Vec::new(), reader: Reader::default() }
    }

    /// Adds another shader or folder.
    pub fn and(mut self, path: impl Into<PathBuf>) -> Self {
        self.paths.push(path.into());
        self
    }

    /// Adds a folder to search for includes and imports, as the inspector's `-I` does.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.reader.search_in(folder);
        self
    }

    /// Puts a file before each shader of its language, as `--prelude` does.
    pub fn prelude(mut self, path: impl Into<PathBuf>) -> Self {
        self.reader.add_prelude(path);
        self
    }

    /// Leaves out of the folders what a pattern such as `old` or `*.inc.glsl` matches, as
    /// `--exclude` does.
    pub fn exclude(mut self, pattern: &str) -> Self {
        self.excluded.push(pattern.into());
        self
    }

    /// Defines a macro or a flag, as `-D` does.
    pub fn define(mut self, name: &str, value: impl fmt::Display) -> Self {
        self.reader.set_macro(name, Some(&value.to_string()));
        self
    }

    /// Says that a macro or a flag is meant to be undefined, as `-U` does.
    pub fn undefine(mut self, name: &str) -> Self {
        self.reader.set_macro(name, None);
        self
    }

    /// Writes `shaders.rs` in `OUT_DIR`, and has Cargo run the script again when a shader or an
    /// import changes. A storage block or an immediate that no derived type can hold is left out,
    /// with a warning.
    ///
    /// # Errors
    ///
    /// If a shader cannot be read, no derived type can hold one of its uniforms, a macro that
    /// is neither defined nor undefined could change a block, or a pattern is malformed.
    pub fn generate(mut self) -> Result<(), Error> {
        let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or_else(|| {
            Diagnostic::new(Place::whole("OUT_DIR"), "it is not set")
                .with_cure("call this from `build.rs`")
        })?);
        self.excluded.iter().try_for_each(|pattern| self.reader.exclude(pattern))?;
        let project = Project::read(&mut self.reader, &self.paths);
        for path in self.watched(&project, &out_dir) {
            println!("cargo::rerun-if-changed={}", printable(&path.to_string_lossy()));
        }

        let shaders = project.inputs.iter().map(|input| input.shader.as_ref());
        let mut faults = BTreeSet::new();
        let mut warnings = BTreeSet::new();
        for shader in shaders {
            match shader {
                Err(error) => faults.extend([error.clone()]),
                Ok(shader) => {
                    faults.extend(shader.blocks.iter().flat_map(|block| block.notes.clone()));
                    warnings.extend(shader.omissions().chain(shader.hidden.clone()));
                    warnings.extend(shader.blocks.iter().flat_map(|it| shader.misreadings(it)));
                }
            }
        }
        if !faults.is_empty() {
            return Err(Error(faults.into_iter().collect()));
        }
        let written = modules(&project)?;
        for warning in warnings.iter().chain(&written.warnings) {
            println!("cargo::warning={}", warning.for_library());
        }
        let path = out_dir.join("shaders.rs");
        fs::write(&path, written.code).map_err(|error| {
            Diagnostic::new(Place::whole(path.to_string_lossy()), format!("cannot write: {error}"))
                .into()
        })
    }

    /// Cargo watches all that is below a folder, so one that holds its own output would never rest.
    fn watched(&self, project: &Project, out_dir: &Path) -> BTreeSet<PathBuf> {
        let out_dir = out_dir.canonicalize().unwrap_or_else(|_| out_dir.into());
        let is_restful =
            |folder: &&Path| folder.canonicalize().is_ok_and(|it| !out_dir.starts_with(it));
        let folders = self.reader.folders().filter(is_restful);
        let shaders = project.inputs.iter().flat_map(|input| &input.shader);
        let imports = shaders.flat_map(|shader| shader.imports.iter().map(PathBuf::as_path));
        let inputs = project.inputs.iter().map(|input| input.path.as_path());
        folders.chain(inputs).chain(imports).map(Path::to_owned).collect()
    }
}

/// Why nothing was written: the file, line and cure of each fault.
pub struct Error(Vec<Diagnostic>);

#[doc(hidden)]
impl From<Diagnostic> for Error {
    fn from(fault: Diagnostic) -> Self {
        Self(vec![fault])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let faults: Vec<_> = self.0.iter().map(|fault| fault.for_library().to_string()).collect();
        f.write_str(&faults.join("\n"))
    }
}

/// The same as `Display`, since this is what a `main` that fails prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
