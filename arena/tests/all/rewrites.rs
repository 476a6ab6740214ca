//! Frames that rewrite thousands of values beside a few that last, with the default costs.

use glam::{Mat4, UVec4};
use uniform_arena::{Arena, Handle};

use crate::support::{Driver, Gpu, value};

/// 128 bytes.
type Object = [UVec4; 8];

fn object(number: usize, frame: u32) -> Object {
    [value(number as u32 + (frame << 20)); 8]
}

fn insert_objects(arena: &mut Arena, count: usize) -> Vec<Handle<Object>> {
    (0..count).map(|number| arena.insert(&object(number, 0)).unwrap()).collect()
}

#[track_caller]
fn expect(gpu: &Gpu, arena: &Arena, handles: impl Iterator<Item = Handle<Object>>, frame: u32) {
    let bytes = gpu.read(arena.buffer());
    let wrong = handles.enumerate().filter(|&(number, handle)| {
        let expected = object(number, frame).map(|row| row.to_array());
        bytes[arena.offset(handle).unwrap() as usize..][..128] != *bytemuck::bytes_of(&expected)
    });
    assert_eq!(wrong.count(), 0, "values are wrong in frame {frame}");
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn thousands_of_pushes_arrive_beside_one_set() {
    for gpu in Driver::ALL.map(Driver::open) {
        let mut arena = gpu.arena();
        let lasting = insert_objects(&mut arena, 100);
        for frame in 0..6 {
            arena.begin_frame();
            arena.set(lasting[50], &object(50, 0)).unwrap();
            let (pushed, chunks) = arena.push_chunks(5000, 1024).unwrap();
            chunks.into_iter().for_each(|mut chunk| chunk.fill_with(|at| object(at, frame)));
            arena.flush().unwrap();
            expect(&gpu, &arena, pushed.iter(), frame);
            expect(&gpu, &arena, lasting.iter().copied(), 0);
        }
    }
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn thousands_of_sets_arrive_when_everything_is_sent_again() {
    for gpu in Driver::ALL.map(Driver::open) {
        for drops_an_encoder in [false, true] {
            let mut arena = gpu.arena();
            let (lasting, moving) =
                (insert_objects(&mut arena, 100), insert_objects(&mut arena, 5000));
            for frame in 0..8 {
                arena.begin_frame();
                for (number, &handle) in moving.iter().enumerate() {
                    arena.set(handle, &object(number, frame)).unwrap();
                }
                if frame == 4 && drops_an_encoder {
                    arena.flush_into(&mut gpu.encoder()).unwrap();
                    continue;
                } else if frame == 4 {
                    arena.resend_all();
                }
                arena.flush().unwrap();
                expect(&gpu, &arena, moving.iter().copied(), frame);
                expect(&gpu, &arena, lasting.iter().copied(), 0);
            }
        }
    }
}

#[test]
fn a_flush_sends_no_more_than_the_buffer_holds() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let layout = arena.batch_layout::<Mat4>(256).unwrap();
    for frame in 0..5 {
        arena.begin_frame();
        for _ in 0..8000 {
            let batch = arena.push_batch(&layout, 3).unwrap();
            arena.write_batch(batch, [Mat4::IDENTITY; 3]).unwrap();
        }
        let sent = arena.flush().unwrap().uploaded_bytes;
        assert!(sent <= 8000 * 256, "{sent} bytes in frame {frame}");
        gpu.wait();
    }
}

#[test]
fn pushed_chunks_start_as_zeros_in_room_that_the_last_frame_filled() {
    let mut arena = Gpu::noop().arena();
    for _ in 0..3 {
        arena.begin_frame();
        let (pushed, mut chunks) = arena.push_chunks(2, 2).unwrap();
        chunks[0].set(0, &UVec4::MAX).unwrap();
        let [first, second] = [0, 1].map(|index| pushed.get(index).unwrap());
        assert_eq!(
            (arena.bytes(first).unwrap(), arena.bytes(second).unwrap()),
            (&[255; 16][..], &[0; 16][..])
        );
        arena.set(second, &UVec4::MAX).unwrap();
    }
}
