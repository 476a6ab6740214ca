//! The memory and the uploads of pools follow what is live and what changed. All is counted.

use std::time::{Duration, Instant};

use glam::UVec4;
use uniform_arena::{Access, Arena, Error, FlushReport, Id, Pool};
use wgpu::Limits;

use crate::errors::says;
use crate::support::{Gpu, value};

/// 128 bytes.
type Object = [UVec4; 8];

fn objects(count: usize) -> (Pool<Object>, Vec<Id<Object>>) {
    let pool: Pool<Object> = std::iter::repeat_n([value(1); 8], count).collect();
    let ids = pool.ids().collect();
    (pool, ids)
}

fn frame(arena: &mut Arena, pool: &Pool<Object>) -> FlushReport {
    arena.begin_frame();
    arena.push_list(pool, pool.ids().take(1)).unwrap();
    arena.flush().unwrap()
}

#[test]
fn a_pool_that_outgrew_the_device_is_drawn_again_once_its_values_fit() {
    let limits = Limits { max_storage_buffer_binding_size: 1 << 17, ..Limits::default() };
    let (mut arena, (mut pool, ids)) = (Gpu::noop_with(limits).arena(), objects(1025));
    says(arena.push_list(&pool, &ids[..1]), &["131072", "131200"]);
    ids.iter().filter(|id| id.index() != 500).for_each(|id| _ = pool.remove(id));
    assert_eq!(frame(&mut arena, &pool).changed_bytes, 128);
    arena.push_pool(&pool).unwrap();
}

#[test]
fn small_lists_of_unknown_length_share_their_memory_and_their_copy() {
    let mut arena = Gpu::noop().arena();
    for number in 0..4000 {
        arena
            .push_values::<UVec4>([value(number), value(0)].iter().take(1).filter(|_| true))
            .unwrap();
        arena.push_values::<UVec4>(std::iter::from_fn(|| None::<UVec4>)).unwrap();
    }
    let unknown = |number| (0..u32::MAX).take_while(|&it| it < 1).map(move |_| value(number));
    (0..4000).for_each(|number| _ = arena.push_values(unknown(number)).unwrap());
    assert!(arena.stats().staging_bytes <= 256 << 10, "{:?}", arena.stats());
    assert!(arena.flush().unwrap().commands < 10);
}

#[test]
fn a_thousand_lists_take_a_few_copies() {
    for access in [Access::Storage, Access::Uniform] {
        let mut arena = Gpu::noop().build(Arena::builder().list_access(access));
        let (pool, ids) = objects(1000);
        frame(&mut arena, &pool);
        (0..1000).for_each(|_| _ = arena.push_list(&pool, &ids[..10]).unwrap());
        let commands = arena.flush().unwrap().commands;
        assert!(commands <= 24, "{commands} commands for {access:?}");
    }
}

#[test]
fn lists_and_pools_that_no_frame_frees_meet_a_ceiling() {
    let limits = Limits { max_buffer_size: 1 << 20, ..Limits::default() };
    let (pool, ids) = objects(100);
    type Push<'a> = &'a dyn Fn(&mut Arena) -> uniform_arena::Result<()>;
    let pushes: [Push<'_>; 4] = [
        &|arena| arena.push_list(&pool, &ids).map(drop),
        &|arena| arena.push_list(&pool, &ids[..0]).map(drop),
        &|arena| arena.push_values::<Object>(pool.values()).map(drop),
        &|arena| arena.push_pool(&objects(100).0),
    ];
    for push in pushes {
        let mut arena = Gpu::noop_with(limits.clone()).arena();
        let refusal =
            (0..5000).try_for_each(|_| push(&mut arena).and_then(|()| arena.flush().map(drop)));
        says(refusal, &["ceiling is 1048576", "`begin_frame`"]);
        assert!(arena.stats().list_bytes <= 3 << 20);
        arena.begin_frame();
        push(&mut arena).unwrap();
    }
}

#[test]
fn the_few_values_that_are_left_of_many_are_all_that_is_sent() {
    let (gpu, (mut pool, ids)) = (Gpu::noop(), objects(100_000));
    let mut arena = gpu.arena();
    frame(&mut arena, &pool);
    ids.iter().filter(|id| id.index() % 1000 != 0).for_each(|id| _ = pool.remove(id));
    arena.begin_frame();
    arena.push_list(&pool, pool.ids()).unwrap();
    assert_eq!(arena.flush_into(&mut gpu.encoder()).unwrap().changed_bytes, 100 * 128);
    assert!(frame(&mut arena, &pool).uploaded_bytes < 16 << 10);

    pool.retain(|id, _| id.index() == 0);
    frame(&mut arena, &pool);
    assert!(arena.stats().list_bytes < 128 << 10, "{:?}", arena.stats());
}

