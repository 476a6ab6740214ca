//! What the recent frames cost.

use std::collections::{BTreeMap, VecDeque};

use uniform_arena::Route;

use crate::options::Mode;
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
    /// The objects left out, summed over the passes.
    pub culled: usize,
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
    /// The newest first.
    samples: VecDeque<Sample>,
    /// The CPU frame of each mode that has run, when it was left.
    earlier_ms: [Option<f64>; Mode::ALL.len()],
}

impl Figures {
    pub fn new(mode: Mode) -> Self {
        Self { mode, samples: VecDeque::new(), earlier_ms: Default::default() }
    }

    /// Starts again in another mode, and remembers what a frame cost in this one.
    pub fn switch_to(&mut self, mode: Mode) {
        self.earlier_ms[self.mode as usize] = self.cpu_frame_ms(self.mode);
        self.samples.clear();
        self.mode = mode;
    }

    pub fn record(&mut self, sample: Sample) {
        self.samples.truncate(HISTORY - 1);
        self.samples.push_front(sample);
    }

    pub fn latest(&self) -> Sample {
        self.samples.front().copied().unwrap_or_default()
    }

    /// None if `mode` has not run.
    pub fn cpu_frame_ms(&self, mode: Mode) -> Option<f64> {
        if mode == self.mode && !self.samples.is_empty() {
            Some(self.median(RECENT, Sample::cpu_ms))
        } else {
            self.earlier_ms[mode as usize]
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
