//! uniform-arena beside everything a user could pick instead. See `docs/performance.md`.

mod canvas;
mod churn;
mod contenders;
mod culled;
mod draws;
mod features;
mod frames;
mod gpu;
mod objects;
mod packing;
mod recording;
mod scaling;
mod scene;
mod suite;
mod threads;
mod whole;

fn main() {
    suite::Suite::new().run(|suite| {
        whole::run(suite);
        culled::run(suite);
        packing::run(suite);
        features::run(suite);
        frames::run(suite);
        churn::run(suite);
        draws::run(suite);
        recording::run(suite);
        threads::run(suite);
        scaling::run(suite);
    });
}
