//! The library's folders use only those before them, and no files import each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const FOLDERS: [&str; 15] = [
    "error", "uniform", "plan", "store", "pool", "frame", "value", "gpu", "upload", "group",
    "draw", "cull", "declare", "reflect", "arena",
];
const WITHOUT_WGPU: [&str; 5] = ["uniform", "plan", "store", "pool", "frame"];

/// The code of each file in a folder of `src`, without comments, by its path of modules.
fn modules() -> BTreeMap<Vec<String>, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut modules, mut paths) = (BTreeMap::new(), vec![root.clone()]);
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "rs") && !path.ends_with("lib.rs") {
            let module: PathBuf = path.strip_prefix(&root).unwrap().with_extension("");
            let names =
                module.iter().map(|it| it.to_str().unwrap().to_owned()).filter(|it| it != "mod");
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            modules.insert(names.collect(), code.collect::<Vec<_>>().join("\n"));
        }
    }
    modules
}

/// The paths that start with `prefix`, each as its names. An exported macro's `$crate` is none.
fn paths<'a>(code: &'a str, prefix: &'a str) -> impl Iterator<Item = Vec<&'a str>> {
    let starts = code.match_indices(prefix).filter(|&(at, _)| !code[..at].ends_with('$'));
    starts.map(|(at, _)| {
        let mut rest =
            code[at + prefix.len()..].split(|it: char| !it.is_alphanumeric() && !"_:".contains(it));
        rest.next().unwrap().split("::").collect()
    })
}

#[test]
fn a_folder_uses_only_those_before_it_and_nothing_of_the_root() {
    let modules = modules();
    assert!(modules.len() > 100);
    for (module, code) in modules {
        let rank = |folder: &str| FOLDERS.iter().position(|it| *it == folder);
        let own = rank(&module[0]).unwrap_or_else(|| panic!("{module:?} is in no known folder"));
        for path in paths(&code, "crate::") {
            assert!(rank(path[0]).is_some_and(|it| it <= own), "{module:?} uses {path:?}");
        }
        assert!(!WITHOUT_WGPU.contains(&&*module[0]) || !code.contains("wgpu"), "{module:?}");
    }
}

#[test]
fn no_files_import_each_other_even_round_a_circle() {
    let modules = modules();
    let file_of = |mut path: Vec<String>| {
        while !path.is_empty() && !modules.contains_key(&path) {
            path.pop();
        }
        path
    };
    let mut imports: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (module, code) in &modules {
        let under = |parent: &[String], path: Vec<&str>| {
            file_of(parent.iter().cloned().chain(path.into_iter().map(String::from)).collect())
        };
        // An indented `super` is in a module of this file, and names the file itself.
        let top_level =
            format!("\n{code}").replace("\npub use", "\nuse").replace("\npub(crate) use", "\nuse");
        let siblings =
            paths(&top_level, "\nuse super::").map(|it| under(&module[..module.len() - 1], it));
        let children = paths(&top_level, "\nuse ").map(|it| under(module, it));
        let others = paths(code, "crate::").map(|it| under(&[], it));
        imports.insert(
            module,
            siblings.chain(children).chain(others).filter(|it| it != module).collect(),
        );
    }
    // Whatever imports only files that are gone can go too, until only circles are left.
    while let Some(&leaf) = imports
        .iter()
        .find(|(_, used)| used.iter().all(|it| !imports.contains_key(it)))
        .map(|it| it.0)
    {
        imports.remove(leaf);
    }
    assert!(imports.is_empty(), "these are in a circle, or import one: {imports:#?}");
}
