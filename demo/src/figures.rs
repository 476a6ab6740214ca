//! What the recent frames cost.

use std::collections::{BTreeMap, VecDeque};

use uniform_arena::Route;

use crate::store::Upload;

/// How many frames a run's medians cover at most.
pub const HISTORY: usize = 600;

/// The cost of one frame.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    /// From the start of the frame before to the start of this one.
    pub frame_ms: f64,
    /// CPU time to write the changed values and flush them.
    pub write_ms: f64,
    /// CPU time to record the passes and finish the encoder.
    pub encode_ms: f64,
    pub changed: usize,
    pub pushed: usize,
    pub draw_calls: usize,
    pub upload: Upload,
    /// The bytes that rewriting every object's slot would have sent.
    pub rewrite_bytes: u64,
}

#[derive(Default)]
pub struct Figures(VecDeque<Sample>);

impl Figures {
    pub fn record(&mut self, sample: Sample) {
        self.0.truncate(HISTORY - 1);
        self.0.push_front(sample);
    }

    pub fn latest(&self) -> Sample {
        self.0.front().copied().unwrap_or_default()
    }

    /// The median of `figure` over the last `frames` frames.
    pub fn median(&self, frames: usize, figure: impl Fn(&Sample) -> f64) -> f64 {
        let mut values: Vec<f64> = self.0.iter().take(frames).map(figure).collect();
        values.sort_by(f64::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or_default()
    }

    /// How many frames took each route.
    pub fn routes(&self) -> BTreeMap<String, usize> {
        let mut routes = BTreeMap::new();
        for sample in &self.0 {
            *routes.entry(route_name(sample.upload.route)).or_default() += 1;
        }
        routes
    }
}

pub fn route_name(route: Option<Route>) -> String {
    route.map_or("write_buffer".into(), |route| format!("{route:?}"))
}
