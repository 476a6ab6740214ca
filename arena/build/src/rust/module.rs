//! One Rust module, and its text.

use std::collections::{BTreeSet, HashMap};
use std::fmt::{self, Write};

use heck::ToUpperCamelCase;

use super::fields::Fields;
use super::names::Names;
use super::types::{Imports, StructName};

pub struct Module {
    names: Names,
    imports: Imports,
    /// The name of each struct, by the name and fields that it was asked for with.
    written: HashMap<(String, String), String>,
    structs: HashMap<String, Struct>,
    /// The module and name of each struct that it uses from elsewhere, with its name for it.
    pub borrowed: BTreeSet<(String, String, String)>,
    constants: Names,
    items: Vec<Item>,
}

enum Item {
    Text(String),
    Struct(String),
}

struct Struct {
    original: String,
    fields: Fields,
    has_default: bool,
}

impl Module {
    pub fn new() -> Self {
        let (imports, written, structs, borrowed, constants, items) = Default::default();
        Self { names: Names::for_types(), imports, written, structs, borrowed, constants, items }
    }

    /// Adds a struct unless the same is there already, and returns its name.
    pub fn structure(&mut self, original: &str, mut fields: Fields) -> String {
        self.imports.extend(std::mem::take(&mut fields.imports));
        let name =
            self.written.entry((original.into(), fields.code.clone())).or_insert_with(|| {
                let name = self.names.claim(original.to_upper_camel_case());
                self.items.push(Item::Struct(name.clone()));
                self.structs.insert(
                    name.clone(),
                    Struct { original: original.into(), fields, has_default: false },
                );
                name
            });
        name.clone()
    }

    /// Gives a struct `Default`, and returns the structs that need it for that.
    pub fn give_default(&mut self, name: &str) -> Vec<StructName> {
        let Some(lacking) = self.structs.get_mut(name).filter(|it| !it.has_default) else {
            return Vec::new();
        };
        lacking.has_default = true;
        lacking.fields.held.clone()
    }

    pub fn constant(&mut self, name: String, doc: &str, value: u32) {
        let name = self.constants.claim(name);
        self.items.push(Item::Text(format!("/// {doc}\npub const {name}: u32 = {value};")));
    }

    pub fn comment(&mut self, line: &str) {
        self.items.push(Item::Text(format!("// {line}")));
    }

    pub fn export_borrowed(&mut self) {
        for (home, theirs, wanted) in &self.borrowed {
            let ours = self.names.claim(wanted.clone());
            let alias = if ours == *theirs { String::new() } else { format!(" as {ours}") };
            self.items.push(Item::Text(format!("pub use super::{home}::{theirs}{alias};")));
        }
    }

    pub fn code(&self) -> String {
        let derive = if self.written.is_empty() { "" } else { "use uniform_arena::Uniform;\n" };
        let mut code = format!("{}{derive}", self.imports);
        for item in &self.items {
            code += if code.is_empty() { "" } else { "\n" };
            let _ = match item {
                Item::Text(text) => writeln!(code, "{text}"),
                Item::Struct(name) => self.structs[name].write(name, &mut code),
            };
        }
        code
    }
}

impl Struct {
    fn write(&self, name: &str, out: &mut String) -> fmt::Result {
        let Self { original, fields, has_default } = self;
        let is_derived = *has_default && !fields.has_long_array;
        let default = if is_derived { "Default, " } else { "" };
        let filler =
            if fields.has_filler { " `..Default::default()` gives the filler." } else { "" };
        writeln!(out, "/// {} bytes.{filler}", fields.extent().size)?;
        writeln!(out, "#[derive(Clone, Copy, Debug, {default}Uniform)]")?;
        if name != original {
            writeln!(out, "#[uniform(rename = {original:?})]")?;
        }
        writeln!(out, "pub struct {name} {{\n{}}}", fields.code)?;
        if *has_default && !is_derived {
            writeln!(
                out,
                "\nimpl Default for {name} {{\n    fn default() -> Self {{\n        Self {{"
            )?;
            fields.defaults.iter().try_for_each(|field| writeln!(out, "            {field},"))?;
            writeln!(out, "        }}\n    }}\n}}")?;
        }
        Ok(())
    }
}
