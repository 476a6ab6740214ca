use std::time::Duration;

use uniform_arena::{Uniform, Unpack};

#[derive(Uniform, Unpack)]
struct Function(#[uniform(with = Duration::as_secs_f32, into = f32)] Duration);

#[derive(Uniform, Unpack)]
struct Widened(#[uniform(into = f32)] u8);

#[derive(Uniform, Unpack)]
struct Borrowed<'a>(&'a f32);

fn main() {}
