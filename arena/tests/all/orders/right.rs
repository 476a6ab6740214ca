//! Right orders, which give the right picture with no error and no line in the log.

use uniform_arena::Arena;

use super::rig::{Kind, Rig, Thing};
use crate::support::logged;

fn silently(test: impl Fn(&Rig, &mut Arena, &mut Thing)) {
    Rig::on_all(|rig, arena, thing| {
        let lines = logged(|| test(rig, arena, thing));
        let is_ours = |line: &str| line.contains("flush");
        assert!(!lines.iter().any(|(level, line)| *level <= log::Level::Warn && is_ours(line)));
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn flush_follows_a_submitted_flush_into_at_once() {
    silently(|rig, arena, thing| {
        let [mut first, mut second] = rig.encoders();
        thing.write(arena, 2).unwrap();
        arena.flush_into(&mut first).unwrap();
        let early = thing.shoot(rig, arena, &mut first).unwrap();
        rig.submit([first]);
        thing.write(arena, 3).unwrap();
        let late = thing.shoot(rig, arena, &mut second).unwrap();
        arena.flush().unwrap();
        rig.submit([second]);
        assert_eq!(rig.numbers([early, late]), [2, 3]);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_write_after_the_last_bind_is_latched_late() {
    silently(|rig, arena, thing| {
        if !thing.lasts() {
            return;
        }
        let [mut encoder] = rig.encoders();
        let shot = thing.shoot(rig, arena, &mut encoder).unwrap();
        thing.write(arena, 2).unwrap();
        arena.flush().unwrap();
        rig.submit([encoder]);
        assert_eq!(rig.numbers([shot]), [2]);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_value_may_be_set_to_itself_for_each_pass() {
    silently(|rig, arena, thing| {
        let [mut encoder] = rig.encoders();
        let shots = [2, 2].map(|number| {
            thing.write(arena, number).unwrap();
            thing.shoot(rig, arena, &mut encoder).unwrap()
        });
        arena.flush().unwrap();
        rig.submit([encoder]);
        assert_eq!(rig.numbers(shots), [2, 2]);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_program_may_submit_often_and_never_begin_a_frame() {
    silently(|rig, arena, thing| {
        let shots = [2, 3, 4].map(|number| {
            let [mut encoder] = rig.encoders();
            thing.write(arena, number).unwrap();
            let shot = thing.shoot(rig, arena, &mut encoder).unwrap();
            arena.flush().unwrap();
            rig.submit([encoder]);
            shot
        });
        assert_eq!(rig.numbers(shots), [2, 3, 4]);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_frame_may_be_abandoned_at_any_point() {
    silently(|rig, arena, thing| {
        for (steps, flushes_into) in (1..4).flat_map(|steps| [(steps, false), (steps, true)]) {
            arena.begin_frame();
            let [mut encoder] = rig.encoders();
            thing.write(arena, thing.number + 1).unwrap();
            if steps > 1 && flushes_into {
                arena.flush_into(&mut encoder).unwrap();
            }
            if steps > 2 || steps > 1 && !flushes_into {
                thing.shoot(rig, arena, &mut encoder).unwrap();
            }
            if steps > 2 && !flushes_into {
                arena.flush().unwrap();
            }
            drop(encoder);
            thing.assert_recovers(rig, arena);
        }
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn the_next_frames_update_may_come_before_or_after_the_submit() {
    silently(|rig, arena, thing| {
        if !thing.lasts() {
            return;
        }
        for comes_before in [true, false, true] {
            arena.begin_frame();
            let ([mut encoder], number) = (rig.encoders(), thing.number);
            arena.flush_into(&mut encoder).unwrap();
            let shot = thing.shoot(rig, arena, &mut encoder).unwrap();
            if comes_before {
                thing.write(arena, number + 1).unwrap();
            }
            rig.submit([encoder]);
            thing.write(arena, number + 1).unwrap();
            assert_eq!(rig.numbers([shot]), [number]);
        }
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn flushed_encoders_may_be_recorded_in_reverse_and_on_threads() {
    silently(|rig, arena, thing| {
        if !thing.lasts() {
            return;
        }
        let mut encoders = rig.encoders::<3>();
        // The first flush finds nothing.
        for (encoder, number) in encoders.iter_mut().zip(1..) {
            if number > 1 {
                thing.write(arena, number).unwrap();
            }
            arena.flush_into(encoder).unwrap();
        }
        let (arena, thing, [first, second, third]) = (&*arena, &*thing, &mut encoders);
        let last = thing.shoot(rig, arena, third).unwrap();
        let [second, first] = std::thread::scope(|scope| {
            let record = |encoder| scope.spawn(move || thing.shoot(rig, arena, encoder).unwrap());
            [second, first].map(record).map(|thread| thread.join().unwrap())
        });
        rig.submit(encoders);
        assert_eq!(rig.numbers([first, second, last]), [1, 2, 3]);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_pass_of_unchanged_values_may_run_ahead_of_the_upload() {
    silently(|rig, arena, thing| {
        let mut still = Thing::new(rig, arena, Kind::Handle);
        still.write(arena, 7).unwrap();
        arena.flush().unwrap();
        let [mut upload, mut ahead] = rig.encoders();
        thing.write(arena, 2).unwrap();
        arena.flush_into(&mut upload).unwrap();
        let shots = [still.shoot(rig, arena, &mut ahead), thing.shoot(rig, arena, &mut upload)];
        rig.submit([ahead, upload]);
        assert_eq!(rig.numbers(shots.map(Result::unwrap)), [7, 2]);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_helper_may_flush_and_submit_under_an_encoder_that_holds_no_upload() {
    silently(|rig, arena, thing| {
        let mut camera = Thing::new(rig, arena, Kind::Handle);
        thing.write(arena, 2).unwrap();
        arena.flush().unwrap();
        let [mut frame] = rig.encoders();
        arena.flush_into(&mut frame).unwrap();
        let scene = thing.shoot(rig, arena, &mut frame).unwrap();
        let [first, second] = [8, 9].map(|number| {
            let [mut helper] = rig.encoders();
            camera.write(arena, number).unwrap();
            if number == 8 {
                arena.flush().unwrap();
            } else {
                arena.flush_into(&mut helper).unwrap();
            }
            let shot = camera.shoot(rig, arena, &mut helper).unwrap();
            rig.submit([helper]);
            shot
        });
        rig.submit([frame]);
        assert_eq!(rig.numbers([scene, first, second]), [2, 8, 9]);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn flush_makes_good_an_upload_that_was_dropped() {
    silently(|rig, arena, thing| {
        let [mut upload, mut passes] = rig.encoders();
        thing.write(arena, 2).unwrap();
        arena.flush_into(&mut upload).unwrap();
        let shot = thing.shoot(rig, arena, &mut passes).unwrap();
        drop(upload);
        arena.flush().unwrap();
        rig.submit([passes]);
        assert_eq!(rig.numbers([shot]), [2]);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn an_arena_may_be_dropped_before_the_submit() {
    silently(|rig, arena, thing| {
        let [mut encoder] = rig.encoders();
        thing.write(arena, 2).unwrap();
        arena.flush_into(&mut encoder).unwrap();
        let shot = thing.shoot(rig, arena, &mut encoder).unwrap();
        *arena = rig.gpu.arena();
        rig.submit([encoder]);
        assert_eq!(rig.numbers([shot]), [2]);
    });
}
