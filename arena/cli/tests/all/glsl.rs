//! The offsets here are those that `glslangValidator -l -q` reports.

use crate::command::{assert_refused, blocks, members, offsets, run};

const SCENE: &str = include_str!("../shaders/scene.frag");

fn block(members: &str) -> String {
    format!("layout(std140) uniform U {{ {members} }};")
}

#[test]
fn a_shader_with_macros_defaults_and_qualifiers_has_the_offsets_of_glslang() {
    let [camera, lights, placed] = &blocks("scene.frag -D MAX_LAMPS=1", "")[..] else { panic!() };
    assert_eq!(
        offsets(camera),
        "view 0, inverseView 48, near 112, splits 128, far 160, reversed 164"
    );
    assert_eq!(
        offsets(lights),
        "lamps[0].range 0, lamps[0].color 16, lamps[0].falloff 32, lamps[0].cone 48, \
         grid[0] 96, grid[1] 144, taps 192"
    );
    assert_eq!(offsets(placed), "first 0, second 32, third 64, fourth 68");
    assert_eq!((&lights["line"], &lights["binding"]), (&40.into(), &2.into()));
    assert!(placed["advice"].is_null());
}

#[test]
fn defines_pick_branches() {
    for (define, end) in [("-DFOG", "fog 176, reversed 192"), ("-D FOG=3", "fog 176, reversed 224")]
    {
        assert!(offsets(&blocks(&format!("scene.frag {define}"), "")[0]).ends_with(end));
    }
    let run = run("layout - -D N=2", "\n#define N 3");
    assert!(run.err.contains(":2: error: `N` was given another value by `-D`"), "{run:?}");
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let utf16 = "\u{feff}".encode_utf16().chain(SCENE.encode_utf16()).flat_map(u16::to_le_bytes);
    let latin1 = SCENE.chars().map(|c| u8::try_from(c).unwrap_or(b'?'));
    for saved in [
        SCENE.replace('\n', "\r\n").into_bytes(),
        SCENE.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{}", SCENE.trim_end()).into_bytes(),
        utf16.collect(),
        latin1.collect(),
    ] {
        assert_eq!(blocks("-", saved), blocks("-", SCENE));
    }
}

#[test]
fn lengths_are_constant_expressions() {
    let macros = "#version 450\n#define A 1 + 2\n#define ID(x) x\n#define CAT(a, b) a ## b\n\
        #define CALL ID\n#define NONE()\nconst int SELF = 2, N1 = 7;\n#define SELF (SELF + 1)\n\
        const ivec3 GRID = ivec3(2, N1, 3.5); const uvec2 TILE = uvec2(GRID.z);\n";
    for (length, value) in [
        ("A * 3", 7),
        ("010 + 0x10 + 1u", 25),
        ("-7 / 2 + 10 % 4 + 4", 3),
        ("1 << 2 + 1 | 3 & ~1", 10),
        ("~0u >> 28", 15),
        ("2 > 1 && !false ? 5 : 6", 5),
        ("int(2.5e+0 * 1.5f) + clamp(9, 1, 4)", 7),
        ("GRID.x * GRID.g + TILE.y", 17),
        ("ID(ID(SELF))", 3),
        ("CALL(4) NONE()", 4),
        ("CAT(N, 1) + CAT(1, 2)", 19),
        ("ID(\n#if __VERSION__ >= 450 && !defined GL_ES\n2\n#else\n3\n#endif\n)", 2),
    ] {
        let source = macros.to_owned() + &block(&format!("vec4 a[{length}];"));
        assert_eq!(blocks("-", source)[0]["size"], 16 * value, "{length}");
    }
}

#[test]
fn wide_and_narrow_scalars_have_their_own_alignment() {
    let source = block("float16_t a; f16vec3 b; dvec3 c; float d; dmat2x3 e; uint64_t f;");
    assert_eq!(offsets(&blocks("-", source)[0]), "a 0, b 8, c 32, d 56, e 64, f 128");
}

