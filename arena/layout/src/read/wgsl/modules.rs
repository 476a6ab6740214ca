//! Finds the declaration that a name means, reading a module only once a name leads to it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::imports::{self, Import};
use super::items::{Item, Splitter};
use crate::limits::{LimitError, MAX_NESTING};
use crate::read::branches::Reach;
use crate::read::diagnostic::{Diagnostic, Line};
use crate::read::doubts::Doubts;
use crate::read::files::File;
use crate::read::preprocess::{Macros, Preprocessed, not_defined, preprocess};
use crate::read::session::{SEARCH_BYTES, Session};
use crate::read::token::{Cursor, Token};
use crate::read::unseen::{Unseen, not_found};

/// The module of the file that was asked for.
pub const ROOT: usize = 0;
/// Bevy's name for a module that holds the values of the macros.
const CONSTANTS: &str = "constants";

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ItemId {
    pub module: usize,
    pub index: usize,
}

pub struct Module<'a> {
    pub items: Vec<Item<'a>>,
    pub imports: Vec<Import<'a>>,
    pub functions: Vec<(&'a str, &'a [Token<'a>])>,
    pub unseen: Unseen<'a>,
    pub standard_layout: Option<Line<'a>>,
    names: HashMap<&'a str, Name>,
    /// The imports that may bring all that a module declares.
    wildcards: Vec<usize>,
}

#[derive(Clone, Copy)]
enum Name {
    Item(usize),
    /// With the later of the two.
    Twice(usize),
    Function,
    Import(usize),
}

#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    Item(ItemId),
    Function,
    /// The value of a macro.
    Text(&'a str),
}

/// With the doubts on the imports that led to it.
type Found<'a> = (Meaning<'a>, Doubts<'a>);

pub struct Modules<'a> {
    session: &'a Session<'a>,
    /// Those of the root, which naga_oil applies to every module.
    macros: Macros<'a>,
    loaded: Vec<Rc<Module<'a>>>,
    by_file: BTreeMap<PathBuf, Result<usize, Diagnostic>>,
    searched: HashMap<(&'a str, Vec<&'a str>), Candidates>,
}

#[derive(Clone)]
struct Candidates {
    files: Vec<Rc<File>>,
    /// Whether all have the same claim to the path, so that the first is no likelier.
    are_rivals: bool,
}

impl<'a> Module<'a> {
    fn new(session: &'a Session<'a>, source: Preprocessed<'a>) -> Result<Self, Diagnostic> {
        let mut splitter = Splitter::new(session, source.unseen);
        for (rest, reach) in source.imports {
            match (imports::parse(rest, reach), reach) {
                (Err(error), Reach::Taken(_)) => return Err(error),
                (found, _) => splitter.imports.extend(found.unwrap_or_default()),
            }
        }
        // In its first releases, naga_oil pasted a module that was imported whole.
        let directives = splitter.imports.len();
        if let Some(first) = source.tokens.first() {
            splitter.split(Cursor::new(source.tokens, first.line), Reach::ALWAYS, 0)?;
        }
        let Splitter { items, imports, functions, unseen, standard_layout, .. } = splitter;

        let (mut names, mut wildcards) = (HashMap::new(), Vec::new());
        for (index, import) in imports.iter().enumerate() {
            let is_taken = matches!(import.reach, Reach::Taken(_));
            if is_taken || !names.contains_key(import.name) {
                names.insert(import.name, Name::Import(index));
            }
            wildcards
                .extend((is_taken && (import.name == "*" || index < directives)).then_some(index));
        }
        names.extend(functions.iter().map(|&(name, _)| (name, Name::Function)));
        for (index, item) in items.iter().enumerate() {
            if let Some(Name::Item(_) | Name::Twice(_)) =
                names.insert(item.name.text, Name::Item(index))
            {
                names.insert(item.name.text, Name::Twice(index));
            }
        }
        Ok(Self { items, imports, functions, unseen, standard_layout, names, wildcards })
    }
}

