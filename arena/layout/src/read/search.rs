//! Finds the file that an include or an import means.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::diagnostic::Diagnostic;
use super::files::{self, File};

const MODULE_EXTENSIONS: [&str; 2] = ["wesl", "wgsl"];
/// The folders in which a package keeps its modules.
const PACKAGE_ROOTS: [&str; 2] = ["src", "shaders"];
/// The files that hold what a package declares at its top.
const PACKAGE_FILES: [&str; 2] = ["package", "lib"];

/// The folders to search. Each file is read once, and each folder is listed once.
#[derive(Default)]
pub struct Search {
    folders: Vec<Folder>,
    files: RefCell<HashMap<PathBuf, Option<Rc<File>>>>,
    /// The modules beside each importer.
    siblings: RefCell<HashMap<PathBuf, Index>>,
}

struct Folder {
    path: PathBuf,
    canonical: Option<PathBuf>,
    /// Whether it is searched only because its shaders are being read.
    is_implied: bool,
    index: OnceCell<Index>,
}

#[derive(Default)]
struct Index {
    /// By what follows their `#define_import_path`.
    modules: HashMap<String, Vec<PathBuf>>,
    /// By name, as each may be a package.
    folders: HashMap<OsString, Vec<PathBuf>>,
    /// Why the first module that is not readable text is not.
    unreadable: Option<Diagnostic>,
}

impl Search {
    pub fn add(&mut self, path: PathBuf, is_implied: bool) {
        let canonical = path.canonicalize().ok();
        self.folders.push(Folder { path, canonical, is_implied, index: OnceCell::new() });
    }

    /// The file that `#include "path"` means in the file called `from`.
    pub fn quoted(&self, from: &str, path: &str) -> Option<Rc<File>> {
        self.first(folder_of(from).into_iter().chain(self.paths()), path)
    }

    /// The file that `#include <path>` means. As in C, the folders to search come first.
    pub fn bracketed(&self, from: &str, path: &str) -> Option<Rc<File>> {
        if is_relative(path) {
            return self.quoted(from, path);
        }
        self.first(self.paths().chain(folder_of(from)), path)
    }

    /// What [`bracketed`](Self::bracketed) gives if `from` is read alone, and not with its folder.
    pub fn bracketed_alone(&self, from: &str, path: &str) -> Option<Rc<File>> {
        let given = self.given().map(|folder| &*folder.path).filter(|_| !is_relative(path));
        self.first(given.chain(folder_of(from)), path)
    }

    /// The same for the likeliest of the [`modules`](Self::modules) under `package`.
    pub fn package_module_alone(&self, from: &str, path: &[&str]) -> Option<Rc<File>> {
        let ["package", rest @ ..] = path else { return None };
        self.below(package_roots(from, self.given()), rest).into_iter().next()
    }

    /// The file that `#import name` pastes, unless that names a module.
    pub fn plain(&self, from: &str, name: &str) -> Option<Rc<File>> {
        if name.contains([':', ' ', '"']) || !self.declared(from, name).is_empty() {
            return None;
        }
        self.quoted(from, &format!("{name}.wgsl")).or_else(|| self.quoted(from, name))
    }

    /// The files whose `#define_import_path` is `name`, from the first folder that has any.
    pub fn declared(&self, from: &str, name: &str) -> Vec<Rc<File>> {
        let paths = self.find_in_indices(from, |index| index.modules.get(name).cloned());
        let mut found: Vec<_> = paths.iter().flatten().flat_map(|it| self.open(it)).collect();
        found.dedup_by(|a, b| a.canonical == b.canonical);
        found
    }

    /// Why a file that `from` might import as a module cannot be read, if there is one.
    pub fn unreadable(&self, from: &str) -> Option<Diagnostic> {
        self.find_in_indices(from, |index| index.unreadable.clone())
    }

    fn find_in_indices<T>(&self, from: &str, find: impl Fn(&Index) -> Option<T>) -> Option<T> {
        let mut siblings = self.siblings.borrow_mut();
        let beside = folder_of(from).map(|folder| {
            &*siblings
                .entry(folder.into())
                .or_insert_with(|| Index::of(files::list(folder).into_iter()))
        });
        beside.into_iter().chain(self.folders.iter().map(Folder::index)).find_map(find)
    }