#[test]
fn a_skipped_frame_and_a_second_arena_cost_only_what_changed() {
    let (gpu, (mut pool, ids)) = (Gpu::noop(), objects(10_000));
    let mut arenas = [gpu.arena(), gpu.arena()];
    arenas.iter_mut().for_each(|arena| _ = frame(arena, &pool));
    arenas[0].begin_frame();
    arenas[0].push_list(&pool, &ids).unwrap();
    assert_eq!(frame(&mut arenas[0], &pool).changed_bytes, 0);
    for id in &ids[..3] {
        pool[id][0].x += 1;
        assert_eq!(arenas.each_mut().map(|arena| frame(arena, &pool).changed_bytes), [128; 2]);
    }
}

#[test]
fn a_growing_pool_sends_only_its_new_values() {
    let (mut arena, (mut pool, _)) = (Gpu::noop().arena(), objects(0));
    for _ in 0..20 {
        pool.extend(std::iter::repeat_n([value(1); 8], 1000));
        assert_eq!(frame(&mut arena, &pool).uploaded_bytes, 1000 * 128 + 4);
    }
}

#[test]
fn a_lost_upload_of_values_sends_again_only_what_it_carried() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let handles: Vec<_> = (0..1000).map(|number| arena.insert(&value(number)).unwrap()).collect();
    arena.flush().unwrap();
    handles.iter().step_by(400).for_each(|handle| arena.set(handle, &value(0)).unwrap());
    arena.flush_into(&mut gpu.encoder()).unwrap();
    assert_eq!(arena.flush().unwrap().changed_bytes, 3 * 16);
}

#[test]
fn a_refused_list_takes_no_room() {
    let limits = Limits { max_storage_buffer_binding_size: 1 << 17, ..Limits::default() };
    let mut arena = Gpu::noop_with(limits).arena();
    arena.push_values([value(1)]).unwrap();
    let (before, (pool, ids)) = (arena.stats(), objects(1025));
    for _ in 0..3 {
        assert!(matches!(arena.push_list(&pool, &ids), Err(Error::DeviceLimit { .. })));
        assert!(arena.push_values::<Object>(pool.values()).is_err());
        assert_eq!(arena.stats(), before);
    }
    assert_eq!(arena.flush().unwrap().uploaded_bytes, 16);
}

#[test]
fn abandoned_pushes_of_a_pool_take_bounded_memory_without_begin_frame() {
    let staged = [false, true].map(|flushes| {
        let gpu = Gpu::noop_with(wgpu::Limits { max_buffer_size: 1 << 20, ..Default::default() });
        let mut arena = gpu.arena();
        let mut pool: Pool<[UVec4; 256]> = (0..16).map(|_| [UVec4::ZERO; 256]).collect();
        let ids: Vec<_> = pool.ids().collect();
        _ = (1..200).try_for_each(|number| {
            ids.iter().for_each(|&id| pool[id][0] = value(number));
            arena.push_pool(&pool)?;
            if flushes { arena.flush_into(&mut gpu.encoder()).map(drop) } else { Ok(()) }
        });
        arena.stats().staging_bytes
    });
    assert!(staged.iter().all(|&bytes| bytes < 4 << 20), "{staged:?} for a pool of 64 KiB");
}

#[test]
fn a_refused_push_does_not_deadlock_with_another_arena_of_its_pool() {
    let (done, is_done) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let gpu = Gpu::noop();
        let (mut refused, mut other, mut pool) = (gpu.arena(), gpu.arena(), Pool::new());
        let (id, owned) = (pool.insert(value(1)), pool.insert_owned(value(2)));
        let mut encoder = gpu.encoder();
        refused.push_pool(&pool).unwrap();
        refused.bind_pool(&mut encoder.begin_compute_pass(&Default::default()), 0, &pool).unwrap();
        pool[id] = value(3);
        drop(owned);
        let end = Instant::now() + Duration::from_secs(3);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while Instant::now() < end {
                    other.push_pool(&pool).unwrap();
                }
            });
            while Instant::now() < end {
                refused.push_pool(&pool).unwrap_err();
            }
        });
        done.send(()).unwrap();
    });
    is_done.recv_timeout(Duration::from_secs(20)).expect("both threads end");
}
