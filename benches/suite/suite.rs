//! Running one row under criterion, and logging it for `scripts/bench-report`.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};

use crate::gpu::{self, Gpu};

/// Enough for staging memory and caches to settle.
const UNTIMED_ROUNDS: usize = 4;

/// The fewest rounds whose median is logged.
const FEWEST_ROUNDS: usize = 5;

#[derive(Clone, Copy)]
pub struct Timing {
    /// Until `submit` returned.
    pub cpu: Duration,
    /// Until the GPU was done.
    pub done: Duration,
}

impl Timing {
    /// Times work in which the GPU has no part.
    pub fn of(work: impl FnOnce()) -> Self {
        let start = Instant::now();
        work();
        let cpu = start.elapsed();
        Self { cpu, done: cpu }
    }
}

/// One contender at one piece of work.
pub trait Trial {
    /// Does one round. Making up its input is not timed.
    fn round(&mut self) -> Timing;

    /// Panics unless the rounds so far have had the right result.
    fn check(&mut self);
}

pub struct Suite {
    /// Whether to run every row, and not only the headline ones.
    pub full: bool,
    pub adapter: wgpu::Adapter,
    criterion: Criterion,
    log: File,
    passes: usize,
    pass: usize,
    /// For each row that criterion ran in the first pass, how many rounds it gets in the others.
    later_rounds: HashMap<String, usize>,
}

impl Suite {
    pub fn new() -> Self {
        let adapter = gpu::find_adapter();
        let full = std::env::var_os("BENCH_FULL").is_some();
        let budget = Duration::from_millis(if full { 100 } else { 500 });
        let passes = std::env::var("BENCH_PASSES").map_or(if full { 1 } else { 5 }, |passes| {
            passes.parse().expect("BENCH_PASSES is a whole number")
        });
        let mut criterion = Criterion::default()
            .sample_size(10)
            .nresamples(2000)
            .warm_up_time(budget / 4)
            .measurement_time(budget)
            .configure_from_args();
        // Started without cargo's `--bench`, criterion would only try each row once.
        let has_mode = std::env::args().any(|arg| ["--bench", "--test", "--list"].contains(&&*arg));
        if !has_mode && !cfg!(debug_assertions) {
            criterion = criterion.profile_time(None);
        }

        let default_log = concat!(env!("CARGO_TARGET_TMPDIR"), "/bench.jsonl");
        let path = PathBuf::from(std::env::var_os("BENCH_LOG").unwrap_or(default_log.into()));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut log = File::create(&path).unwrap();
        let info = adapter.get_info();
        println!("{} on {}; logging to {}", info.name, info.backend, path.display());
        let header = serde_json::json!({
            "commit": env!("BENCH_COMMIT"),
            "adapter": info.name,
            "driver": format!("{} {}", info.driver, info.driver_info).trim(),
            "backend": info.backend.to_str(),
            "software": info.device_type == wgpu::DeviceType::Cpu,
            "full": full,
            "passes": passes,
            "arguments": std::env::args().skip(1).filter(|arg| arg != "--bench").collect::<Vec<_>>(),
        });
        writeln!(log, "{header}").unwrap();
        Self { full, adapter, criterion, log, passes, pass: 0, later_rounds: HashMap::new() }
    }

    /// Goes through `rows` several times. A machine's speed drifts from one second to the next,
    /// so a ratio from a single pass says as much about that as about the contenders.
    pub fn run(mut self, rows: impl Fn(&mut Self)) {
        for pass in 0..self.passes {
            println!("pass {} of {}", pass + 1, self.passes);
            self.pass = pass;
            rows(&mut self);
        }
    }

    /// Logs the median round, in CPU time and until the GPU is done. Criterion runs the first pass,
    /// and sees CPU time. A row that it filters out is never set up.
    pub fn measure<T: Trial>(&mut self, work: &str, contender: &str, set_up: impl Fn(&Gpu) -> T) {
        let (mut trial, mut rounds) = (None, Vec::new());
        let settled_trial = || -> T {
            // A device for each row: wgpu sizes a pass's trackers to the most buffers that its
            // device has ever held, so a peer with thousands would slow the rows after it.
            let mut trial = set_up(&Gpu::open(&self.adapter));
            for _ in 0..UNTIMED_ROUNDS {
                trial.round();
            }
            trial
        };
        let mut run = |trial: &mut T, count: usize| -> Duration {
            let first = rounds.len();
            rounds.extend((0..count).map(|_| trial.round()));
            rounds[first..].iter().map(|round| round.cpu).sum()
        };
        let id = format!("{work}/{contender}");
        if self.pass == 0 {
            let mut group = self.criterion.benchmark_group(work);
            group.sampling_mode(SamplingMode::Flat).bench_function(contender, |bencher| {
                // Inside `iter_custom`, criterion would take set-up for a slow round, and run few.
                let trial = trial.get_or_insert_with(settled_trial);
                bencher.iter_custom(|count| run(trial, count as usize));
            });
        } else if let Some(&count) = self.later_rounds.get(&id) {
            run(trial.insert(settled_trial()), count);
        }

        let Some(mut trial) = trial else { return };
        trial.check();
        self.later_rounds.entry(id).or_insert((rounds.len() / 4).max(FEWEST_ROUNDS));
        let row = serde_json::json!({
            "pass": self.pass,
            "work": work,
            "contender": contender,
            "rounds": rounds.len(),
            "cpu_us": median_us(rounds.iter().map(|round| round.cpu)),
            "done_us": median_us(rounds.iter().map(|round| round.done)),
        });
        writeln!(self.log, "{row}").unwrap();
    }
}

fn median_us(times: impl Iterator<Item = Duration>) -> f64 {
    let mut times: Vec<_> = times.collect();
    let middle = times.len() / 2;
    times.select_nth_unstable(middle).1.as_nanos() as f64 / 1000.0
}
