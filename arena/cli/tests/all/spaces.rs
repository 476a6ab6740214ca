//! Storage blocks, push constants and immediates. GLSL's numbers are glslang's, which `spirv`
//! checks, and WGSL's follow from its specification.

use serde_json::{Value, json};

use crate::command::{members, offsets, run};
use crate::tree::Tree;

const FLOCK: &str = "#version 450
    struct Bird { vec2 at; float flaps[5]; };
    layout(binding = 0) buffer Flock { uint count; Bird birds[]; };
    void main() {}";

fn read(source: &str) -> Value {
    Tree::of(&[("shader", source)]).json("shader")
}

#[test]
fn a_glsl_storage_block_is_std430_and_no_uniform() {
    let json = read(FLOCK);
    let flock = &json["storage"][0];
    assert_eq!(offsets(flock), "count 0, birds[0].at 8, birds[0].flaps 16");
    assert_eq!(
        (&flock["rules"], &members(flock)[2]["array_stride"]),
        (&json!("std430"), &json!(4))
    );
    let birds = json!({ "path": "birds", "offset": 8, "length": null, "array_stride": 32, "type": "Bird[]" });
    assert_eq!(flock["arrays"], json!([birds]));
    assert_eq!(json["blocks"], json!([]));
}

#[test]
fn a_storage_struct_is_never_written_with_a_uniforms_layout() {
    let wgsl = "struct Bird { at: vec2f, age: f32, size: f32, wing: vec2f }
        @group(0) @binding(0) var<storage> birds: array<Bird>;";
    assert_eq!(read(wgsl)["storage"][0]["arrays"][0]["array_stride"], 24);
    for (source, cause) in
        [(FLOCK, "its stride is 4"), (wgsl, "its stride is 24, but std140's is 32")]
    {
        let run = run("rust -", source);
        assert!(run.status == Some(2) && run.out.is_empty() && run.err.contains(cause), "{run:?}");
    }
    let whole_rows = run("rust -", wgsl.replace("wing: vec2f", "wing: vec4f"));
    assert!(whole_rows.out.contains("/// 32 bytes.\n"), "{whole_rows:?}");
}

#[test]
fn scalar_packing_aligns_to_components() {
    let json = read(
        "#version 450\nlayout(scalar, set = 0) buffer B { float a; vec3 b; mat3 c; vec3 d[]; };",
    );
    let block = &json["storage"][0];
    assert_eq!(offsets(block), "a 0, b 4, c 16, d 52");
    assert_eq!([&members(block)[2]["matrix_stride"], &members(block)[3]["array_stride"]], [12, 12]);
}

#[test]
fn push_constants_and_immediates_have_their_own_rules() {
    let glsl = "#version 450\nlayout(std140) uniform;\nstruct Wave { float heights[3]; };
        layout(push_constant) uniform Step { Wave wave; float time; };";
    let wgsl = "struct Wave { heights: array<f32, 3> } struct Step { wave: Wave, time: f32 }
        var<immediate> step: Step;";
    for source in [glsl, wgsl] {
        let json = read(source);
        assert_eq!(offsets(&json["immediates"][0]), "wave.heights 0, time 12");
        assert_eq!(json["blocks"], json!([]));
    }
}

#[test]
fn a_buffer_reference_is_an_address() {
    let json = read(
        "#version 450
        layout(buffer_reference) buffer Link;
        layout(buffer_reference, std430) buffer Link { Link next; float value; };
        layout(binding = 0) uniform Chain { float scale; Link first; };",
    );
    let chain = &json["blocks"][0];
    assert_eq!(
        (offsets(chain).as_str(), &members(chain)[1]["size"]),
        ("scale 0, first 8", &json!(8))
    );
    assert_eq!(offsets(&json["storage"][0]), "next 0, value 8");
}

#[test]
fn only_the_end_of_a_storage_block_may_lack_a_length() {
    let tree = Tree::of(&[
        ("a.comp", "buffer B { float a[];\nfloat b; };"),
        ("a.wgsl", "struct B { a: array<f32> }\n@group(0) @binding(0) var<uniform> b: B;"),
    ]);
    tree.assert_refused("a.comp", "a.comp:1", "only the last member");
    tree.assert_refused("a.wgsl", "a.wgsl:2", "only a storage block");
}

#[test]
fn a_long_storage_array_lists_its_first_element() {
    let json = read(
        "struct Cell { hits: atomic<u32>, at: vec2f }
        @group(0) @binding(0) var<storage, read_write> cells: array<Cell, 1000000>;",
    );
    let cells = &json["storage"][0];
    assert_eq!(offsets(cells), "cells[0].hits 0, cells[0].at 8");
    assert_eq!(cells["size"], 16_000_000);
}
