//! Changing one field of many values: checked at compile time, or by a path resolved at run time.

use glam::Vec3;
use uniform_arena::reflect::Schema;
use uniform_arena::{Arena, Uniform, field};

use crate::objects::{Model, Object};
use crate::suite::{Suite, Timing, Trial};

const COUNT: usize = 10_000;

/// Where `color` lies in a `PaddedModel`.
const COLOR_OFFSET: usize = 112;

pub fn run(suite: &mut Suite) {
    let work = format!("field/{COUNT}");
    suite.measure(&work, "typed", |gpu| {
        let mut arena = gpu.arena();
        let handles: Vec<_> = (0..COUNT).map(|_| arena.insert(&Model::new(0.0)).unwrap()).collect();
        Recolor::new(arena, move |arena, color| {
            for &handle in &handles {
                arena.set_field(handle, field!(Model, color), &color).unwrap();
            }
            arena.bytes(handles[COUNT - 1]).unwrap()
        })
    });
    suite.measure(&work, "path", |gpu| {
        let shader = concat!("const COUNT = 1;", include_str!("../../shaders/bench.wgsl"));
        let schema = Schema::from_wgsl(shader, "objects").unwrap();
        let path = schema.path::<Vec3>("[0].color").unwrap();
        let mut arena = gpu.arena();
        let records: Vec<_> = (0..COUNT).map(|_| arena.insert_record(&schema).unwrap()).collect();
        Recolor::new(arena, move |arena, color| {
            for record in &records {
                arena.set_named(record, &path, &color).unwrap();
            }
            arena.bytes(&records[COUNT - 1]).unwrap()
        })
    });
}

/// `set_all` gives every value a colour, and returns the bytes of the last.
struct Recolor<F> {
    arena: Arena,
    set_all: F,
}

impl<F: Fn(&mut Arena, Vec3) -> &[u8]> Recolor<F> {
    fn new(arena: Arena, set_all: F) -> Self {
        Self { arena, set_all }
    }
}

impl<F: Fn(&mut Arena, Vec3) -> &[u8]> Trial for Recolor<F> {
    fn round(&mut self) -> Timing {
        Timing::of(|| _ = (self.set_all)(&mut self.arena, std::hint::black_box(Vec3::ONE)))
    }

    fn check(&mut self) {
        let bytes = (self.set_all)(&mut self.arena, Vec3::new(1.0, 2.0, 3.0));
        assert_eq!(bytes[COLOR_OFFSET..][..Vec3::SIZE], *bytemuck::bytes_of(&[1f32, 2.0, 3.0]));
    }
}
