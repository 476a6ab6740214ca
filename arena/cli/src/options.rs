//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, ValueEnum};
use uniform_arena_layout::read::{self, Diagnostic, Reader, is_shader_name};

use crate::check::Check;

/// Shows where every byte of a WGSL, GLSL or SPIR-V block goes.
#[derive(Parser)]
#[command(name = "uniform-arena", version)]
pub enum Command {
    /// Print each block's offsets, memory map and tightest member order
    Layout {
        /// Shaders, folders of them, or `-` for standard input
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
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
        /// Shaders, folders of them, or `-` for standard input
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Findings to leave out
        #[arg(long, value_name = "CHECK", value_delimiter = ',')]
        allow: Vec<Check>,
        /// Also find the GLSL that wgpu (naga) refuses or misreads
        #[arg(long)]
        wgpu: bool,
        #[command(flatten)]
        reading: Reading,
    },
    /// Print `#[derive(Uniform)]` structs with the same layout
    Rust {
        /// A shader, `-` for standard input, or a folder to write a module for each shader of
        path: PathBuf,
        #[command(flatten)]
        reading: Reading,
    },
}

#[derive(Args)]
pub struct Reading {
    /// Define a macro or a flag, as 1 if no value is given
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = definition)]
    defines: Vec<(String, String)>,
    /// Say that a macro or a flag is meant to be undefined, so that it gets no note
    #[arg(short = 'U', value_name = "NAME", value_parser = name)]
    undefines: Vec<String>,
    /// Add a folder to search for includes and imports
    #[arg(short = 'I', value_name = "DIR", value_parser = folder)]
    folders: Vec<PathBuf>,
    /// Put this file before each shader of its language, as the program does
    #[arg(long = "prelude", value_name = "FILE")]
    preludes: Vec<PathBuf>,
    /// Leave out of folders what this matches, such as `old` or `*.inc.glsl`
    #[arg(long = "exclude", value_name = "PATTERN")]
    excluded: Vec<String>,
    /// The language, where neither the extension nor the text shows it
    #[arg(long)]
    language: Option<Language>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Language {
    Wgsl,
    Glsl,
}

impl Reading {
    pub fn reader(&self) -> Result<Reader, Diagnostic> {
        let mut reader = Reader::default();
        self.undefines.iter().for_each(|name| reader.set_macro(name, None));
        self.defines.iter().for_each(|(name, value)| reader.set_macro(name, Some(value)));
        self.folders.iter().for_each(|folder| reader.search_in(folder));
        self.preludes.iter().for_each(|path| reader.add_prelude(path));
        self.excluded.iter().try_for_each(|pattern| reader.exclude(pattern))?;
        match self.language {
            Some(Language::Wgsl) => reader.set_language(read::Language::Wgsl),
            Some(Language::Glsl) => reader.set_language(read::Language::Glsl),
            None => {}
        }
        Ok(reader)
    }
}

fn definition(text: &str) -> Result<(String, String), &'static str> {
    let (word, value) = text.split_once('=').unwrap_or((text, "1"));
    Ok((name(word).or(Err("write NAME or NAME=VALUE"))?, value.into()))
}

fn name(text: &str) -> Result<String, &'static str> {
    let text = text.trim();
    let is_word = text.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_name = is_word && text.starts_with(|c: char| !c.is_ascii_digit());
    is_name.then(|| text.into()).ok_or("that is not a macro's name")
}

fn folder(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("there is no such folder")
}

fn power_of_two(text: &str) -> Result<u32, &'static str> {
    let number = text.parse().ok().filter(|number: &u32| number.is_power_of_two());
    number.ok_or("an alignment is a power of two, such as 64 or 256")
}

/// `--svg *.wgsl` would otherwise draw over the first shader.
fn not_a_shader(text: &str) -> Result<PathBuf, &'static str> {
    match is_shader_name(text.as_ref()) {
        true => Err("that is a shader's name; give the picture's, such as map.svg"),
        false => Ok(text.into()),
    }
}
