//! Runs the command among several files.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use crate::command::{Run, offsets, run_in};

/// A folder of its own, which is removed when this is dropped.
pub struct Tree {
    pub root: PathBuf,
}

impl Tree {
    /// `files` are paths, each with its text.
    pub fn of(files: &[(&str, &str)]) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("tree-{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let tree = Self { root: PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name) };
        fs::create_dir_all(&tree.root).unwrap();
        files.iter().for_each(|(path, text)| tree.write(path, text));
        tree
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// The paths in its messages have `/` on every system.
    pub fn run(&self, arguments: &str) -> Run {
        let run = run_in(&self.root, &Vec::from_iter(arguments.split(' ')), &[], b"");
        Run { err: run.err.replace(std::path::MAIN_SEPARATOR, "/"), ..run }
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        let run = self.run(&format!("layout --json {arguments}"));
        assert_eq!(run.status, Some(0), "{run:?}");
        serde_json::from_str(&run.out).unwrap()
    }

    /// The uniforms, such as `Sun: aim 0, glow 12; Mist: depth 0`.
    #[track_caller]
    pub fn uniforms(&self, arguments: &str) -> String {
        let json = self.json(arguments);
        let blocks = json["blocks"].as_array().unwrap().iter();
        let blocks = blocks.map(|it| format!("{}: {}", it["name"].as_str().unwrap(), offsets(it)));
        Vec::from_iter(blocks).join("; ")
    }

    /// Asserts that `check` fails to read it, with an error that starts at `place` and holds `cause`.
    #[track_caller]
    pub fn assert_refused(&self, arguments: &str, place: &str, cause: &str) {
        let run = self.run(&format!("check {arguments}"));
        let is_named = run.err.starts_with(&format!("{place}: error")) && run.err.contains(cause);
        assert!(run.status == Some(2) && is_named, "{run:?}");
    }

    /// Asserts that `check` passes and has nothing to say.
    #[track_caller]
    pub fn assert_clean(&self, arguments: &str) {
        let run = self.run(&format!("check {arguments}"));
        assert!(run.status == Some(0) && run.out.is_empty() && run.err.is_empty(), "{run:?}");
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.root).unwrap();
    }
}
