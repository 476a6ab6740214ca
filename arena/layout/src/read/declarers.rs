//! Finds the file that declares a name which a shader uses and does not import.
//!
//! Such a file is only ever named in a cure: a guess at it could give a wrong layout.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::detect;
use super::diagnostic::{Diagnostic, Line};
use super::files::{self, File};
use super::language::Language;
use super::lexer;
use super::search::{Search, folder_of};
use super::token::nesting;

/// More files than this would not help a reader to choose.
const MAX_NAMED_FILES: usize = 3;

/// The files that declare each name.
type Index = HashMap<(Language, String), Vec<String>>;

/// Each folder is read once, and only after a shader has failed.
#[derive(Default)]
pub struct Declarers {
    /// By folder, and by whether those below it count too.
    indices: RefCell<HashMap<(PathBuf, bool), Index>>,
}

impl Declarers {
    /// Gives the error about `name` in the file `from` a cure that names the nearest declarers.
    pub fn explain(
        &self,
        search: &Search,
        from: &str,
        language: Language,
        name: &str,
        error: Diagnostic,
    ) -> Diagnostic {
        let mut indices = self.indices.borrow_mut();
        let beside = folder_of(from).map(|folder| (folder, false));
        for (folder, is_deep) in beside.into_iter().chain(search.paths().map(|it| (it, true))) {
            let index =
                indices.entry((folder.into(), is_deep)).or_insert_with(|| index(folder, is_deep));
            let declarers = index.get(&(language, name.into())).into_iter().flatten();
            let others = declarers.filter(|file| **file != error.place.file).take(MAX_NAMED_FILES);
            let others: Vec<_> = others.map(String::as_str).collect();
            if let Some(first) = others.first() {
                let cure = format!(
                    "it is declared in `{}`; {} that, or put it first with `--prelude {first}`",
                    others.join("` and in `"),
                    if language == Language::Wgsl { "import" } else { "include" },
                );
                return error.with_cure(cure);
            }
        }
        error
    }
}

fn index(folder: &Path, is_deep: bool) -> Index {
    let paths = match is_deep {
        true => files::walk(folder).flatten().map(|entry| entry.into_path()).collect(),
        false => files::list(folder),
    };
    let mut index = Index::new();
    for file in paths.iter().filter(|it| detect::is_shader_name(it)).flat_map(|it| File::open(it)) {
        let Ok(text) = &file.text else { continue };
        let Ok(language) = detect::language(&file.name, text) else { continue };
        for name in declared_names(text, language) {
            let files = index.entry((language, name)).or_default();
            files.extend((files.last() != Some(&file.name)).then(|| file.name.clone()));
        }
    }
    index
}

/// Those of its types, constants and macros.
fn declared_names(text: &str, language: Language) -> Vec<String> {
    let text = lexer::logical_lines(text, language);
    let tokens =
        lexer::tokenize(&text, Line { file: &"", number: 1 }, language).unwrap_or_default();
    let mut depth = 0;
    let names = tokens.windows(3).filter_map(|words| {
        depth += nesting(&words[0]);
        match (words[0].text, language) {
            _ if depth > 0 => None,
            ("#", _) if words[1].text == "define" => Some(words[2].text),
            ("const", Language::Glsl) => Some(words[2].text),
            ("struct" | "alias" | "const", _) => Some(words[1].text),
            _ => None,
        }
    });
    names.map(String::from).collect()
}
