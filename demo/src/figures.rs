//! What the recent frames cost.

use std::collections::{BTreeMap, VecDeque};

use uniform_arena::Route;

use crate::options::{Culler, Mode};
use crate::store::Upload;

/// How many frames a run's medians cover at most.
pub const HISTORY: usize = 600;
/// The panel's times are the median of this many frames, so that they can be read.
pub const RECENT: usize = 15;

/// The cost of one frame.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    /// From the start of the frame before to the start of this one.
    pub frame_ms: f64,
    /// CPU time to write the changed values and flush them.
    pub write_ms: f64,
    /// CPU time to find what each pass can see.
    pub cull_ms: f64,
    /// CPU time to record the passes and finish the encoder.
    pub encode_ms: f64,
    pub submit_ms: f64,
    pub changed: usize,
    pub pushed: usize,
    pub culler: Option<Culler>,
    pub draw_calls: usize,
    pub upload: Upload,
    /// The bytes that sending every value again would have taken.
    pub rewrite_bytes: u64,
}

impl Sample {
    /// From the first write to the return of `submit`, less the panel's own work.
    pub fn cpu_ms(&self) -> f64 {
        self.write_ms + self.cull_ms + self.encode_ms + self.submit_ms
    }
}

pub struct Figures {
    mode: Mode,
    paused: bool,
    /// The newest first.
    samples: VecDeque<Sample>,
    /// The CPU frame of each mode that has run, when it was left: moving, and then paused, which
    /// costs less.
    earlier_ms: [[Option<f64>; Mode::ALL.len()]; 2],
}

impl Figures {
    pub fn new(mode: Mode, paused: bool) -> Self {
        Self { mode, paused, samples: VecDeque::new(), earlier_ms: Default::default() }
    }

    /// Starts again with another kind of frame, and remembers what this kind cost.
    pub fn switch_to(&mut self, mode: Mode, paused: bool) {
        self.earlier_ms[usize::from(self.paused)][self.mode as usize] =
            self.cpu_frame_ms(self.mode);
        self.samples.clear();
        (self.mode, self.paused) = (mode, paused);
    }

    pub fn record(&mut self, sample: Sample) {
        self.samples.truncate(HISTORY - 1);
        self.samples.push_front(sample);
    }

    pub fn latest(&self) -> Sample {
        self.samples.front().copied().unwrap_or_default()
    }

    /// The recent times to write, cull, encode and submit, rounded as the panel shows them.
    pub fn stages_ms(&self) -> [f64; 4] {
        let stages: [fn(&Sample) -> f64; 4] =
            [|s| s.write_ms, |s| s.cull_ms, |s| s.encode_ms, |s| s.submit_ms];
        stages.map(|stage| (100.0 * self.median(RECENT, stage)).round() / 100.0)
    }

    /// The sum of the stages, which the median of whole frames is not. None if `mode` has not run
    /// as the scene is now, paused or moving.
    pub fn cpu_frame_ms(&self, mode: Mode) -> Option<f64> {
        if mode == self.mode && !self.samples.is_empty() {
            Some(self.stages_ms().iter().sum())
        } else {
            self.earlier_ms[usize::from(self.paused)][mode as usize]
        }
    }

    /// The median of `figure` over the last `frames` frames.
    pub fn median(&self, frames: usize, figure: impl Fn(&Sample) -> f64) -> f64 {
        let mut values: Vec<f64> = self.samples.iter().take(frames).map(figure).collect();
        values.sort_by(f64::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or_default()
    }

    /// How many frames took each route.
    pub fn routes(&self) -> BTreeMap<String, usize> {
        let mut routes = BTreeMap::new();
        for sample in &self.samples {
            *routes.entry(route_name(sample.upload.route)).or_default() += 1;
        }
        routes
    }
}

pub fn route_name(route: Option<Route>) -> String {
    route.map_or("write_buffer".into(), |route| format!("{route:?}"))
}
