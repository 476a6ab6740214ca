use std::fs;

use serde_json::json;

use crate::command::{blocks, members, run, run_with};

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs");

fn svg(name: &str, file: &str, input: &str) -> String {
    let path = format!("{}/{name}.svg", env!("CARGO_TARGET_TMPDIR"));
    assert_eq!(run_with(&["layout", file, "--svg", &path], &[], input).status, Some(0));
    fs::read_to_string(path).unwrap()
}

#[test]
fn the_manual_shows_what_the_command_prints_and_draws() {
    let read = |name| fs::read_to_string(format!("{DOCS}/{name}")).unwrap().replace('\r', "");
    let manual = read("inspector.md");
    for command in ["layout frame.frag", "check post.wgsl", "rust frame.frag"] {
        let shown = format!("$ uniform-arena {command}\n{}```", run(command, "").out);
        assert!(manual.contains(&shown), "{shown}");
    }
    assert_eq!(svg("frame", "frame.frag", ""), read("images/inspector.svg"));
}

#[test]
fn padding_and_slot_are_counted() {
    let frame = &blocks("frame.frag --alignment 64", "")[0];
    let padding = members(frame).iter().map(|it| [&it["padding_inside"], &it["padding_after"]]);
    assert_eq!(json!(Vec::from_iter(padding)), json!([[12, 0], [36, 0], [0, 0], [0, 0], [0, 8]]));
    assert_eq!(json!([frame["padding"], frame["slot"]]), json!([56, 128]));
    assert_eq!(blocks("frame.frag", "")[0]["slot"], 256);
    assert!(run("layout frame.frag --alignment 48", "").err.contains("power of two"));
}

#[test]
fn advice_gives_the_order_the_saving_and_the_slot() {
    let source = "struct U { wind: vec2f, sun: vec3f, haze: vec2f, hour: f32 }";
    let order = json!([{ "name": "U", "members": ["sun", "hour", "wind", "haze"] }]);
    let advice = json!({ "size": 32, "saved": 16, "slot": 32, "orders": order });
    assert_eq!(blocks("- --alignment 32", source)[0]["advice"], advice);
    assert!(run("layout - --alignment 32", source).out.contains("the slot from 64 to 32"));
    assert!(run("layout -", source).out.contains("the slot stays 256"));
}

#[test]
fn advice_never_makes_a_uniform_illegal() {
    // Tightening `S` to 24 bytes would give its array a stride that is refused.
    let source = "struct S { a: f32, b: vec2f, c: f32, d: vec2f }
        struct U { x: f32, s: array<S, 2>, y: f32 }
        @group(0) @binding(0) var<uniform> u: U;";
    let orders = &blocks("-", source)[0]["advice"]["orders"];
    assert_eq!(*orders, json!([{ "name": "U", "members": ["s", "x", "y"] }]));
}

#[test]
fn advice_keeps_a_clean_file_clean() {
    // The tightest order is 24 bytes, which WebGL2 refuses.
    let source = "struct U { hour: f32, wind: vec2f, haze: f32, drift: vec2f }
        @group(0) @binding(0) var<uniform> u: U;";
    assert_eq!(run("check -", source).status, Some(0));
    assert!(blocks("-", source)[0]["advice"].is_null());
}

#[test]
fn filler_is_not_reordered_as_data() {
    let source = "struct U { hour: f32, _padding: vec3f }";
    let block = &blocks("-", source)[0];
    assert!(block["advice"].is_null() && members(block)[1]["filler"] == true, "{block}");
    assert!(run("layout -", source).out.contains("would make it 16 bytes, not 32"));
}

#[test]
fn an_array_of_structs_has_its_stride() {
    let source =
        "struct Lamp { at: vec3f, tint: vec3f, cone: vec2f } struct U { lamps: array<Lamp, 3> }
        @group(0) @binding(0) var<uniform> u: U;";
    let lamps = &blocks("-", source)[0]["arrays"][0];
    assert_eq!(
        json!([lamps["path"], lamps["length"], lamps["array_stride"]]),
        json!(["lamps", 3, 48])
    );
    assert!(run("layout -", source).out.contains("array<Lamp, 3>  48 array"));
}

#[test]
fn long_arrays_fold_in_text_but_not_in_json() {
    let source = "struct S { vec4 a; }; layout(std140) uniform U { S s[1000]; };";
    let text = run("layout -", source).out;
    assert!(text.lines().count() < 20 && text.contains("997 more"), "{text}");
    assert_eq!(members(&blocks("-", source)[0]).len(), 1000);
}

#[test]
fn colour_stays_out_of_pipes_and_yields_to_no_color() {
    let is_coloured = |env| run_with(&["layout", "frame.frag"], env, "").out.contains('\u{1b}');
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn the_picture_is_well_formed_and_holds_every_block() {
    let picture = svg("scene", "scene.wgsl", "");
    let document = roxmltree::Document::parse(&picture).unwrap();
    for label in ["Scene", "model", "größe", "… 240 more bytes of lamps[]"] {
        assert!(document.descendants().any(|node| node.text() == Some(label)), "{label}");
    }
}

#[test]
fn the_picture_is_not_drawn_over_a_shader() {
    let shader = format!("{}/kept.wgsl", env!("CARGO_TARGET_TMPDIR"));
    fs::write(&shader, "kept").unwrap();
    assert_eq!(run_with(&["layout", "--svg", &shader, "frame.frag"], &[], "").status, Some(2));
    assert_eq!(fs::read_to_string(shader).unwrap(), "kept");
}