impl<'a> Modules<'a> {
    pub fn new(
        session: &'a Session<'a>,
        file: &str,
        root: Preprocessed<'a>,
    ) -> Result<Self, Diagnostic> {
        Ok(Self {
            session,
            macros: root.macros.clone(),
            loaded: vec![Rc::new(Module::new(session, root)?)],
            by_file: Path::new(file)
                .canonicalize()
                .into_iter()
                .map(|path| (path, Ok(ROOT)))
                .collect(),
            searched: HashMap::new(),
        })
    }

    pub fn get(&self, module: usize) -> Rc<Module<'a>> {
        Rc::clone(&self.loaded[module])
    }

    /// What `path` means at `line` of a module. `None` is for a bare name that nothing declares.
    pub fn resolve(
        &mut self,
        module: usize,
        path: &[&'a str],
        line: Line<'a>,
    ) -> Result<Option<Found<'a>>, Diagnostic> {
        let [first, rest @ ..] = path else { return Ok(None) };
        let scope = self.get(module);
        match scope.names.get(first) {
            _ if rest.is_empty() => self.in_module(module, first, line, 0),
            Some(&Name::Import(index)) => self.follow(&scope.imports[index], rest, 0).map(Some),
            _ => self.at_path(path, line, 0).map(Some),
        }
    }

    /// What a bare name means that is neither declared nor built in: a part of a module that was
    /// imported whole, or else a macro.
    pub fn resolve_further(
        &mut self,
        module: usize,
        name: Token<'a>,
    ) -> Result<Found<'a>, Diagnostic> {
        let scope = self.get(module);
        let mut lost = None;
        for import in scope.wildcards.iter().map(|&index| &scope.imports[index]) {
            self.session.spend(name.line, name.text.len())?;
            match self.follow(import, &[name.text], 0) {
                Ok(found) => return Ok(found),
                Err(error) => lost = lost.or(self.is_lost(import).then_some(error)),
            }
        }
        self.option(name.text).ok_or_else(|| {
            let error = name.error(format!("`{}` is not declared", name.text));
            let cure = match lost {
                Some(Diagnostic { place, message, .. }) => {
                    format!("it may be in a missing module ({place}: {message}); pass its folder with `-I`")
                }
                None => format!("declare or import it, or pass `-D {}=VALUE`", name.text),
            };
            scope.unseen.explain(name.text, error.with_cure(cure))
        })
    }

    /// Whether no file has either the module that it names or the one that would declare it.
    pub fn is_lost(&mut self, import: &Import<'a>) -> bool {
        let parent = &import.path[..import.path.len().saturating_sub(1)];
        let is_missing = |path| self.search(path, import.line).is_ok_and(|it| it.files.is_empty());
        import.path.first() != Some(&CONSTANTS)
            && [&import.path[..], parent].into_iter().all(is_missing)
    }

    /// What an import would bring if it were not left out.
    pub fn target(&mut self, import: &Import<'a>) -> Option<Meaning<'a>> {
        self.at_path(&import.path, import.line, 0).ok().map(|(meaning, _)| meaning)
    }

    /// Those that have been read, but the root.
    pub fn imported(&self) -> impl Iterator<Item = &Module<'a>> {
        self.loaded[ROOT + 1..].iter().map(Rc::as_ref)
    }

    /// Why the modules that were found, but could not be read, were not.
    pub fn unreadable(&self) -> impl Iterator<Item = Diagnostic> {
        self.by_file.values().filter_map(|module| module.clone().err())
    }

    fn in_module(
        &mut self,
        module: usize,
        name: &'a str,
        line: Line<'a>,
        depth: usize,
    ) -> Result<Option<Found<'a>>, Diagnostic> {
        let scope = self.get(module);
        Ok(Some(match scope.names.get(name) {
            None => return Ok(None),
            Some(&Name::Item(index)) => (Meaning::Item(ItemId { module, index }), Doubts::NONE),
            Some(Name::Function) => (Meaning::Function, Doubts::NONE),
            Some(&Name::Twice(index)) => {
                return Err(scope.items[index].name.error(format!("`{name}` is declared twice")));
            }
            Some(Name::Import(_)) if depth == MAX_NESTING => {
                let message = format!(
                    "the imports of `{name}` form a cycle, or their chain {}",
                    LimitError::Nesting
                );
                return Err(Diagnostic::new(line, message));
            }
            Some(&Name::Import(index)) => self.follow(&scope.imports[index], &[], depth + 1)?,
        }))
    }

    fn follow(
        &mut self,
        import: &Import<'a>,
        rest: &[&'a str],
        depth: usize,
    ) -> Result<Found<'a>, Diagnostic> {
        match import.reach {
            Reach::Hidden(doubts) => {
                let error =
                    Diagnostic::new(import.line, format!("`{}` is not imported", import.name));
                Err(doubts.explain_hidden(error))
            }
            reach => {
                let (meaning, doubts) =
                    self.at_path(&[&import.path, rest].concat(), import.line, depth)?;
                let own = if let Reach::Taken(own) = reach { own } else { Doubts::NONE };
                Ok((meaning, doubts.and(own, self.session.memory)))
            }
        }
    }

    /// `path` is that of a module, and then a name in it.
    fn at_path(
        &mut self,
        path: &[&'a str],
        line: Line<'a>,
        depth: usize,
    ) -> Result<Found<'a>, Diagnostic> {
        let Some((&name, module_path)) = path.split_last() else {
            return Err(not_found(line, "*"));
        };
        let Candidates { files, are_rivals } = self.search(module_path, line)?;
        let mut found: Option<(Found<'a>, &File)> = None;
        let mut first_module = None;
        for file in &files {
            let module = self.load(file, line)?;
            first_module = first_module.or(Some((module, file)));
            match (self.in_module(module, name, line, depth)?, found) {
                (Some(meaning), _) if !are_rivals => return Ok(meaning),
                (Some(_), Some((_, other))) => {
                    let message = format!(
                        "`{}` is in both `{}` and `{}`",
                        path.join("::"),
                        other.name,
                        file.name
                    );
                    return Err(Diagnostic::new(line, message)
                        .with_cure("pass a narrower folder with `-I`"));
                }
                (meaning, _) => found = found.or(meaning.map(|it| (it, &**file))),
            }
        }
        match (found, first_module) {
            (Some((found, _)), _) => Ok(found),
            (_, Some((module, file))) => {
                let error =
                    Diagnostic::new(line, format!("`{}` does not declare `{name}`", file.name));
                Err(self.loaded[module].unseen.explain(name, error))
            }
            _ if module_path == [CONSTANTS] => {
                self.option(name).ok_or_else(|| not_defined(Token::word(name, line)))
            }
            _ => Err(not_found(line, &path.join("::"))),
        }
    }

    fn option(&self, name: &str) -> Option<Found<'a>> {
        Some((Meaning::Text(self.session.options.macros.get(name)?.as_deref()?), Doubts::NONE))
    }

    fn search(&mut self, path: &[&'a str], line: Line<'a>) -> Result<Candidates, Diagnostic> {
        let (search, from) = (&self.session.options.search, *line.file);
        let key = (from, path.to_vec());
        if let Some(known) = self.searched.get(&key) {
            return Ok(known.clone());
        }
        self.session.spend(line, SEARCH_BYTES)?;
        let declared = search.declared(from, &path.join("::"));
        let are_rivals = declared.len() > 1;
        let files = match path {
            [quoted] if quoted.starts_with('"') => {
                search.quoted(from, quoted.trim_matches('"')).into_iter().collect()
            }
            _ if declared.is_empty() => search.modules(from, path),
            _ => declared,
        };
        Ok(self.searched.entry(key).or_insert(Candidates { files, are_rivals }).clone())
    }

    fn load(&mut self, file: &File, asker: Line<'a>) -> Result<usize, Diagnostic> {
        if let Some(known) = self.by_file.get(&file.canonical) {
            return known.clone();
        }
        let session = self.session;
        let tokens = session.open(asker, file);
        let source = tokens.and_then(|tokens| preprocess(session, self.macros.clone(), tokens));
        let index = source.and_then(|source| Module::new(session, source)).map(|module| {
            self.loaded.push(Rc::new(module));
            self.loaded.len() - 1
        });
        self.by_file.insert(file.canonical.clone(), index.clone());
        index
    }
}
