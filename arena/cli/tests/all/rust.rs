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