    /// The files that a module's path may mean, the likeliest first.
    pub fn modules(&self, from: &str, path: &[&str]) -> Vec<Rc<File>> {
        match path {
            ["super", ..] => {
                let ups = path.iter().take_while(|&&part| part == "super").count();
                let folder = folder_of(from).map(|folder| folder.join("../".repeat(ups - 1)));
                self.below(folder, &path[ups..])
            }
            ["package", rest @ ..] => self.below(package_roots(from, self.folders.iter()), rest),
            [package, rest @ ..] => {
                let folders = folder_of(from).into_iter().chain(self.paths());
                let found = self.below(folders.map(Path::to_owned), path);
                if found.is_empty() { self.below(self.packages(package), rest) } else { found }
            }
            [] => Vec::new(),
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.folders.iter().map(|folder| &*folder.path)
    }

    fn given(&self) -> impl Iterator<Item = &Folder> + Clone {
        self.folders.iter().filter(|folder| !folder.is_implied)
    }

    fn first<'p>(
        &self,
        mut folders: impl Iterator<Item = &'p Path>,
        path: &str,
    ) -> Option<Rc<File>> {
        let path = path.replace('\\', "/");
        folders.find_map(|folder| self.open(&folder.join(&path)))
    }

    pub fn open(&self, path: &Path) -> Option<Rc<File>> {
        let mut files = self.files.borrow_mut();
        files.entry(path.into()).or_insert_with(|| File::open(path).map(Rc::new)).clone()
    }

    fn below(&self, roots: impl IntoIterator<Item = PathBuf>, path: &[&str]) -> Vec<Rc<File>> {
        let joined = path.join("/");
        let stems = if path.is_empty() { &PACKAGE_FILES[..] } else { &[&*joined] };
        let mut found = Vec::new();
        for root in roots {
            for stem in stems {
                let paths = MODULE_EXTENSIONS.map(|it| root.join(format!("{stem}.{it}")));
                found.extend(paths.iter().flat_map(|path| self.open(path)));
            }
        }
        found
    }

    /// Where the modules of the package `name` may be: in a folder of that name, in or below a
    /// searched one.
    fn packages(&self, name: &str) -> Vec<PathBuf> {
        let mut roots = Vec::new();
        for folder in &self.folders {
            let named = folder
                .canonical
                .as_deref()
                .and_then(|path| if is_package_root(path) { path.parent() } else { Some(path) });
            let own = named.filter(|path| path.ends_with(name)).map(|_| &folder.path);
            let below = folder.index().folders.get(std::ffi::OsStr::new(name));
            for package in own.into_iter().chain(below.into_iter().flatten()) {
                roots.push(package.clone());
                roots.extend(PACKAGE_ROOTS.map(|root| package.join(root)));
            }
        }
        roots
    }
}

impl Folder {
    fn index(&self) -> &Index {
        let paths = || files::walk(&self.path).flatten().map(|entry| entry.into_path());
        self.index.get_or_init(|| Index::of(paths()))
    }
}

impl Index {
    fn of(paths: impl Iterator<Item = PathBuf>) -> Self {
        let mut index = Self::default();
        for path in paths {
            if path.extension().is_some_and(|it| MODULE_EXTENSIONS.iter().any(|ours| it == *ours)) {
                match File::open(&path).map(|file| file.text.map(|text| import_path(&text))) {
                    Some(Ok(Some(name))) => index.modules.entry(name).or_default().push(path),
                    Some(Err(error)) => drop(index.unreadable.get_or_insert(error)),
                    _ => {}
                }
            } else if let Some(name) = path.file_name().filter(|_| path.is_dir()) {
                index.folders.entry(name.into()).or_default().push(path);
            }
        }
        index
    }
}

fn import_path(text: &str) -> Option<String> {
    let mut lines = text.split(['\n', '\r']);
    let rest = lines.find_map(|line| line.trim_start().strip_prefix("#define_import_path"))?;
    rest.split_whitespace().next().map(|name| name.trim_end_matches(';').into())
}

/// Text that came from no file has no name, and so no folder.
pub fn folder_of(file: &str) -> Option<&Path> {
    Path::new(file).parent()
}

fn is_package_root(folder: &Path) -> bool {
    PACKAGE_ROOTS.iter().any(|name| folder.ends_with(name))
}

/// What `package` may be: a searched folder that holds the file, or else the nearest folder
/// above it with a usual name, another searched folder or its own.
fn package_roots<'f>(
    from: &str,
    folders: impl Iterator<Item = &'f Folder> + Clone,
) -> Vec<PathBuf> {
    let own = folder_of(from).and_then(|folder| folder.join(".").canonicalize().ok());
    let above = || own.iter().flat_map(|folder| folder.ancestors());
    let holders = above().filter_map(|above| {
        folders.clone().find(|folder| folder.canonical.as_deref() == Some(above))
    });
    let usual = above().find(|folder| is_package_root(folder)).map(files::shortened);
    let others = folders.clone().map(|it| &*it.path).chain(folder_of(from)).map(Path::to_owned);
    holders.map(|folder| folder.path.clone()).chain(usual).chain(others).collect()
}

fn is_relative(path: &str) -> bool {
    path.starts_with("./") || path.starts_with("../")
}
