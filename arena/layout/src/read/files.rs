//! Reading files and folders.

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use glob::{MatchOptions, Pattern};
use walkdir::{DirEntry, WalkDir};

use super::detect::is_shader_name;
use super::diagnostic::{Diagnostic, Place};
use crate::limits::MAX_SOURCE_BYTES;

/// A file that a shader includes or imports.
pub struct File {
    pub name: String,
    /// The same for every way to name the file.
    pub canonical: PathBuf,
    pub text: Result<String, Diagnostic>,
}

impl File {
    /// `None` unless `path` is a regular file: a pipe or a device might never end.
    pub fn open(path: &Path) -> Option<Self> {
        let canonical = path.canonicalize().ok().filter(|path| path.is_file())?;
        let tidy = tidy(path);
        // `link/..` is not the folder that holds the link.
        let is_same = tidy.canonicalize().is_ok_and(|it| it == canonical);
        let name = if is_same { &tidy } else { path }.display().to_string();
        let text = read_bytes(&canonical, &name).and_then(|bytes| decode(&bytes, &name));
        Some(Self { name, canonical, text })
    }
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn read_bytes(path: &Path, name: &str) -> Result<Vec<u8>, Diagnostic> {
    let read = || {
        let input: Box<dyn Read> =
            if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(fs::File::open(path)?) };
        let mut bytes = Vec::new();
        input.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        io::Result::Ok(bytes)
    };
    let message = match read() {
        Ok(bytes) if bytes.len() <= MAX_SOURCE_BYTES => return Ok(bytes),
        Ok(_) => format!("it is longer than the limit of {MAX_SOURCE_BYTES} bytes"),
        Err(error) => format!("cannot read: {error}"),
    };
    Err(Diagnostic::new(Place::whole(name), message))
}

pub fn decode(bytes: &[u8], name: &str) -> Result<String, Diagnostic> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        let message = "it holds zero bytes, so it is not a shader's source";
        return Err(Diagnostic::new(Place::whole(name), message)
            .with_cure("give SPIR-V, or WGSL or GLSL text saved as UTF-8"));
    }
    Ok(text.into_owned())
}

/// The files in and below `folder` that are named as shaders are, in order of name.
pub fn shaders_in(folder: &Path, excluded: &[Pattern]) -> Result<Vec<PathBuf>, Diagnostic> {
    let mut found = Vec::new();
    let is_excluded = |path: &Path| is_excluded(path, folder, excluded);
    for entry in walk(folder) {
        match entry {
            Ok(entry) if is_excluded(entry.path()) => {}
            Err(error) if error.path().is_some_and(is_excluded) => {}
            Ok(entry) if entry.file_type().is_file() && is_shader_name(entry.path()) => {
                // As imports name it, so that what is said of it is said once.
                found.push(entry.path().strip_prefix(".").unwrap_or(entry.path()).into());
            }
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                // A link that leads back up holds nothing new, and a broken one may be no shader.
                if let Some(cause) =
                    error.io_error().filter(|_| !path.is_symlink() || is_shader_name(path))
                {
                    let place = Place::whole(path.display().to_string());
                    return Err(Diagnostic::new(place, format!("cannot read: {cause}")));
                }
            }
            Ok(_) => {}
        }
    }
    if found.is_empty() {
        let place = Place::whole(folder.display().to_string());
        let cure = match excluded {
            [] => "name the files themselves, if their extensions are unusual",
            _ => "leave out less with `--exclude`, or name the files themselves",
        };
        return Err(Diagnostic::new(place, "this folder holds no shader").with_cure(cure));
    }
    Ok(found)
}

/// Whether a pattern matches the end of its path, or that of a folder between it and `root`.
fn is_excluded(path: &Path, root: &Path, patterns: &[Pattern]) -> bool {
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    patterns.iter().any(|pattern| {
        path.ancestors().take_while(|&it| it != root).any(|path| {
            let parts: Vec<_> = path.components().collect();
            let mut ends = (0..parts.len()).map(|start| PathBuf::from_iter(&parts[start..]));
            ends.any(|end| pattern.matches_path_with(&end, options))
        })
    })
}

/// What is in the folder itself, in order of name.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.join(".").read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|it| folder.join(it.file_name())).collect();
    paths.sort();
    paths
}

/// Leaves out what is hidden, and the folders that Cargo and npm fill.
pub fn walk(folder: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    let is_own = |entry: &DirEntry| {
        let name = entry.file_name();
        let is_cache = entry.file_type().is_dir()
            && (name == "node_modules" || entry.path().join("CACHEDIR.TAG").exists());
        entry.depth() == 0 || !(is_cache || name.as_encoded_bytes().starts_with(b"."))
    };
    WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_own)
}

/// The path from the working folder where it lies below that, since messages will show it.
pub fn shortened(canonical: &Path) -> PathBuf {
    let here = env::current_dir().and_then(fs::canonicalize).ok();
    here.and_then(|here| canonical.strip_prefix(here).ok()).unwrap_or(canonical).into()
}

/// `a/b/../c` as `a/c`.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            Component::CurDir => {}
            _ => tidy.push(part),
        }
    }
    tidy
}
