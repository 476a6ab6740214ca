use glam::Vec4;
use uniform_arena::{Arena, Uniform};

#[derive(Uniform)]
struct NotLast(#[uniform(prefix)] [Vec4; 8], u32);

#[derive(Uniform)]
struct NoArray(#[uniform(prefix)] Vec4);

#[derive(Uniform)]
struct NothingToCount(#[uniform(count)] u32, [Vec4; 8]);

#[derive(Uniform)]
struct FloatCount(#[uniform(count)] f32, #[uniform(prefix)] [Vec4; 8]);

#[derive(Uniform)]
struct Unmarked(u32, [Vec4; 8]);

fn insert(arena: &mut Arena) {
    let _ = arena.insert_with_room::<Unmarked>(2);
}

fn main() {}
