//! Lists of lights: prefixes that are empty, that grow, and that end a struct.

use glam::{Mat4, UVec2, UVec4};
use uniform_arena::{Arena, Error, Handle, Uniform, Unpack, field};

use crate::support::{Gpu, value};

#[derive(Uniform, Unpack)]
struct Lights<T, const N: usize> {
    ambient: u32,
    #[uniform(count)]
    count: u32,
    #[uniform(prefix)]
    lights: [T; N],
}

type Pairs = Lights<UVec2, 100>;

/// What the GPU has of a value after a flush, which must be what the arena has.
fn sent<T>(gpu: &Gpu, arena: &mut Arena, handle: Handle<T>) -> Vec<[u32; 4]> {
    arena.flush().unwrap();
    let (offset, kept) = (arena.offset(handle).unwrap() as usize, arena.bytes(handle).unwrap());
    assert_eq!(&gpu.read(arena.buffer())[offset..][..kept.len()], kept);
    kept.chunks(16).map(bytemuck::pod_read_unaligned).collect()
}

#[test]
fn an_empty_prefix_binds_as_its_whole_array() {
    let gpu = Gpu::noop();
    let mut arena = gpu.small_arena(1);
    let inserted = arena.insert_prefix::<Mat4, 256>(&[]).unwrap();
    let pushed = arena.push_prefix::<Mat4, 256>(&[]).unwrap();
    let mut encoder = gpu.encoder();
    for handle in [inserted, pushed] {
        assert_eq!(sent(&gpu, &mut arena, handle), [[0; 4]]);
        arena.bind(&mut encoder.begin_compute_pass(&Default::default()), 0, handle).unwrap();
        assert!(arena.set_prefix(handle, &[Mat4::IDENTITY]).is_err());
    }
    gpu.submit(encoder);
}

#[test]
fn a_prefix_grows_within_its_room_and_no_further() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let list = arena.insert_with_room::<[UVec4; 64]>(3).unwrap();
    arena.set_prefix(list, &[value(7)]).unwrap();
    assert_eq!(sent(&gpu, &mut arena, list), [[7, 1, 2, 3], [0; 4], [0; 4]]);
    arena.set_prefix(list, &[value(8); 3]).unwrap();
    let refused = arena.set_prefix(list, &[value(9); 4]);
    assert!(matches!(refused, Err(Error::OutOfRange { requested: 4, .. })));
    assert_eq!(sent(&gpu, &mut arena, list), [[8, 1, 2, 3]; 3]);
    for room in [65, usize::MAX] {
        assert!(matches!(
            arena.insert_with_room::<[UVec4; 64]>(room),
            Err(Error::OutOfRange { .. })
        ));
    }
}

#[test]
fn the_count_follows_the_prefix_from_none_to_many_and_back() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let lights = arena.insert_with_room::<Pairs>(40).unwrap();
    arena.set_field(lights, field!(Pairs, ambient), &9).unwrap();
    assert_eq!(sent(&gpu, &mut arena, lights)[..2], [[9, 0, 0, 0], [0; 4]]);
    for len in [2, 40, 1, 0] {
        arena.set_prefix(lights, &vec![UVec2::splat(len); len as usize]).unwrap();
        let rows = sent(&gpu, &mut arena, lights);
        assert_eq!((rows.len(), rows[0]), (41, [9, len, 0, 0]));
        assert!(rows[1..][..len as usize].iter().all(|row| *row == [len, len, 0, 0]));
    }
    assert!(arena.set_prefix(lights, &[UVec2::ONE; 41]).is_err());
    let read = arena.get(lights).unwrap();
    assert_eq!((read.count, read.lights[39].x, read.lights[40].x), (0, 40, 0));
}

#[test]
fn pushed_room_is_zeros_whatever_the_last_frame_left_there() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    for _ in 0..3 {
        arena.begin_frame();
        let lights = arena.push_with_room::<Pairs>(20).unwrap();
        assert_eq!(sent(&gpu, &mut arena, lights), [[0; 4]; 21]);
        arena.set_prefix(lights, &[UVec2::MAX; 20]).unwrap();
        arena.flush().unwrap();
    }
}

#[test]
fn packed_scalars_are_a_prefix_that_ends_within_a_row() {
    #[derive(Uniform)]
    #[uniform(transparent)]
    struct Weights(#[uniform(prefix, packed)] Box<[u32; 7]>);

    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let short = arena.insert_with_room::<Weights>(3).unwrap();
    arena.set_prefix(short, &[1, 2, 3]).unwrap();
    assert_eq!(sent(&gpu, &mut arena, short), [[1, 2, 3, 0]]);

    let whole = arena.insert(&Weights([9; 7].into())).unwrap();
    arena.set_prefix(whole, &[1, 2, 3, 4, 5]).unwrap();
    assert!(arena.set_prefix(whole, &[0; 8]).is_err(), "the eighth is padding");
    assert_eq!(sent(&gpu, &mut arena, whole), [[1, 2, 3, 4], [5, 9, 9, 0]]);
}
