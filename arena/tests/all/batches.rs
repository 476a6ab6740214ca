//! Batches, and values that are shorter than their binding.

use glam::{Mat4, UVec4};
use uniform_arena::{Access, Error, Uniform};
use wgpu::Limits;

use crate::support::{Gpu, value};

#[test]
fn windows_are_dense_where_they_can_be_and_start_on_the_alignment() {
    fn plan<T: Uniform>(limits: &Limits, window_bytes: u32) -> (u32, u32) {
        let layout =
            Gpu::noop_with(limits.clone()).arena().batch_layout::<T>(window_bytes).unwrap();
        (layout.stride(), layout.window_len())
    }
    let (default, webgl2) = (&Limits::default(), &Limits::downlevel_webgl2_defaults());
    let fine = &Limits { min_uniform_buffer_offset_alignment: 32, ..Limits::default() };
    assert_eq!(plan::<[Mat4; 2]>(default, 16384), (128, 128));
    assert_eq!(plan::<[Mat4; 2]>(default, u32::MAX), (128, 512));
    assert_eq!(plan::<[Mat4; 2]>(webgl2, u32::MAX), (128, 128));
    // Sixteen elements of 48 or 272 bytes are the fewest that end on 256.
    assert_eq!(plan::<[UVec4; 3]>(default, 4096), (48, 80));
    assert_eq!(plan::<[UVec4; 17]>(default, 16384), (272, 48));
    assert_eq!(plan::<[UVec4; 17]>(default, 4096), (320, 12));
    assert_eq!(plan::<[UVec4; 17]>(fine, 4096), (272, 14));
}

#[test]
fn a_length_varies_within_the_capacity_and_new_elements_are_zero() {
    let mut arena = Gpu::noop().arena();
    let layout = arena.batch_layout::<UVec4>(256).unwrap();
    let batch = arena.insert_batch(&layout, 40).unwrap();
    assert_eq!(arena.windows(batch, Access::Uniform).unwrap().len(), 0);
    arena.write_batch(batch, [UVec4::MAX; 40]).unwrap();
    arena.resize_batch(batch, 1).unwrap();
    arena.resize_batch(batch, 33).unwrap();
    assert_eq!(arena.bytes(batch).unwrap(), [&[0xff; 16][..], &[0; 512]].concat());

    let cover = |access| {
        let windows = arena.windows(batch, access).unwrap();
        windows.map(|window| (window.elements(), window.instances())).collect::<Vec<_>>()
    };
    assert_eq!(cover(Access::Uniform), [(0..16, 0..16), (16..32, 0..16), (32..33, 0..1)]);
    assert_eq!(cover(Access::Storage), [(0..33, 0..33)]);
}

#[test]
fn a_changed_element_is_sent_alone() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let layout = arena.batch_layout::<UVec4>(4096).unwrap();
    let batch = arena.insert_batch(&layout, 1000).unwrap();
    arena.write_batch(batch, (0..1000).map(value)).unwrap();
    arena.flush().unwrap();
    arena.set_element(batch, 700, &UVec4::MAX).unwrap();
    assert_eq!(arena.flush().unwrap().uploaded_bytes, 16);
    assert_eq!(gpu.read(arena.buffer())[700 * 16..][..18], [&[0xff; 16][..], &[189, 2]].concat());
}

#[test]
fn only_a_window_with_unflushed_elements_stops_flush_into() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let layout = arena.batch_layout::<UVec4>(256).unwrap();
    let batch = arena.insert_batch(&layout, 32).unwrap();
    arena.resize_batch(batch, 32).unwrap();
    arena.flush().unwrap();
    let windows: Vec<_> = arena.windows(batch, Access::Uniform).unwrap().collect();
    let mut encoder = gpu.encoder();
    let accepted = [windows[0], windows[1]].map(|window| {
        arena.set_element(batch, 20, &value(1)).unwrap();
        arena.bind(&mut encoder.begin_compute_pass(&Default::default()), 0, window).unwrap();
        arena.flush_into(&mut encoder).is_ok()
    });
    assert_eq!(accepted, [true, false]);
}

#[test]
fn a_window_dies_with_its_batch() {
    let mut arena = Gpu::noop().arena();
    let layout = arena.batch_layout::<UVec4>(256).unwrap();
    let batches = [arena.insert_batch(&layout, 1).unwrap(), arena.push_batch(&layout, 1).unwrap()];
    let [lasting, pushed] =
        batches.map(|batch| arena.windows(batch, Access::Storage).unwrap().next().unwrap());
    arena.remove(batches[0]).unwrap();
    arena.begin_frame();
    assert!(matches!(arena.fixed_binding(lasting), Err(Error::Stale { .. })));
    assert!(matches!(arena.fixed_binding(pushed), Err(Error::Expired { .. })));
}

#[test]
fn a_prefix_takes_the_room_it_needs_and_binds_whole_even_in_the_last_slot() {
    let gpu = Gpu::noop();
    let mut arena = gpu.small_arena(1);
    let skins = [(); 20].map(|()| arena.insert_prefix::<_, 256>(&[Mat4::IDENTITY; 30]).unwrap());
    assert_eq!(arena.offset(skins[19]), Ok(19 * 2048));
    arena.shrink_to_fit().unwrap();
    assert_eq!(arena.buffer().size(), 19 * 2048 + 256 * 64);

    let mut encoder = gpu.encoder();
    arena.bind(&mut encoder.begin_compute_pass(&Default::default()), 0, skins[19]).unwrap();
    arena.flush().unwrap();
    gpu.submit(encoder);
}
