//! Khronos's reference compiler lays out the generated GLSL.

use std::collections::HashMap;
use std::io::Write;
use std::process::{Command, Stdio};

use glam::{Vec2, Vec4};
use uniform_arena::layout::Kind;
use uniform_arena::{Access, Declarations, Raw, Result};

use super::{Case, corpus};
use crate::support::Gpu;

#[test]
#[ignore = "needs glslang"]
fn glsl_450_has_our_offsets() {
    for group in corpus::derived().into_iter().chain([corpus::bare(), corpus::halves()]) {
        compare(&group, "450", Declarations::glsl_450);
    }
}

#[test]
#[ignore = "needs glslang"]
fn glsl_es_300_has_our_offsets() {
    for group in corpus::derived().into_iter().chain([corpus::bare()]) {
        compare(&group, "300 es", Declarations::glsl_es_300);
    }
}

#[test]
#[ignore = "needs glslang"]
fn batch_windows_have_our_stride() {
    let arena = Gpu::noop().arena();
    let padded = arena.batch_layout::<[Vec4; 17]>(4096).unwrap();
    let small = arena.batch_layout::<Vec2>(4096).unwrap();
    let declare = |access| {
        Declarations::new()
            .batch(&padded, access, 0, 0, "padded")
            .batch(&small, access, 0, 1, "small")
    };
    let body = "padded(1u); small(1u);";
    let uniform = declare(Access::Uniform);
    for reported in [
        reflect("450", &uniform.glsl_450().unwrap(), body),
        reflect("300 es", &uniform.glsl_es_300().unwrap(), body),
    ] {
        assert_eq!(reported["padded_batch[1]"]["offset"], i64::from(padded.stride()));
        assert_eq!(reported["small_batch"]["arrayStride"], 16);
    }
    let storage = reflect("450", &declare(Access::Storage).glsl_450().unwrap(), body);
    assert_eq!(storage["padded_batch"]["topLevelArrayStride"], i64::from(padded.stride()));
}

#[test]
#[ignore = "needs glslang"]
fn an_own_struct_in_storage_has_our_stride() {
    let layout = Gpu::noop().arena().list_layout::<Raw<[u32; 5]>>().unwrap();
    let declarations = Declarations::new().own_struct::<Raw<[u32; 5]>>("Sprite");
    let source = declarations.list(&layout, 0, "sprite").glsl_450().unwrap();
    let source = format!("struct Sprite {{ uvec2 at; uvec2 size; uint layer; }};\n{source}");
    let reported = reflect("450", &source, "sprite(1u);");
    assert_eq!(reported["sprite_list.layer"]["topLevelArrayStride"], 32);
}

/// Puts all of a group in one shader, as `u0`, `u1` and so on.
fn compare(group: &[Case], version: &str, write: fn(&Declarations) -> Result<String>) {
    let mut declarations = Declarations::new().constants::<corpus::Mode>();
    let mut body = String::from("uint mode = Mode_Solid;");
    for (index, case) in (0..).zip(group) {
        declarations = (case.declare)(declarations, 0, index, &format!("u{index}"));
        body += &format!("u{index};");
    }
    let reported = &reflect(version, &write(&declarations).unwrap(), &body);
    for (index, case) in group.iter().enumerate() {
        let block = &reported[&format!("u{index}_block")];
        assert_eq!(block["size"] as u64, case.layout.size().next_multiple_of(16), "{}", case.name);
        for leaf in case.layout.leaves() {
            let dot = if case.layout.name().is_some() { "." } else { "" };
            let name = format!("u{index}{dot}{}", leaf.path);
            let mut expected = vec![(name.clone(), leaf.offset)];
            if let Kind::Array { len: 2.., stride, .. } = *leaf.layout.kind() {
                expected.push((format!("{name}[1]"), leaf.offset + stride));
            }
            for (name, offset) in expected {
                assert_eq!(offset_of(&name, reported), offset as i64, "{name} of {}", case.name);
            }
        }
    }
}

/// glslang lists an innermost array once, with its stride.
fn offset_of(name: &str, reported: &Reflection) -> i64 {
    match (reported.get(&normalized(name)), name.strip_suffix("[1]")) {
        (Some(member), _) => member["offset"],
        (None, Some(array)) => {
            offset_of(array, reported) + reported[&normalized(array)]["arrayStride"]
        }
        (None, None) => panic!("glslang does not list {name}"),
    }
}

/// A path without the steps that add nothing to its offset.
fn normalized(name: &str) -> String {
    name.replace(".value", "").trim_end_matches("[0]").into()
}

/// The numbers that glslang gives for each block and member.
type Reflection = HashMap<String, HashMap<String, i64>>;

/// It lists only the blocks that `body` uses.
fn reflect(version: &str, declarations: &str, body: &str) -> Reflection {
    let source = format!("#version {version}\n{declarations}\nvoid main() {{ {body} }}\n");
    let mut command = Command::new("glslangValidator");
    command.args(["--stdin", "-S", "frag", "-l", "-q", "--reflect-all-block-variables"]);
    if version == "450" {
        command.args(["-V", "-o", concat!(env!("CARGO_TARGET_TMPDIR"), "/unused.spv")]);
    }
    let mut child = (command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn())
        .expect("no glslangValidator, which scripts/test installs (glslang-tools)");
    child.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{report}\n{source}");

    // A line is `name: offset 16, type 8b52, size 1, …`.
    let entries = report.lines().filter_map(|line| line.split_once(": "));
    let entries = entries.map(|(name, facts)| {
        let facts = facts.split(", ").filter_map(|fact| fact.split_once(' '));
        let numbers = facts.filter_map(|(key, number)| Some((key.into(), number.parse().ok()?)));
        (normalized(name), numbers.collect())
    });
    entries.collect()
}
