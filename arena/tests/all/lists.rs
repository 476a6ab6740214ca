//! What lists send, refuse and keep. Their pictures are in `pixels`.

use glam::{Mat4, UVec4};
use uniform_arena::layout::{Extent, Layout, Rules};
use uniform_arena::{Access, Arena, Declarations, Error, List, Pool, Result, Uniform};
use wgpu::Limits;

use crate::errors::says;
use crate::support::{Gpu, logged, value};

const BOTH: [Access; 2] = [Access::Storage, Access::Uniform];

fn pool_of(len: u32) -> Pool<UVec4> {
    (0..len).map(value).collect()
}

fn arena_with(gpu: &Gpu, access: Access) -> Arena {
    gpu.build(Arena::builder().list_access(access))
}

/// How many instances each call of the closure gets.
fn draws(gpu: &Gpu, arena: &Arena, list: List<UVec4>, range: (usize, usize)) -> Result<Vec<usize>> {
    let (mut encoder, mut counts) = (gpu.encoder(), Vec::new());
    let mut pass = crate::pixels::Canvas::new(&gpu.device, &gpu.queue).pass(&mut encoder);
    arena.draw_list(&mut pass, 0, list, range.0..range.1, |_, instances| {
        counts.push(instances.len())
    })?;
    Ok(counts)
}

/// How many of the pool's values a new frame with one empty list sends.
fn values_sent(arena: &mut Arena, pool: &Pool<UVec4>) -> u64 {
    arena.begin_frame();
    arena.push_list(pool, pool.ids().take(0)).unwrap();
    arena.flush().unwrap().changed_bytes / 16
}

#[test]
fn the_device_decides_between_storage_and_windows() {
    let webgl2 = Gpu::noop_with(Limits::downlevel_webgl2_defaults());
    let access = |gpu: &Gpu| gpu.arena().list_layout::<Mat4>().unwrap().access();
    assert_eq!([access(&Gpu::noop()), access(&webgl2)], BOTH);
    let forced = Arena::builder().list_access(Access::Storage).build(&webgl2.device, &webgl2.queue);
    says(forced, &["max_storage_buffers_per_shader_stage", "leave `list_access`"]);
    let limit = "`max_storage_buffers_per_shader_stage` 0, but the arena needs 2";
    says(webgl2.arena().pool_layout::<Mat4>(), &[limit, "`push_list`"]);
    says(webgl2.arena().push_pool(&pool_of(1)), &["`push_list`"]);
}

#[test]
fn only_what_was_reached_mutably_is_sent() {
    let (mut arena, mut pool) = (Gpu::noop().arena(), pool_of(1000));
    let ids: Vec<_> = pool.ids().collect();
    let mut sent_after = |change: &dyn Fn(&mut Pool<UVec4>)| {
        change(&mut pool);
        values_sent(&mut arena, &pool)
    };
    assert_eq!(sent_after(&|_| {}), 1000);
    assert_eq!(sent_after(&|pool| assert_eq!(pool[ids[7]], value(7))), 0);
    assert_eq!(sent_after(&|pool| pool[ids[7]].x = 1), 1);
    assert_eq!(sent_after(&|pool| pool.values_mut().take(3).for_each(|it| it.x = 1)), 3);
    assert_eq!(sent_after(&|pool| _ = pool.chunks_mut(128).nth(1).unwrap().count()), 128);
    assert_eq!(sent_after(&|pool| _ = pool.remove(ids[9])), 1);
    assert_eq!(sent_after(&|pool| _ = pool.insert(value(9))), 1);
    assert_eq!(sent_after(&|pool| pool.retain(|_, _| true)), 1000);
    assert_eq!(sent_after(&|pool| _ = pool.set_if_changed(ids[20], value(20))), 0);
    assert_eq!(sent_after(&|pool| _ = pool.set_if_changed(ids[20], value(21))), 1);
    // A drop may come at any moment, so it changes nothing that a list of the frame could show.
    assert_eq!(sent_after(&|pool| drop(pool.own(ids[20]))), 0);
    assert_eq!(sent_after(&Pool::remove_dropped), 1);
}

