//! Runs the command as a user would.

use std::io::Write;
use std::path::Path;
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
    let shaders = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/shaders");
    run_in(shaders.as_ref(), arguments, variables, input.as_ref())
}

pub fn run_in(folder: &Path, arguments: &[&str], variables: &[(&str, &str)], input: &[u8]) -> Run {
    let mut child = Command::new(env!("CARGO_BIN_EXE_uniform-arena"))
        .current_dir(folder)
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
    let _ = child.stdin.take().unwrap().write_all(input);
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

/// How each kind of GLSL block starts, in the dialect that is compiled to SPIR-V.
pub const SPACES: [&str; 3] = [
    "layout(std140, binding = 0) uniform",
    "layout(std430, binding = 1) buffer",
    "layout(push_constant) uniform",
];

/// A recorded GLSL case in that dialect, with its members in a block for each of `starts`.
pub fn in_spaces(case: &Value, starts: &[&str]) -> String {
    let source = case["source"].as_str().unwrap().replace("300 es", "450");
    let (structs, block) = source.split_once("layout(std140").unwrap();
    let (order, rest) = block.split_once(") uniform U").unwrap();
    let (members, main) = rest.rsplit_once("};").unwrap();
    let blocks = starts.iter().enumerate().map(|(index, start)| {
        format!("{} U{index}{members}}} u{index};\n", start.replace(')', &format!("{order})")))
    });
    format!("{structs}{}{main}", blocks.collect::<String>())
}