#[test]
fn vulkan_blocks_are_std140_by_default() {
    let source = "layout(push_constant) uniform P { float p; };
        layout(set = 1, binding = 0) uniform U {
            layout(offset = 16) vec4 b; layout(offset = 0) float a; float c;
        };";
    let [block] = &blocks("-", source)[..] else { panic!() };
    assert_eq!(offsets(block), "a 0, c 4, b 16");
    assert_eq!((&block["legal"], &block["group"]), (&true.into(), &1.into()));
}

#[test]
fn a_block_that_is_not_std140_says_so() {
    let shared = &blocks("-", "uniform U { float a[2]; };")[0];
    assert_eq!((&shared["legal"], &shared["size"]), (&false.into(), &32.into()));
    let std430 = &blocks("-", "layout(std430) uniform U { float a[2]; };")[0];
    assert_eq!(std430["rules"], "std430");
    assert_eq!(members(std430)[0]["array_stride"], 4);
}

#[test]
fn a_file_of_structs_shows_them() {
    let structs = blocks("-", "struct A { vec2 a; };\nstruct B { int n; A a; };");
    assert_eq!(Vec::from_iter(structs.iter().map(offsets)), ["a 0", "n 0, a.a 16"]);
}

#[test]
fn what_no_block_needs_is_not_an_error() {
    let others = "struct Maps { sampler2D albedo; }; uniform Maps maps;
        const float TAU = 2.0 * acos(-1.0); const vec2 CORNERS[2] = { vec2(0), vec2(1) };
        layout(local_size_x = 8) in; taskPayloadSharedEXT Payload payload;
        subroutine vec4 Shade(); subroutine uniform Shade shade;
        subroutine(Shade) vec4 unlit() { return vec4(1); }
        #if 0
        It's prose, with a ( and a #hash.
        #include <nothing>
        #endif\n";
    assert_eq!(blocks("-", others.to_owned() + &block("float a;")).len(), 1);
}

#[test]
fn what_cannot_be_resolved_is_named_with_its_line() {
    for (members, cause) in [
        ("Lamp a;", "unknown type `Lamp`"),
        ("float a[COUNT];", "-D COUNT=VALUE"),
        ("float a[];", "no length"),
        ("float a[0];", "1 or more"),
        ("float a[1.5];", "an integer"),
        ("float a[1 / 0];", "divides by zero"),
        ("float a[65536 * 65536 + 1];", "overflows"),
        ("float a[4294967297];", "32-bit number"),
        ("float a[noise(1)];", "`noise`"),
        ("float a float b;", "expected `;`"),
        ("float a, a;", "declared twice"),
        ("sampler2D a;", "opaque"),
        ("layout(offset = 4) vec4 a;", "offset = 16"),
        ("vec4 a; layout(offset = 8) float b;", "inside `a`"),
        ("layout(align = 24) float a;", "power of two"),
        ("layout(ORDER) mat2x4 a;", "`ORDER`"),
    ] {
        assert_refused(&block(&format!("\n{members}")), 2, cause);
    }
    for length in ["V", "V.z", "V.xy", "SUM.x", "ALL.length()"] {
        let constants = "const ivec2 V = ivec2(1, 2), SUM = ivec2(1) + V; const int ALL[1] = {1};";
        assert_refused(&(constants.to_owned() + &block(&format!("int a[{length}];"))), 1, "scalar");
    }
    let u = block("float a;");
    for (source, cause) in [
        ("#error no \u{1b}[2J fog", "no \\u{1b}[2J fog"),
        ("#ifdef FOG", "no `#endif`"),
        ("#if FOG > 1\n#endif", "`FOG` is not defined"),
        ("/* open", "never closed"),
        ("in vec3 normal", "missing `;`"),
        ("BINDING(0)", "`BINDING` is not defined"),
        ("cbuffer C { float4 a; };", "did not expect `{`"),
        ("uniform V { float b; }", "expected `;`"),
    ] {
        assert_refused(&format!("#version 300 es\n{source} {}{u}", line_end(source)), 2, cause);
    }
}

/// Only a directive needs the rest of its line to itself.
fn line_end(source: &str) -> &str {
    if source.starts_with('#') { "\n" } else { "" }
}
