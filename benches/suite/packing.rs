//! Turning values into bytes, with no GPU involved.

use std::hint::black_box;

use bytemuck::bytes_of;
use uniform_arena::Uniform;

use crate::contenders::packers::pack_with_encase;
use crate::gpu::ALIGNMENT;
use crate::objects::{self, Model, Object, PaddedModel, Unskipped};
use crate::scene::Scene;
use crate::suite::{Suite, Timing, Trial};

const COUNT: usize = 10_000;

pub fn run(suite: &mut Suite) {
    measure(suite, "arena", ALIGNMENT, |input, out| each(&input.objects, out, Model::pack));
    measure(suite, "pod-copy", ALIGNMENT, |input, out| {
        each(&input.padded, out, |padded, slot| {
            slot[..Model::SIZE].copy_from_slice(bytes_of(padded))
        });
    });
    measure(suite, "encase", ALIGNMENT, |input, out| pack_with_encase(&input.objects, out));
    measure(suite, "crevice", ALIGNMENT, |input, out| {
        each(&input.objects, out, Model::pack_with_crevice);
    });
    measure(suite, "memcpy", Model::SIZE, |input, out| {
        out.copy_from_slice(bytemuck::cast_slice(&input.padded));
    });
}

#[inline]
fn each<T>(values: &[T], out: &mut [u8], pack: impl Fn(&T, &mut [u8])) {
    values.iter().zip(out.chunks_exact_mut(ALIGNMENT)).for_each(|(value, slot)| pack(value, slot));
}

fn measure(suite: &mut Suite, name: &str, stride: usize, pack: fn(&Input, &mut [u8])) {
    suite.measure(&format!("pack/{COUNT}"), name, |_| {
        let objects = Scene::<Model>::new(COUNT).objects;
        let input = Input { padded: objects.iter().map(Model::padded).collect(), objects };
        Packing { input, pack, stride, out: vec![0; COUNT * stride + CACHE_LINE] }
    });
}

struct Input {
    objects: Vec<Model>,
    padded: Vec<PaddedModel>,
}

struct Packing {
    input: Input,
    pack: fn(&Input, &mut [u8]),
    stride: usize,
    out: Vec<u8>,
}

const CACHE_LINE: usize = 64;

/// Every contender writes to memory that is aligned as staging memory is.
fn aligned(bytes: &mut [u8]) -> &mut [u8] {
    let (skip, len) = (bytes.as_ptr().align_offset(CACHE_LINE), bytes.len() - CACHE_LINE);
    &mut bytes[skip..][..len]
}

impl Trial for Packing {
    fn round(&mut self) -> Timing {
        Timing::of(|| (self.pack)(black_box(&self.input), black_box(aligned(&mut self.out))))
    }

    fn check(&mut self) {
        objects::check(aligned(&mut self.out), (0..).step_by(self.stride), &self.input.objects);
    }
}
