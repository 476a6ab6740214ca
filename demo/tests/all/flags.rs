//! What the demo does with bad flags, and with no adapter. None of this needs a GPU.

use std::fs;

use crate::run::{MODES, Run, demo, without_adapter};

#[test]
fn a_bad_flag_gets_one_line_that_names_it_and_the_cure() {
    for (flags, cure) in [
        ("--dirty 7", "from 0 to 1"),
        ("--dirty -0.1", "from 0 to 1"),
        ("--dirty NaN", "from 0 to 1"),
        ("--dirty 10%", "0.1 for 10%"),
        ("--objects -1", "whole number"),
        ("--objects 10,000", "plain digits"),
        ("--objects 99999999999999999999", "too many"),
        ("--frames 99999999999999999999", "too many"),
        ("--frames 0", "at least 1"),
        ("--zoom 0", "from 1 to 8"),
        ("--mode fast", "dynamic, batched, per-object, pooled"),
        ("--scene moon", "island, books"),
        ("--screenshot", "value is required"),
        ("--colour", "unexpected"),
    ] {
        let run = Run::of(&mut demo(flags));
        run.assert_fails_with(&[flags.split(' ').next().unwrap(), cure]);
        assert_eq!((run.stderr.lines().count(), &*run.stdout), (1, ""), "{flags}");
    }
}

#[test]
fn too_many_objects_are_refused_with_the_limit() {
    for count in ["917505", "18446744073709551615"] {
        Run::of(without_adapter("--headless --objects").arg(count))
            .assert_fails_with(&[count, "256 MiB", "917504"]);
    }
    Run::of(&mut without_adapter("--headless --mode pooled --objects 1048577"))
        .assert_fails_with(&["128 MiB", "1048576"]);
}

#[test]
fn a_screenshot_that_cannot_be_written_is_refused_before_the_run() {
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path().join("missing/shot.png"), folder.path().to_owned()] {
        let run = Run::of(demo("--headless --screenshot").arg(&path));
        run.assert_fails_with(&["cannot write", &format!("{path:?}")]);
        assert_eq!(run.stderr.lines().count(), 1);
    }
}

#[test]
fn help_lists_the_keys() {
    let run = Run::of(&mut demo("--help"));
    assert_eq!(run.code, Some(0));
    for key in ["Up, Down", "Right, Left", "next mode", "quit"] {
        assert!(run.stdout.contains(key), "{key}");
    }
}

#[test]
fn with_no_adapter_it_prints_the_upload_figures_and_what_to_install() {
    for mode in MODES {
        let run = Run::of(
            without_adapter("--headless --objects 1000 --frames 3 --json --mode").arg(mode),
        );
        assert!(
            run.stderr.contains("nothing is drawn") && run.stderr.contains("mesa-vulkan-drivers")
        );
        let frame = &run.report()["per_frame"];
        assert_eq!(frame["changed_objects"], 100);
        assert!(frame["uploaded_bytes"].as_u64().unwrap() >= 100 * 128);
        assert!(frame["frame_ms"].is_null(), "the noop backend's times mean nothing");
    }
}

#[test]
fn no_frame_uploads_more_than_a_full_rewrite() {
    for mode in MODES {
        for flags in ["0", "500", "500 --dirty 1", "3000 --dirty 0.3"] {
            let flags = format!("--headless --json --frames 9 --mode {mode} --objects {flags}");
            let frame = &Run::of(&mut without_adapter(&flags)).report()["per_frame"];
            let [sent, all] =
                ["uploaded_bytes", "full_rewrite_bytes"].map(|key| frame[key].as_u64());
            assert!(Some(0) < sent && sent <= all, "{flags}: {frame}");
            assert!(sent < all || !flags.ends_with(" 0"), "the materials never change: {frame}");
        }
    }
}

#[test]
fn with_no_adapter_there_is_nothing_to_verify_or_save() {
    let flags = "--headless --objects 10 --frames 1";
    Run::of(without_adapter(flags).arg("--verify")).assert_fails_with(&["graphics adapter"]);

    let folder = tempfile::tempdir().unwrap();
    let (old, new) = (folder.path().join("old.png"), folder.path().join("new.png"));
    fs::write(&old, "an earlier picture").unwrap();
    for path in [&old, &new] {
        Run::of(without_adapter(flags).arg("--screenshot").arg(path))
            .assert_fails_with(&["graphics adapter"]);
    }
    assert_eq!(fs::read_to_string(old).unwrap(), "an earlier picture");
    assert!(!new.exists());
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_and_no_adapter_it_still_runs() {
    let folder = tempfile::tempdir().unwrap();
    let run = Run::of(without_adapter("--objects 100").current_dir(&folder));
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    assert!(run.stdout.contains("100 objects, 60 frames") && run.stdout.contains("uploaded"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}
