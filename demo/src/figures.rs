//! What the recent frames cost.

use std::collections::{BTreeMap, VecDeque};

use serde_json::{Value, json};
use uniform_arena::Route;

use crate::store::Upload;

/// How many frames a run's medians cover at most.
const HISTORY: usize = 600;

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

    /// Medians for a frame, and how often each route was taken. Times are null unless `timed`.
    pub fn to_json(&self, timed: bool) -> Value {
        let count = |figure: fn(&Sample) -> u64| self.median(HISTORY, |s| figure(s) as f64) as u64;
        let time = |figure: fn(&Sample) -> f64| {
            timed.then(|| (self.median(HISTORY, figure) * 1e3).round() / 1e3)
        };
        let mut routes = BTreeMap::<String, usize>::new();
        for sample in &self.0 {
            *routes.entry(route_name(sample.upload.route)).or_default() += 1;
        }
        json!({
            "frame_ms": time(|s| s.frame_ms),
            "write_ms": time(|s| s.write_ms),
            "encode_ms": time(|s| s.encode_ms),
            "changed_objects": count(|s| s.changed as u64),
            "pushed_objects": count(|s| s.pushed as u64),
            "draw_calls": count(|s| s.draw_calls as u64),
            "uploaded_bytes": count(|s| s.upload.bytes),
            "upload_commands": count(|s| s.upload.commands),
            "full_rewrite_bytes": count(|s| s.rewrite_bytes),
            "routes": routes,
        })
    }
}

pub fn route_name(route: Option<Route>) -> String {
    route.map_or("write_buffer".into(), |route| format!("{route:?}"))
}
