//! Layouts read from WGSL and WESL, as the WGSL specification gives them.
//!
//! `items` splits a module, `needed` follows the names in each block through `modules`, `outline`
//! writes what it reached as plain WGSL, and `lower` lays out the types that naga makes of that.
//!
//! The linkers `naga_oil` and `wesl` do not fit. Each reads one of the two dialects and works
//! towards a whole valid shader, so a missing module or macro that only a function uses would stop
//! a layout. Neither tells which undefined flag left a member out, or bounds its input.

mod imports;
mod items;
mod lower;
mod modules;
mod needed;
mod outline;
mod uniform_space;

use std::collections::HashSet;

use super::branches::Reach;
use super::doubts::Doubts;
use super::preprocess::{Macros, preprocess};
use super::session::Session;
use super::shader::Skipped;
use super::token::{Cursor, Token};
use super::unseen::{self, not_found};
use super::{Block, Diagnostic, Place, Shader, Space};
use lower::Types;
use modules::{ItemId, Meaning, Modules, ROOT};
use needed::Needed;
use outline::Outline;
pub use uniform_space::{naga_refusal, refusals};

pub fn read<'a>(session: &'a Session<'a>, name: &str, text: &str) -> Result<Shader, Diagnostic> {
    let mut source =
        preprocess(session, Macros::new(session, name)?, session.tokenize(name, text)?)?;
    let (is_module, pasted) = (source.is_module, std::mem::take(&mut source.included));
    let mut needed = Needed::new(Modules::new(session, name, source)?, session.memory);
    let root = needed.modules.get(ROOT);
    let mut shader = Shader {
        file: name.into(),
        missing: root.unseen.missing.clone(),
        has_code: !root.functions.is_empty() || root.items.iter().any(|it| it.keyword == "var"),
        is_module: is_module || name.ends_with(".wesl"),
        standard_layout: root.standard_layout.map(Place::from),
        pasted,
        ..Shader::default()
    };

    let own =
        root.items.iter().enumerate().map(|(index, item)| (ItemId { module: ROOT, index }, item));
    let mut variables: Vec<_> =
        own.clone().filter(|(_, it)| it.space.is_some()).map(|(id, _)| id).collect();
    let structs: Vec<_> =
        own.filter(|(_, it)| it.keyword == "struct" && *it.name.line.file == name).collect();
    // The shader's own blocks have first call on the limits.
    variables.iter().chain(structs.iter().map(|(id, _)| id)).for_each(|&id| drop(needed.add(id)));
    for id in imported_variables(&mut needed.modules, &mut shader.missing) {
        let _ = needed.add(id);
        variables.push(id);
    }

    let outline = Outline::of(&needed);
    let types = Types::lower(&outline, &mut shader)?;
    for id in variables {
        let module = needed.modules.get(id.module);
        let (name, space) = (module.items[id.index].name, module.items[id.index].space);
        let space = space.unwrap_or(Space::Uniform);
        let block = needed
            .add(id)
            .and_then(|cost| Ok(with_notes(types.variable(id, name, space)?, cost.doubts)));
        match block {
            Ok(block) => shader.blocks.push(block),
            Err(error) if id.module != ROOT => shader.missing.push(error.leaving_out(name.text)),
            Err(error) if space == Space::Uniform => return Err(error),
            Err(error) => shader.left_out.push((name.text.into(), error)),
        }
    }
    for (id, item) in structs {
        let block = needed.add(id).map_err(|reason| (reason, true)).and_then(|cost| {
            let block =
                types.structure(id, item.name).map_err(|it| (it.reason, it.is_past_limit))?;
            Ok(with_notes(block, cost.doubts))
        });
        match block {
            Ok(block) => shader.structs.push(block),
            Err((reason, is_faulty)) => {
                shader.skipped.push(Skipped { name: item.name.text.into(), reason, is_faulty })
            }
        }
    }
    for (id, name) in &outline.names {
        let declared = needed.modules.get(id.module).items[id.index].name.text;
        if name != declared && outline.members.contains_key(name) {
            shader.declared_names.insert(name.clone(), declared.into());
        }
    }
    shader.hidden = hidden_variables(&root.unseen.hidden, &shader.blocks)?;
    Ok(shader)
}

fn with_notes(block: Block, doubts: Doubts<'_>) -> Block {
    Block { notes: doubts.notes_on(&block.name), ..block }
}

/// The blocks of other modules that the root imports by name, or names by a path in a function.
fn imported_variables(modules: &mut Modules<'_>, missing: &mut Vec<Diagnostic>) -> Vec<ItemId> {
    let root = modules.get(ROOT);
    let mut paths = Vec::new();
    for import in root.imports.iter().filter(|it| matches!(it.reach, Reach::Taken(_))) {
        if modules.is_lost(import) {
            missing.push(not_found(import.line, &import.path.join("::")));
        } else {
            paths.push((vec![import.name], import.line));
        }
    }
    for tokens in root.functions.iter().map(|(_, tokens)| tokens).filter(|it| !it.is_empty()) {
        let mut rest = Cursor::new(tokens, tokens[0].line);
        while let Some(first) = rest.advance() {
            if first.is_name() && rest.peek(0) == "::" {
                paths.push((needed::path(first, &mut rest), first.line));
            }
        }
    }

    // A file may be both pasted and imported.
    let place = |name: Token<'_>| (Place::from(name.line), name.text.to_owned());
    let mut seen: HashSet<_> = root.items.iter().map(|item| place(item.name)).collect();
    let variables = paths.into_iter().filter_map(|(path, line)| {
        let (Meaning::Item(id), _) = modules.resolve(ROOT, &path, line).ok()?? else { return None };
        let item = &modules.get(id.module).items[id.index];
        (item.space.is_some() && seen.insert(place(item.name))).then_some(id)
    });
    let variables = variables.collect();
    missing.extend(modules.unreadable());
    variables
}

/// The notes on each `var<uniform> name` that is left out, and not declared again another way.
fn hidden_variables(hidden: &[Token<'_>], blocks: &[Block]) -> Result<Vec<Diagnostic>, Diagnostic> {
    let shown: HashSet<_> = blocks.iter().filter_map(|block| block.variable.as_deref()).collect();
    let mut notes = Vec::new();
    for at in 0..hidden.len() {
        let [Token { text: "var", .. }, Token { text: "<", .. }, space, rest @ ..] = &hidden[at..]
        else {
            continue;
        };
        // An access mode may come first.
        let name = rest.windows(2).take(4).find(|pair| pair[0].text == ">").map(|pair| pair[1]);
        if let Some((space, name)) = items::space_named(space.text).zip(name) {
            if !shown.contains(name.text) {
                notes.extend(unseen::hidden_block(space, name)?);
            }
        }
    }
    Ok(notes)
}
