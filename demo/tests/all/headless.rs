//! The pictures that the demo draws without a window.

use serde_json::Value;

use crate::run::{MODES, Picture, Run, demo};

/// The figures and the last frame of a run that passed `--verify`.
fn verified(flags: &str) -> (Value, Picture) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shot.png");
    let mut command = demo(&format!("--headless --verify --json {flags}"));
    let report = Run::of(command.arg("--screenshot").arg(&path)).report();
    assert_eq!(report["verified"], true, "{flags}");
    (report, Picture::read(&path))
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_mode_draws_the_same_island() {
    // Long enough for gems to die and for their slots to be taken again.
    let [dynamic, batched, per_object, pooled] = MODES.map(|mode| {
        verified(&format!("--objects 2000 --dirty 0.5 --frames 20 --no-panel --mode {mode}"))
    });
    assert!(dynamic.1.colors() > 2000, "the island is missing");
    assert!(dynamic.1 == per_object.1 && batched.1 == per_object.1 && pooled.1 == per_object.1);

    let draw_calls = |report: &Value| report["per_frame"]["draw_calls"].as_u64().unwrap();
    assert_eq!(dynamic.0["per_frame"]["changed_objects"], 1000);
    assert!(draw_calls(&dynamic.0) >= 2 * 2000, "each object is drawn for the sun and the camera");
    assert!(draw_calls(&batched.0) < 100);
    assert!(draw_calls(&pooled.0) < 100);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn each_pass_culls_and_no_pixel_changes() {
    // Direct3D 12 leaves culling to the CPU.
    let gpu = if cfg!(windows) { "cpu" } else { "gpu" };
    let culled = |zoom: u32, culler: &str| {
        let flags = format!(
            "--objects 2000 --frames 3 --no-panel --mode pooled --zoom {zoom} --cull {culler}"
        );
        let (report, picture) = verified(&flags);
        assert_eq!(report["culled_on"], culler);
        assert!(picture.colors() > 1000, "the island is missing");
        report["per_frame"]["culled_objects"].as_u64().unwrap()
    };
    assert_eq!(culled(1, gpu), 0);
    assert!(culled(2, "cpu") > 0);
    assert!(culled(8, gpu) > 2000, "one pass alone cannot leave out more than there are");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_island_is_right_whatever_share_changes() {
    for mode in ["dynamic", "batched", "pooled"] {
        for (dirty, changed) in [(0.0, 0), (0.002, 4), (0.1, 200), (1.0, 2000)] {
            let (report, _) =
                verified(&format!("--objects 2000 --frames 4 --mode {mode} --dirty {dirty}"));
            assert_eq!(report["per_frame"]["changed_objects"], changed);
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_books_have_their_colours_in_every_mode() {
    for mode in MODES {
        let (_, picture) = verified(&format!("--scene books --frames 2 --mode {mode}"));
        let covers = [416, 544, 672].map(|x| picture.pixel(x, 288));
        assert_eq!(covers, [[204, 51, 51], [51, 153, 102], [51, 102, 204]], "{mode}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn no_objects_leave_only_the_sky() {
    for mode in MODES {
        let (report, picture) =
            verified(&format!("--objects 0 --frames 2 --no-panel --mode {mode}"));
        assert_eq!(report["per_frame"]["draw_calls"], 0);
        assert!((2..720).contains(&picture.colors()));
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn multisampling_blends_the_edges() {
    let colors = |msaa: bool| {
        verified(&format!("--objects 100 --frames 1 --no-panel --msaa {msaa}")).1.colors()
    };
    assert!(colors(true) > colors(false));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a graphics adapter"]
fn with_no_display_it_saves_a_picture_and_says_where() {
    let folder = tempfile::tempdir().unwrap();
    let run = Run::of(demo("--objects 500 --frames 2").current_dir(&folder));
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    let path = folder.path().join("uniform-arena-demo.png");
    assert!(run.stderr.contains("no display") && run.stderr.contains(path.to_str().unwrap()));
    assert_eq!(Picture::read(&path).size, (1280, 720));
}
