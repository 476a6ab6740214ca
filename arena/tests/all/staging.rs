//! Staging memory is reused, and what it held before never shows.

use glam::{Mat4, UVec4};
use uniform_arena::Route;

use crate::support::Driver;

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn padding_is_zero_when_one_chunk_serves_values_of_different_sizes_in_turn() {
    for gpu in Driver::ALL.map(Driver::open) {
        let mut arena = gpu.arena();
        let (wide, narrow) = ([Mat4::NAN; 3], UVec4::MAX);
        let wides: Vec<_> = (0..100).map(|_| arena.insert(&wide).unwrap()).collect();
        let narrows: Vec<_> = (0..100).map(|_| arena.insert(&narrow).unwrap()).collect();
        arena.force_route(Some(Route::OneCopy));
        for turn in 0..4 {
            arena.begin_frame();
            if turn % 2 == 0 {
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
