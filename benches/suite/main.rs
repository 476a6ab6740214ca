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
    suite::Suite::new().run(|suite| {
        packing::run(suite);
        fields::run(suite);
        frames::run(suite);
        churn::run(suite);
        draws::run(suite);
        threads::run(suite);
    });
}
