//! What is promised when the buffer is replaced: by growth or by shrinking.

use glam::Mat4;
use uniform_arena::{Arena, Cached, Error};
use wgpu::Limits;

use crate::support::{Gpu, grow, value};

#[test]
fn a_new_buffer_holds_what_was_flushed_even_into_an_unsubmitted_encoder() {
    let gpu = Gpu::noop();
    let mut arena = gpu.small_arena(2);
    let old = arena.insert(&value(1)).unwrap();
    arena.flush().unwrap();
    let recent = arena.insert(&value(2)).unwrap();
    let mut encoder = gpu.encoder();
    arena.flush_into(&mut encoder).unwrap();
    grow(&mut arena);
    let draws = [old, recent].map(|handle| gpu.draw(&mut encoder, &arena, handle));
    gpu.submit(encoder);
    assert_eq!(draws.map(|drawn| drawn.value()), [1, 2].map(value));
}

#[test]
fn a_replaced_buffer_gets_every_flush_until_the_next_frame_and_is_then_destroyed() {
    let gpu = Gpu::noop();
    let mut arena = gpu.small_arena(1);
    let handle = arena.insert(&value(1)).unwrap();
    let replaced = arena.buffer().clone();
    let first_word = || gpu.read(&replaced)[0];
    grow(&mut arena);
    grow(&mut arena);
    for n in [2, 3] {
        arena.set(handle, &value(n.into())).unwrap();
        arena.flush().unwrap();
        assert_eq!(first_word(), n);
    }

    arena.begin_frame();
    arena.set(handle, &value(4)).unwrap();
    arena.flush().unwrap();
    assert_eq!(gpu.shown(&arena, handle), value(4));
    let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
    let mut encoder = gpu.encoder();
    encoder.clear_buffer(&replaced, 0, None);
    gpu.submit(encoder);
    let error = pollster::block_on(scope.pop()).unwrap().to_string();
    assert!(error.contains("destroyed") && error.contains("`Cached`"), "{error}");
}

#[test]
fn filling_an_arena_copies_a_linear_amount() {
    let mut arena = Gpu::noop().small_arena(1);
    let (mut epoch, mut all_buffers) = (0, 0);
    for n in 0..5000 {
        arena.insert(&value(n)).unwrap();
        if arena.epoch() != epoch {
            epoch = arena.epoch();
            all_buffers += arena.stats().capacity;
        }
    }
    assert!(all_buffers <= 5 * 5000 * 256, "{all_buffers}");
    // No draw can refer to the buffers in between, so the flush does not write to them.
    assert_eq!(arena.flush().unwrap().commands, 1);
}

#[test]
fn the_epoch_and_a_cache_change_exactly_when_the_buffer_does() {
    let (gpu, new_gpu) = (Gpu::noop(), Gpu::noop());
    let mut arena = gpu.small_arena(2);
    let mut cached = Cached::new();
    let mut replaces = |change: &dyn Fn(&mut Arena)| {
        cached.get(&arena, |_| Ok::<_, Error>(())).unwrap();
        let (buffer, epoch) = (arena.buffer().clone(), arena.epoch());
        change(&mut arena);
        let mut built = false;
        let build = |_: &Arena| {
            built = true;
            Ok::<_, Error>(())
        };
        cached.get(&arena, build).unwrap();
        assert_eq!([arena.epoch() != epoch, built], [*arena.buffer() != buffer; 2]);
        built
    };
    assert!(!replaces(&|arena| assert!(arena.insert(&value(1)).is_ok())));
    assert!(!replaces(&|arena| assert!(arena.flush().is_ok())));
    assert!(!replaces(&|arena| arena.reserve::<Mat4>(1).unwrap()));
    assert!(replaces(&|arena| arena.reserve::<Mat4>(100).unwrap()));
    assert!(!replaces(&Arena::begin_frame));
    assert!(replaces(&|arena| arena.shrink_to_fit().unwrap()));
    assert!(!replaces(&|arena| arena.shrink_to_fit().unwrap()));
    assert!(replaces(&grow));
    assert!(replaces(&|arena| arena.rebuild(&new_gpu.device, &new_gpu.queue).unwrap()));
}

#[test]
fn a_cache_tells_arenas_apart_and_retries_a_failed_build() {
    let gpu = Gpu::noop();
    let (first, second) = (gpu.arena(), gpu.arena());
    let mut cached = Cached::new();
    assert_eq!(cached.get(&first, |_| Ok::<_, ()>(1)), Ok(&1));
    assert_eq!(cached.get(&second, |_| Err(())), Err(()));
    assert_eq!(cached.get(&second, |_| Ok::<_, ()>(2)), Ok(&2));
}

#[test]
fn a_capacity_equal_to_the_ceiling_keeps_one_buffer_for_good() {
    let mut arena = Gpu::noop().fixed_arena(1000);
    arena.shrink_to_fit().unwrap();
    assert_eq!((0..2000).map_while(|n| arena.insert(&value(n)).ok()).count(), 1000);
    assert_eq!(arena.epoch(), 0);
}

#[test]
fn growth_uses_all_the_room_under_a_ceiling_or_the_devices_limit() {
    let limited = Gpu::noop_with(Limits { max_buffer_size: 300 * 256 + 100, ..Limits::default() });
    let capped = Gpu::noop().build(Arena::builder().ceiling(300 * 256 + 100));
    for mut arena in [limited.arena(), capped] {
        assert_eq!((0..2000).map_while(|n| arena.insert(&value(n)).ok()).count(), 300);
        assert_eq!(arena.flush().unwrap().changed_bytes, 300 * 16);
    }
}

#[test]
fn a_binding_that_reaches_past_the_buffer_grows_it_as_far_as_the_ceiling() {
    let gpu = Gpu::noop();
    let mut arena = gpu.build(Arena::builder().capacity(2048).ceiling(4096 + 256));
    let handles: Vec<_> = (0..8).map(|n| arena.insert(&value(n)).unwrap()).collect();
    arena.remove(handles[1]).unwrap();
    arena.begin_frame();
    // Only the freed slot is far enough from the ceiling for a binding of 4 KiB.
    let short = arena.insert_prefix::<_, 256>(&[value(1)]).unwrap();
    assert_eq!((arena.offset(short), arena.buffer().size()), (Ok(256), 4096 + 256));
}
