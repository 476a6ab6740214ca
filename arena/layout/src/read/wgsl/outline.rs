//! Writes the needed declarations as one plain WGSL source, and keeps what naga forgets of them.
//!
//! naga's output has neither `@size` and `@align` nor the places of members. It also recurses and
//! expands constants without bound, so it is only given what has been measured.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::modules::ItemId;
use super::naga_version::ENABLE_ALL_TYPES;
use super::needed::{Linked, Needed};
use crate::read::diagnostic::{Line, Place};
use crate::read::token::Token;

/// A struct member. Its attributes are the names of constants that hold their values.
pub struct MemberOutline {
    pub place: Place,
    pub size: Option<String>,
    pub align: Option<String>,
}

#[derive(Default)]
pub struct Outline<'a> {
    pub source: String,
    /// The offset in `source` and the original line of each token.
    origins: Vec<(usize, Line<'a>)>,
    /// What each declaration is called in `source`.
    pub names: HashMap<ItemId, String>,
    /// By the name of the struct.
    pub members: HashMap<String, Vec<MemberOutline>>,
    /// The constants that hold each variable's group and binding.
    pub numbers: HashMap<ItemId, [Option<String>; 2]>,
    constant_count: usize,
}

impl<'a> Outline<'a> {
    pub fn of(needed: &Needed<'a>) -> Self {
        // The shader's own directives are dropped, since they may name what this naga lacks.
        let mut outline =
            Self { source: ENABLE_ALL_TYPES.into(), names: names(needed), ..Self::default() };
        for (id, declaration) in &needed.done {
            let Ok(declaration) = declaration else { continue };
            let module = needed.modules.get(id.module);
            let (item, name) = (&module.items[id.index], outline.names[id].clone());

            let numbers = declaration.numbers.each_ref().map(|it| outline.constant(it.as_ref()));
            outline.numbers.insert(*id, numbers);
            let members = item.members.iter().zip(&declaration.members);
            let outlines = members.clone().map(|(member, (_, [size, align]))| MemberOutline {
                place: member.name.line.into(),
                size: outline.constant(size.as_ref()),
                align: outline.constant(align.as_ref()),
            });
            let outlines = outlines.collect();

            // Types are laid out alike in every address space.
            let keyword = if item.keyword == "var" { "var<private>" } else { item.keyword };
            outline.write(item.name.line, &format!(" {keyword} {name} "));
            if item.keyword == "struct" {
                outline.members.insert(name, outlines);
                outline.source.push('{');
            }
            for (member, (ty, attributes)) in members {
                for (attribute, value) in ["size", "align"].iter().zip(attributes) {
                    value
                        .iter()
                        .for_each(|value| outline.copy(&format!("@{attribute}("), value, ")"));
                }
                outline.write(member.name.line, member.name.text);
                outline.copy(":", ty, ",");
            }
            outline.copy("", &declaration.body, "");
        }
        outline
    }

    /// Where a byte of `source` came from.
    pub fn place_at(&self, offset: usize) -> Option<Place> {
        let after = self.origins.partition_point(|&(start, _)| start <= offset);
        self.origins[..after].last().map(|&(_, line)| line.into())
    }

    fn constant(&mut self, value: Option<&Linked<'a>>) -> Option<String> {
        let (value, name) = (value?, format!("uniform_arena_attribute_{}", self.constant_count));
        self.constant_count += 1;
        self.copy(&format!("const {name} = u32("), value, ");");
        Some(name)
    }

    fn copy(&mut self, before: &str, tokens: &Linked<'a>, after: &str) {
        self.source += before;
        for (token, target) in tokens {
            self.source += if token.is_spaced { " " } else { "" };
            self.origins.push((self.source.len(), token.line));
            self.source += target.map_or(token.text, |id| &self.names[&id]);
        }
        self.source += after;
    }

    fn write(&mut self, line: Line<'a>, text: &str) {
        self.origins.push((self.source.len(), line));
        self.source += text;
    }
}

/// A declaration keeps its name, unless one in an earlier module has it.
fn names(needed: &Needed<'_>) -> HashMap<ItemId, String> {
    let mut taken: HashSet<_> = needed.built_ins.iter().map(|&name| name.to_owned()).collect();
    let names = needed.done.keys().enumerate().map(|(number, &id)| {
        let item = &needed.modules.get(id.module).items[id.index];
        let mut name = match item.keyword {
            // So that its name is not denied to a struct.
            "var" => format!("uniform_arena_variable_{number}"),
            _ if taken.contains(item.name.text) => qualified(item.name),
            _ => item.name.text.into(),
        };
        while !taken.insert(name.clone()) {
            name = format!("{name}_{number}");
        }
        (id, name)
    });
    names.collect()
}

/// `Light` in `spot.wgsl` as `Light_spot`.
fn qualified(name: Token<'_>) -> String {
    let stem = Path::new(name.line.file).file_stem().unwrap_or_default().to_string_lossy();
    format!("{}_{}", name.text, stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
}
