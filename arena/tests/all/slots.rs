//! What is promised of slots and handles.

use std::collections::HashSet;
use std::hash::Hash;
use std::rc::Rc;

use glam::{Mat4, UVec4, Vec3};
use uniform_arena::diagnostics::SlotState;
use uniform_arena::{Arena, Batch, Error, Handle, Route};
use wgpu::Limits;

use crate::support::{Gpu, grow, value};

#[test]
fn types_share_one_buffer_in_slots_of_the_devices_alignment() {
    for (alignment, expected) in [(32, [0, 32, 96, 384]), (256, [0, 256, 512, 1024])] {
        let limits = Limits { min_uniform_buffer_offset_alignment: alignment, ..Limits::default() };
        let mut arena = Gpu::noop_with(limits).arena();
        let scalar = arena.insert(&1.0f32).unwrap();
        let matrix = arena.insert(&Mat4::IDENTITY).unwrap();
        let array = arena.insert(&[UVec4::ONE; 17]).unwrap();
        let pushed = arena.push(&Vec3::ONE).unwrap();
        let offsets =
            [arena.offset(scalar), arena.offset(matrix), arena.offset(array), arena.offset(pushed)];
        assert_eq!(offsets.map(Result::unwrap), expected);
    }
}

#[test]
fn an_offset_outlasts_churn_growth_and_shrinking() {
    let gpu = Gpu::noop();
    let mut arena = gpu.small_arena(4);
    let early: Vec<_> = (0..3).map(|n| arena.insert(&value(n)).unwrap()).collect();
    let kept = arena.insert(&value(7)).unwrap();
    let offset = arena.offset(kept).unwrap();
    arena.reserve::<Mat4>(100).unwrap();
    early.into_iter().for_each(|handle| arena.remove(handle).unwrap());
    arena.begin_frame();
    arena.shrink_to_fit().unwrap();
    arena.flush().unwrap();
    assert_eq!((arena.offset(kept), arena.epoch()), (Ok(offset), 2));
    assert_eq!(gpu.shown(&arena, kept), value(7));
}

/// The error of every call that takes a handle. They must all agree.
fn refusal(gpu: &Gpu, arena: &mut Arena, handle: Handle<UVec4>) -> Error {
    assert!(!arena.contains(handle));
    let mut encoder = gpu.encoder();
    let mut pass = encoder.begin_compute_pass(&Default::default());
    let error = arena.offset(handle).unwrap_err();
    assert_eq!(arena.writer().set(handle, &value(9)), Err(error.clone()));
    let others = [
        arena.set(handle, &value(9)),
        arena.set_if_changed(handle, &value(9)).map(drop),
        arena.bytes(handle).map(drop),
        arena.bind(&mut pass, 0, handle),
        arena.set_bind_group(&mut pass, 0, &gpu.own_group(arena), [(0, &handle)]),
        arena.fixed_binding(handle).map(drop),
        arena.remove(handle),
    ];
    assert!(others.iter().all(|other| *other == Err(error.clone())), "{others:?}");
    error
}

#[test]
fn a_removed_handle_stays_dead_however_often_its_slot_is_reused() {
    let gpu = Gpu::noop();
    let mut arena = gpu.fixed_arena(1);
    let removed = arena.insert(&value(0)).unwrap();
    arena.remove(removed).unwrap();
    // Past the point where a generation of 16 bits would wrap.
    for n in 0..70_000 {
        arena.begin_frame();
        let heir = arena.insert(&value(n)).unwrap();
        assert!(!arena.contains(removed));
        arena.remove(heir).unwrap();
    }
    assert!(matches!(refusal(&gpu, &mut arena, removed), Error::Stale { .. }));
}

#[test]
fn a_pushed_handle_expires_with_its_frame() {
    let gpu = Gpu::noop();
    let mut arena = gpu.fixed_arena(1);
    let expired = arena.push(&value(1)).unwrap();
    arena.begin_frame();
    let heir = arena.push(&value(2)).unwrap();
    assert!(matches!(refusal(&gpu, &mut arena, expired), Error::Expired { .. }));
    arena.flush().unwrap();
    assert_eq!(gpu.shown(&arena, heir), value(2));
}

