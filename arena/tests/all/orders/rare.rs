//! Orders that take several encoders, passes or kinds of call to go wrong.

use glam::UVec4;
use uniform_arena::{Access, Arena, Batch, Cached, Declarations, Pool, Result, Window};
use wgpu::{CommandEncoder, RenderPipeline};

use super::rig::{Kind, Rig, Shot, Thing};
use crate::support::{Driver, grow, value};

/// A rig, and an arena that has flushed a handle as 1.
pub fn start() -> (Rig, Arena, Thing) {
    let rig = Rig::open(Driver::Vulkan);
    let mut arena = rig.gpu.arena();
    let mut thing = Thing::new(&rig, &mut arena, Kind::Handle);
    thing.write(&mut arena, 1).unwrap();
    arena.flush().unwrap();
    arena.begin_frame();
    (rig, arena, thing)
}

#[track_caller]
pub fn assert_right_or_reported<const N: usize>(
    rig: &Rig,
    shown: Result<[u32; N]>,
    meant: [u32; N],
) {
    if let (Ok(shown), true) = (shown, rig.errors().is_empty()) {
        assert_eq!(shown, meant, "a wrong picture came with no error");
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn two_values_flushed_into_an_encoder_ahead_of_both_passes_are_reported() {
    let (rig, mut arena, mut thing) = start();
    let [mut uploads, mut passes] = rig.encoders();
    let mut shoot = |number| {
        thing.write(&mut arena, number)?;
        arena.flush_into(&mut uploads)?;
        thing.shoot(&rig, &arena, &mut passes)
    };
    let shots = shoot(2).and_then(|first| Ok([first, shoot(3)?]));
    rig.submit([uploads, passes]);
    assert_right_or_reported(&rig, shots.map(|shots| rig.numbers(shots)), [2, 3]);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn one_pass_cannot_show_two_values_of_a_handle_whatever_is_flushed_between() {
    let (rig, mut arena, mut thing) = start();
    let [mut uploads, mut passes] = rig.encoders();
    let shot = rig.shoot(&mut passes, |pass| {
        (0..2).try_for_each(|pixel| {
            thing.write(&mut arena, 2 + pixel)?;
            arena.flush_into(&mut uploads)?;
            thing.draw(&rig, &arena, pass, pixel)
        })
    });
    rig.submit([uploads, passes]);
    let shown = shot.map(|shot| rig.pixels(&shot)[..2].try_into().unwrap());
    assert_right_or_reported(&rig, shown, [2, 3]);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_helper_that_sets_the_camera_of_an_open_pass_is_reported() {
    let (rig, mut arena, mut camera) = start();
    let [mut frame, mut helper] = rig.encoders();
    let scene = camera.shoot(&rig, &arena, &mut frame).unwrap();
    camera.write(&mut arena, 9).unwrap();
    let picked =
        arena.flush_into(&mut helper).and_then(|_| camera.shoot(&rig, &arena, &mut helper));
    rig.submit([helper]);
    let picked = arena.flush().and(picked);
    rig.submit([frame]);
    assert_right_or_reported(&rig, picked.map(|picked| rig.numbers([scene, picked])), [1, 9]);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_pass_whose_upload_was_dropped_is_reported_behind_an_unrelated_flush_too() {
    let (rig, mut arena, mut thing) = start();
    let [mut shadows, mut upload, mut passes] = rig.encoders();
    arena.flush_into(&mut shadows).unwrap();
    thing.write(&mut arena, 2).unwrap();
    arena.flush_into(&mut upload).unwrap();
    let shot = thing.shoot(&rig, &arena, &mut passes);
    rig.submit([shadows]);
    drop(upload);
    rig.submit([passes]);
    assert_right_or_reported(&rig, shot.map(|shot| rig.numbers([shot])), [2]);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_rewrite_under_an_open_pass_is_reported_after_many_other_passes() {
    let (rig, mut arena, mut thing) = start();
    let [mut frame] = rig.encoders();
    let first = thing.shoot(&rig, &arena, &mut frame).unwrap();
    for _ in 0..16 {
        rig.look::<1>(|pass| thing.draw(&rig, &arena, pass, 0));
    }
    thing.write(&mut arena, 2).unwrap();
    let second = thing.shoot(&rig, &arena, &mut frame);
    let second = arena.flush().and(second);
    rig.submit([frame]);
    assert_right_or_reported(&rig, second.map(|second| rig.numbers([first, second])), [1, 2]);
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn each_of_many_open_passes_is_reported_if_it_alone_runs_behind_a_rewrite() {
    Rig::on_all(|rig, arena, thing| {
        for late in [0, 20, 50, 85, 99] {
            arena.begin_frame();
            thing.write(arena, 1).unwrap();
            arena.flush().unwrap();
            let mut encoders = Vec::from(rig.encoders::<100>());
            let mut shots =
                Vec::from_iter(encoders.iter_mut().map(|it| thing.shoot(rig, arena, it)));
            let (straggler, [mut next]) = (encoders.remove(late), rig.encoders());
            thing.write(arena, 2).unwrap();
            let second = thing.shoot(rig, arena, &mut next).unwrap();
            rig.submit(encoders);
            let first = arena.flush().and(shots.remove(late));
            rig.submit([straggler, next]);
            assert_right_or_reported(rig, first.map(|first| rig.numbers([first, second])), [1, 2]);
            rig.errors();
        }
    });
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_set_of_a_writer_that_outlives_the_bind_needs_a_flush_too() {
    let (rig, mut arena, thing) = start();
    let [mut encoder] = rig.encoders();
    let mut writer = arena.writer();
    writer.set(thing.handle, &value(2)).unwrap();
    let shot = thing.shoot(&rig, &arena, &mut encoder);
    drop(writer);
    let shot = arena.flush_into(&mut encoder).and(shot);
    rig.submit([encoder]);
    assert_right_or_reported(&rig, shot.map(|shot| rig.numbers([shot])), [2]);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn an_own_group_of_a_replaced_buffer_never_shows_a_removed_value_for_a_new_one() {
    let (rig, mut arena, thing) = start();
    let offset = arena.offset(thing.handle).unwrap();
    drop(rig.bundle(&arena, thing.handle, 0).unwrap());
    arena.remove(thing.handle).unwrap();
    arena.begin_frame();

    let group = rig.gpu.own_group(&arena);
    arena.reserve::<UVec4>(1000).unwrap();
    let newcomer = arena.insert(&value(2)).unwrap();
    assert_eq!(arena.offset(newcomer).unwrap(), offset);
    arena.flush().unwrap();
    let [mut encoder] = rig.encoders();
    let shot = rig.shoot(&mut encoder, |pass| {
        pass.set_pipeline(&rig.of_handle);
        arena.set_bind_group(pass, 0, &group, [(0, &newcomer)])?;
        pass.draw(0..3, 0..1);
        Ok(())
    });
    rig.submit([encoder]);
    assert_right_or_reported(&rig, shot.map(|shot| rig.numbers([shot])), [2]);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_bundle_from_before_a_rebuild_on_the_same_device_is_right_or_refused() {
    let (rig, mut arena, mut thing) = start();
    let bundle = rig.bundle(&arena, thing.handle, 0).unwrap();
    arena.rebuild(&rig.gpu.device, &rig.gpu.queue).unwrap();
    arena.begin_frame();
    thing.write(&mut arena, 2).unwrap();
    arena.flush().unwrap();
    let shown = rig.look(|pass| {
        pass.execute_bundles([&bundle]);
        Ok(())
    });
    assert_right_or_reported(&rig, Ok(shown), [2]);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn an_own_group_may_follow_growth_between_two_passes_of_one_encoder() {
    let (rig, mut arena, mut thing) = start();
    let ([mut encoder], mut cached) = (rig.encoders(), Cached::new());
    let shots = [2, 3].map(|number| {
        thing.write(&mut arena, number).unwrap();
        if number == 3 {
            grow(&mut arena);
        }
        arena.flush_into(&mut encoder).unwrap();
        let build = |arena: &Arena| Ok::<_, ()>(rig.gpu.own_group(arena));
        let group = cached.get(&arena, build).unwrap();
        let shot = rig.shoot(&mut encoder, |pass| {
            pass.set_pipeline(&rig.of_handle);
            arena.set_bind_group(pass, 0, group, [(0, &thing.handle)])?;
            pass.draw(0..3, 0..1);
            Ok(())
        });
        shot.unwrap()
    });
    rig.submit([encoder]);
    assert_eq!((rig.numbers(shots), rig.errors()), ([2, 3], vec![]));
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn flush_into_serves_a_second_pass_after_the_first_was_latched_late() {
    let (rig, mut arena, mut thing) = start();
    let [mut encoder] = rig.encoders();
    let first = thing.shoot(&rig, &arena, &mut encoder).unwrap();
    thing.write(&mut arena, 2).unwrap();
    arena.flush().unwrap();
    thing.write(&mut arena, 3).unwrap();
    arena.flush_into(&mut encoder).unwrap();
    let second = thing.shoot(&rig, &arena, &mut encoder).unwrap();
    rig.submit([encoder]);
    assert_eq!((rig.numbers([first, second]), rig.errors()), ([2, 3], vec![]));
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_window_that_is_rewritten_and_bound_again_as_storage_is_reported() {
    let (rig, mut arena, _) = start();
    let (batched, [mut encoder]) = (Batched::new(&rig, &mut arena), rig.encoders());
    batched.write(&mut arena, &[2; 32]);
    let window = arena.windows(batched.batch, Access::Uniform).unwrap().nth(1).unwrap();
    let shot = batched.shoot(&rig, &arena, &mut encoder, window);
    arena.set_element(batched.batch, 16, &value(3)).unwrap();
    let whole = arena.windows(batched.batch, Access::Storage).unwrap().next().unwrap();
    let bound = arena.bind(&mut encoder.begin_compute_pass(&Default::default()), 0, whole);
    let flushed = bound.and_then(|()| arena.flush());
    rig.submit([encoder]);
    assert_right_or_reported(&rig, flushed.map(|_| rig.numbers([shot])), [2]);
}

/// Draws the first element of a batch.
struct Batched {
    batch: Batch<UVec4>,
    pipeline: RenderPipeline,
}

impl Batched {
    fn new(rig: &Rig, arena: &mut Arena) -> Self {
        let layout = arena.batch_layout::<UVec4>(256).unwrap();
        let group = arena.bind_group_layout_for(layout.shape(Access::Uniform)).unwrap();
        let declarations = Declarations::new().uniform::<UVec4>(0, 0, "one");
        let pipeline = rig.pipeline(declarations, "one.x", &[&group]);
        Self { batch: arena.insert_batch(&layout, 32).unwrap(), pipeline }
    }

    fn write(&self, arena: &mut Arena, numbers: &[u32]) -> Window {
        arena.write_batch(self.batch, numbers.iter().map(|&number| value(number))).unwrap();
        arena.windows(self.batch, Access::Uniform).unwrap().next().unwrap()
    }

    fn shoot(&self, rig: &Rig, arena: &Arena, it: &mut CommandEncoder, window: Window) -> Shot {
        let shot = rig.shoot(it, |pass| {
            pass.set_pipeline(&self.pipeline);
            arena.bind(pass, 0, window)?;
            pass.draw(0..3, 0..1);
            Ok(())
        });
        shot.unwrap()
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn flushed_encoders_may_be_recorded_last_though_a_batch_grew_between_them() {
    let (rig, mut arena, _) = start();
    let batched = Batched::new(&rig, &mut arena);
    let [mut first, mut second] = rig.encoders();
    let short = batched.write(&mut arena, &[2]);
    arena.flush_into(&mut first).unwrap();
    let long = batched.write(&mut arena, &[3, 4]);
    arena.flush_into(&mut second).unwrap();
    let early = batched.shoot(&rig, &arena, &mut first, short);
    let late = batched.shoot(&rig, &arena, &mut second, long);
    rig.submit([first, second]);
    assert_eq!((rig.numbers([early, late]), rig.errors()), ([2, 3], vec![]));
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn flushed_encoders_may_be_recorded_last_though_a_whole_pool_changed_between_them() {
    let (rig, mut arena, _) = start();
    let pipeline = rig.of_pool(&arena);
    let (mut pool, mut encoders) = (Pool::new(), rig.encoders::<2>());
    let id = pool.insert(value(1));
    for (encoder, number) in encoders.iter_mut().zip(2..) {
        pool.set_if_changed(id, value(number));
        arena.push_pool(&pool).unwrap();
        arena.flush_into(encoder).unwrap();
    }
    let shots = encoders.each_mut().map(|encoder| {
        let shot = rig.shoot(encoder, |pass| {
            pass.set_pipeline(&pipeline);
            arena.bind_pool(pass, 0, &pool)?;
            pass.draw(0..3, 0..1);
            Ok(())
        });
        shot.unwrap()
    });
    rig.submit(encoders);
    assert_eq!((rig.numbers(shots), rig.errors()), ([2, 3], vec![]));
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_batch_may_be_written_with_its_own_values_for_each_pass() {
    let (rig, mut arena, _) = start();
    let (batched, [mut encoder]) = (Batched::new(&rig, &mut arena), rig.encoders());
    let shots = [(); 2].map(|()| {
        let window = batched.write(&mut arena, &[2]);
        batched.shoot(&rig, &arena, &mut encoder, window)
    });
    arena.flush().unwrap();
    rig.submit([encoder]);
    assert_eq!((rig.numbers(shots), rig.errors()), ([2, 2], vec![]));
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_writer_may_set_a_value_to_itself_for_each_pass() {
    let (rig, mut arena, thing) = start();
    let [mut encoder] = rig.encoders();
    let shots = [(); 2].map(|()| {
        arena.writer().set(thing.handle, &value(2)).unwrap();
        thing.shoot(&rig, &arena, &mut encoder).unwrap()
    });
    arena.flush().unwrap();
    rig.submit([encoder]);
    assert_eq!((rig.numbers(shots), rig.errors()), ([2, 2], vec![]));
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn an_own_group_of_a_new_buffer_is_reported_in_an_encoder_that_was_flushed_with_an_older_value() {
    let (rig, mut arena, mut thing) = start();
    let [mut early, mut late] = rig.encoders();
    arena.flush_into(&mut early).unwrap();
    thing.write(&mut arena, 2).unwrap();
    grow(&mut arena);
    arena.flush_into(&mut late).unwrap();
    let group = rig.gpu.own_group(&arena);
    let set =
        |pass: &mut wgpu::RenderPass| arena.set_bind_group(pass, 0, &group, [(0, &thing.handle)]);
    rig.shoot(&mut early, set).unwrap();
    rig.submit([early, late]);
    rig.reported(&["offset 0", "ahead of the encoder"]);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_pass_of_a_pool_that_has_grown_since_its_flush_is_reported_with_a_cure_that_works() {
    let (rig, mut arena, _) = start();
    for is_cured in [false, true] {
        let (mut pool, [mut first, mut second]) = (Pool::from_iter([value(1); 4]), rig.encoders());
        let bind = |arena: &Arena, encoder: &mut CommandEncoder, pool: &Pool<UVec4>| {
            arena.bind_pool(&mut encoder.begin_compute_pass(&Default::default()), 0, pool).unwrap()
        };
        arena.push_pool(&pool).unwrap();
        arena.flush_into(&mut first).unwrap();
        if is_cured {
            bind(&arena, &mut first, &pool);
        }
        pool.insert(value(2));
        arena.push_pool(&pool).unwrap();
        arena.flush_into(&mut second).unwrap();
        bind(&arena, if is_cured { &mut second } else { &mut first }, &pool);
        rig.submit([first, second]);
        if is_cured { assert_eq!(rig.errors(), [""; 0]) } else { rig.reported(&["the pool grows"]) }
    }
}
