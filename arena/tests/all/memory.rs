//! Memory is accounted for, stays bounded, and comes back.

use glam::{Mat4, UVec4};
use uniform_arena::{Access, Arena, Handle, Route};

use crate::support::{Driver, Gpu, logged, value};

fn filled(gpu: &Gpu, count: u32) -> (Arena, Vec<Handle<UVec4>>) {
    let mut arena = gpu.arena();
    let handles = (0..count).map(|n| arena.insert(&value(n)).unwrap()).collect();
    (arena, handles)
}

#[test]
fn stats_account_for_every_byte() {
    let mut arena = Gpu::noop().small_arena(16);
    let layout = arena.batch_layout::<Mat4>(1024).unwrap();
    let batch = arena.insert_batch(&layout, 10).unwrap();
    arena.resize_batch(batch, 3).unwrap();
    arena.insert(&Mat4::IDENTITY).unwrap();
    arena.push(&1.0f32).unwrap();
    let removed = arena.insert(&[Mat4::IDENTITY; 5]).unwrap();
    arena.remove(removed).unwrap();

    let stats = arena.stats();
    assert_eq!((stats.capacity, stats.live_bytes), (4096, 3 * 64 + 64 + 16));
    assert_eq!(stats.padding_bytes, (768 - 3 * 64) + (256 - 64) + (256 - 16));
    assert_eq!((stats.removed_bytes, stats.free_bytes), (512, 4096 - 768 - 256 - 256 - 512));
    assert_eq!(stats.staging_bytes, 0);
    let sent = arena.flush().unwrap().uploaded_bytes;
    assert!(arena.stats().staging_bytes >= sent);
}

#[test]
fn the_shadow_holds_no_padding() {
    let shadow_bytes = filled(&Gpu::noop(), 4000).0.stats().shadow_bytes;
    assert!((4000 * 16..4000 * 20).contains(&shadow_bytes), "{shadow_bytes}");
}

#[test]
fn shrink_to_fit_releases_the_free_tail() {
    let gpu = Gpu::noop();
    let (mut arena, handles) = filled(&gpu, 4000);
    arena.flush().unwrap();
    gpu.wait();
    handles[300..].iter().for_each(|&handle| arena.remove(handle).unwrap());
    arena.begin_frame();
    arena.shrink_to_fit().unwrap();
    let stats = arena.stats();
    assert_eq!((stats.capacity, stats.staging_bytes), (300 * 256, 0));
    assert!(stats.shadow_bytes < 400 * 16, "{stats:?}");
    assert_eq!(gpu.shown(&arena, handles[299]), value(299));
    // Their blocks are forgotten too, and then made again.
    assert!(!handles[300..].iter().any(|handle| arena.contains(handle)));
    (0..4000).for_each(|n| _ = arena.insert(&value(n)).unwrap());
    assert!(!handles[300..].iter().any(|handle| arena.contains(handle)));
}

#[test]
fn shrink_to_fit_releases_the_shadow_of_slots_whose_values_are_gone() {
    fn wave<const ROWS: usize>(arena: &mut Arena) -> Vec<Handle<[UVec4; ROWS]>> {
        let all: Vec<_> = (0..6400).map(|n| arena.insert(&[value(n); ROWS]).unwrap()).collect();
        let mut kept = Vec::new();
        for (index, handle) in all.into_iter().enumerate() {
            if index % 64 == 5 { kept.push(handle) } else { arena.remove(handle).unwrap() }
        }
        arena.begin_frame();
        kept
    }
    let mut arena = Gpu::noop().arena();
    let first = wave::<13>(&mut arena);
    let _ = (wave::<14>(&mut arena), wave::<15>(&mut arena), wave::<16>(&mut arena));
    arena.shrink_to_fit().unwrap();
    let stats = arena.stats();
    assert!(stats.shadow_bytes <= 2 * stats.live_bytes, "{stats:?}");
    assert_eq!(arena.bytes(first[1]).unwrap(), bytemuck::bytes_of(&[value(69).to_array(); 13]));
}

#[test]
fn shrink_to_fit_releases_an_upload_that_has_only_just_finished() {
    let gpu = Gpu::noop();
    let (mut arena, handles) = filled(&gpu, 100);
    arena.flush().unwrap();
    gpu.wait();
    arena.writer().set(handles[0], &value(7)).unwrap();
    arena.shrink_to_fit().unwrap();
    assert_eq!(arena.stats().staging_bytes, 0);
    arena.flush().unwrap();
    assert_eq!(gpu.shown(&arena, handles[0]), value(7));
}

