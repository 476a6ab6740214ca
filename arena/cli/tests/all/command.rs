//! Runs the command as a user would.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

/// Runs it in `tests/shaders`.
pub fn run_with(arguments: &[&str], variables: &[(&str, &str)], input: impl AsRef<[u8]>) -> Run {
    let mut child = Command::new(env!("CARGO_BIN_EXE_uniform-arena"))
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/shaders"))
        .args(arguments)
        .env_remove("NO_COLOR")
        .env_remove("CLICOLOR_FORCE")
        .envs(variables.iter().copied())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // It stops reading at its limit.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code(), out, err }
}

pub fn run(arguments: &str, input: impl AsRef<[u8]>) -> Run {
    run_with(&Vec::from_iter(arguments.split(' ')), &[], input)
}

/// The blocks of `layout --json`.
pub fn blocks(arguments: &str, input: impl AsRef<[u8]>) -> Vec<Value> {
    let run = run(&format!("layout --json {arguments}"), input);
    assert_eq!(run.status, Some(0), "{run:?}");
    serde_json::from_str::<Value>(&run.out).unwrap()["blocks"].as_array().unwrap().clone()
}

pub fn members(block: &Value) -> &[Value] {
    block["members"].as_array().unwrap()
}

/// Such as `a 0, b 16`.
pub fn offsets(block: &Value) -> String {
    let members = members(block).iter();
    let pairs = members.map(|it| format!("{} {}", it["path"].as_str().unwrap(), it["offset"]));
    pairs.collect::<Vec<_>>().join(", ")
}

/// Asserts that `layout` prints nothing, and names the line and the cause.
#[track_caller]
pub fn assert_refused(source: &str, line: u32, cause: &str) {
    let run = run("layout -", source);
    let is_named =
        run.err.starts_with(&format!("<stdin>:{line}: error")) && run.err.contains(cause);
    assert!(run.status == Some(2) && run.out.is_empty() && is_named, "{source:.200}: {run:?}");
}

/// The layouts that browsers gave, for `glsl` or `wgsl`.
pub fn recorded(language: &str) -> Vec<Value> {
    let path = format!("{}/../layout/tests/cases/{language}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}
