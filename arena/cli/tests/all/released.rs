//! What scripts written for version 0.1.0 rely on. Nothing here may change.

use serde_json::{Value, json};

use crate::tree::Tree;

const SOURCE: &str = "struct Sun {
    wind: vec2f, aim: vec3f, haze: vec2f, hour: f32,
#ifdef RAYS
    rays: array<f32, #{RAYS}>,
#endif
}
@group(1) @binding(2) var<uniform> sun: Sun;";

/// Whether `new` has every key and value of `old`.
fn extends(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| extends(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| extends(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn every_command_takes_its_flags_and_keeps_its_exit_status() {
    let tree = Tree::of(&[("sun", SOURCE), ("u.glsl", "uniform U { vec4 a[N]; };")]);
    let checks = "uniform-rules,naga,webgl2-size,gl-backend,over-16k,over-64k,not-std140";
    for (arguments, status) in [
        ("layout sun u.glsl -D N=2 --alignment 64 --json --svg map.svg", 0),
        ("layout sun --language wgsl -DRAYS=4", 0),
        ("layout sun --language glsl", 2),
        ("layout - --language=glsl", 0),
        ("check sun", 0),
        ("check sun u.glsl -D N -D RAYS=4", 1),
        (&format!("check sun u.glsl -D N -D RAYS=4 --allow {checks}"), 0),
        ("check u.glsl --language glsl -D N --allow naga --allow not-std140", 0),
        ("check missing.wgsl", 2),
        ("rust u.glsl --language glsl -D N=2", 0),
        ("--version", 0),
        ("--help", 0),
    ] {
        let run = tree.run(arguments);
        assert_eq!(run.status, Some(status), "{arguments}: {run:?}");
    }
    assert!(tree.root.join("map.svg").is_file());
}

#[test]
fn the_json_keeps_every_key_and_its_meaning() {
    let member = |path: &str, ty: &str, [offset, size, after]: [u32; 3]| {
        json!({
            "path": path, "type": ty, "offset": offset, "size": size,
            "array_stride": null, "matrix_stride": null, "row_major": false,
            "padding_inside": 0, "padding_after": after,
        })
    };
    let old = json!({ "blocks": [{
        "name": "Sun", "rules": "wgsl", "size": 48, "legal": true, "padding": 16, "slot": 256,
        "file": "sun.wgsl", "line": 7, "variable": "sun", "group": 1, "binding": 2,
        "members": [
            member("wind", "vec2f", [0, 8, 8]),
            member("aim", "vec3f", [16, 12, 4]),
            member("haze", "vec2f", [32, 8, 0]),
            member("hour", "f32", [40, 4, 4]),
        ],
        "advice": {
            "size": 32, "saved": 16, "slot": 256,
            "orders": [{ "name": "Sun", "members": ["aim", "hour", "wind", "haze"] }],
        },
        "warnings": [],
    }]});
    let tree = Tree::of(&[("sun.wgsl", SOURCE)]);
    let new = tree.json("sun.wgsl");
    assert!(extends(&new, &old), "{new:#}");

    let illegal = &tree.json("sun.wgsl -D RAYS=4")["blocks"][0];
    let warning = &illegal["warnings"][0];
    assert!(illegal["legal"] == false && warning["line"] == 4, "{illegal}");
    assert!(warning["message"].is_string() && warning["cure"].is_string(), "{warning}");
}
