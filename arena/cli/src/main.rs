//! The layout inspector: where every byte of a uniform block goes.
//!
//! A file becomes a [`Shader`] through `preprocess` and then `glsl` or `wgsl`. Each command is a
//! view of that: `report`, `check` and `rust`.

mod advice;
mod check;
mod expression;
mod glsl;
mod preprocess;
mod report;
mod rust;
mod shader;
mod token;
mod wgsl;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, slice};

use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use clap::{Args, Parser};

use preprocess::Define;
use shader::{Diagnostic, Language, Shader};

/// Shows where every byte of a WGSL or GLSL uniform block goes.
#[derive(Parser)]
#[command(name = "uniform-arena", version)]
enum Command {
    /// Print each block's offsets, memory map and tightest member order
    Layout {
        /// Shaders, or `-` for standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// The device's `min_uniform_buffer_offset_alignment`
        #[arg(long, default_value_t = 256, value_name = "BYTES", value_parser = power_of_two)]
        alignment: u32,
        /// Print JSON instead of text
        #[arg(long)]
        json: bool,
        /// Also draw the memory maps in this file
        #[arg(long, value_name = "FILE", value_parser = not_a_shader)]
        svg: Option<PathBuf>,
        #[command(flatten)]
        reading: Reading,
    },
    /// Find layouts that some backend refuses or misreads, and exit with 1 if there are any
    Check {
        /// Shaders, or `-` for standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Findings to leave out
        #[arg(long, value_name = "CHECK", value_delimiter = ',')]
        allow: Vec<check::Check>,
        #[command(flatten)]
        reading: Reading,
    },
    /// Print `#[derive(Uniform)]` structs with the same layout
    Rust {
        /// A shader, or `-` for standard input
        file: PathBuf,
        #[command(flatten)]
        reading: Reading,
    },
}

#[derive(Args)]
struct Reading {
    /// Define a macro, as 1 if no value is given
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<Define>,
    /// The language, where neither the extension nor the text shows it
    #[arg(long)]
    language: Option<Language>,
}

/// The exit status. The worst one wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Clean = 0,
    Findings = 1,
    Failed = 2,
}

fn main() -> ExitCode {
    let mut out = String::new();
    let mut status = run(Command::parse(), &mut out);
    match print(&out) {
        // A reader such as `head` may leave early.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("error: cannot write the output: {error}");
            status = Status::Failed;
        }
        _ => {}
    }
    ExitCode::from(status as u8)
}

/// Strips unwanted colour first, as a stream that strips it makes a system call for each line.
fn print(text: &str) -> io::Result<()> {
    match AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => io::stdout().write_all(strip_str(text).to_string().as_bytes()),
        _ => anstream::stdout().write_all(text.as_bytes()),
    }
}

fn run(command: Command, out: &mut String) -> Status {
    match command {
        Command::Layout { files, alignment, json, svg, reading } => {
            let (shaders, status) = read_all(&files, &reading);
            if shaders.is_empty() {
                return status;
            }
            shaders.iter().for_each(warn);
            let report = report::Report::new(&shaders, alignment.into());
            *out = if json { report.json() } else { report.text() };
            status.max(svg.map_or(Status::Clean, |path| save(&path, &report.svg())))
        }
        Command::Check { files, allow, reading } => {
            let (shaders, mut status) = read_all(&files, &reading);
            for shader in &shaders {
                for (check, finding) in check::findings(shader) {
                    if !allow.contains(&check) {
                        *out += &describe(&shader.file, &format!("error[{check}]"), &finding);
                        status = status.max(Status::Findings);
                    }
                }
            }
            status
        }
        Command::Rust { file, reading } => {
            let (shaders, status) = read_all(slice::from_ref(&file), &reading);
            let Some(shader) = shaders.first() else { return status };
            warn(shader);
            match rust::structs(shader) {
                Ok(code) => *out = code,
                Err(error) => return fail(&shader.file, &error),
            }
            status
        }
    }
}

/// Reads what it can, and reports the rest.
fn read_all(files: &[PathBuf], reading: &Reading) -> (Vec<Shader>, Status) {
    let (mut shaders, mut status) = (Vec::new(), Status::Clean);
    for path in files {
        match Shader::read(path, reading.language, &reading.defines) {
            Ok(shader) => shaders.push(shader),
            Err(error) => status = fail(&shader::file_name(path), &error),
        }
    }
    (shaders, status)
}

fn save(path: &Path, text: &str) -> Status {
    fs::write(path, text).map_or_else(
        |error| fail(&path.to_string_lossy(), &shader::of_file(format!("cannot write: {error}"))),
        |()| Status::Clean,
    )
}

fn warn(shader: &Shader) {
    for warning in shader.warnings() {
        eprint!("{}", describe(&shader.file, "warning", warning));
    }
}

fn fail(file: &str, error: &Diagnostic) -> Status {
    eprint!("{}", describe(file, "error", error));
    Status::Failed
}

/// The `file:line: severity: message` form that editors and CI logs link from.
fn describe(file: &str, severity: &str, diagnostic: &Diagnostic) -> String {
    let Diagnostic { line, message, cure, .. } = diagnostic;
    let line = if *line == shader::NO_LINE { String::new() } else { format!(":{line}") };
    let fault = report::printable(&format!("{file}{line}: {severity}: {message}"));
    match cure {
        Some(cure) => format!("{fault}\n  cure: {}\n", report::printable(cure)),
        None => fault + "\n",
    }
}

fn power_of_two(text: &str) -> Result<u32, &'static str> {
    let number = text.parse().ok().filter(|number: &u32| number.is_power_of_two());
    number.ok_or("an alignment is a power of two, such as 64 or 256")
}

/// `--svg *.wgsl` would otherwise draw over the first shader.
fn not_a_shader(text: &str) -> Result<PathBuf, &'static str> {
    match Language::of_extension(text.as_ref()) {
        Some(_) => Err("that is a shader's name; give the picture's, such as map.svg"),
        None => Ok(text.into()),
    }
}
