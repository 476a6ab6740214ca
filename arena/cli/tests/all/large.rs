//! Input that is large, but within the limits.

use crate::command::{assert_refused, blocks};
use crate::tree::Tree;

/// Runs the command with 100 MiB of address space, and returns the end of what it prints.
#[cfg(target_os = "linux")]
fn run_in_little_memory(tree: &Tree, arguments: &str) -> String {
    let script = format!("ulimit -v 102400 && \"$0\" {arguments} >out && tail -c 2000 out");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_uniform-arena")]).current_dir(&tree.root);
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8_lossy(&output.stdout).into()
}

#[test]
#[cfg(target_os = "linux")]
fn a_report_is_written_block_by_block() {
    let tree = Tree::of(&[(
        "lib/flock.wesl",
        "struct Bird { a: f32, b: f32, c: f32, d: f32 }\nvar<uniform> birds: array<Bird, 1024>;",
    )]);
    (0..60).for_each(|index| tree.write(&format!("fx/{index}.wesl"), "import flock::birds;"));
    let end = run_in_little_memory(&tree, "layout --json fx -I lib");
    assert!(end.contains("birds[1023].d") && end.ends_with("}\n"), "{end}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_table_of_numbers_takes_little_memory() {
    for (file, start, element, end) in [
        ("a.wgsl", "const T = array(", "vec2<f32>(1,-2),\n", ");\nvar<uniform> last: vec4f;"),
        ("a.frag", "const int T[] = {", "1,", "};\nlayout(std140) uniform U { vec4 last; };"),
    ] {
        let table = element.repeat(4_000_000 / element.len());
        let tree = Tree::of(&[(file, &[start, &table, end].concat())]);
        assert!(run_in_little_memory(&tree, &format!("layout {file}")).contains("0    16  last"));
    }
}

#[test]
fn a_shortened_table_changes_nothing_around_it() {
    let numbers = "1, ".repeat(5000);
    let glsl = format!("#define T {numbers}1\nlayout(std140) uniform U {{ vec4 a[2], b; }};");
    assert_eq!(blocks("-", glsl)[0]["size"], 48);
    let wgsl = format!("const T = array({numbers}2, 1);\nvar<uniform> u: array<vec4f, T[5000]>;");
    assert_refused(&wgsl, 1, "limit of 4096 tokens");

    let tree = Tree::of(&[
        ("a.wesl", &format!("import super::b::f; fn g() {{ _ = array({numbers}f(), 1); }}")),
        ("b.wesl", "var<uniform> u: vec4f; fn f() -> f32 { return u.x; }"),
    ]);
    assert_eq!(tree.uniforms("a.wesl"), "u: u 0");
}

#[test]
fn text_that_is_skipped_counts_once() {
    let functions: String =
        (0..1200).map(|it| format!("float f{it}() {{ return 1.0; }}\n")).collect();
    let guarded = format!("#ifndef RAY_H\n#define RAY_H\n{functions}#endif");
    let guarded_at_its_end = format!("#ifndef RAY_H\n{functions}#define RAY_H\n#endif");
    for header in [guarded, guarded_at_its_end, format!("#ifdef DEBUG\n{functions}#endif")] {
        let shader = "#include \"ray.h\"\n".repeat(200) + "layout(std140) uniform U { vec4 a; };";
        assert_eq!(
            Tree::of(&[("a.frag", &shader), ("ray.h", &header)]).uniforms("a.frag"),
            "U: a 0"
        );
    }
}
