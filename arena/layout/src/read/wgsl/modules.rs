//! Finds the declaration that a name means, reading a module only once a name leads to it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::imports::Import;
use super::module::{Module, Name};
use crate::limits::{LimitError, MAX_NESTING};
use crate::read::branches::Reach;
use crate::read::diagnostic::{Diagnostic, Line};
use crate::read::doubts::Doubts;
use crate::read::files::File;
use crate::read::preprocess::{Macros, Preprocessed, not_defined, preprocess_module};
use crate::read::session::{SEARCH_BYTES, Session};
use crate::read::token::Token;
use crate::read::unseen::not_found;

/// The module of the file that was asked for.
pub const ROOT: usize = 0;
/// Bevy's name for a module that holds the values of the macros.
const CONSTANTS: &str = "constants";

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ItemId {
    pub module: usize,
    pub index: usize,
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

/// A name in a module, with the reach of the imports that lead there.
pub struct Location<'a> {
    pub module: usize,
    pub name: &'a str,
    pub reach: Reach<'a>,
}

/// Modules, each with the reach of its import.
type Wholes<'a> = Rc<[(usize, Reach<'a>)]>;

pub struct Modules<'a> {
    session: &'a Session<'a>,
    /// Those of the root, which naga_oil applies to every module.
    macros: Macros<'a>,
    loaded: Vec<Rc<Module<'a>>>,
    by_file: BTreeMap<PathBuf, Result<usize, Diagnostic>>,
    searched: HashMap<(&'a str, Vec<&'a str>), Candidates>,
    wholes: HashMap<usize, Wholes<'a>>,
}

