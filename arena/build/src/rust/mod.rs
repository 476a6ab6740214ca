//! `#[derive(Uniform)]` structs with a shader's offsets.

mod fields;
mod module;
mod names;
mod types;

use std::collections::BTreeMap;

use heck::ToUpperCamelCase;
use uniform_arena_layout::read::{Block, Diagnostic, Place, Shader, Space};
use uniform_arena_layout::restate::identity;
use uniform_arena_layout::{Field, Layout, Rules};

use fields::Fields;
use module::Module;
pub(crate) use names::Names;
use types::{StructName, Type, Types};

/// The name of the one module that [`structs`] writes.
const FLAT: &str = "";

pub struct Written {
    pub code: String,
    /// What is left out, and why.
    pub warnings: Vec<Diagnostic>,
}

/// Every struct of what one shader shows, or the first member that the derive cannot place.
pub fn structs(shader: &Shader) -> Result<Written, Diagnostic> {
    let mut output = Output::default();
    let mut warnings = output.add(shader, shader.shown(), FLAT, &mut |_| FLAT.into())?;
    match output.modules.get(FLAT) {
        Some(module) => Ok(Written { code: module.code(), warnings }),
        None if warnings.is_empty() => {
            let message = "it has no block or struct, so there is nothing to write";
            Err(Diagnostic::new(Place::whole(&shader.file), message))
        }
        None => Err(warnings.swap_remove(0)),
    }
}

/// Gives the module for the structs of a file.
type Home<'a> = &'a mut dyn FnMut(&str) -> String;

#[derive(Default)]
pub(crate) struct Output {
    modules: BTreeMap<String, Module>,
}

impl Output {
    /// Writes the structs of `blocks`. Only a uniform that cannot be expressed is an error, and
    /// the other such blocks are returned.
    pub fn add(
        &mut self,
        shader: &Shader,
        blocks: &[Block],
        module: &str,
        home: Home<'_>,
    ) -> Result<Vec<Diagnostic>, Diagnostic> {
        let (mut types, mut left_out) = (Types::default(), Vec::new());
        for block in blocks {
            // A trial, so that a block that is left out leaves nothing behind.
            if block.space != Space::Uniform {
                let trial =
                    Self::default().block(shader, block, &mut Types::default(), module, home);
                if let Err(error) = trial {
                    let cure =
                        "a derived type is std140, so fill this block from a `#[repr(C)]` type";
                    left_out.push(error.leaving_out(&block.name).with_cure(cure));
                    continue;
                }
            }
            self.block(shader, block, &mut types, module, home)?;
        }
        Ok(left_out)
    }

    pub fn constant(&mut self, module: &str, name: String, doc: &str, value: u32) {
        self.module(module).constant(name, doc, value);
    }

    pub fn modules(mut self) -> String {
        let mut code =
            String::from("// Written by uniform-arena-build. Change the shaders, not this.\n");
        for (name, module) in &mut self.modules {
            module.export_borrowed();
            code += &format!(
                "\n/// From the shader `{name}`.\n#[allow(dead_code, missing_docs, unused_imports)]\npub mod {name} {{\n"
            );
            for line in module.code().lines() {
                code.extend([if line.is_empty() { "" } else { "    " }, line, "\n"]);
            }
            code += "}\n";
        }
        code
    }

    fn module(&mut self, name: &str) -> &mut Module {
        self.modules.entry(name.into()).or_insert_with(Module::new)
    }

    fn give_default(&mut self, name: StructName) {
        let mut lacking = vec![name];
        while let Some((module, name)) = lacking.pop() {
            lacking.extend(self.module(&module).give_default(&name));
        }
    }

    /// Of a block that ends in an array with no length, writes the element and what comes before.
    fn block(
        &mut self,
        shader: &Shader,
        block: &Block,
        types: &mut Types,
        module: &str,
        home: Home<'_>,
    ) -> Result<(), Diagnostic> {
        let whole = block.as_struct();
        let open = block.open_array();
        let head = open.and_then(|_| head_of(&whole));
        let element = open.map(|(_, element, _)| element);
        let root = if open.is_some() { head.as_ref().map(|(head, _)| head) } else { Some(&whole) };
        for layout in element.into_iter().chain(root).flat_map(Layout::structs) {
            if types.has(layout) {
                continue;
            }
            let place = |index| shader.member_place(layout, index).unwrap_or(&block.place);
            let is_head = head.as_ref().filter(|(head, _)| identity(head) == identity(layout));
            let owner = home(&place(0).file);
            let size = is_head.map_or(layout.size(), |&(_, end)| end);
            let fields = Fields::of(layout, size, types, &owner).map_err(|(index, why)| {
                let member = format!(
                    "{}.{}",
                    layout.name().unwrap_or_default(),
                    layout.members()[index].name
                );
                Diagnostic::new(place(index), format!("`{member}` cannot be expressed: {why}"))
            })?;
            let extent = fields.extent();
            if is_head.is_some() && extent.size != size {
                let message = format!(
                    "its array starts at {size}, but a derived type for what comes before is {} bytes",
                    extent.size
                );
                return Err(Diagnostic::new(&block.place, message));
            }
            let original = if module == FLAT {
                layout.name().unwrap_or_default()
            } else {
                shader.declared_name(layout)
            };
            let has_filler = fields.has_filler;
            let name = self.module(&owner).structure(original, fields);
            if has_filler {
                self.give_default((owner.clone(), name.clone()));
            }
            if owner != module {
                let wanted = layout.name().unwrap_or_default().to_upper_camel_case();
                self.module(module).borrowed.insert((owner.clone(), name.clone(), wanted));
            }
            types.insert(layout, owner, Type { name, form: None, extent });
        }
        match open {
            Some((name, element, stride)) if element.structs().is_empty() => {
                let (name, element) = (name.escape_debug(), types::describe(element));
                self.module(module).comment(&format!(
                    "`{name}` is a plain array of `{element}`, {stride} bytes apart, and needs no struct."
                ));
                Ok(())
            }
            Some((name, element, stride)) => types.check_stride(element, stride).map_err(|why| {
                Diagnostic::new(&block.place, format!("`{name}` cannot be expressed: {why}"))
            }),
            None => Ok(()),
        }
    }
}

/// All members but the last, and that one's offset.
fn head_of(whole: &Layout) -> Option<(Layout, u64)> {
    let (last, head) = whole.members().split_last().filter(|(_, head)| !head.is_empty())?;
    let fields = head.iter().map(|member| {
        let mut field = Field::new(&member.name, member.layout.clone());
        (field.min_offset, field.extent.align) = (member.offset, 1);
        field
    });
    Some((Layout::structure(Rules::Wgsl, whole.name()?, fields), last.offset))
}
