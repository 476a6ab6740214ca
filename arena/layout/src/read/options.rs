//! What a reader is told before it reads.

use std::collections::BTreeMap;
use std::path::PathBuf;

use glob::Pattern;

use super::language::Language;
use super::search::Search;

#[derive(Default)]
pub struct Options {
    /// `None` for a macro that is meant to be undefined.
    pub macros: BTreeMap<String, Option<String>>,
    pub language: Option<Language>,
    pub search: Search,
    /// The files that come before each shader of their language.
    pub preludes: Vec<PathBuf>,
    /// The files of a folder that are not read.
    pub excluded: Vec<Pattern>,
}
