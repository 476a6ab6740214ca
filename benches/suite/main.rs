//! uniform-arena beside everything a user could pick instead. See `docs/performance.md`.

mod churn;
mod contenders;
mod draws;
mod fields;
mod frames;
mod gpu;
mod objects;
mod packing;
mod scene;
mod suite;
mod threads;

fn main() {
    let mut suite = suite::Suite::new();
    packing::run(&mut suite);
    fields::run(&mut suite);
    frames::run(&mut suite);
    churn::run(&mut suite);
    draws::run(&mut suite);
    threads::run(&mut suite);
}
