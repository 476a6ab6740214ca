//! The demo on OpenGL: as Mesa offers it, and as older drivers do.

use std::process::Command;

use crate::run::{MODES, Picture, Run, demo};

const GLSL_330: [(&str, &str); 2] =
    [("MESA_GL_VERSION_OVERRIDE", "3.3"), ("MESA_GLSL_VERSION_OVERRIDE", "330")];

fn on_gl(flags: &str) -> Command {
    let mut command = demo("--headless --verify --json --objects 1000 --dirty 0.3 --frames 3");
    command.arg("--zoom=2").args(flags.split(' ')).env("WGPU_BACKEND", "gl");
    command
}

#[track_caller]
fn assert_verified(command: &mut Command) {
    let report = Run::of(command).report();
    assert!(report["backend"] == "gl" && report["verified"] == true, "{report}");
}

#[test]
#[ignore = "needs a GL driver"]
fn every_mode_is_right_on_gl() {
    for mode in MODES {
        assert_verified(on_gl("--mode").arg(mode));
    }
}

#[test]
#[ignore = "needs a GL driver"]
fn multisampling_crops_nothing_on_gl() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shot.png");
    for scene in ["island", "books"] {
        // Three corners of the sky, and the Hide button.
        let [plain, smooth] = [false, true].map(|msaa| {
            let flags = format!("--scene {scene} --msaa {msaa} --screenshot");
            assert_verified(on_gl(&flags).arg(&path));
            let picture = Picture::read(&path);
            [(0, 0), (1279, 0), (0, 719), (258, 32)].map(|(x, y)| picture.pixel(x, y))
        });
        assert!(!plain.contains(&[0; 3]), "{scene}: {plain:?}");
        assert_eq!(smooth, plain, "{scene}");
    }
}

#[test]
#[ignore = "needs Mesa's GL driver"]
fn every_mode_is_right_on_a_true_gl_3_3() {
    let later = "-GL_ARB_compute_shader -GL_ARB_shader_storage_buffer_object";
    for mode in MODES {
        assert_verified(
            on_gl("--mode").arg(mode).envs(GLSL_330).env("MESA_EXTENSION_OVERRIDE", later),
        );
    }
}

#[test]
#[ignore = "needs Mesa's GL driver"]
fn a_driver_that_confuses_uniform_blocks_is_named_with_the_cure() {
    Run::of(on_gl("--scene island").envs(GLSL_330)).assert_fails_with(&[
        "uniform blocks",
        "GLSL 3.30",
        "WGPU_BACKEND=vulkan",
    ]);
    // The books have only one block.
    assert_verified(on_gl("--scene books").envs(GLSL_330));
}
