//! What the files of one shader share: memory for their tokens, and one limit on their size.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::path::PathBuf;

use bumpalo::Bump;

use super::diagnostic::{Diagnostic, Line};
use super::files::File;
use super::language::Language;
use super::options::Options;
use super::token::{self, Token};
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
}

impl<'a> Session<'a> {
    pub fn new(options: &'a Options, language: Language, memory: &'a Bump) -> Self {
        let [bytes_left, macro_bytes_left] = [MAX_SOURCE_BYTES; 2].map(Cell::new);
        let files_read = RefCell::default();
        Self { options, language, memory, bytes_left, macro_bytes_left, files_read }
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
        self.files_read.borrow_mut().insert(file.canonical.clone());
        self.tokenize_for(asker, &file.name, file.text.as_ref().map_err(Diagnostic::clone)?)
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
        let text = self.memory.alloc_str(&token::logical_lines(text, self.language));
        let tokens = token::tokenize(text, self.first_line(name), self.language)?;
        Ok(self.memory.alloc_slice_copy(&tokens))
    }
}
