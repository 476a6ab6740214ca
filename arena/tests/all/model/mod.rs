//! Random renderers against a plain model: slots never overlap, dead handles stay dead, a call is
//! refused only when it must be, padding is zero, and a shader reads each value as it was at the
//! flush that serves its pass, and each list as it was pushed.
//!
//! The seeds are fixed. `PROPTEST_RNG_SEED` picks others, and `MODEL_EFFORT` multiplies the cases
//! and the time spent on shrinking a failure.

mod book;
mod calls;
mod coverage;
mod draws;
mod encoders;
mod entries;
mod lists;
mod pools;
mod probe;
mod run;
mod samples;
mod script;

use std::cell::RefCell;

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use uniform_arena::Access;
use wgpu::Limits;

use crate::support::{Driver, Gpu};
use coverage::Mechanism::{self, MergedCopies, OneCopy, PoolList, Scatter, ValueList};
use coverage::{Coverage, OF_HANDLES, OF_LISTS, ROUTES, STAGED_EARLY};
use probe::Probe;
use script::Script;

/// The routes of a device that does not scatter.
const COPIES: [Mechanism; 2] = [OneCopy, MergedCopies];

/// Plays `cases` scripts at each offset alignment, on a pair of devices that `open` gives for it.
fn explore(
    open: impl Fn(u32) -> Gpu,
    alignments: &[u32],
    scripts: impl Strategy<Value = Script>,
    cases: u32,
) -> Coverage {
    let effort: u32 = std::env::var("MODEL_EFFORT").map_or(1, |effort| effort.parse().unwrap());
    let coverage = RefCell::default();
    for &alignment in alignments {
        let probes = [open(alignment), open(alignment)].map(Probe::new);
        let mut config = Config {
            cases: cases * effort,
            failure_persistence: None,
            max_shrink_time: 20_000 * effort,
            max_shrink_iters: u32::MAX - 1,
            ..Config::default()
        };
        let base = if let RngSeed::Fixed(seed) = config.rng_seed { seed } else { 0 };
        config.rng_seed = RngSeed::Fixed(base << 16 | u64::from(alignment + cases));
        let outcome = TestRunner::new(config).run(&scripts, |script| {
            run::play(&script, &probes, &mut coverage.borrow_mut());
            Ok(())
        });
        outcome.unwrap_or_else(|error| panic!("alignment {alignment}: {error}"));
    }
    coverage.into_inner()
}

fn aligned(limits: Limits, alignment: u32) -> Limits {
    Limits { min_uniform_buffer_offset_alignment: alignment, ..limits }
}

fn on(driver: Driver) -> impl Fn(u32) -> Gpu {
    move |alignment| driver.open_with(aligned(driver.limits(), alignment))
}

#[test]
fn every_pair_of_mechanisms_matches_on_noop() {
    let open = |alignment| Gpu::noop_with(aligned(Limits::default(), alignment));
    let coverage = explore(open, &[32, 64, 256], script::small(), 30);
    coverage.assert_every_pair_met(&COPIES, &OF_HANDLES);
    assert!(coverage.refusals > 0);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn every_pair_of_mechanisms_matches_on_vulkan() {
    let coverage = explore(on(Driver::Vulkan), &[32, 256], script::small(), 50);
    coverage.assert_every_pair_met(&ROUTES, &OF_HANDLES);
    assert!(coverage.reads_behind_growth > 0);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn default_costs_take_every_route_and_match_at_scale() {
    assert_eq!(explore(on(Driver::Vulkan), &[256], script::large(), 3).routes(), ROUTES);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn matches_when_a_scatter_spans_several_storage_bindings() {
    // Many scripts grow past this, and their smaller flushes still fit it.
    let limits = Limits { max_storage_buffer_binding_size: 10_000, ..Limits::default() };
    let open = |alignment| Driver::Vulkan.open_with(aligned(limits.clone(), alignment));
    assert!(explore(open, &[256], script::small(), 30).scatters_past_one_binding > 5);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a GL driver"]
fn matches_on_gl() {
    assert_eq!(explore(on(Driver::Gl), &[64], script::small(), 15).routes(), COPIES);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a GL driver"]
fn matches_with_webgl2_limits() {
    assert_eq!(explore(on(Driver::WebGl2), &[256], script::small(), 15).routes(), COPIES);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn every_pair_with_lists_matches_on_storage() {
    let coverage = explore(on(Driver::Vulkan), &[64], script::lists::small(None), 80);
    coverage.assert_every_pair_met(&[MergedCopies, Scatter], &OF_LISTS);
    coverage.assert_each_met_all(&STAGED_EARLY);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn every_pair_with_lists_matches_on_windows() {
    let scripts = script::lists::small(Some(Access::Uniform));
    let coverage = explore(on(Driver::Vulkan), &[32, 256], scripts, 35);
    coverage.assert_every_pair_met(&[MergedCopies, Scatter], &OF_LISTS);
    coverage.assert_each_met_all(&[PoolList, ValueList]);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_pool_takes_every_route_and_matches_at_scale() {
    assert_eq!(explore(on(Driver::Vulkan), &[256], script::lists::large(), 1).routes(), ROUTES);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn lists_match_when_pools_outgrow_a_storage_binding() {
    let limits = Limits { max_storage_buffer_binding_size: 15_008, ..Limits::default() };
    let open = |alignment| Driver::Vulkan.open_with(aligned(limits.clone(), alignment));
    let scripts = script::lists::small(None).prop_map(|script| Script { ceiling: None, ..script });
    assert!(explore(open, &[256], scripts, 15).refusals > 0);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a GL driver"]
fn lists_match_on_gl() {
    assert_eq!(explore(on(Driver::Gl), &[256], script::lists::small(None), 10).routes(), COPIES);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a GL driver"]
fn lists_match_with_webgl2_limits() {
    let scripts = script::lists::small(None);
    assert_eq!(explore(on(Driver::WebGl2), &[256], scripts, 10).routes(), COPIES);
}
