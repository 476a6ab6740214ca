//! What the files of one shader share: memory for their tokens, and one limit on their size.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use bumpalo::Bump;

use super::diagnostic::{Diagnostic, Line};
use super::files::File;
use super::language::Language;
use super::lexer;
use super::options::Options;
use super::template;
use super::token::Token;
use crate::limits::MAX_SOURCE_BYTES;

/// What looking for a file counts as, so that the limit bounds the number of searches too.
pub const SEARCH_BYTES: usize = 256;

pub struct Session<'a> {
    pub options: &'a Options,
    pub language: Language,
    pub memory: &'a Bump,
    bytes_left: Cell<usize>,
    /// How many more bytes of text macros may copy.
    macro_bytes_left: Cell<usize>,
    files_read: RefCell<BTreeSet<PathBuf>>,
    /// By the name of the file.
    tokens: RefCell<HashMap<String, &'a [Token<'a>]>>,
    /// The name that each such error is about.
    undeclared: RefCell<HashMap<Diagnostic, String>>,
    ambiguities: RefCell<BTreeSet<Diagnostic>>,
}

impl<'a> Session<'a> {
    pub fn new(options: &'a Options, language: Language, memory: &'a Bump) -> Self {
        let [bytes_left, macro_bytes_left] = [MAX_SOURCE_BYTES; 2].map(Cell::new);
        let (files_read, tokens, undeclared, ambiguities) = Default::default();
        Self {
            options,
            language,
            memory,
            bytes_left,
            macro_bytes_left,
            files_read,
            tokens,
            undeclared,
            ambiguities,
        }
    }

    pub fn first_line(&self, file: &str) -> Line<'a> {
        Line { file: self.memory.alloc(&*self.memory.alloc_str(file)), number: 1 }
    }

    /// The tokens of the shader's own text.
    pub fn tokenize(&self, name: &str, text: &str) -> Result<&'a [Token<'a>], Diagnostic> {
        self.tokenize_for(self.first_line(name), name, text)
    }

    /// The tokens of a file that the line `asker` includes or imports.
    pub fn open(&self, asker: Line<'a>, file: &File) -> Result<&'a [Token<'a>], Diagnostic> {
        if let Some(tokens) = self.tokens.borrow().get(&file.name) {
            return Ok(tokens);
        }
        self.files_read.borrow_mut().insert(file.canonical.clone());
        let text = file.text.as_ref().map_err(Diagnostic::clone)?;
        let tokens = self.tokenize_for(asker, &file.name, text)?;
        self.tokens.borrow_mut().insert(file.name.clone(), tokens);
        Ok(tokens)
    }

    /// Whether its text has been counted against the limit.
    pub fn has_opened(&self, file: &File) -> bool {
        self.tokens.borrow().contains_key(&file.name)
    }

    /// Passes on an error that a declaration of `name` in some other file would explain.
    pub fn undeclared(&self, name: &str, error: Diagnostic) -> Diagnostic {
        self.undeclared.borrow_mut().insert(error.clone(), name.into());
        error
    }

    pub fn undeclared_name(&self, error: &Diagnostic) -> Option<String> {
        self.undeclared.borrow().get(error).cloned()
    }

    /// Warns if `path` means one file in this run, and another if the shader is read `alone`.
    pub fn compare_choices(&self, asker: Line<'a>, path: &str, chosen: &File, alone: &File) {
        if chosen.canonical != alone.canonical {
            let message = format!(
                "`{path}` is taken to be `{}`, since the folder is searched, but could be `{}`",
                chosen.name, alone.name
            );
            let cure = "pass the folder that its path starts from with `-I`";
            self.ambiguities.borrow_mut().insert(Diagnostic::new(asker, message).with_cure(cure));
        }
    }

    pub fn ambiguities(&self) -> Vec<Diagnostic> {
        self.ambiguities.take().into_iter().collect()
    }

    pub fn spend(&self, asker: Line<'a>, bytes: usize) -> Result<(), Diagnostic> {
        self.bytes_left.set(self.bytes_left.get().checked_sub(bytes).ok_or_else(|| {
            let message = format!(
                "the shader, with its includes and imports, is longer than the limit of \
                 {MAX_SOURCE_BYTES} bytes"
            );
            Diagnostic::new(asker, message)
        })?);
        Ok(())
    }

    pub fn spend_on_macros(&self, call: Line<'a>, bytes: usize) -> Result<(), Diagnostic> {
        self.macro_bytes_left.set(self.macro_bytes_left.get().checked_sub(bytes).ok_or_else(
            || {
                let message =
                    format!("macros expand past the limit of {MAX_SOURCE_BYTES} bytes here");
                Diagnostic::new(call, message)
            },
        )?);
        Ok(())
    }

    pub fn files_read(&self) -> Vec<PathBuf> {
        self.files_read.take().into_iter().collect()
    }

    fn tokenize_for(
        &self,
        asker: Line<'a>,
        name: &str,
        text: &str,
    ) -> Result<&'a [Token<'a>], Diagnostic> {
        self.spend(asker, text.len())?;
        let text = self.memory.alloc_str(&lexer::logical_lines(text, self.language));
        let tokens = lexer::tokenize(text, self.first_line(name), self.language)?;
        let filled = template::fill(&tokens, self.options, self.language, self.memory)?;
        drop(tokens);
        Ok(self.memory.alloc_slice_copy(&filled))
    }
}
