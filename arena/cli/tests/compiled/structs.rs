//! What `rust` prints, against the derive's offsets and `reflect`'s verdict.

use std::collections::HashMap;
use std::fmt::Write;

use serde_json::Value;

use crate::command::{blocks, members, recorded, run};
use crate::package::Package;

/// A block that `rust` has written, with the layout that it should have.
struct Written {
    code: String,
    rust_name: String,
    expected: Value,
}

/// The offset, array stride and matrix stride of each member, by its block's index and its path.
type Derived = HashMap<(usize, String), [Option<u64>; 3]>;

#[test]
fn the_output_compiles_and_has_the_offsets_of_its_shader() {
    let mut written = Vec::new();
    for case in recorded("glsl").into_iter().chain(recorded("wgsl")) {
        let run = run("rust -", case["source"].as_str().unwrap());
        if run.status == Some(0) {
            written.push(Written { code: run.out, rust_name: "U".into(), expected: case });
        } else {
            assert!(case["legal"] == false && run.err.contains("cannot be expressed"), "{run:?}");
        }
    }
    for (file, names) in [
        ("names.frag", &["Uniform2"][..]),
        ("scene.frag", &["Camera", "Lights", "Placed"]),
        ("scene.wgsl", &["Scene", "Model"]),
    ] {
        let code = run(&format!("rust {file}"), "").out;
        written.extend(names.iter().zip(blocks(file, "")).map(|(&name, expected)| Written {
            code: code.clone(),
            rust_name: name.into(),
            expected,
        }));
    }

    let derived = derive(&written);
    for (index, Written { code, expected, .. }) in written.iter().enumerate() {
        let find = |path: &str| derived.get(&(index, path.into())).copied();
        let size = expected["size"].as_u64().unwrap().next_multiple_of(16);
        assert_eq!(find("").unwrap()[0], Some(size), "{code}");
        for member in members(expected) {
            let path = member["path"].as_str().unwrap();
            let [offset, array, matrix] =
                ["offset", "array_stride", "matrix_stride"].map(|key| member[key].as_u64());
            let offset_of = |suffix: &str| find(&format!("{path}{suffix}"))?[0];
            let step = |first, second| Some(offset_of(second)? - offset_of(first)?);
            let found = find(path).unwrap_or_else(|| match offset_of("[0]") {
                // An array of packed `mat4x2`, each of which is an array itself.
                Some(first) => [Some(first), step("[0]", "[1]"), None],
                // A matrix that was written as a field for each column.
                None => [offset_of("_0"), None, step("_0", "_1")],
            });
            assert_eq!(found[0], offset, "{path} in {code}");
            // Some strides were not observable, and a packed matrix has none of its own.
            assert!(array.is_none() || found[1] == array, "{path} in {code}");
            assert!(matrix.is_none_or(|it| it == found[2].unwrap_or(8)), "{path} in {code}");
        }
    }
}

#[test]
fn reflect_accepts_the_output_unless_a_backend_misreads_the_shader() {
    let package =
        Package::new("checked-structs", "[features]\ndefault = ['uniform-arena/reflect']");
    let mut cases = [recorded("glsl"), recorded("wgsl")].concat();
    cases.retain(|case| case["legal"] == true);
    let (mut modules, mut calls, mut expected) = (String::new(), String::new(), Vec::new());
    for (index, case) in cases.iter().enumerate() {
        let source = case["source"].as_str().unwrap();
        package.write(&format!("shaders/{index}"), source);
        writeln!(modules, "mod m{index} {{\n{}}}", run("rust -", source).out).unwrap();
        writeln!(calls, "check::<m{index}::U>({index});").unwrap();
        expected.push(run("check - --allow webgl2-size,over-16k", source).out);
    }
    let program = format!(
        r#"{modules}
        fn check<T: uniform_arena::Uniform>(index: usize) {{
            let schema = uniform_arena::reflect::Source::file(format!("shaders/{{index}}")).schema("U");
            println!("{{:?}}", schema.and_then(|schema| schema.check::<T>()));
        }}
        fn main() {{ {calls} }}"#
    );
    package.write("src/main.rs", &program);
    let output = package.output();
    assert_eq!(output.lines().count(), cases.len());
    for ((verdict, findings), case) in output.lines().zip(expected).zip(&cases) {
        let is_explained = !findings.is_empty() && verdict.contains("wgpu");
        assert!(verdict == "Ok(())" || is_explained, "{}: {verdict}", case["source"]);
    }
}

#[test]
fn reflect_reads_preludes_templates_and_the_uniforms_of_imported_functions() {
    let package = Package::new("reflected", "[features]\ndefault = ['uniform-arena/reflect']");
    package.write("head.wgsl", "struct Ray { a: f32, b: array<vec4f, {{RAYS}}> }");
    package.write("sea.wesl", "var<uniform> tide: vec2f; fn level() -> f32 { return tide.x; }");
    package.write("a.wesl", "import super::sea::level; var<uniform> ray: Ray; fn f() { level(); }");
    package.write(
        "src/main.rs",
        r#"fn main() {
            let source = uniform_arena::reflect::Source::file("a.wesl");
            for it in source.prelude("head.wgsl").define("RAYS", 2).uniforms().unwrap() {
                print!("{} {}, ", it.name(), it.layout().size());
            }
        }"#,
    );
    assert_eq!(package.output(), "ray 48, tide 8, ");
}

fn derive(written: &[Written]) -> Derived {
    let (mut modules, mut calls) = (String::new(), String::new());
    for (index, Written { code, rust_name, .. }) in written.iter().enumerate() {
        writeln!(modules, "pub mod m{index} {{\n{code}}}").unwrap();
        writeln!(calls, "show({index}, <m{index}::{rust_name} as Uniform>::layout());").unwrap();
    }
    let program = format!(
        r#"#![deny(warnings)]
        use uniform_arena::{{Uniform, layout::Layout}};
        {modules}
        fn show(index: usize, layout: Layout) {{
            println!("{{index}}  {{}} 0 0", layout.size());
            for leaf in layout.leaves() {{
                let [array, matrix] = [leaf.array_stride(), leaf.matrix_stride()];
                let [array, matrix] = [array.unwrap_or(0), matrix.unwrap_or(0)];
                println!("{{index}} {{}} {{}} {{array}} {{matrix}}", leaf.path, leaf.offset);
            }}
        }}
        fn main() {{ {calls} }}"#
    );
    let package = Package::new("derived-structs", "");
    package.write("src/main.rs", &program);
    let output = package.output();
    let entries = output.lines().map(|line| {
        let words = Vec::from_iter(line.split(' '));
        let stride = |at: usize| words[at].parse().ok().filter(|&stride| stride > 0);
        let key = (words[0].parse().unwrap(), words[1].into());
        (key, [words[2].parse().ok(), stride(3), stride(4)])
    });
    entries.collect()
}