#[test]
fn a_pool_sends_again_only_what_the_gpu_may_have_missed() {
    let (gpu, new_gpu) = (Gpu::noop(), Gpu::noop());
    let (mut arena, mut pool) = (gpu.arena(), pool_of(100));
    let id = pool.ids().next().unwrap();
    type Mishap<'a> = &'a dyn Fn(&mut Arena, &Pool<UVec4>);
    let mishaps: [(Mishap<'_>, u64); 5] = [
        (&|_, pool| _ = values_sent(&mut gpu.arena(), pool), 1),
        (&|arena, pool| _ = arena.push_list(pool, pool.ids()).unwrap(), 1),
        (
            &|arena, pool| {
                arena.push_list(pool, pool.ids()).unwrap();
                arena.flush_into(&mut gpu.encoder()).unwrap();
            },
            1,
        ),
        (&|arena, _| arena.resend_all(), 100),
        (&|arena, _| arena.rebuild(&new_gpu.device, &new_gpu.queue).unwrap(), 100),
    ];
    values_sent(&mut arena, &pool);
    for (mishap, sent) in mishaps {
        arena.begin_frame();
        pool[id].x += 1;
        mishap(&mut arena, &pool);
        assert_eq!([values_sent(&mut arena, &pool), values_sent(&mut arena, &pool)], [sent, 0]);
    }
}

#[test]
fn a_refused_list_loses_no_change() {
    for access in BOTH {
        let (mut arena, mut pool) = (arena_with(&Gpu::noop(), access), pool_of(10));
        let ids: Vec<_> = pool.ids().collect();
        values_sent(&mut arena, &pool);
        arena.begin_frame();
        pool.remove(ids[7]);
        says(
            arena.push_list(&pool, &ids[5..]),
            &["position 2", "index 7", "removed", "`contains`"],
        );
        says(arena.push_list(&pool, pool_of(1).ids()), &["position 0", "another pool", "UVec4"]);
        pool[ids[0]].x = 1;
        arena.push_list(&pool, &ids[..2]).unwrap();
        assert_eq!(arena.flush().unwrap().changed_bytes, 32);
    }
}

#[test]
fn a_range_is_drawn_once_or_once_for_each_window_and_must_lie_in_the_list() {
    let gpu = Gpu::noop();
    for (access, counts) in [(Access::Storage, vec![2040]), (Access::Uniform, vec![14, 1024, 1002])]
    {
        let mut arena = arena_with(&gpu, access);
        let empty = arena.push_list(&Pool::new(), pool_of(0).ids()).unwrap();
        let list = arena.push_values((0..4000).map(value)).unwrap();
        assert_eq!(draws(&gpu, &arena, list, (1010, 3050)), Ok(counts));
        assert_eq!(draws(&gpu, &arena, list, (4000, 4000)), Ok(vec![]));
        assert_eq!(draws(&gpu, &arena, empty, (0, 0)), Ok(vec![]));
        says(draws(&gpu, &arena, list, (1, 4001)), &["holds 4000", "from 1 to 4001"]);
        says(draws(&gpu, &arena, list, (3, 2)), &["from 3 to 2"]);
        says(draws(&gpu, &arena, empty, (0, 1)), &["holds 0"]);
        says(draws(&gpu, &gpu.arena(), list, (0, 1)), &["the arena that made it"]);
        arena.begin_frame();
        says(draws(&gpu, &arena, list, (0, 1)), &["expired list", "4000", "push it again"]);

        let list = arena.push_values([value(1)]).unwrap();
        arena.rebuild(&gpu.device, &gpu.queue).unwrap();
        says(draws(&gpu, &arena, list, (0, 1)), &["expired list"]);
    }
}

#[test]
fn a_list_drawn_or_a_pool_bound_before_its_flush_stops_flush_into() {
    let (gpu, pool) = (Gpu::noop(), pool_of(3));
    let mut arena = gpu.arena();
    let list = arena.push_values([value(1)]).unwrap();
    let mut open = gpu.encoder();
    let canvas = crate::pixels::Canvas::new(&gpu.device, &gpu.queue);
    arena.draw_list(&mut canvas.pass(&mut open), 0, list, .., |_, _| ()).unwrap();
    says(arena.flush_into(&mut gpu.encoder()), &["a list", "before the pass"]);
    arena.flush().unwrap();

    let mut encoder = gpu.encoder();
    let mut bind = |arena: &Arena| {
        arena.bind_pool(&mut encoder.begin_compute_pass(&Default::default()), 0, &pool)
    };
    says(bind(&arena), &["pool of 3", "`push_pool`"]);
    arena.push_pool(&pool).unwrap();
    bind(&arena).unwrap();
    assert!(matches!(arena.flush_into(&mut gpu.encoder()), Err(Error::FlushIntoAfterBind { .. })));
    arena.flush().unwrap();

    // Both are flushed now, and do not hold up what comes later.
    draws(&gpu, &arena, list, (0, 1)).unwrap();
    bind(&arena).unwrap();
    arena.push_values([value(2)]).unwrap();
    assert_eq!(arena.flush_into(&mut gpu.encoder()).unwrap().changed_bytes, 16);
    arena.begin_frame();
    says(bind(&arena), &["`push_pool`"]);
}

#[test]
fn a_pool_or_a_list_that_is_too_large_is_refused_and_an_endless_one_too() {
    let limits = Limits {
        max_storage_buffer_binding_size: 1 << 17,
        max_buffer_size: 1 << 18,
        ..Limits::default()
    };
    let gpu = Gpu::noop_with(limits);
    let (mut arena, mut pool) = (gpu.arena(), pool_of(8192));
    let id = pool.ids().next().unwrap();
    assert_eq!(arena.push_values::<UVec4>(pool.values()).unwrap().len(), 8192);
    assert_eq!(values_sent(&mut arena, &pool), 8192);
    arena.begin_frame();
    pool.insert(value(0));
    says(arena.push_list(&pool, [id]), &["binding_size` 131072", "needs 131088", "several pools"]);

    let pool = pool_of(1);
    for (access, limit) in
        [(Access::Storage, "binding_size` 131072"), (Access::Uniform, "size` 262144")]
    {
        let mut arena = arena_with(&gpu, access);
        says(arena.push_list(&pool, pool.ids().cycle()), &[limit, "split the list"]);
        says(arena.push_values(std::iter::repeat(value(0))), &[limit, "split the list"]);
        assert_eq!(arena.flush().unwrap().commands, 0);
    }
}

#[test]
fn the_memory_of_a_dropped_pool_and_of_a_spike_comes_back() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let pool = pool_of(1 << 15);
    arena.push_values::<UVec4>(pool.values()).unwrap();
    arena.push_pool(&pool).unwrap();
    drop(pool);
    assert_eq!(arena.stats().list_bytes, 2 * (512 << 10) + (256 << 10));
    let mut bytes_after_a_small_frame = |_| {
        arena.flush().unwrap();
        gpu.wait();
        arena.begin_frame();
        arena.push_values([value(0)]).unwrap();
        (arena.stats().list_bytes, arena.stats().staging_bytes)
    };
    assert_eq!(bytes_after_a_small_frame(0).0, 512 << 10);
    assert_eq!((0..70).map(bytes_after_a_small_frame).last(), Some((64 << 10, 8 << 10)));
}

