//! Filling, setting and recording from several threads.

use std::thread;

use glam::UVec4;
use uniform_arena::{Arena, Chunk};

use crate::support::{Gpu, value};

fn fill_on_threads(chunks: Vec<Chunk<'_, UVec4>>) {
    thread::scope(|scope| {
        for mut chunk in chunks {
            scope.spawn(move || chunk.fill_with(|index| value(index as u32)));
        }
    });
}

#[test]
fn threads_record_from_one_arena() {
    fn shareable<T: Send + Sync>() {}
    shareable::<Arena>();

    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let handles = [1, 2, 3, 4].map(|n| arena.insert(&value(n)).unwrap());
    arena.flush().unwrap();
    let (gpu, arena) = (&gpu, &arena);
    let recorded = thread::scope(|scope| {
        let record = |handle| {
            let mut encoder = gpu.encoder();
            (gpu.draw(&mut encoder, arena, handle), encoder)
        };
        handles.map(|handle| scope.spawn(move || record(handle))).map(|t| t.join().unwrap())
    });
    let shown = recorded.map(|(drawn, encoder)| {
        gpu.submit(encoder);
        drawn.value()
    });
    assert_eq!(shown, [1, 2, 3, 4].map(value));
}

#[test]
fn threads_fill_chunks_of_a_batch() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let layout = arena.batch_layout::<UVec4>(4096).unwrap();
    let batch = arena.insert_batch(&layout, 1000).unwrap();
    arena.resize_batch(batch, 1000).unwrap();
    arena.flush().unwrap();
    let chunks = arena.batch_chunks(batch, 400).unwrap();
    assert_eq!(
        chunks.iter().map(Chunk::indices).collect::<Vec<_>>(),
        [0..400, 400..800, 800..1000]
    );
    fill_on_threads(chunks);
    arena.flush().unwrap();
    let expected: Vec<_> = (0..1000).map(|n| value(n).to_array()).collect();
    assert_eq!(&gpu.read(arena.buffer())[..16_000], bytemuck::cast_slice::<_, u8>(&expected));
}

#[test]
fn threads_fill_chunks_of_pushes_that_are_then_like_any_other() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let (pushes, chunks) = arena.push_chunks(100, 30).unwrap();
    fill_on_threads(chunks);
    let handles = [0, 70, 99].map(|index| pushes.get(index).unwrap());
    arena.set(handles[1], &value(7)).unwrap();
    arena.flush().unwrap();
    assert_eq!(handles.map(|handle| gpu.shown(&arena, handle)), [0, 7, 99].map(value));
    assert_eq!((arena.len(), pushes.get(100)), (100, None));
    arena.begin_frame();
    assert!(pushes.iter().all(|handle| !arena.contains(handle)));
}

#[test]
fn writers_sets_arrive_with_the_flush() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let handles: Vec<_> = (0..40).map(|n| (arena.insert(&UVec4::ZERO).unwrap(), n)).collect();
    arena.flush().unwrap();
    thread::scope(|scope| {
        for share in handles.chunks(10) {
            let mut writer = arena.writer();
            scope.spawn(move || share.iter().for_each(|&(h, n)| writer.set(h, &value(n)).unwrap()));
        }
    });
    assert_eq!(arena.flush().unwrap().changed_bytes, 40 * 16);
    assert!(handles.iter().all(|&(handle, n)| gpu.shown(&arena, handle) == value(n)));
}

#[test]
fn the_later_write_wins_whoever_made_it() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let [by_writers, direct] = [0, 0].map(|n| arena.insert(&value(n)).unwrap());
    let (mut early, mut late) = (arena.writer(), arena.writer());
    late.set(by_writers, &value(2)).unwrap();
    early.set(by_writers, &value(1)).unwrap();
    late.set(direct, &value(1)).unwrap();
    drop((early, late));
    arena.set(direct, &value(3)).unwrap();
    arena.flush().unwrap();
    assert_eq!([by_writers, direct].map(|handle| gpu.shown(&arena, handle)), [2, 3].map(value));
}

#[test]
fn a_writers_set_never_reaches_the_next_value_in_its_slot() {
    let gpu = Gpu::noop();
    let mut arena = gpu.fixed_arena(1);
    let removed = arena.insert(&value(1)).unwrap();
    arena.writer().set(removed, &value(2)).unwrap();
    arena.remove(removed).unwrap();
    arena.begin_frame();
    let heir = arena.insert(&value(3)).unwrap();
    arena.flush().unwrap();
    assert_eq!(gpu.shown(&arena, heir), value(3));
}

#[test]
fn binding_a_value_that_a_writer_set_stops_flush_into() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let handles = [1, 2].map(|n| arena.insert(&value(n)).unwrap());
    arena.flush().unwrap();
    let mut encoder = gpu.encoder();
    let accepted = [(0, 1), (1, 0), (1, 1)].map(|(set, bound)| {
        arena.writer().set(handles[set], &value(3)).unwrap();
        gpu.draw(&mut encoder, &arena, handles[bound]);
        arena.flush_into(&mut encoder).is_ok()
    });
    assert_eq!(accepted, [true, true, false]);
}