#[derive(Clone)]
struct Candidates {
    files: Vec<Rc<File>>,
    /// Whether all have the same claim to the path, so that the first is no likelier.
    are_rivals: bool,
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
            wholes: HashMap::new(),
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
                Err(error) => {
                    lost = lost.or(self.is_lost(&import.path, import.line).then_some(error))
                }
            }
        }
        self.option(name.text).ok_or_else(|| {
            let error = name.error(format!("`{}` is not declared", name.text));
            let cure = match lost {
                Some(Diagnostic { place, message, cure }) => {
                    let cure = cure.unwrap_or_default();
                    format!("it may be in a missing module ({place}: {message}); {cure}")
                }
                None => {
                    let mut cure =
                        "declare or import it, or put its file first with `--prelude`".to_owned();
                    if !name.text.contains(char::is_lowercase) {
                        cure += &format!(", or pass `-D {}=VALUE`", name.text);
                    }
                    let error = self.session.undeclared(name.text, error.with_cure(cure));
                    return scope.unseen.explain(name.text, error);
                }
            };
            scope.unseen.explain(name.text, error.with_cure(cure))
        })
    }

    /// Whether no file has either the module that it names or the one that would declare it.
    fn is_lost(&mut self, path: &[&'a str], line: Line<'a>) -> bool {
        let parent = &path[..path.len().saturating_sub(1)];
        let is_missing = |path| self.search(path, line).is_ok_and(|it| it.files.is_empty());
        path.first() != Some(&CONSTANTS) && [path, parent].into_iter().all(is_missing)
    }

    /// Which module may have what `path` means in `module`, if a function uses it. Unlike
    /// [`resolve`](Self::resolve), this also follows what undefined macros leave out.
    pub fn locate(
        &mut self,
        module: usize,
        path: &[&'a str],
        line: Line<'a>,
    ) -> Result<Option<Location<'a>>, Diagnostic> {
        let [name, rest @ ..] = path else { return Ok(None) };
        let scope = self.get(module);
        match scope.names.get(name) {
            Some(&Name::Import(index)) => {
                let import = &scope.imports[index];
                self.locate_path([&import.path, rest].concat(), import.line, import.reach)
            }
            _ if !rest.is_empty() => self.locate_path(path.to_vec(), line, Reach::ALWAYS),
            _ if scope.may_have(name) => Ok(Some(Location { module, name, reach: Reach::ALWAYS })),
            _ => {
                let wholes = self.wholes(module);
                self.session.spend(line, wholes.len())?;
                let holder = wholes.iter().find(|(it, _)| self.loaded[*it].may_have(name));
                Ok(holder.map(|&(module, reach)| Location { module, name, reach }))
            }
        }
    }

    /// The same for the path of a module and then a name in it, as an import of that `reach` has.
    pub fn locate_path(
        &mut self,
        mut path: Vec<&'a str>,
        mut line: Line<'a>,
        mut reach: Reach<'a>,
    ) -> Result<Option<Location<'a>>, Diagnostic> {
        for _ in 0..MAX_NESTING {
            let Some((&name, module_path)) = path.split_last() else { break };
            let Candidates { files, are_rivals } = self.search(module_path, line)?;
            let mut holders = files.iter().filter_map(|file| {
                let module = self.load(file, line).ok()?;
                self.loaded[module].may_have(name).then_some((module, file))
            });
            let Some((module, file)) = holders.next() else {
                let is_lost = matches!(reach, Reach::Taken(_)) && self.is_lost(&path, line);
                return if is_lost { Err(self.not_found(line, &path)) } else { Ok(None) };
            };
            if let Some((_, other)) = are_rivals.then(|| holders.next()).flatten() {
                return Err(in_both(line, &path, [file, other]));
            }
            let scope = self.get(module);
            let Some(&Name::Import(index)) = scope.names.get(name) else {
                return Ok(Some(Location { module, name, reach }));
            };
            let import = &scope.imports[index];
            (path, line) = (import.path.clone(), import.line);
            reach = reach.and(import.reach, self.session.memory);
        }
        Ok(None)
    }

    /// The modules that `module` imports whole.
    pub fn wholes(&mut self, module: usize) -> Wholes<'a> {
        if !self.wholes.contains_key(&module) {
            let (scope, mut found) = (self.get(module), Vec::new());
            for import in scope.wildcards.iter().map(|&index| &scope.imports[index]) {
                for file in self.search(&import.path, import.line).map_or(Vec::new(), |it| it.files)
                {
                    found.extend(self.load(&file, import.line).map(|it| (it, import.reach)));
                }
            }
            self.wholes.insert(module, found.into());
        }
        Rc::clone(&self.wholes[&module])
    }

    /// A module's name is in its text, so any file that cannot be read may be the one.
    fn not_found(&self, line: Line<'a>, path: &[&str]) -> Diagnostic {
        let error = not_found(line, &path.join("::"));
        match self.session.options.search.unreadable(line.file) {
            Some(Diagnostic { place, message, .. }) => error.with_cure(format!(
                "it may be in `{}`, but {message}; save that as UTF-8 text, or pass the folder \
                 that its path starts from with `-I`",
                place.file
            )),
            None => error,
        }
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
            Some(Name::Function(_)) => (Meaning::Function, Doubts::NONE),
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
                    return Err(in_both(line, path, [other, file]));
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
            _ => Err(self.not_found(line, path)),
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
        let files: Vec<_> = match path {
            [quoted] if quoted.starts_with('"') => {
                search.quoted(from, quoted.trim_matches('"')).into_iter().collect()
            }
            _ if declared.is_empty() => search.modules(from, path),
            _ => declared,
        };
        if let Some((chosen, alone)) = files.first().zip(search.package_module_alone(from, path)) {
            self.session.compare_choices(line, &path.join("::"), chosen, &alone);
        }
        Ok(self.searched.entry(key).or_insert(Candidates { files, are_rivals }).clone())
    }

    fn load(&mut self, file: &File, asker: Line<'a>) -> Result<usize, Diagnostic> {
        if let Some(known) = self.by_file.get(&file.canonical) {
            return known.clone();
        }
        let session = self.session;
        let tokens = session.open(asker, file);
        let source =
            tokens.and_then(|tokens| preprocess_module(session, self.macros.clone(), tokens));
        let index = source.and_then(|source| Module::new(session, source)).map(|module| {
            self.loaded.push(Rc::new(module));
            self.loaded.len() - 1
        });
        self.by_file.insert(file.canonical.clone(), index.clone());
        index
    }
}

fn in_both(line: Line<'_>, path: &[&str], [first, second]: [&File; 2]) -> Diagnostic {
    let message =
        format!("`{}` is in both `{}` and `{}`", path.join("::"), first.name, second.name);
    Diagnostic::new(line, message).with_cure("pass a narrower folder with `-I`")
}
