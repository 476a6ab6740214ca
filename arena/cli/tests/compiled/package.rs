//! A package that depends on the library, at the workspace's locked versions.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::command::Run;

pub struct Package {
    root: PathBuf,
}

pub fn library() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

impl Package {
    /// Its manifest ends with `tables`.
    pub fn new(name: &str, tables: &str) -> Self {
        let package = Self { root: Path::new(env!("CARGO_TARGET_TMPDIR")).join(name) };
        if package.root.exists() {
            fs::remove_dir_all(&package.root).unwrap();
        }
        let manifest = format!(
            r#"[workspace]
            [package]
            name = "{name}"
            edition = "2024"
            [dependencies]
            glam = {{ version = "0.34", default-features = false }}
            half = {{ version = "2", default-features = false }}
            uniform-arena = {{ path = {:?}, features = ["half"] }}
            [profile.dev]
            debug = false
            {tables}"#,
            library()
        );
        package.write("Cargo.toml", &manifest);
        fs::copy(library().join("../Cargo.lock"), package.root.join("Cargo.lock")).unwrap();
        package
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Builds it in the workspace's target folder, and runs it.
    pub fn run(&self) -> Run {
        let output = Command::new(env!("CARGO"))
            .args(["run", "--color", "never", "--target-dir"])
            .arg(self.root.ancestors().nth(2).unwrap())
            .current_dir(&self.root)
            .output()
            .unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Run { status: output.status.code(), out, err }
    }

    /// What it prints.
    #[track_caller]
    pub fn output(&self) -> String {
        let run = self.run();
        assert_eq!(run.status, Some(0), "{}", run.err);
        run.out
    }
}
