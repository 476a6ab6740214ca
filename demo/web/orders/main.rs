//! Tries wrong and right orders of the arena's calls, and prints a line of JSON for each. It is built
//! beside the demo for `orders.test.mjs`, and runs on a desktop too.

mod canvas;
mod groups;
mod platform;
mod replays;
mod rig;
mod right;
mod wrong;

use std::sync::Arc;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::canvas::Canvas;
use crate::rig::{Kind, Pipelines, Rig};

/// A name, the kinds of value that it applies to, and its calls.
type Order = (&'static str, &'static [Kind], fn(&mut Rig<'_>) -> uniform_arena::Result<()>);

fn main() {
    platform::run(async {
        let (device, queue) = platform::open().await?;
        // A browser would only log these.
        device.on_uncaptured_error(Arc::new(|error| panic!("outside any order: {error}")));
        let canvas = Canvas::new(&device, &queue);
        let pipelines = Pipelines::new(&canvas)?;
        for (suite, orders) in
            [("wrong", wrong::ORDERS), ("stale", replays::ORDERS), ("right", right::ORDERS)]
        {
            for &(name, kinds, calls) in orders {
                for &kind in kinds {
                    let rig = Rig::new(&canvas, &pipelines, kind)?;
                    let verdict = judge(rig, calls, suite == "right").await;
                    report(suite, &format!("{name} ({kind:?})"), verdict);
                }
            }
        }
        for (name, builder) in groups::refused_layouts(&device.limits()) {
            report("groups", name, groups::judge_layout(&canvas, builder).await);
        }
        for (name, group) in groups::refused_groups(&device)? {
            report("groups", name, groups::judge_group(&canvas, group).await);
        }
        platform::print(&json!({ "backend": device.adapter_info().backend.to_str() }).to_string());
        Ok(())
    });
}

/// Runs `calls` between two good frames. Returns the error that they gave, if they may give one.
async fn judge(
    mut rig: Rig<'_>,
    calls: fn(&mut Rig<'_>) -> uniform_arena::Result<()>,
    is_right: bool,
) -> Result<Option<String>> {
    let before = rig.watch(Rig::good_frame).await?;
    ensure!(before.is_flawless(), "the frame before: {before}");
    let outcome = rig.watch(calls).await?;
    let is_fair = outcome.is_flawless() || (!is_right && outcome.error.is_some());
    ensure!(is_fair, "{outcome}");
    let after = rig.watch(Rig::good_frame).await?;
    ensure!(after.is_flawless(), "the frame after: {after}; the calls themselves: {outcome}");
    Ok(outcome.error)
}

fn report(suite: &str, name: &str, verdict: Result<Option<String>>) {
    let line = match verdict {
        Ok(error) => json!({ "suite": suite, "name": name, "error": error }),
        Err(fault) => json!({ "suite": suite, "name": name, "fault": format!("{fault:#}") }),
    };
    platform::print(&line.to_string());
}
