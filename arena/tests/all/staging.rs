//! The shortcuts that uploads take through staging memory, which only large frames reach.

use glam::{Mat4, UVec4};
use uniform_arena::{Arena, Batch, Route};

use crate::support::{Driver, Gpu, grow, value};

/// Past the 256 KiB from which `write_batch` writes to staging memory at once.
const LEN: u32 = 20_000;

fn rewrite(arena: &mut Arena, batch: Batch<UVec4>, first: u32) -> Vec<UVec4> {
    let values: Vec<_> = (first..first + LEN).map(value).collect();
    arena.write_batch(batch, &values).unwrap();
    values
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_large_rewrite_arrives_whatever_happens_before_the_flush() {
    type Between = fn(&Gpu, &mut Arena, Batch<UVec4>, &mut Vec<UVec4>);
    let cases: [(&str, Between); 9] = [
        ("nothing", |_, _, _, _| {}),
        ("an element is set", |_, arena, batch, expected| {
            expected[7] = UVec4::MAX;
            arena.set_element(batch, 7, &UVec4::MAX).unwrap();
        }),
        ("another rewrite", |_, arena, batch, expected| *expected = rewrite(arena, batch, 9)),
        ("a short rewrite", |_, arena, batch, expected| {
            *expected = vec![UVec4::MAX; 3];
            arena.write_batch(batch, &*expected).unwrap();
        }),
        ("growth", |_, arena, _, _| grow(arena)),
        ("a new frame", |_, arena, _, _| arena.begin_frame()),
        ("shrinking", |_, arena, _, _| arena.shrink_to_fit().unwrap()),
        ("a rebuild", |gpu, arena, _, _| arena.rebuild(&gpu.device, &gpu.queue).unwrap()),
        ("a dropped encoder", |gpu, arena, _, _| _ = arena.flush_into(&mut gpu.encoder()).unwrap()),
    ];
    for gpu in Driver::ALL.map(Driver::open) {
        for (name, between) in cases {
            let mut arena = gpu.arena();
            let layout = arena.batch_layout(4096).unwrap();
            let batch = arena.insert_batch(&layout, LEN as usize).unwrap();
            let mut expected = rewrite(&mut arena, batch, 1);
            between(&gpu, &mut arena, batch, &mut expected);
            arena.flush().unwrap();

            let expected: Vec<_> = expected.iter().map(UVec4::to_array).collect();
            let found = &gpu.read(arena.buffer())[arena.offset(batch).unwrap() as usize..];
            assert!(found.starts_with(bytemuck::cast_slice(&expected)), "{name}");
        }
    }
}

#[test]
fn a_removed_batch_does_not_overwrite_the_value_that_takes_its_place() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let layout = arena.batch_layout(4096).unwrap();
    let batch = arena.insert_batch(&layout, LEN as usize).unwrap();
    rewrite(&mut arena, batch, 1);
    arena.remove(batch).unwrap();
    arena.begin_frame();
    let heir = arena.insert(&UVec4::MAX).unwrap();
    assert_eq!(arena.flush().unwrap().changed_bytes, 16);
    assert_eq!(gpu.shown(&arena, heir), UVec4::MAX);
}

#[test]
fn a_rewrite_and_other_changes_are_reported_together() {
    let mut arena = Gpu::noop().arena();
    let layout = arena.batch_layout(4096).unwrap();
    let batch = arena.insert_batch(&layout, LEN as usize).unwrap();
    rewrite(&mut arena, batch, 1);
    arena.insert(&UVec4::MAX).unwrap();
    let report = arena.flush().unwrap();
    let bytes = u64::from(LEN + 1) * 16;
    assert_eq!((report.route, report.commands), (Route::MergedCopies, 2));
    assert_eq!((report.changed_bytes, report.uploaded_bytes), (bytes, bytes));
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn padding_is_zero_when_one_chunk_serves_values_of_different_sizes_in_turn() {
    for gpu in Driver::ALL.map(Driver::open) {
        let mut arena = gpu.arena();
        let (wide, narrow) = ([Mat4::NAN; 3], UVec4::MAX);
        let wides: Vec<_> = (0..100).map(|_| arena.insert(&wide).unwrap()).collect();
        let narrows: Vec<_> = (0..100).map(|_| arena.insert(&narrow).unwrap()).collect();
        arena.force_route(Some(Route::OneCopy));
        for turn in 0..8 {
            arena.begin_frame();
            // Twice in a row, so that the second finds the zeros of the first.
            if turn / 2 % 2 == 0 {
                wides.iter().for_each(|&handle| arena.set(handle, &wide).unwrap());
            } else {
                narrows.iter().for_each(|&handle| arena.set(handle, &narrow).unwrap());
            }
            arena.flush().unwrap();
            let bytes = gpu.read(arena.buffer());
            for &handle in &narrows {
                let slot = &bytes[arena.offset(handle).unwrap() as usize..][..256];
                assert_eq!(slot, [&[0xff; 16][..], &[0; 240]].concat(), "turn {turn}");
            }
        }
    }
}
