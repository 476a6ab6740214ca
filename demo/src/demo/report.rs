//! The figures of a whole run, as JSON or as sentences.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::Demo;
use crate::figures::{Figures, HISTORY, Sample};
use crate::options::Culler;
use crate::scene::Scene;

#[derive(Serialize)]
pub struct Report {
    adapter: String,
    backend: &'static str,
    mode: String,
    objects: usize,
    dirty: f64,
    zoom: f32,
    frames: u64,
    size: [u32; 2],
    /// None unless the mode culls.
    culled_on: Option<Culler>,
    per_frame: PerFrame,
    /// None without `--verify`.
    verified: Option<bool>,
}

/// Medians over the recent frames. There are no times where nothing was drawn.
#[derive(Serialize)]
struct PerFrame {
    frame_ms: Option<f64>,
    cpu_ms: Option<f64>,
    write_ms: Option<f64>,
    cull_ms: Option<f64>,
    encode_ms: Option<f64>,
    submit_ms: Option<f64>,
    changed_objects: u64,
    pushed_objects: u64,
    /// Of the last frame alone: the GPU does not tell, so they are counted once, afterwards.
    culled_objects: usize,
    draw_calls: u64,
    uploaded_bytes: u64,
    upload_commands: u64,
    full_rewrite_bytes: u64,
    /// How many of those frames took each route.
    routes: BTreeMap<String, usize>,
}

impl Report {
    pub fn of<S: Scene>(demo: &Demo<S>, verified: Option<bool>) -> Self {
        let info = demo.gpu.device.adapter_info();
        Self {
            adapter: info.name,
            backend: info.backend.to_str(),
            mode: demo.options.settings.mode.to_string(),
            objects: demo.scene.world().population(),
            dirty: demo.options.settings.dirty,
            zoom: demo.options.settings.zoom,
            frames: demo.frames,
            size: demo.canvas.size.into(),
            culled_on: demo.figures.latest().culler,
            per_frame: PerFrame::of(
                &demo.figures,
                demo.gpu.draws(),
                demo.stage.store.count_culled(demo.scene.world()),
            ),
            verified,
        }
    }
}

impl PerFrame {
    fn of(figures: &Figures, drawn: bool, culled_objects: usize) -> Self {
        let count =
            |figure: fn(&Sample) -> u64| figures.median(HISTORY, |s| figure(s) as f64) as u64;
        let time = |figure: fn(&Sample) -> f64| {
            drawn.then(|| (figures.median(HISTORY, figure) * 1e3).round() / 1e3)
        };
        Self {
            frame_ms: time(|s| s.frame_ms),
            cpu_ms: time(Sample::cpu_ms),
            write_ms: time(|s| s.write_ms),
            cull_ms: time(|s| s.cull_ms),
            encode_ms: time(|s| s.encode_ms),
            submit_ms: time(|s| s.submit_ms),
            changed_objects: count(|s| s.changed as u64),
            pushed_objects: count(|s| s.pushed as u64),
            culled_objects,
            draw_calls: count(|s| s.draw_calls as u64),
            uploaded_bytes: count(|s| s.upload.bytes),
            upload_commands: count(|s| s.upload.commands),
            full_rewrite_bytes: count(|s| s.rewrite_bytes),
            routes: figures.routes(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { adapter, backend, mode, objects, frames, per_frame: frame, .. } = self;
        writeln!(f, "{objects} objects, {frames} frames, mode {mode}, on {adapter} ({backend})")?;
        write!(
            f,
            "A frame changed {} objects, pushed {} and uploaded {} bytes; a full rewrite is {}.",
            frame.changed_objects,
            frame.pushed_objects,
            frame.uploaded_bytes,
            frame.full_rewrite_bytes
        )?;
        if let [Some(all), Some(cpu), Some(write), Some(encode)] =
            [frame.frame_ms, frame.cpu_ms, frame.write_ms, frame.encode_ms]
        {
            let draws = frame.draw_calls;
            write!(
                f,
                "\nIt took {all} ms, and the CPU {cpu}: {write} to write and flush, {encode} to \
                 encode {draws} draws, and the rest to cull and submit."
            )?;
        }
        if self.verified == Some(true) {
            write!(
                f,
                "\nVerified: every pixel matches the picture from one buffer per object, and the \
                 test card has its colours."
            )?;
        }
        Ok(())
    }
}
