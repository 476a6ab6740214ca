//! The layout inspector: where every byte of a block goes.
//!
//! `uniform_arena_layout::read` turns each file into a [`Shader`]. Each command is a view of
//! those: `report`, `check`, and the structs of `uniform_arena_build`.

mod advice;
mod check;
mod log;
mod options;
mod report;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use clap::Parser;
use uniform_arena_layout::read::{Diagnostic, Place, Project, Shader};

use check::Check;
use log::{Log, Status, counted};
use options::{Command, Reading};
use report::Report;

fn main() -> ExitCode {
    let mut log = Log::default();
    match run(Command::parse(), &mut log) {
        // A reader such as `head` may leave early.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("error: cannot write the output: {error}");
            log.status = Status::Failed;
        }
        _ => {}
    }
    ExitCode::from(log.status as u8)
}

/// Strips unwanted colour first, as a stream that strips it makes a system call for each line.
fn print(text: &str) -> io::Result<()> {
    match AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => io::stdout().write_all(strip_str(text).to_string().as_bytes()),
        _ => anstream::stdout().write_all(text.as_bytes()),
    }
}

/// Fails only if standard output does.
fn run(command: Command, log: &mut Log) -> io::Result<()> {
    match command {
        Command::Layout { paths, alignment, json, svg, reading } => {
            let project = read(&paths, &reading, log);
            shaders(&project).for_each(|shader| warn_of_faults(shader, log));
            let named =
                project.inputs.iter().filter(|it| it.folder.is_none()).flat_map(|it| &it.shader);
            let empty =
                named.filter(|shader| shader.shown().is_empty() && shader.hidden.is_empty());
            let nothing = |it: &Shader| {
                Diagnostic::new(Place::whole(&it.file), "it has no block or struct to lay out")
            };
            log.warn("warning", empty.map(nothing));
            let summary = summary(&paths, &project, log);
            let shaders: Vec<_> = project.inputs.into_iter().flat_map(|it| it.shader).collect();
            if !shaders.is_empty() {
                let report = Report::new(&shaders, alignment.into());
                svg.iter().for_each(|path| draw(&report, path, log));
                match json {
                    true => report.write_json(BufWriter::new(io::stdout().lock()))?,
                    false => report.texts().try_for_each(|text| print(&text))?,
                }
            }
            summary.iter().for_each(|summary| eprintln!("{summary}"));
            Ok(())
        }
        Command::Check { paths, mut allow, wgpu, reading } => {
            allow.extend((!wgpu).then_some(Check::NagaGlsl));
            let project = read(&paths, &reading, log);
            let findings = shaders(&project).flat_map(check::findings);
            let findings = findings.filter(|(check, _)| !allow.contains(check));
            let mut out: String =
                findings.map(|(check, it)| log.finding(&format!("error[{check}]"), &it)).collect();
            out.extend(
                summary(&paths, &project, log).map(|it| format!("{it}, {}\n", log.findings())),
            );
            print(&out)
        }
        Command::Rust { path, reading } => {
            let project = read(std::slice::from_ref(&path), &reading, log);
            shaders(&project).for_each(|shader| warn_of_faults(shader, log));
            let written = match shaders(&project).next() {
                None => return Ok(()),
                Some(_) if path.is_dir() => uniform_arena_build::modules(&project),
                Some(shader) => uniform_arena_build::rust::structs(shader),
            };
            let code = written.inspect_err(|error| log.error(error)).map(|written| {
                log.warn("warning", written.warnings);
                written.code
            });
            print(&code.unwrap_or_default())
        }
    }
}

/// Reads what it can, and reports the rest.
fn read(paths: &[PathBuf], reading: &Reading, log: &mut Log) -> Project {
    let reader = reading.reader().inspect_err(|error| log.error(error));
    let project = reader.map(|mut reader| Project::read(&mut reader, paths)).unwrap_or_default();
    for input in &project.inputs {
        match &input.shader {
            Ok(shader) => {
                log.warn("warning", shader.omissions());
                log.warn("note", shader.notes().cloned());
            }
            Err(error) => log.error(error),
        }
    }
    project
}

fn shaders(project: &Project) -> impl Iterator<Item = &Shader> {
    project.inputs.iter().flat_map(|input| &input.shader)
}

/// Why what is printed may not be what a GPU reads.
fn warn_of_faults(shader: &Shader, log: &mut Log) {
    log.warn("warning", check::checked(shader).iter().flat_map(|it| shader.misreadings(it)));
}

/// Only a run over a folder has one.
fn summary(paths: &[PathBuf], project: &Project, log: &Log) -> Option<String> {
    let (files, read) = (project.inputs.len(), shaders(project).count());
    let blocks = shaders(project).map(|shader| shader.blocks.len()).sum();
    (files > 0 && paths.iter().any(|path| path.is_dir())).then(|| {
        let (all, blocks) = (counted(files, "file", "files"), counted(blocks, "block", "blocks"));
        format!("{all}: {} not read, {blocks}, {}", files - read, log.warnings())
    })
}

fn draw(report: &Report<'_>, path: &Path, log: &mut Log) {
    if let Err(error) = File::create(path).and_then(|file| report.write_svg(BufWriter::new(file))) {
        let place = Place::whole(path.to_string_lossy());
        log.error(&Diagnostic::new(place, format!("cannot write: {error}")));
    }
}