#[test]
fn a_twin_arenas_handle_is_foreign() {
    let gpu = Gpu::noop();
    let (mut ours, mut theirs) = (gpu.arena(), gpu.arena());
    ours.insert(&value(1)).unwrap();
    let foreign = theirs.insert(&value(1)).unwrap();
    assert!(matches!(refusal(&gpu, &mut ours, foreign), Error::Foreign { .. }));
}

#[test]
fn clear_kills_every_handle() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let (inserted, pushed) = (arena.insert(&value(1)).unwrap(), arena.push(&value(2)).unwrap());
    arena.clear();
    assert!(arena.is_empty());
    arena.push(&value(3)).unwrap();
    assert_eq!((arena.stats().live_bytes, arena.stats().removed_bytes), (16, 512));
    assert!(matches!(refusal(&gpu, &mut arena, inserted), Error::Stale { .. }));
    assert!(matches!(refusal(&gpu, &mut arena, pushed), Error::Expired { .. }));
}

#[test]
fn a_removed_value_is_readable_until_the_next_frame() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let removed = arena.insert(&value(1)).unwrap();
    let offset = arena.offset(removed).unwrap();
    let mut encoder = gpu.encoder();
    let drawn = gpu.draw(&mut encoder, &arena, removed);
    arena.remove(removed).unwrap();
    arena.insert(&value(2)).unwrap();
    arena.flush().unwrap();
    gpu.submit(encoder);

    arena.begin_frame();
    let heir = arena.insert(&value(3)).unwrap();
    arena.flush().unwrap();
    assert_eq!(arena.offset(heir), Ok(offset));
    assert_eq!(drawn.value(), value(1));
}

#[test]
fn freed_room_serves_other_sizes_and_pushes() {
    let mut arena = Gpu::noop().fixed_arena(64);
    let small: Vec<_> = (0..64).map(|n| arena.insert(&value(n)).unwrap()).collect();
    small[30..34].iter().for_each(|&handle| arena.remove(handle).unwrap());
    arena.begin_frame();
    let large = arena.push(&[Mat4::IDENTITY; 16]).unwrap();
    assert_eq!(arena.offset(large), Ok(30 * 256));
    arena.begin_frame();
    assert!((0..4).all(|n| arena.insert(&value(n)).is_ok()));
}

#[test]
fn pushes_are_consecutive_and_take_the_same_room_every_frame() {
    let mut arena = Gpu::noop().arena();
    for _ in 0..3 {
        arena.begin_frame();
        for n in 0..200 {
            let pushed = arena.push(&value(n)).unwrap();
            assert_eq!(arena.offset(pushed), Ok(n * 256));
        }
    }
}

#[test]
fn padding_is_zero_where_a_larger_value_lay() {
    let gpu = Gpu::noop();
    for route in [Route::OneCopy, Route::MergedCopies] {
        let mut arena = gpu.fixed_arena(2);
        arena.force_route(Some(route));
        arena.push(&[UVec4::MAX; 32]).unwrap();
        arena.flush().unwrap();
        gpu.wait();
        arena.begin_frame();
        arena.insert(&u32::MAX).unwrap();
        arena.insert(&u32::MAX).unwrap();
        arena.flush().unwrap();
        let slot = [&[0xff; 4][..], &[0; 252]].concat();
        assert_eq!(gpu.read(arena.buffer()), slot.repeat(2));
    }
}

#[test]
fn padding_is_zero_even_if_the_upload_that_zeroed_it_was_dropped() {
    let gpu = Gpu::noop();
    let mut arena = gpu.fixed_arena(1);
    arena.push(&[UVec4::MAX; 16]).unwrap();
    arena.flush().unwrap();
    arena.begin_frame();
    arena.insert(&UVec4::MAX).unwrap();
    arena.flush_into(&mut gpu.encoder()).unwrap();
    arena.flush().unwrap();
    assert_eq!(gpu.read(arena.buffer()), [&[0xff; 16][..], &[0; 240]].concat());
}

