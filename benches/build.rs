//! Tells the suite which commit it is built from, since it may run far from the repository.

use std::process::Command;

/// All that a figure depends on.
const SOURCES: [&str; 4] = ["../arena", "../shaders", "../Cargo.lock", "suite"];

fn main() {
    let head_log = git(&["rev-parse", "--git-path", "logs/HEAD"]);
    for path in SOURCES.into_iter().chain(head_log.as_deref()) {
        println!("cargo::rerun-if-changed={path}");
    }
    let commit = git(&["rev-parse", "--short", "HEAD"]).unwrap_or("unknown".into());
    let edits = git(&[&["status", "--porcelain", "--"], &SOURCES[..]].concat());
    let suffix = if edits.is_some_and(|edits| !edits.is_empty()) { "-dirty" } else { "" };
    println!("cargo::rustc-env=BENCH_COMMIT={commit}{suffix}");
}

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").arg("--no-optional-locks").args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}
