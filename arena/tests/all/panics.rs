//! A call in which the caller's code panics changes nothing.

use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::UVec4;
use uniform_arena::layout::{Extent, Layout};
use uniform_arena::{Arena, Element, Route, Uniform, field};

use crate::support::Gpu;

/// `ROWS` rows of one byte. `BAD` writes them all, and then panics.
#[derive(Clone, Copy)]
struct Fill<const ROWS: usize>(u8);

const BAD: u8 = 0xbd;

impl<const ROWS: usize> Uniform for Fill<ROWS> {
    const EXTENT: Extent = <[UVec4; ROWS]>::EXTENT;

    fn pack(&self, out: &mut [u8]) {
        out[..Self::SIZE].fill(self.0);
        assert_ne!(self.0, BAD);
    }

    fn layout() -> Layout {
        <[UVec4; ROWS]>::layout()
    }
}

impl<const ROWS: usize> Element for Fill<ROWS> {}

#[derive(Uniform)]
struct Pair<const ROWS: usize> {
    first: Fill<ROWS>,
    second: Fill<ROWS>,
}

type Call<'a> = &'a dyn Fn(&mut Arena);

fn nothing_changes<const ROWS: usize>() {
    let (good, other, bad) = (Fill::<ROWS>(1), Fill::<ROWS>(2), Fill::<ROWS>(BAD));
    let mut arena = Gpu::noop().arena();
    let single = arena.insert(&good).unwrap();
    let pair = arena.insert(&Pair { first: good, second: good }).unwrap();
    let prefix = arena.insert_prefix::<_, 4>(&[good; 2]).unwrap();
    let layout = arena.batch_layout::<Fill<ROWS>>(4096).unwrap();
    let batch = arena.insert_batch(&layout, 4).unwrap();
    arena.write_batch(batch, [good; 2]).unwrap();
    arena.flush().unwrap();

    let calls: [(&str, Call<'_>); 11] = [
        ("Writer::set", &|arena| _ = arena.writer().set(single, &bad)),
        ("insert", &|arena| _ = arena.insert(&bad)),
        ("push", &|arena| _ = arena.push(&bad)),
        ("set", &|arena| _ = arena.set(single, &bad)),
        ("set_if_changed", &|arena| _ = arena.set_if_changed(single, &bad)),
        ("set_field", &|arena| _ = arena.set_field(pair, field!(Pair<ROWS>, second), &bad)),
        ("insert_prefix", &|arena| _ = arena.insert_prefix::<_, 4>(&[other, bad])),
        ("set_prefix", &|arena| _ = arena.set_prefix(prefix, &[other, bad])),
        ("set_element", &|arena| _ = arena.set_element(batch, 1, &bad)),
        ("write_batch", &|arena| _ = arena.write_batch(batch, [other, other, bad])),
        ("an iterator", &|arena| _ = arena.write_batch(batch, (0..3).map(|at| [other; 2][at]))),
    ];
    for (name, call) in calls {
        assert!(catch_unwind(AssertUnwindSafe(|| call(&mut arena))).is_err(), "{name}");
        assert_eq!((arena.len(), arena.flush().unwrap().route), (4, Route::Clean), "{name}");
        let held =
            [arena.bytes(single), arena.bytes(pair), arena.bytes(prefix), arena.bytes(batch)];
        assert_eq!(held.map(Result::unwrap).concat(), vec![1; 7 * ROWS * 16], "{name}");
    }

    let mut chunk = arena.batch_chunks(batch, 2).unwrap().remove(0);
    assert!(catch_unwind(AssertUnwindSafe(|| chunk.set(0, &bad))).is_err());
    assert!(catch_unwind(AssertUnwindSafe(|| chunk.fill_with(|_| bad))).is_err());
    assert_eq!(arena.bytes(batch).unwrap(), vec![1; 2 * ROWS * 16]);
}

#[test]
fn a_pack_that_panics_changes_nothing() {
    nothing_changes::<1>();
    nothing_changes::<32>();
}

#[test]
fn a_batch_takes_only_what_an_iterator_really_gives() {
    struct Boaster(std::ops::Range<u32>);
    impl Iterator for Boaster {
        type Item = UVec4;

        fn next(&mut self) -> Option<UVec4> {
            self.0.next().map(UVec4::splat)
        }
    }
    impl ExactSizeIterator for Boaster {
        fn len(&self) -> usize {
            4
        }
    }
    let mut arena = Gpu::noop().arena();
    let batch = arena.insert_batch(&arena.batch_layout::<UVec4>(4096).unwrap(), 4).unwrap();
    arena.write_batch(batch, [UVec4::MAX; 4]).unwrap();
    arena.write_batch(batch, Boaster(0..1)).unwrap();
    assert_eq!(arena.bytes(batch).unwrap(), [0; 16]);
}
