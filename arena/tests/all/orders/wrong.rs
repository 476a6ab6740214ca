//! Wrong orders of writes, flushes, passes and submits. Each is reported, and spoils no later frame.

use uniform_arena::Error;

use super::rig::{Kind, Rig, Thing};
use crate::errors::says;

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_pass_whose_change_is_not_flushed_is_reported() {
    Rig::on_all(|rig, arena, thing| {
        for flushes_before_the_write in [false, true] {
            arena.begin_frame();
            let [mut encoder] = rig.encoders();
            if flushes_before_the_write {
                arena.flush_into(&mut encoder).unwrap();
            }
            thing.write(arena, thing.number + 1).unwrap();
            thing.shoot(rig, arena, &mut encoder).unwrap();
            rig.submit([encoder]);
            rig.reported(&["was not flushed", "`flush_into` before the pass", "`flush` before"]);
            arena.flush().unwrap();
            thing.assert_recovers(rig, arena);
        }
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn two_values_of_one_slot_in_one_submit_are_reported() {
    Rig::on_all(|rig, arena, thing| {
        for flush in ["at the end", "after each", "into, after the first"] {
            arena.begin_frame();
            let [mut encoder] = rig.encoders();
            let mut frame = || {
                let mut shots = Vec::new();
                for number in [2, 3] {
                    thing.write(arena, number)?;
                    match (flush, number) {
                        ("after each", _) => _ = arena.flush()?,
                        ("into, after the first", 2) => _ = arena.flush_into(&mut encoder)?,
                        _ => {}
                    }
                    shots.push(thing.shoot(rig, arena, &mut encoder)?);
                }
                arena.flush().map(|_| shots)
            };
            match frame() {
                Ok(shots) => {
                    rig.submit([encoder]);
                    assert_eq!(
                        shots.iter().map(|it| rig.pixels(it)[0]).collect::<Vec<_>>(),
                        [2, 3]
                    );
                }
                Err(error) => {
                    drop(encoder);
                    let is_of_order = matches!(
                        error,
                        Error::Rewritten { .. }
                            | Error::PoolChanged { .. }
                            | Error::FlushAfterFlushInto { .. }
                    );
                    assert!(is_of_order && error.to_string().contains("`flush_into`"), "{error}");
                }
            }
            thing.assert_recovers(rig, arena);
        }
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_value_that_is_set_and_bound_again_in_one_pass_is_refused_at_the_bind() {
    Rig::on_all(|rig, arena, thing| {
        if !thing.lasts() {
            return;
        }
        let [mut encoder] = rig.encoders();
        let second = rig.shoot(&mut encoder, |pass| {
            thing.draw(rig, arena, pass, 0)?;
            thing.write(arena, 2)?;
            thing.draw(rig, arena, pass, 1)
        });
        says(second.map(drop), &["offset 0", "`push` a value for each draw"]);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_pass_ahead_of_its_upload_is_reported() {
    Rig::on_all(|rig, arena, thing| {
        for is_one_submit in [true, false] {
            arena.begin_frame();
            let [mut upload, mut passes] = rig.encoders();
            thing.write(arena, thing.number + 1).unwrap();
            arena.flush_into(&mut upload).unwrap();
            thing.shoot(rig, arena, &mut passes).unwrap();
            if is_one_submit {
                rig.submit([passes, upload]);
            } else {
                rig.submit([passes]);
                rig.submit([upload]);
            }
            rig.reported(&["ahead of the encoder that uploads it", "`flush_into` first"]);
            thing.assert_recovers(rig, arena);
        }
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn swapped_encoders_are_reported() {
    Rig::on_all(|rig, arena, thing| {
        for writes in [[true, false], [true, true], [false, true]] {
            if !writes[0] && !thing.lasts() {
                continue;
            }
            arena.begin_frame();
            let mut encoders = rig.encoders::<2>();
            for (encoder, writes) in encoders.iter_mut().zip(writes) {
                if writes {
                    thing.write(arena, thing.number + 1).unwrap();
                }
                arena.flush_into(encoder).unwrap();
                thing.shoot(rig, arena, encoder).unwrap();
            }
            rig.submit(encoders.into_iter().rev());
            rig.reported(&["`flush_into`"]);
            thing.assert_recovers(rig, arena);
        }
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn swapped_uploads_are_reported_once() {
    Rig::on_all(|rig, arena, thing| {
        let mut encoders = rig.encoders::<2>();
        for encoder in &mut encoders {
            thing.write(arena, thing.number + 1).unwrap();
            arena.flush_into(encoder).unwrap();
        }
        rig.submit(encoders.into_iter().rev());
        assert_eq!(rig.errors().len(), 1);
        thing.assert_recovers(rig, arena);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_pass_whose_upload_was_dropped_is_reported() {
    Rig::on_all(|rig, arena, thing| {
        for (finds_nothing, flushes_after) in [(false, false), (true, false), (false, true)] {
            arena.begin_frame();
            let [mut upload, mut passes] = rig.encoders();
            thing.write(arena, thing.number + 1).unwrap();
            arena.flush_into(&mut upload).unwrap();
            if finds_nothing {
                arena.flush_into(&mut passes).unwrap();
            }
            thing.shoot(rig, arena, &mut passes).unwrap();
            drop(upload);
            if flushes_after {
                arena.flush_into(&mut passes).unwrap();
            }
            rig.submit([passes]);
            rig.reported(&["`flush_into`"]);
            thing.assert_recovers(rig, arena);
        }
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn an_upload_that_is_kept_for_ever_is_sent_again() {
    Rig::on_all(|rig, arena, thing| {
        let [mut kept, mut passes] = rig.encoders();
        thing.write(arena, 2).unwrap();
        arena.flush_into(&mut kept).unwrap();
        thing.shoot(rig, arena, &mut passes).unwrap();
        rig.submit([passes]);
        rig.reported(&["ahead of the encoder that uploads it"]);
        thing.assert_recovers(rig, arena);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_helper_that_submits_under_the_frames_upload_is_reported() {
    Rig::on_all(|rig, arena, thing| {
        let [mut frame, mut helper] = rig.encoders();
        let mut camera = Thing::new(rig, arena, Kind::Pushed);
        thing.write(arena, 2).unwrap();
        arena.flush_into(&mut frame).unwrap();
        camera.write(arena, 9).unwrap();
        arena.flush_into(&mut helper).unwrap();
        thing.shoot(rig, arena, &mut helper).unwrap();
        rig.submit([helper]);
        rig.reported(&["ahead of an earlier one", "order of their `flush_into`"]);
        rig.submit([frame]);
        thing.assert_recovers(rig, arena);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_pass_that_outlives_its_frame_is_reported() {
    Rig::on_all(|rig, arena, thing| {
        for is_flushed in [false, true] {
            arena.begin_frame();
            let [mut encoder] = rig.encoders();
            thing.write(arena, thing.number + 1).unwrap();
            thing.shoot(rig, arena, &mut encoder).unwrap();
            if is_flushed {
                arena.flush().unwrap();
            }
            arena.begin_frame();
            thing.write(arena, thing.number + 1).unwrap();
            arena.flush().unwrap();
            rig.submit([encoder]);
            rig.reported(&["a later frame", "before the next `begin_frame`"]);
            thing.assert_recovers(rig, arena);
        }
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn an_upload_that_undoes_a_later_frames_is_reported() {
    Rig::on_all(|rig, arena, thing| {
        let [mut late] = rig.encoders();
        thing.write(arena, 2).unwrap();
        arena.flush_into(&mut late).unwrap();
        arena.begin_frame();
        thing.write(arena, 3).unwrap();
        arena.flush().unwrap();
        rig.submit([late]);
        rig.reported(&["has undone it", "before the next `begin_frame`"]);
        thing.assert_recovers(rig, arena);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn what_a_rejected_submit_carried_arrives_once_the_gpu_has_caught_up() {
    Rig::on_all(|rig, arena, thing| {
        for number in [2, 3, 4] {
            arena.begin_frame();
            let [mut encoder] = rig.encoders();
            thing.write(arena, number).unwrap();
            arena.flush_into(&mut encoder).unwrap();
            rig.gpu.submit_to_be_rejected(encoder);
            rig.reported(&["destroyed"]);
            rig.gpu.wait();
            thing.assert_recovers(rig, arena);
        }
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_mistake_is_reported_after_its_arena_is_gone() {
    Rig::on_all(|rig, arena, thing| {
        let [mut encoder] = rig.encoders();
        thing.write(arena, 2).unwrap();
        thing.shoot(rig, arena, &mut encoder).unwrap();
        *arena = rig.gpu.arena();
        rig.submit([encoder]);
        rig.reported(&["was not flushed"]);
    });
}
