//! The fields of one struct, with fillers that bring each to the shader's offset.

use std::fmt::Write;

use heck::ToSnakeCase;
use uniform_arena_layout::map::ROW_BYTES;
use uniform_arena_layout::read::filler;
use uniform_arena_layout::{Extent, Layout, Member, Rules, Scalar, StructCursor};

use super::names::Names;
use super::types::{self, Imports, StructName, Type, Types};

pub struct Fields {
    pub code: String,
    pub imports: Imports,
    /// Each field as a literal would give it its default.
    pub defaults: Vec<String>,
    /// The structs among the types of its fields.
    pub held: Vec<StructName>,
    pub has_filler: bool,
    pub has_long_array: bool,
    names: Names,
    cursor: StructCursor,
    /// Where the last field ends.
    end: u64,
}

/// The structs that are written already, and the module that this one goes in.
type Scope<'a> = (&'a Types, &'a str);

impl Fields {
    /// Fails with the index of a member, and the end of a sentence about it.
    pub fn of(
        layout: &Layout,
        size: u64,
        types: &Types,
        module: &str,
    ) -> Result<Self, (usize, String)> {
        let members = layout.members();
        let mut fields = Self {
            code: String::new(),
            imports: Imports::default(),
            defaults: Vec::new(),
            held: members.iter().filter_map(|it| types.struct_in(&it.layout)).collect(),
            has_filler: members.iter().any(|it| filler::is_filler(&it.name)),
            has_long_array: members.iter().any(|it| types::is_long_array(&it.layout)),
            names: Names::default(),
            cursor: Rules::Std140.begin_struct(),
            end: 0,
        };
        // Members choose their names before any filler does.
        let names = members.iter().map(|it| fields.names.claim(it.name.to_snake_case()));
        let names: Vec<_> = names.collect();
        for (index, (member, name)) in members.iter().zip(names).enumerate() {
            fields.member(member, &name, (types, module)).map_err(|why| (index, why))?;
        }
        if fields.extent().size < size {
            fields.fill(size);
        }
        Ok(fields)
    }

    /// The room that the derive gives the struct.
    pub fn extent(&self) -> Extent {
        self.cursor.finish()
    }

    fn member(
        &mut self,
        member: &Member,
        name: &str,
        (types, module): Scope<'_>,
    ) -> Result<(), String> {
        if let Some((column, stride, count)) = types::loose_columns(member) {
            let ty = types.of(&column, module, &mut self.imports)?;
            for index in 0..count {
                let name = self.names.claim(format!("{name}_{index}"));
                let note = format!(": column {index} of `{}`", member.name);
                self.field(member.offset + index * stride, &note, &name, &name, &ty)?;
            }
            return Ok(());
        }
        let ty = types.of(&member.layout, module, &mut self.imports)?;
        let note =
            if member.layout.is_row_major() { ", row-major: store the transpose" } else { "" };
        self.field(member.offset, note, name, &member.name, &ty)
    }

    fn field(
        &mut self,
        offset: u64,
        note: &str,
        name: &str,
        original: &str,
        ty: &Type,
    ) -> Result<(), String> {
        if { self.cursor }.place(ty.extent) < offset {
            self.fill(offset);
        }
        let _ = writeln!(self.code, "    /// Offset {offset}{note}.");
        match self.push(name, original, ty) {
            placed if placed == offset => Ok(()),
            placed => Err(format!("it is at offset {offset}, but std140 puts it at {placed}")),
        }
    }

    /// Adds filler fields up to `offset`, each as large as its place allows.
    fn fill(&mut self, offset: u64) {
        while self.end < offset {
            let fits = |bytes: u64| self.end.is_multiple_of(bytes) && self.end + bytes <= offset;
            let filler = if fits(ROW_BYTES) {
                let row = Layout::vector(Scalar::U32, 4);
                Layout::array(Rules::Std140, row, (offset - self.end) / ROW_BYTES)
            } else if fits(8) {
                Layout::vector(Scalar::U32, 2)
            } else {
                Layout::scalar(if fits(4) { Scalar::U32 } else { Scalar::F16 })
            };
            self.has_filler = true;
            self.has_long_array |= types::is_long_array(&filler);
            let ty = Types::default().of(&filler, "", &mut self.imports);
            let name = self.names.claim(filler::generated_name(self.end));
            self.push(&name, &name, &ty.expect("the derive has every type of filler"));
        }
    }

    /// Adds a field, and returns the offset that the derive will give it.
    fn push(&mut self, name: &str, original: &str, ty: &Type) -> u64 {
        let rename = (name != original).then(|| format!("rename = {original:?}"));
        let options: Vec<_> = ty.form.into_iter().chain(rename.as_deref()).collect();
        if !options.is_empty() {
            let _ = writeln!(self.code, "    #[uniform({})]", options.join(", "));
        }
        let _ = writeln!(self.code, "    pub {name}: {},", ty.name);
        self.defaults.push(format!("{name}: {}", ty.default_value()));
        let offset = self.cursor.place(ty.extent);
        self.end = offset + ty.extent.size;
        offset
    }
}