#[test]
fn the_memory_of_writers_is_counted_and_falls_after_a_spike() {
    let gpu = Gpu::noop();
    for later_sets in [0, 1] {
        let (mut arena, handles) = filled(&gpu, 1);
        let mut staging_after_frame = |sets| {
            arena.begin_frame();
            if sets > 0 {
                let mut writer = arena.writer();
                (0..sets).for_each(|n| writer.set(handles[0], &value(n)).unwrap());
            }
            arena.flush().unwrap();
            gpu.wait();
            arena.stats().staging_bytes
        };
        assert!(staging_after_frame(8000) >= 8000 * 16);
        let settled = (1..100).map(|_| staging_after_frame(later_sets)).last().unwrap();
        assert!(settled <= 16 << 10, "{settled}");
    }
}

fn staging_falls_after_a_spike_on(gpu: &Gpu, route: Route) {
    let (mut arena, handles) = filled(gpu, 8000);
    arena.force_route(Some(route));
    let mut staging_after_frame = |n| {
        arena.begin_frame();
        arena.set(handles[0], &value(n)).unwrap();
        assert_eq!(arena.flush().unwrap().route, route);
        gpu.wait();
        arena.stats().staging_bytes
    };
    assert!(staging_after_frame(0) >= 8000 * 16);
    let settled = (1..100).map(staging_after_frame).last().unwrap();
    assert!(settled <= 16 << 10, "{settled}");
}

#[test]
fn staging_falls_by_itself_after_a_spike() {
    staging_falls_after_a_spike_on(&Gpu::noop(), Route::OneCopy);
}

/// A hidden window: the caller never submits or polls. wgpu holds memory until it sees a submit,
/// so the buffers that it creates are counted too.
fn flushing_with_no_submit_is_bounded_on(gpu: &Gpu) {
    for own_encoder in [false, true] {
        let (mut arena, handles) = filled(gpu, 64);
        let mut most = 0;
        let calls = logged(|| {
            for n in 0..500 {
                arena.begin_frame();
                handles.iter().for_each(|&handle| arena.set(handle, &value(n)).unwrap());
                let flushed =
                    if own_encoder { arena.flush_into(&mut gpu.encoder()) } else { arena.flush() };
                flushed.unwrap();
                most = most.max(arena.stats().staging_bytes);
            }
        });
        // A slow GPU may be some frames behind, but not by a share of the whole run.
        assert!(most <= 50 * 64 * 256, "{most}");
        assert!(!calls.iter().any(|(_, call)| call.contains("Queue::write_buffer")));
    }
}

#[test]
fn flushing_with_no_submit_is_bounded() {
    flushing_with_no_submit_is_bounded_on(&Gpu::noop());
}

fn a_steady_frame_creates_nothing_on(gpu: &Gpu, route: Route) {
    let (mut arena, mut handles) = filled(gpu, 200);
    arena.force_route(Some(route));
    let layout = arena.batch_layout::<Mat4>(4096).unwrap();
    let mut creations_in_frame = |n: u32| {
        let calls = logged(|| {
            arena.begin_frame();
            let heir = arena.insert(&value(n)).unwrap();
            // Far from the pushes, so that every frame merges the same copies and sends as much.
            arena.remove(std::mem::replace(&mut handles[n as usize % 8], heir)).unwrap();
            let pushed = arena.push(&Mat4::IDENTITY).unwrap();
            let batch = arena.push_batch(&layout, 100).unwrap();
            arena.resize_batch(batch, 100).unwrap();
            let mut encoder = gpu.encoder();
            arena.flush_into(&mut encoder).unwrap();
            let mut pass = encoder.begin_compute_pass(&Default::default());
            arena.bind(&mut pass, 0, pushed).unwrap();
            for access in [Access::Uniform, Access::Storage] {
                let mut windows = arena.windows(batch, access).unwrap();
                windows.try_for_each(|window| arena.bind(&mut pass, 0, window)).unwrap();
            }
            drop(pass);
            gpu.submit(encoder);
            gpu.wait();
        });
        let count = |name| calls.iter().filter(|(_, call)| call.starts_with(name)).count();
        [count("Device::create_buffer"), count("Device::create_bind_group")]
    };
    assert!(!creations_in_frame(0).contains(&0));
    (1..10).for_each(|n| _ = creations_in_frame(n));
    (10..150).for_each(|n| assert_eq!(creations_in_frame(n), [0, 0], "frame {n}"));
}

#[test]
fn a_steady_frame_creates_no_buffer_or_bind_group() {
    a_steady_frame_creates_nothing_on(&Gpu::noop(), Route::MergedCopies);
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn the_same_holds_on_real_drivers_and_for_the_scatter() {
    for (driver, route) in [(Driver::Vulkan, Route::Scatter), (Driver::Gl, Route::OneCopy)] {
        let gpu = driver.open();
        staging_falls_after_a_spike_on(&gpu, route);
        flushing_with_no_submit_is_bounded_on(&gpu);
        a_steady_frame_creates_nothing_on(&gpu, route);
    }
}
