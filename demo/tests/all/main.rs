//! Runs the demo as its users do. The ignored tests need an adapter: `scripts/test` runs them.

mod flags;
mod headless;
#[cfg(target_os = "linux")]
mod opengl;
mod run;
#[cfg(target_os = "linux")]
mod window;
