use uniform_arena::Uniform;

#[derive(Uniform)]
#[uniform(transparent)]
struct Two(u32, u32);

#[derive(Uniform)]
struct NoTarget(#[uniform(with = String::len)] String);

#[derive(Uniform)]
#[uniform(transparent)]
struct Id(u32);

#[derive(Uniform)]
struct Ambiguous([Id; 4]);

fn main() {}
