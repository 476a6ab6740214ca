//! The `rust` command: `#[derive(Uniform)]` structs with a shader's offsets.

mod names;
mod types;

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use heck::{ToSnakeCase, ToUpperCamelCase};
use uniform_arena_layout::map::ROW_BYTES;
use uniform_arena_layout::restate::{Identity, identity};
use uniform_arena_layout::{Layout, Member, Rules, Scalar, StructCursor};

use crate::report::{is_row_major, written};
use crate::shader::{Diagnostic, Shader, of_file};
use names::Names;
use types::Type;

/// Every struct of every block, or the first member that the derive cannot place.
pub fn structs(shader: &Shader) -> Result<String, Diagnostic> {
    if shader.blocks.is_empty() {
        return Err(of_file("there is nothing to write"));
    }
    let roots: Vec<_> = shader.blocks.iter().map(|it| (it.line, it.as_struct())).collect();
    let mut module = Module { names: Names::for_types(), ..Module::default() };
    for (line, root) in &roots {
        for layout in root.structs() {
            if !module.structs.contains_key(&identity(layout)) {
                module.add(layout, |index| shader.member_line(layout, index).unwrap_or(*line))?;
            }
        }
    }
    Ok(module.finish())
}

#[derive(Default)]
struct Module {
    names: Names,
    /// The Rust type of each struct written so far.
    structs: HashMap<Identity, Type>,
    glam: BTreeSet<String>,
    uses_half: bool,
    code: String,
}

/// A struct being written.
struct Fields {
    names: Names,
    cursor: StructCursor,
    /// Where the last field ends.
    end: u64,
    code: String,
}

impl Module {
    fn add(&mut self, layout: &Layout, line: impl Fn(usize) -> u32) -> Result<(), Diagnostic> {
        let original = layout.name().unwrap_or_default();
        let cursor = Rules::Std140.begin_struct();
        let mut fields = Fields { names: Names::default(), cursor, end: 0, code: String::new() };
        // Members choose their names before any filler does.
        let names = layout.members().iter().map(|it| fields.names.claim(it.name.to_snake_case()));
        let names: Vec<_> = names.collect();
        for (index, (member, name)) in layout.members().iter().zip(names).enumerate() {
            self.member(&mut fields, member, &name).map_err(|why| {
                let message = format!("`{original}.{}` cannot be expressed: {why}", member.name);
                Diagnostic::new(line(index), message)
            })?;
        }
        if fields.cursor.finish().size < layout.size() {
            self.fill(&mut fields, layout.size());
        }

        let name = self.names.claim(original.to_upper_camel_case());
        let extent = fields.cursor.finish();
        self.code += &written(|out| {
            writeln!(out, "\n/// {} bytes.\n#[derive(Clone, Copy, Debug, Uniform)]", extent.size)?;
            if name != original {
                writeln!(out, "#[uniform(rename = {original:?})]")?;
            }
            writeln!(out, "pub struct {name} {{\n{}}}", fields.code)
        });
        self.structs.insert(identity(layout), Type { name, form: None, extent });
        Ok(())
    }

    fn member(&mut self, fields: &mut Fields, member: &Member, name: &str) -> Result<(), String> {
        if let Some((column, stride, count)) = types::loose_columns(member) {
            let ty = self.type_of(&column)?;
            for index in 0..count {
                let name = fields.names.claim(format!("{name}_{index}"));
                let note = format!(": column {index} of `{}`", member.name);
                self.field(fields, member.offset + index * stride, &note, &name, &name, &ty)?;
            }
            return Ok(());
        }
        let ty = self.type_of(&member.layout)?;
        let note =
            if is_row_major(&member.layout) { ", row-major: store the transpose" } else { "" };
        self.field(fields, member.offset, note, name, &member.name, &ty)
    }

    fn field(
        &mut self,
        fields: &mut Fields,
        offset: u64,
        note: &str,
        name: &str,
        original: &str,
        ty: &Type,
    ) -> Result<(), String> {
        if { fields.cursor }.place(ty.extent) < offset {
            self.fill(fields, offset);
        }
        let _ = writeln!(fields.code, "    /// Offset {offset}{note}.");
        match fields.push(name, original, ty) {
            placed if placed == offset => Ok(()),
            placed => Err(format!("it is at offset {offset}, but std140 puts it at {placed}")),
        }
    }

    /// Adds filler fields up to `offset`, each as large as its place allows.
    fn fill(&mut self, fields: &mut Fields, offset: u64) {
        while fields.end < offset {
            let fits =
                |bytes: u64| fields.end.is_multiple_of(bytes) && fields.end + bytes <= offset;
            let filler = if fits(ROW_BYTES) {
                let row = Layout::vector(Scalar::U32, 4);
                Layout::array(Rules::Std140, row, (offset - fields.end) / ROW_BYTES)
            } else if fits(8) {
                Layout::vector(Scalar::U32, 2)
            } else {
                Layout::scalar(if fits(4) { Scalar::U32 } else { Scalar::F16 })
            };
            let ty = self.type_of(&filler).expect("the derive has every type of filler");
            let name = fields.names.claim(format!("filler_{}", fields.end));
            fields.push(&name, &name, &ty);
        }
    }

    fn finish(self) -> String {
        let glam = match &Vec::from_iter(self.glam)[..] {
            [] => String::new(),
            [one] => format!("use glam::{one};\n"),
            several => format!("use glam::{{{}}};\n", several.join(", ")),
        };
        let half = "use half::f16; // Needs the `half` feature of uniform-arena.\n";
        let half = if self.uses_half { half } else { "" };
        format!("{glam}{half}use uniform_arena::Uniform;\n{}", self.code)
    }
}

impl Fields {
    /// Adds a field, and returns the offset that the derive will give it.
    fn push(&mut self, name: &str, original: &str, ty: &Type) -> u64 {
        let rename = (name != original).then(|| format!("rename = {original:?}"));
        let options: Vec<_> = ty.form.into_iter().chain(rename.as_deref()).collect();
        if !options.is_empty() {
            let _ = writeln!(self.code, "    #[uniform({})]", options.join(", "));
        }
        let _ = writeln!(self.code, "    pub {name}: {},", ty.name);
        let offset = self.cursor.place(ty.extent);
        self.end = offset + ty.extent.size;
        offset
    }
}
