//! Starting the demo and reading what it leaves.

use std::collections::HashSet;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

pub const MODES: [&str; 4] = ["dynamic", "batched", "per-object", "pooled"];

/// The demo with `flags`, split at spaces, and with no display.
pub fn demo(flags: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_uniform-arena-demo"));
    command.args(flags.split_whitespace());
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    command
}

/// Like [`demo`], but it finds no adapter: only a browser has the backend that it is left with.
pub fn without_adapter(flags: &str) -> Command {
    let mut command = demo(flags);
    command.env("WGPU_BACKEND", "webgpu");
    command
}

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    /// What `--json` printed in a run that succeeded.
    #[track_caller]
    pub fn report(&self) -> Value {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// Asserts that the run failed, and that its last line has all of `words`.
    #[track_caller]
    pub fn assert_fails_with(&self, words: &[&str]) {
        assert_eq!(self.code, Some(1), "{}", self.stderr);
        let line = self.stderr.lines().last().unwrap();
        assert!(
            line.starts_with("error: ") && words.iter().all(|word| line.contains(word)),
            "{line}"
        );
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

#[derive(PartialEq)]
pub struct Picture {
    pub size: (u32, u32),
    pixels: Vec<[u8; 3]>,
}

impl Picture {
    pub fn read(path: &Path) -> Self {
        let mut reader =
            png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
        let mut pixels = vec![[0; 3]; reader.output_buffer_size().unwrap() / 3];
        let frame = reader.next_frame(pixels.as_flattened_mut()).unwrap();
        Self { size: (frame.width, frame.height), pixels }
    }

    pub fn pixel(&self, x: u32, y: u32) -> [u8; 3] {
        self.pixels[(y * self.size.0 + x) as usize]
    }

    pub fn colors(&self) -> usize {
        self.pixels.iter().collect::<HashSet<_>>().len()
    }
}
