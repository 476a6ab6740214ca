//! Pools that change and are pushed again within a frame, as for a mirror.

use glam::{Mat4, UVec4};
use uniform_arena::{Access, Arena, Declarations, Error, Id, Pool};

use crate::errors::says;
use crate::orders::{Kind, Rig, Thing};
use crate::scene_graphs::{draw_each, read};
use crate::support::{Driver, Gpu, value};

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_mirror_prepares_the_scene_again_in_the_same_encoder() {
    for rig in Rig::both() {
        let mut arena = rig.gpu.arena();
        let (mut scene, [mut encoder]) =
            (Thing::new(&rig, &mut arena, Kind::PoolList), rig.encoders());
        let shots = [1, 2, 3].map(|number| {
            scene.write(&mut arena, number).unwrap();
            arena.flush_into(&mut encoder).unwrap();
            scene.shoot(&rig, &arena, &mut encoder).unwrap()
        });
        rig.submit([encoder]);
        assert_eq!((rig.numbers(shots), rig.errors()), ([1, 2, 3], vec![]));
    }
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_pool_is_refused_only_a_change_to_what_an_open_pass_shows() {
    for rig in Rig::both() {
        let (mut arena, mut pool) = (rig.gpu.arena(), Pool::from_iter([1, 2, 3].map(value)));
        let (ids, [mut encoder]) = (Vec::from_iter(pool.ids()), rig.encoders());
        let mut shoot = |arena: &Arena, list| {
            rig.shoot(&mut encoder, |pass| {
                pass.set_pipeline(&rig.of_list);
                draw_each(arena, pass, list)
            })
        };
        let [drawn, waiting] = [0, 1].map(|at| arena.push_list(&pool, [ids[at]]).unwrap());
        let first = shoot(&arena, drawn).unwrap();

        let inserted = pool.insert(value(4));
        pool[ids[1]] = value(5);
        let later = arena.push_list(&pool, [inserted, ids[1]]).unwrap();
        let second = shoot(&arena, later).unwrap();
        pool[ids[0]] = value(6);
        // On windows each list carries its values, so nothing can change it.
        if rig.access == Access::Storage {
            says(shoot(&arena, waiting).map(drop), &["expired list", "pushed again with changes"]);
            assert!(matches!(arena.push_list(&pool, &ids), Err(Error::PoolChanged { .. })));
        }
        arena.flush().unwrap();
        rig.submit([encoder]);
        assert_eq!(
            [rig.pixels(&first)[0], rig.pixels(&second)[0], rig.pixels(&second)[1]],
            [1, 4, 5]
        );

        let all = arena.push_list(&pool, &ids).unwrap();
        assert_eq!(read(&rig, &mut arena, Declarations::new(), all, "many(instance).x"), [6, 5, 3]);
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn of_hundreds_of_lists_in_a_frame_just_those_that_show_a_change_expire() {
    let (rig, mut random) = (Rig::open(Driver::Vulkan), fastrand::Rng::with_seed(7));
    let (mut arena, mut pool) = (rig.gpu.arena(), Pool::from_iter((0..300).map(value)));
    let mut ids = Vec::from_iter(pool.ids());
    for _ in 0..4 {
        arena.begin_frame();
        // Each list, with its ids while none of them has changed.
        let mut lists: Vec<(_, Option<[Id<UVec4>; 3]>)> = Vec::new();
        for step in 0..200 {
            let changed = &mut ids[random.usize(..300)];
            for (_, shown) in &mut lists {
                shown.take_if(|shown| shown.contains(changed));
            }
            if random.bool() {
                pool[*changed] = value(random.u32(..));
            } else {
                pool.remove(*changed);
                *changed = pool.insert(value(random.u32(..)));
            }
            let shown = [(); 3].map(|()| ids[random.usize(..300)]);
            lists.push((arena.push_list(&pool, shown).unwrap(), Some(shown)));
            match step {
                50 => _ = arena.flush().unwrap(),
                100 => _ = arena.flush_into(&mut rig.gpu.encoder()).unwrap(),
                _ => {}
            }
        }
        arena.flush().unwrap();
        let [mut encoder] = rig.encoders();
        let shots = Vec::from_iter(lists.iter().map(|&(list, _)| {
            rig.shoot(&mut encoder, |pass| {
                pass.set_pipeline(&rig.of_list);
                draw_each(&arena, pass, list)
            })
        }));
        rig.submit([encoder]);
        for (shot, (_, shown)) in shots.into_iter().zip(lists) {
            match shown {
                Some(shown) => {
                    assert_eq!(rig.pixels(&shot.unwrap())[..3], shown.map(|id| pool[id].x))
                }
                None => says(shot.map(drop), &["expired list"]),
            }
        }
        assert_eq!(rig.errors(), [""; 0]);
    }
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_node_that_dies_on_another_thread_spoils_no_list_of_the_frame() {
    for rig in Rig::both() {
        let (mut arena, mut pool) = (rig.gpu.arena(), Pool::new());
        let (kept, doomed) = (pool.insert_owned(value(1)), pool.insert_owned(value(2)));
        let [mut encoder] = rig.encoders();
        let mut shoot = |arena: &Arena, list| {
            let shot = rig.shoot(&mut encoder, |pass| {
                pass.set_pipeline(&rig.of_list);
                draw_each(arena, pass, list)
            });
            shot.unwrap()
        };
        let before = arena.push_list(&pool, [&kept, &doomed]).unwrap();
        let early = shoot(&arena, before);
        std::thread::spawn(|| drop(doomed)).join().unwrap();
        let newcomer = pool.insert(value(3));
        let after = arena.push_list(&pool, [kept.id(), newcomer]).unwrap();
        let shots = [early, shoot(&arena, before), shoot(&arena, after)];
        arena.flush().unwrap();
        rig.submit([encoder]);
        assert_eq!((newcomer.index(), rig.errors()), (1, vec![]));
        assert_eq!(shots.map(|shot| rig.pixels(&shot)[..2].to_vec()), [[1, 2], [1, 2], [1, 3]]);
    }
}

#[test]
fn a_node_that_dies_spoils_no_pass_that_has_bound_its_pool() {
    let gpu = Gpu::noop();
    let (mut arena, mut pool, mut encoder) = (gpu.arena(), Pool::new(), gpu.encoder());
    let (doomed, _kept) = (pool.insert_owned(value(1)), pool.insert_owned(value(2)));
    arena.push_pool(&pool).unwrap();
    arena.flush().unwrap();
    arena.bind_pool(&mut encoder.begin_compute_pass(&Default::default()), 0, &pool).unwrap();
    drop(doomed);
    pool.insert(value(3));
    arena.push_pool(&pool).unwrap();
    assert_eq!(arena.flush().unwrap().changed_bytes, 16);
    gpu.submit(encoder);
}

#[test]
fn the_copies_that_spare_earlier_lists_never_fill_the_frame() {
    let gpu = Gpu::noop();
    let (mut arena, mut pool) = (gpu.arena(), Pool::from_iter(vec![Mat4::ZERO; 100_000]));
    for _ in 0..50 {
        let node = pool.insert_owned(Mat4::IDENTITY);
        arena.push_list(&pool, [&node]).unwrap();
        arena.flush().unwrap();
    }
}
