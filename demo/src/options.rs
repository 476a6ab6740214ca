//! The command line, which in a browser is the address's query.

use std::ffi::OsString;
use std::fmt;
use std::num::{IntErrorKind, ParseIntError};

use anyhow::{Result, bail};
use clap::builder::BoolishValueParser;
use clap::{Args, Parser, ValueEnum};
use serde::Serialize;

use crate::keys;

// Where the keys and the sliders stop.
const OBJECT_COUNTS: [usize; 10] =
    [0, 100, 1_000, 3_000, 10_000, 30_000, 60_000, 100_000, 300_000, 1_000_000];
pub const DIRTY_SHARES: [f64; 7] = [0.0, 0.001, 0.01, 0.03, 0.1, 0.3, 1.0];
pub const ZOOMS: [f32; 7] = [1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0];

/// Past this, only a pool keeps a frame short.
pub const MOST_WITHOUT_A_POOL: usize = 100_000;

/// Thousands of objects, each drawn from its own slot of one uniform buffer.
#[derive(Clone, Parser)]
#[command(version, after_help = keys::help())]
pub struct Options {
    /// What to draw
    #[arg(long, value_enum, default_value_t = SceneName::Island)]
    pub scene: SceneName,
    #[command(flatten)]
    pub settings: Settings,
    /// What culls in pooled mode [default: the arena's choice]
    #[arg(long, value_enum, value_name = "WHERE")]
    pub cull: Option<Culler>,
    /// Stop after this many frames [default: never, or 60 with no window]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = frame_count)]
    pub frames: Option<u64>,
    /// Smooth the edges with 4x multisampling [default: true, unless the CPU is rendering]
    #[arg(long, value_name = "BOOL", value_parser = BoolishValueParser::new())]
    pub msaa: Option<bool>,
    /// Start with the panel hidden
    #[arg(long)]
    pub no_panel: bool,
    /// Draw the last frame again from one hand-padded buffer per object, and a test card; fail if a
    /// pixel is wrong
    #[arg(long)]
    pub verify: bool,
    /// Print the run's figures as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub platform: crate::platform::Flags,
}

/// The options that the keys and the panel can change while the demo runs.
#[derive(Clone, Copy, PartialEq, Args)]
pub struct Settings {
    /// Where the objects' values are kept
    #[arg(long, value_enum, default_value_t = Mode::Dynamic)]
    pub mode: Mode,
    /// How many objects the island has
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    #[arg(allow_negative_numbers = true, value_parser = object_count)]
    pub objects: usize,
    /// The share of them that changes each frame, from 0 to 1
    #[arg(long, value_name = "FRACTION", default_value_t = 0.1)]
    #[arg(allow_negative_numbers = true, value_parser = fraction)]
    pub dirty: f64,
    /// How closely the camera looks at the island, from 1 to 8
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0)]
    #[arg(allow_negative_numbers = true, value_parser = zoom)]
    pub zoom: f32,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SceneName {
    /// A wave crosses an island of lit, shadowed objects
    Island,
    /// The smallest lesson: three values in three slots
    Books,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Mode {
    /// In the arena, with one dynamic offset for each object
    Dynamic,
    /// In the arena, with many objects to a binding, drawn as instances
    Batched,
    /// Without the arena: a buffer and a bind group for each object
    PerObject,
    /// In a pool that culls and draws itself
    Pooled,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Culler {
    Cpu,
    Gpu,
}

impl Options {
    /// Parses `arguments`, the program's name first. A mistake is an error of one line.
    pub fn read(arguments: impl IntoIterator<Item: Into<OsString> + Clone>) -> Result<Self> {
        match Self::try_parse_from(arguments) {
            Ok(options) => Ok(options),
            Err(error) if error.use_stderr() => {
                let text = error.to_string();
                let fault =
                    text.trim_start_matches("error: ").lines().take_while(|l| !l.is_empty());
                bail!("{}", fault.map(str::trim).collect::<Vec<_>>().join(" "))
            }
            Err(help) => crate::platform::show_help(help),
        }
    }
}

impl Mode {
    pub const ALL: [Self; 4] = [Self::Dynamic, Self::Batched, Self::PerObject, Self::Pooled];

    pub fn object_counts(self) -> &'static [usize] {
        let fits = |&count: &usize| self == Self::Pooled || count <= MOST_WITHOUT_A_POOL;
        &OBJECT_COUNTS[..OBJECT_COUNTS.partition_point(fits)]
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("no mode is hidden").get_name())
    }
}

fn object_count(text: &str) -> Result<usize, &'static str> {
    text.parse().map_err(|error: ParseIntError| match error.kind() {
        IntErrorKind::PosOverflow => "too many for any device's buffer; try 100000",
        _ => "expected a whole number in plain digits, such as 10000",
    })
}

fn frame_count(text: &str) -> Result<u64, &'static str> {
    match text.parse() {
        Ok(frames @ 1..) => Ok(frames),
        Err(error) if *ParseIntError::kind(&error) == IntErrorKind::PosOverflow => {
            Err("too many to count; leave it out to run for ever")
        }
        _ => Err("expected a whole number, at least 1"),
    }
}

fn zoom(text: &str) -> Result<f32, &'static str> {
    let zoom = text.parse().ok().filter(|zoom| (1.0..=8.0).contains(zoom));
    zoom.ok_or("expected a factor from 1 to 8")
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or("expected a fraction from 0 to 1, such as 0.1 for 10%")
}
