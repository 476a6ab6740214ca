//! What cannot be seen or brought about from outside the process.

use glam::UVec2;

use super::Demo;
use crate::figures::{RECENT, Sample};
use crate::gpu::Gpu;
use crate::keys::Action;
use crate::options::{Mode, Options, Settings};
use crate::platform;
use crate::scene::{Books, Island, Scene};

fn books(gpu: Gpu) -> Demo<Books> {
    Demo::new(gpu, Options::read(["demo"]).unwrap(), UVec2::splat(64)).unwrap()
}

#[test]
fn a_lost_device_ends_the_run() {
    let mut demo = books(Gpu::noop());
    let target = demo.offscreen_target();
    demo.frame(&target, None).unwrap();
    demo.gpu.device.destroy();
    demo.gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    let error = demo.frame(&target, None).unwrap_err();
    assert!(error.to_string().contains("device was lost"), "{error}");
}

#[test]
fn a_mode_is_compared_only_by_frames_of_the_same_kind() {
    let options = Options::read(["demo", "--objects=10"]).unwrap();
    let mut demo = Demo::<Island>::new(Gpu::noop(), options, UVec2::splat(64)).unwrap();
    let run = |demo: &mut Demo<Island>, mode, write_ms| {
        demo.act(Action::Change(Settings { mode, ..demo.options.settings })).unwrap();
        (0..RECENT).for_each(|_| demo.figures.record(Sample { write_ms, ..Sample::default() }));
    };
    let buttons = |demo: &Demo<Island>| Mode::ALL.map(|mode| demo.figures.cpu_frame_ms(mode));

    run(&mut demo, Mode::Dynamic, 19.0);
    demo.act(Action::TogglePause).unwrap();
    run(&mut demo, Mode::Dynamic, 7.0);
    run(&mut demo, Mode::Batched, 2.0);
    assert_eq!(buttons(&demo), [Some(7.0), Some(2.0), None, None]);
    demo.act(Action::TogglePause).unwrap();
    assert_eq!(buttons(&demo), [Some(19.0), None, None, None]);

    demo.resize(UVec2::splat(64));
    assert_eq!(buttons(&demo)[0], Some(19.0));
    demo.resize(UVec2::splat(128));
    assert_eq!(buttons(&demo), [None; 4]);
}

#[test]
fn only_a_pool_keeps_more_than_100_000_objects() {
    let options =
        Options::read(["demo", "--mode=pooled", "--objects=100001", "--dirty=0"]).unwrap();
    let mut demo = Demo::<Island>::new(Gpu::noop(), options, UVec2::splat(64)).unwrap();
    assert_eq!(
        Mode::ALL.map(|mode| mode.object_counts().last().copied()),
        [100_000, 100_000, 100_000, 1_000_000].map(Some)
    );
    demo.act(Action::Change(Settings { objects: 2_000_000, ..demo.options.settings })).unwrap();
    assert_eq!(demo.scene.world().population(), 100_001, "the device has no room for that");
    demo.act(Action::Change(Settings { mode: Mode::Batched, ..demo.options.settings })).unwrap();
    assert_eq!(demo.scene.world().population(), 100_000);
}

#[test]
fn the_books_lie_at_0_256_and_512() {
    let demo = books(Gpu::noop());
    let captions = [0, 1, 2].map(|book| demo.stage.store.locate(0, book).unwrap());
    assert_eq!(captions, ["offset 0", "offset 256", "offset 512"]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn verify_notices_a_change_that_the_store_missed() {
    let mut demo = books(platform::headless_gpu(None).unwrap());
    pollster::block_on(demo.verify()).unwrap();
    demo.scene.world_mut().groups[0].objects.pop();
    let error = pollster::block_on(demo.verify()).unwrap_err();
    assert!(error.to_string().contains("pixels differ"), "{error}");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs Mesa's GL driver"]
fn verify_notices_a_driver_that_garbles_the_reference_too() {
    // Mesa reads this once for each process.
    const OVERRIDE: &str = "MESA_GLSL_VERSION_OVERRIDE";
    if std::env::var_os(OVERRIDE).is_none() {
        let mut rerun = std::process::Command::new(std::env::current_exe().unwrap());
        rerun.args([std::thread::current().name().unwrap(), "--exact", "--ignored"]);
        let output = rerun.envs([(OVERRIDE, "330"), ("WGPU_BACKEND", "gl")]).output().unwrap();
        let said = String::from_utf8(output.stdout).unwrap();
        return assert!(said.contains("1 passed"), "{said}");
    }
    let gpu = Gpu { tells_blocks_apart: true, ..platform::headless_gpu(None).unwrap() };
    let options = Options::read(["demo", "--objects=100"]).unwrap();
    let mut demo = Demo::<Island>::new(gpu, options, UVec2::splat(64)).unwrap();
    let error = pollster::block_on(demo.verify()).unwrap_err();
    assert!(error.to_string().contains("test card"), "{error}");
}
