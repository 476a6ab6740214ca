//! Thousands of objects, each drawn from its own slot of one uniform buffer.
//!
//! The lines to copy are in `store`: a pool in `pooled.rs`, and handles and groups in `shared.rs` and
//! `material.rs`. The rest is a scene, a panel and a window.

#[cfg_attr(target_arch = "wasm32", path = "platform/web/mod.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "platform/native.rs")]
mod platform;

mod canvas;
mod demo;
mod figures;
mod gpu;
mod keys;
mod options;
mod panel;
mod scene;
mod store;
mod window;
mod world;

use std::process::ExitCode;

use anyhow::Result;

use crate::options::SceneName;
use crate::scene::{Books, Island};

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            platform::show_error(&error);
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let options = platform::options()?;
    match options.scene {
        SceneName::Island => platform::run::<Island>(options),
        SceneName::Books => platform::run::<Books>(options),
    }
}
