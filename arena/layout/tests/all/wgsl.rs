//! The reader of WGSL.

use serde_json::Value;
use uniform_arena_layout::read::{Diagnostic, Reader, Shader};

const BIND: &str = "\n@group(2) @binding(3) var<uniform> u: U;";

fn read(source: &str) -> Result<Shader, Diagnostic> {
    Reader::default().read_wgsl(source)
}

fn offsets(source: &str) -> Vec<u64> {
    let shader = read(&format!("{source}{BIND}")).unwrap();
    shader.blocks[0].layout.leaves().map(|leaf| leaf.offset).collect()
}

fn error(source: &str) -> Diagnostic {
    read(&format!("{source}{BIND}")).unwrap_err()
}

#[test]
fn recorded_cases_have_their_offsets_and_only_nested_align_sets_naga_apart() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../cases/wgsl.json")).unwrap();
    let mut differences = Vec::new();
    for case in &cases {
        let shader = read(case["source"].as_str().unwrap()).unwrap();
        let block = &shader.blocks[0];
        let ours: Vec<_> = block.layout.leaves().map(|leaf| (leaf.path, leaf.offset)).collect();
        let recorded: Vec<_> = (case["members"].as_array().unwrap().iter())
            .map(|it| (it["path"].as_str().unwrap().into(), it["offset"].as_u64().unwrap()))
            .collect();
        assert_eq!(ours, recorded, "{case}");
        assert_eq!(case["size"], block.layout.size(), "{case}");
        assert_eq!(case["legal"], shader.refusals(block).is_empty(), "{case}");
        differences.extend(shader.naga_difference(block).map(|it| it.message));
    }
    assert_eq!(
        differences,
        [
            "WGSL puts `U.id` at offset 16, but wgpu (naga) puts it at 4, and so refuses it in a \
             uniform",
            "WGSL puts `U.rule` at offset 64, but wgpu (naga) reads it at 16",
        ]
    );
}

#[test]
fn attributes_and_lengths_may_be_constant_expressions() {
    let source = "/* é /* nested */ struct X { */ alias Row = array<vec4f, (N >> 1)>;
        struct U { @size(N * 8,) a: f32, // @align(64)
            b: Row, @align(1 << 7) @size(4) c: f32, d: array<vec4<f32>, N>, N: u32 };
        const N = 4;";
    assert_eq!(offsets(source), [0, 32, 128, 144, 208]);
}

#[test]
fn either_naga_reads_the_numbers_that_need_an_extension() {
    assert_eq!(offsets("struct U { a: f16, b: u16, c: f64, d: vec2<i64> }"), [0, 2, 8, 16]);
}

#[test]
fn a_uniform_knows_its_place_and_a_storage_struct_is_skipped() {
    let source = "struct S { all: array<f32> }\r\nstruct U {\r\na: f32,\r\nb: bool }\r\n\
        fn f() { elsewhere(); }";
    let shader = read(&format!("{source}{BIND}")).unwrap();
    let u = &shader.blocks[0];
    assert_eq!(
        (u.variable.as_deref(), u.group, u.binding, u.place.line),
        (Some("u"), Some(2), Some(3), 6)
    );
    assert_eq!(shader.refusals(u)[0].place.line, 4);
    assert_eq!(shader.naga_difference(u), None);
    assert_eq!((shader.structs.len(), shader.skipped[0].name.as_str()), (1, "S"));
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (source, line, cause) in [
        ("\n#import lights::Lamp\nstruct U { a: Lamp }", 2, "lights::Lamp"),
        ("struct U {\n a: f32,\n b: Lamp }", 3, "Lamp"),
        ("struct U { a: array<f32> }", 2, "constant length"),
        ("struct U { a: f32 }\nconst A = 1", 3, "expected `;`"),
        ("struct U { a: f32 }\nfn f() {", 2, "lacks"),
        ("struct U { a: U }", 1, "recursive"),
        ("struct U {}", 2, "no members"),
    ] {
        let error = error(source);
        assert!(error.place.line == line && error.message.contains(cause), "{source}: {error}");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let chain = |count: usize, link: fn(usize, usize) -> String| -> String {
        (0..count).map(|i| link(i, i + 1)).collect()
    };
    for source in [
        "struct S { a: f32 } struct U { a: array<array<S, 65536>, 65536> }".into(),
        "struct S { a: f32 } alias U = array<array<S, 65536>, 65536>;".into(),
        "struct S { a: f32 } struct U { a: array<array<S, 1024>, 1024> }".into(),
        format!("alias U = array<f32, 1{}>;", " + 1".repeat(100_000)),
        format!("alias U = {}f32{};", "array<".repeat(50_000), ", 1>".repeat(50_000)),
        chain(50_000, |i, next| format!("alias A{i} = A{next};")) + "alias U = A0;",
        chain(40, |i, next| format!("const c{next} = array(c{i}, c{i});"))
            + "const c0 = 1; alias U = array<f32, c40>;",
        " ".repeat(5 << 20),
    ] {
        let error = error(&source);
        assert!(error.message.contains("limit"), "{error}");
    }
}

#[test]
fn a_shader_says_when_its_uniforms_may_not_be_all() {
    let lost = |source: &str| read(source).unwrap().lost_uniform.map(|it| it.place.line);
    assert_eq!(lost("var<uniform> u: vec4f;\n{{BINDINGS}}"), Some(2));
    assert_eq!(lost("var<uniform> u: vec4f;\nstruct Other { {{MEMBERS}} }"), None);
}
