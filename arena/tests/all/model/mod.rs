//! Random renderers against a plain model: slots never overlap, dead handles stay dead, a call is
//! refused only when it must be, and every draw finds the model's bytes and zeros for padding.
//!
//! The seeds are fixed. `PROPTEST_RNG_SEED` picks others, and `MODEL_EFFORT` multiplies the cases.

mod book;
mod calls;
mod entries;
mod run;
mod samples;
mod script;

use std::cell::RefCell;

use proptest::test_runner::{Config, RngSeed, TestRunner};
use uniform_arena::Route::{self, MergedCopies, OneCopy, Scatter};
use wgpu::Limits;

use crate::support::{Driver, Gpu};
use run::Seen;

const ALIGNMENTS: [u32; 3] = [32, 64, 256];

fn explore(
    open: impl Fn(Limits) -> Gpu,
    limits: Limits,
    routes: &[Option<Route>],
    cases: u32,
) -> Vec<Seen> {
    let effort: u32 = std::env::var("MODEL_EFFORT").map_or(1, |effort| effort.parse().unwrap());
    let seen: Vec<RefCell<Seen>> = routes.iter().map(|_| RefCell::default()).collect();
    for alignment in ALIGNMENTS {
        let limits = Limits { min_uniform_buffer_offset_alignment: alignment, ..limits.clone() };
        let gpus = [open(limits.clone()), open(limits)];
        for ((&route, seen), number) in routes.iter().zip(&seen).zip(0..) {
            let mut config = Config {
                cases: cases * effort,
                failure_persistence: None,
                max_shrink_time: 20_000,
                ..Config::default()
            };
            let base = if let RngSeed::Fixed(seed) = config.rng_seed { seed } else { 0 };
            config.rng_seed = RngSeed::Fixed(base << 16 | u64::from(alignment + number));
            let outcome = TestRunner::new(config).run(&script::script(), |script| {
                run::play(&script, &gpus, route, &mut seen.borrow_mut());
                Ok(())
            });
            outcome.unwrap_or_else(|error| panic!("alignment {alignment}, {route:?}: {error}"));
        }
    }
    seen.into_iter().map(RefCell::into_inner).collect()
}

/// Forces each route in turn, and then lets the planner choose.
fn explore_routes(driver: Driver) {
    let routes = [Some(OneCopy), Some(MergedCopies), Some(Scatter), None];
    let seen = explore(|limits| driver.open_with(limits), driver.limits(), &routes, 3);
    assert_eq!(seen[0].routes, [OneCopy]);
    assert!(seen[1].routes.contains(&MergedCopies) && !seen[1].routes.contains(&Scatter));
    if driver != Driver::Vulkan {
        assert!(seen.iter().all(|seen| !seen.routes.contains(&Scatter)));
    } else {
        assert_eq!(seen[2].routes, [Scatter]);
    }
}

#[test]
fn matches_on_noop() {
    let routes = [Some(OneCopy), Some(MergedCopies), None];
    for seen in explore(Gpu::noop_with, Limits::default(), &routes, 20) {
        assert!(seen.refusals > 0 && seen.draws_from_replaced_buffers > 0, "{seen:?}");
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn matches_on_vulkan() {
    explore_routes(Driver::Vulkan);
}

#[test]
#[ignore = "needs a GL driver"]
fn matches_on_gl() {
    explore_routes(Driver::Gl);
}

#[test]
#[ignore = "needs a GL driver"]
fn matches_with_webgl2_limits() {
    explore_routes(Driver::WebGl2);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn matches_when_a_scatter_spans_several_storage_bindings() {
    // Most scripts grow well past this, and their smaller flushes still fit it.
    let limits = Limits { max_storage_buffer_binding_size: 20_000, ..Limits::default() };
    let seen = explore(|limits| Driver::Vulkan.open_with(limits), limits, &[Some(Scatter)], 3);
    assert!(seen[0].scatters_past_one_binding > 0, "{seen:?}");
}
