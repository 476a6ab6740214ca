//! Submits that wgpu rejects, of which the arena learns only later.

use glam::UVec4;
use uniform_arena::Pool;

use super::rare::{assert_right_or_reported, start};
use super::rig::Rig;
use crate::support::value;

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_rejected_upload_is_sent_again_though_every_flush_comes_behind_a_pass() {
    let (rig, mut arena, mut thing) = start();
    let [mut rejected] = rig.encoders();
    thing.write(&mut arena, 2).unwrap();
    arena.flush_into(&mut rejected).unwrap();
    rig.gpu.submit_to_be_rejected(rejected);
    rig.gpu.wait();
    rig.errors();
    let shots = [(); 3].map(|()| {
        let [mut encoder] = rig.encoders();
        let shot = thing.shoot(&rig, &arena, &mut encoder).unwrap();
        arena.flush().unwrap();
        rig.submit([encoder]);
        rig.gpu.wait();
        shot
    });
    assert_right_or_reported(&rig, Ok(rig.numbers(shots)), [2; 3]);
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_program_that_draws_on_demand_and_never_polls_recovers_from_a_rejected_submit() {
    Rig::on_all(|rig, arena, thing| {
        let [mut rejected] = rig.encoders();
        rig.gpu.wait();
        thing.write(arena, 2).unwrap();
        arena.flush_into(&mut rejected).unwrap();
        rig.gpu.submit_to_be_rejected(rejected);
        rig.reported(&["destroyed"]);
        std::thread::sleep(std::time::Duration::from_millis(120));
        thing.assert_recovers(rig, arena);
    });
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn staging_stays_small_while_every_submit_is_rejected_and_nothing_polls() {
    let (rig, mut arena, _) = start();
    rig.gpu.wait();
    for _ in 0..200 {
        arena.begin_frame();
        let [mut rejected] = rig.encoders();
        arena.push_values::<UVec4>(&[value(1); 4096]).unwrap();
        arena.flush_into(&mut rejected).unwrap();
        rig.gpu.submit_to_be_rejected(rejected);
    }
    assert!(arena.stats().staging_bytes <= 2 * (64 << 10), "{:?}", arena.stats());
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn news_of_a_rejected_submit_is_no_change_to_a_pool_that_is_bound() {
    let (rig, mut arena, _) = start();
    let pipeline = rig.of_pool(&arena);
    let (mut pool, [mut rejected, mut next]) = (Pool::new(), rig.encoders());
    let id = pool.insert(value(1));
    arena.push_pool(&pool).unwrap();
    arena.flush().unwrap();
    pool[id] = value(2);
    arena.push_pool(&pool).unwrap();
    arena.flush_into(&mut rejected).unwrap();
    rig.gpu.submit_to_be_rejected(rejected);
    rig.errors();

    arena.begin_frame();
    arena.push_pool(&pool).unwrap();
    rig.gpu.wait();
    arena.push_values([value(9)]).unwrap();
    arena.bind_pool(&mut next.begin_compute_pass(&Default::default()), 0, &pool).unwrap();
    arena.push_list(&pool, [id]).unwrap();
    arena.flush().unwrap();
    rig.submit([next]);
    let shown = rig.look(|pass| {
        pass.set_pipeline(&pipeline);
        arena.bind_pool(pass, 0, &pool)?;
        pass.draw(0..3, 0..1);
        Ok(())
    });
    assert_eq!((shown, rig.errors()), ([2], vec![]));
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn news_of_a_rejected_submit_is_heeded_though_another_pass_is_open() {
    Rig::on_all(|rig, arena, thing| {
        let (camera, [mut rejected, mut next]) = (arena.insert(&value(0)).unwrap(), rig.encoders());
        arena.flush().unwrap();
        thing.write(arena, 2).unwrap();
        arena.flush_into(&mut rejected).unwrap();
        rig.gpu.submit_to_be_rejected(rejected);
        rig.errors();
        arena.begin_frame();
        rig.gpu.wait();
        arena.bind(&mut next.begin_compute_pass(&Default::default()), 0, camera).unwrap();
        thing.renew(arena).unwrap();
        arena.flush_into(&mut next).unwrap();
        let shot = thing.shoot(rig, arena, &mut next).unwrap();
        rig.submit([next]);
        assert_eq!(rig.numbers([shot]), [2]);
    });
}
