use crate::command::run;

#[test]
fn a_member_that_cannot_be_expressed_is_named() {
    for (source, cause) in [
        ("struct U { a: vec4f,\n b: array<f32, 4> }", "its stride is 4"),
        (
            "struct S { a: f32 } struct U { a: f32,\n b: S }",
            "at offset 4, but std140 puts it at 16",
        ),
        ("uniform U { float a;\n double b; };", "64-bit"),
    ] {
        let run = run("rust -", source);
        let is_named = run.err.contains(":2: error: `U.b` cannot be") && run.err.contains(cause);
        assert!(run.status == Some(2) && run.out.is_empty() && is_named, "{run:?}");
    }
}

#[test]
fn a_plain_storage_array_is_described() {
    for (source, description) in [
        ("var<storage> depths: array<u32>;", "`depths` is a plain array of `u32`, 4 bytes apart"),
        ("buffer B { vec3 aims[]; };", "`aims` is a plain array of `[f32; 3]`, 16 bytes apart"),
    ] {
        let run = run("rust -", source);
        assert!(run.status == Some(0) && run.out.contains(description), "{run:?}");
    }
}

#[test]
fn a_struct_with_filler_and_those_that_it_holds_have_a_default() {
    let source = "struct Held { a: vec4f } struct Plain { a: vec4f }
        struct Named { held: Held, a: f32, _pad: f32 } struct Gap { @size(1024) a: f32, b: f32 }";
    let code = run("rust -", source).out;
    let derives = |name| code.contains(&format!("Default, Uniform)]\npub struct {name} "));
    assert_eq!(["Held", "Plain", "Named", "Gap"].map(derives), [true, false, true, false]);
    assert!(code.contains("impl Default for Gap"), "{code}");
}
