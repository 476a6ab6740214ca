//! Layouts read from WGSL and WESL, as the WGSL specification gives them.
//!
//! `items` splits a module, and `uses` finds the blocks that it takes from others. `needed` follows
//! the names in each block through `modules`, `outline` writes what it reached as plain WGSL, and
//! `lower` lays out the types that naga makes of that.
//!
//! naga resolves the types and constants, but the linkers do not fit:
//!
//! - `naga_oil` 0.23 compiles each module whole, so an import or a macro that only a function uses
//!   would stop a layout. It would also bring a second version of naga.
//! - `wesl` reads neither naga_oil's dialect nor the plain imports, which would need all this
//!   anyway, and its 0.6 needs Rust 1.97.
//! - Neither says which block an undefined flag could change, or counts our limits across files.

mod attributes;
mod calls;
mod function;
mod imports;
mod items;
mod lower;
mod module;
mod modules;
mod naga_version;
mod needed;
mod outline;
mod uniform_space;
mod uses;

use super::block::{Block, Space};
use super::diagnostic::{Diagnostic, Place};
use super::doubts::Doubts;
use super::preprocess::preprocess_shader;
use super::session::Session;
use super::shader::{Shader, Skipped};
use lower::Types;
use modules::{ItemId, Modules, ROOT};
use needed::Needed;
use outline::Outline;
pub use uniform_space::{naga_refusal, refusals};
use uses::Uses;

pub fn read<'a>(session: &'a Session<'a>, name: &str, text: &str) -> Result<Shader, Diagnostic> {
    let mut source = preprocess_shader(session, name, text)?;
    let (is_module, pasted) = (source.is_module, std::mem::take(&mut source.included));
    let mut needed = Needed::new(Modules::new(session, name, source)?, session.memory);
    let root = needed.modules.get(ROOT);
    let mut shader = Shader {
        file: name.into(),
        missing: root.unseen.warnings(),
        lost_uniform: root.unseen.holes.first().cloned(),
        has_code: root.has_code(),
        has_entry_point: root.functions.iter().any(|it| it.stage.is_some()),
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
    let mut uses = Uses::follow(session, &mut needed.modules);
    shader.missing.append(&mut uses.missing);
    for &id in &uses.imported {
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
            Err(error) if id.module != ROOT => {
                let warning = error.leaving_out(name.text);
                if space == Space::Uniform {
                    shader.lost_uniform.get_or_insert_with(|| warning.clone());
                }
                shader.missing.push(warning);
            }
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
            Ok(block) if item.is_interface() => shader.interfaces.push(block),
            Ok(block) => shader.structs.push(block),
            Err(_) if item.is_interface() => {}
            Err((reason, is_faulty)) => {
                shader.skipped.push(Skipped { name: item.name.text.into(), reason, is_faulty })
            }
        }
    }
    for (id, name) in &outline.names {
        let declared = needed.modules.get(id.module).items[id.index].name;
        if outline.members.contains_key(name) {
            shader.declarations.insert(name.clone(), (declared.text.into(), declared.line.into()));
        }
    }
    uses.calls.mark_beyond_webgl2(&mut shader.blocks);
    shader.hidden = uses.notes_on_hidden(&mut needed.modules, &shader.blocks)?;
    Ok(shader)
}

fn with_notes(block: Block, doubts: Doubts<'_>) -> Block {
    Block { notes: doubts.notes_on(&block.name), ..block }
}
