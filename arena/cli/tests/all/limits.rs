use crate::command::{assert_refused, run};

/// `line(1)` to `line(count)`, each of which may name the one before it.
fn chain(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|before| line(before + 1, before)).collect()
}

fn length(expression: &str) -> String {
    format!("uniform U {{ float a[{expression}]; }};")
}

#[test]
fn macros_that_double_themselves_are_refused() {
    let doubling = chain(60, |this, before| format!("#define M{this} M{before} M{before}\n"));
    assert_refused(&format!("{doubling}{}", length("M60")), 61, "limit");
    assert_refused(&format!("#define M0\n{doubling}#if M60\n#endif"), 62, "limit");
    for body in ["x x", "PASTE(x)"] {
        let calls = format!("{}a{}", "D(".repeat(60), ")".repeat(60));
        assert_refused(&format!("#define PASTE(x) x##x\n#define D(x) {body}\n{calls}"), 3, "limit");
    }
}

#[test]
fn deep_nesting_is_refused() {
    let nest = |open: &str, close: &str| format!("{}1{}", open.repeat(5000), close.repeat(5000));
    for expression in [nest("(", ")"), nest("- ", ""), nest("1 ? 1 : ", ""), nest("F(", ")")] {
        assert_refused(&format!("#define F(x) x\n{}", length(&expression)), 2, "limit");
    }
    assert_refused(&length(&"1][1".repeat(5000)), 1, "limit");
    let structs = chain(5000, |this, before| format!("struct S{this} {{ S{before} a; }};"));
    assert_refused(&format!("struct S0 {{ float a; }};{structs}"), 1, "limit");
}

#[test]
fn types_that_expand_too_far_are_refused() {
    for len in [65536, 1024] {
        let glsl = format!("struct S {{ float a; }};\nuniform U {{ S a[{len}][{len}]; }};");
        assert_refused(&glsl, 2, "limit");
        let wgsl =
            format!("struct S {{ a: f32 }}\nstruct U {{ a: array<array<S, {len}>, {len}> }}");
        assert_refused(&wgsl, 2, "limit");
    }
    let many = chain(50, |this, _| format!("uniform U{this} {{ S a[60000]; }};\n"));
    assert_refused(&format!("struct S {{ float a; }};\n{many}"), 3, "limit of 100000 members");
    let long = format!("struct S {{ float {}; }};\nuniform U {{ S a[50000]; }};", "a".repeat(1000));
    assert_refused(&long, 2, "bytes of member names");
}

#[test]
fn long_names_and_long_files_are_refused() {
    let name = "a".repeat(1025);
    assert_refused(&format!("struct S {{ float {name}; }};"), 1, "limit of 1024");
    assert_refused(&format!("struct S {{ {name}: f32 }}"), 1, "limit of 1024");
    let run = run("layout -", " ".repeat(5 << 20));
    assert!(run.status == Some(2) && run.err.contains("limit of 4194304 bytes"), "{run:?}");
}
