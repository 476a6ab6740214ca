//! Hands a file to the reader of its language.

use std::path::{Path, PathBuf};

use bumpalo::Bump;
use glob::Pattern;

use super::declarers::Declarers;
use super::diagnostic::{Diagnostic, Place};
use super::files::{self, is_stdin};
use super::language::Language;
use super::options::Options;
use super::session::Session;
use super::shader::Shader;
#[cfg(feature = "spirv")]
use super::spirv;
use super::{detect, glsl, wgsl};

/// Macros and folders to read shaders with. It remembers the files that they share, so one reader
/// serves one run.
#[derive(Default)]
pub struct Reader {
    pub(super) options: Options,
    declarers: Declarers,
}

impl Reader {
    /// Defines a macro or, with no value, says that it is meant to be undefined.
    pub fn set_macro(&mut self, name: &str, value: Option<&str>) {
        self.options.macros.insert(name.into(), value.map(String::from));
    }

    /// Adds a folder to search, after those added before.
    pub fn search_in(&mut self, folder: impl Into<PathBuf>) {
        self.options.search.add(folder.into(), false);
    }

    /// Puts a file before each shader of its language, after those added before.
    pub fn add_prelude(&mut self, path: impl Into<PathBuf>) {
        self.options.preludes.push(path.into());
    }

    /// Leaves out of folders what a pattern such as `old` or `*.inc.glsl` matches.
    pub fn exclude(&mut self, pattern: &str) -> Result<(), Diagnostic> {
        let plain = pattern.trim_start_matches("./").trim_end_matches('/');
        self.options.excluded.push(Pattern::new(plain).map_err(|error| {
            Diagnostic::new(Place::whole(pattern), format!("this is not a pattern: {}", error.msg))
                .with_cure("write a name or a path, with `*`, `**`, `?` or `[a-z]` for what varies")
        })?);
        Ok(())
    }

    /// Reads all text as this language.
    pub fn set_language(&mut self, language: Language) {
        self.options.language = Some(language);
    }

    /// Reads a file, or standard input for `-`.
    pub fn read(&self, path: &Path) -> Result<Shader, Diagnostic> {
        let name = if is_stdin(path) { "<stdin>".into() } else { path.display().to_string() };
        let bytes = files::read_bytes(path, &name)?;
        if detect::is_spirv(path, &bytes) {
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
        let language = self.options.language.map_or_else(|| detect::language(&name, &text), Ok)?;
        self.read_text(&name, &text, language)
    }

    /// The folders that are searched.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.options.search.paths()
    }

    /// Reads WGSL that is in no file.
    pub fn read_wgsl(&self, text: &str) -> Result<Shader, Diagnostic> {
        // `include_str!` and `read_to_string` keep the byte order mark that some editors write.
        self.read_text("", text.trim_start_matches('\u{feff}'), Language::Wgsl)
    }

    fn read_text(&self, name: &str, text: &str, language: Language) -> Result<Shader, Diagnostic> {
        let memory = Bump::new();
        let session = Session::new(&self.options, language, &memory);
        let explain = |error: Diagnostic| match session.undeclared_name(&error) {
            Some(unknown) => {
                self.declarers.explain(&self.options.search, name, language, &unknown, error)
            }
            None => error,
        };
        let mut shader = match language {
            Language::Wgsl => wgsl::read(&session, name, text),
            Language::Glsl => glsl::read(&session, name, text),
        }
        .map_err(explain)?;
        let shows_structs = shader.is_of_uniform_types();
        let skipped = shader.skipped.iter_mut().filter(|_| shows_structs).map(|it| &mut it.reason);
        for reason in shader.left_out.iter_mut().map(|(_, reason)| reason).chain(skipped) {
            *reason = explain(reason.clone());
        }
        Ok(Shader { imports: session.files_read(), ambiguous: session.ambiguities(), ..shader })
    }
}