#[test]
fn a_steady_frame_of_lists_creates_no_buffer_or_bind_group() {
    let gpu = Gpu::noop();
    for access in BOTH {
        let (mut arena, mut pool) = (arena_with(&gpu, access), pool_of(6000));
        let mut creations_in_a_frame = |_| {
            let calls = logged(|| {
                arena.begin_frame();
                pool.values_mut().take(10).for_each(|it| it.x += 1);
                for len in [6000, 10, 3000] {
                    arena.push_list(&pool, pool.ids().take(len)).unwrap();
                    arena.push_values::<UVec4>(pool.values().take(len).filter(|_| true)).unwrap();
                }
                arena.flush().unwrap();
                gpu.wait();
            });
            calls.iter().filter(|(_, call)| call.starts_with("Device::create_b")).count()
        };
        assert!(creations_in_a_frame(0) > 0);
        assert_eq!((0..140).map(creations_in_a_frame).skip(5).sum::<usize>(), 0);
    }
}

#[test]
fn what_no_list_can_hold_is_refused_with_a_cure_that_works() {
    let mut arena = Gpu::noop().arena();
    let large = Pool::<[Mat4; 1025]>::new();
    let error = arena.push_list(&large, large.ids()).unwrap_err().to_string();
    assert!(error.contains("make the type smaller") && !error.contains("pool"), "{error}");

    struct Nothing;
    impl Uniform for Nothing {
        const EXTENT: Extent = Extent { size: 0, ..UVec4::EXTENT };
        fn pack(&self, _: &mut [u8]) {}
        fn layout() -> Layout {
            Layout::array(Rules::Std140, UVec4::layout(), 0)
        }
    }
    let layout = arena.list_layout::<Nothing>().unwrap();
    says(Declarations::new().list(&layout, 0, "none").wgsl(), &["0 bytes"]);

    let limits = Limits {
        max_storage_buffer_binding_size: 3 << 29,
        max_buffer_size: 3 << 29,
        ..Limits::default()
    };
    let mut pool = Pool::new();
    struct Large;
    impl Uniform for Large {
        const EXTENT: Extent = <[Mat4; 1024]>::EXTENT;
        fn pack(&self, _: &mut [u8]) {}
        fn layout() -> Layout {
            <[Mat4; 1024]>::layout()
        }
    }
    pool.extend(std::iter::repeat_with(|| Large).take((1 << 14) + 1));
    let refusal = Gpu::noop_with(limits).arena().push_pool(&pool);
    says(refusal, &["on any device", "at most 1073741824 bytes", "several pools"]);
}
