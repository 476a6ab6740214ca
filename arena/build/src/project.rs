//! A Rust module for each file of a project.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use heck::{ToShoutySnakeCase, ToSnakeCase};
use uniform_arena_layout::read::{Block, Diagnostic, Input, Project, Shader};

use crate::rust::{Names, Output, Written};

/// The blocks of every shader that could be read.
pub fn modules(project: &Project) -> Result<Written, Diagnostic> {
    let mut files = Files::default();
    // The project's own files choose their names before those that are only imported.
    let own: Vec<_> =
        project.inputs.iter().map(|input| files.module(&input.path, label(input))).collect();
    let mut output = Output::default();
    let mut warnings = Vec::new();
    let mut seen = HashSet::new();
    for (input, module) in project.inputs.iter().zip(own) {
        let Some(shader) = input.shader.as_ref().ok().filter(|_| seen.insert(module.clone()))
        else {
            continue;
        };
        let mut home = |file: &str| {
            let path = Path::new(file);
            files.module(path, path.file_name().map_or(path, Path::new))
        };
        warnings.extend(output.add(shader, &shader.blocks, &module, &mut home)?);
        for block in &shader.blocks {
            warnings.extend(numbers(&mut output, &module, shader, block));
        }
    }
    Ok(Written { code: output.modules(), warnings })
}

fn label(input: &Input) -> &Path {
    let folder = input.folder.as_deref().map(|it| it.strip_prefix(".").unwrap_or(it));
    let below = folder.and_then(|folder| input.path.strip_prefix(folder).ok());
    below.or(input.path.file_name().map(Path::new)).unwrap_or(&input.path)
}

/// Writes a block's group and binding, and warns if WGSL leaves one to a macro that is not defined.
fn numbers(
    output: &mut Output,
    module: &str,
    shader: &Shader,
    block: &Block,
) -> Option<Diagnostic> {
    let name = block.variable.as_ref().unwrap_or(&block.name);
    for (what, number) in [("group", block.group), ("binding", block.binding)] {
        if let Some(number) = number {
            let constant = format!("{name}_{what}").to_shouty_snake_case();
            output.constant(module, constant, &format!("The {what} of `{name}`."), number);
        }
    }
    let is_own = block.place.file == shader.file;
    (is_own && block.lacks_number()).then(|| {
        Diagnostic::new(
            &block.place,
            format!("the group or binding of `{name}` is unknown, so it gets no constant"),
        )
        .with_cure("give the macro there a value with `-D`")
    })
}

#[derive(Default)]
struct Files {
    names: Names,
    /// By canonical path.
    modules: HashMap<PathBuf, String>,
}

impl Files {
    /// The module of `path`, named after `label` if it is new. An extension that is a stage stays.
    fn module(&mut self, path: &Path, label: &Path) -> String {
        let key = path.canonicalize().unwrap_or_else(|_| path.into());
        let is_plain = label
            .extension()
            .is_some_and(|it| ["wgsl", "wesl", "glsl", "spv"].iter().any(|plain| it == *plain));
        let label = if is_plain { label.with_extension("") } else { label.into() };
        let name = || self.names.claim(label.to_string_lossy().to_snake_case());
        self.modules.entry(key).or_insert_with(name).clone()
    }
}