#[test]
fn padding_is_zero_in_the_rest_of_a_reused_row() {
    let mut arena = Gpu::noop().fixed_arena(1);
    arena.push(&UVec4::MAX).unwrap();
    arena.begin_frame();
    let scalar = arena.push(&u32::MAX).unwrap();
    assert_eq!(arena.bytes(scalar).unwrap(), [&[0xff; 4][..], &[0; 12]].concat());
}

#[test]
fn a_failed_call_changes_nothing() {
    let gpu = Gpu::noop();
    let mut arena = gpu.build(Arena::builder().capacity(1024).ceiling(4096));
    let layout = arena.batch_layout::<UVec4>(256).unwrap();
    let batch = arena.insert_batch(&layout, 2).unwrap();
    arena.write_batch(batch, [value(1)]).unwrap();
    let short = arena.insert_prefix::<_, 4>(&[value(2)]).unwrap();
    arena.flush().unwrap();
    let state = |arena: &Arena| {
        let bytes = [arena.bytes(batch).unwrap(), arena.bytes(short).unwrap()].concat();
        (arena.len(), arena.epoch(), arena.slot_map(), bytes)
    };
    let before = state(&arena);

    assert!(arena.insert(&[Mat4::IDENTITY; 60]).is_err());
    assert!(arena.reserve::<Mat4>(15).is_err());
    assert!(arena.insert_batch(&layout, 250).is_err());
    assert!(arena.insert_prefix::<_, 250>(&[value(3)]).is_err());
    assert!(arena.push_chunks::<Mat4>(15, 1).is_err());
    assert!(arena.write_batch(batch, [value(3); 3]).is_err());
    assert!(arena.set_element(batch, 1, &value(3)).is_err());
    assert!(arena.resize_batch(batch, 3).is_err());
    assert!(arena.set_prefix(short, &[value(3); 2]).is_err());
    assert!(arena.set(short, &[value(3); 4]).is_err());

    assert_eq!(state(&arena), before);
    assert_eq!(arena.flush().unwrap().route, Route::Clean);
}

#[test]
fn a_write_that_changes_nothing_leaves_the_slot_clean() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let handle = arena.insert(&value(1)).unwrap();
    arena.flush().unwrap();
    assert_eq!(arena.set_if_changed(handle, &value(1)), Ok(false));
    assert_eq!(arena.flush().unwrap().route, Route::Clean);
    assert_eq!(arena.set_if_changed(handle, &value(2)), Ok(true));
    assert_eq!(arena.flush().unwrap().changed_bytes, 16);
    assert_eq!(gpu.shown(&arena, handle), value(2));
}

#[test]
fn the_slot_map_covers_the_buffer() {
    let mut arena = Gpu::noop().small_arena(8);
    let [_, dirty, removed] = [1, 2, 3].map(|n| arena.insert(&value(n)).unwrap());
    arena.flush().unwrap();
    arena.set(dirty, &value(4)).unwrap();
    arena.remove(removed).unwrap();
    arena.push(&value(5)).unwrap();
    let expected = [
        (0..256, SlotState::Live),
        (256..512, SlotState::Dirty),
        (512..768, SlotState::Removed),
        (768..1024, SlotState::Pushed),
        (1024..2048, SlotState::Free),
    ];
    assert_eq!(arena.slot_map(), expected);
}

#[test]
fn handles_are_plain_data_whatever_they_name() {
    fn plain<T: Copy + Eq + Hash + Send + Sync>() {}
    plain::<Handle<Rc<f32>>>();
    plain::<Batch<Rc<f32>>>();

    let mut arena = Gpu::noop().small_arena(1);
    let first = arena.insert(&value(1)).unwrap();
    arena.remove(first).unwrap();
    arena.begin_frame();
    let heir = arena.insert(&value(1)).unwrap();
    grow(&mut arena);
    assert_eq!(HashSet::from([first, heir, heir]).len(), 2);
}
