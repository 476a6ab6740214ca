//! Puts declarations in order, once each, and checks their names.

use std::collections::HashMap;

use uniform_arena_layout::{Elements, Kind, Layout, Scalar};

use super::items::{Binding, Item};
use super::names::{self, Scope};
use super::portable::{Cell, portable};
use super::syntax::Language;
use crate::error::{Error, Result};

pub(super) struct Source {
    pub language: Language,
    directive: Option<&'static str>,
    /// One paragraph for each type.
    constants: Vec<String>,
    pub structs: Vec<String>,
    pub bindings: Vec<String>,
    /// Every name at module scope, with its type if it is a struct.
    globals: HashMap<String, Option<Layout>>,
    /// The name that was given to each group and binding.
    bound: HashMap<(u32, u32), String>,
}

impl Source {
    pub fn new(language: Language) -> Self {
        Self {
            language,
            directive: None,
            constants: Vec::new(),
            structs: Vec::new(),
            bindings: Vec::new(),
            globals: HashMap::new(),
            bound: HashMap::new(),
        }
    }

    pub fn finish(self) -> String {
        let directive = self.directive.map(String::from).into_iter();
        directive
            .chain(self.constants)
            .chain(self.structs)
            .chain(self.bindings)
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Adds one of `items`.
    #[cfg_attr(not(feature = "__gpu"), expect(unused_variables, reason = "only arrays need them"))]
    pub fn add(&mut self, item: &Item, items: &[Item]) -> Result<()> {
        let language = self.language;
        match item {
            Item::Type(layout) => self.add_structs(&portable(layout.innermost(), language)),
            Item::Constants(constants) => self.add_constants(constants),
            Item::Uniform { binding, value } => {
                let value = Cell::for_variable(value, language);
                self.add_variable(&binding.name, &value)?;
                self.claim_binding(binding)?;
                self.bindings.push(language.uniform(binding, &value));
                Ok(())
            }
            #[cfg(feature = "__gpu")]
            Item::Array(array) => self.add_array(array, items),
            #[cfg(feature = "__gpu")]
            Item::OwnStruct { .. } => Ok(()),
            #[cfg(feature = "__gpu")]
            Item::Resource { binding, ty } => {
                self.claim(&binding.name, None)?;
                self.claim_binding(binding)?;
                let variable = super::resource::declare(language, binding, *ty);
                self.bindings
                    .push(variable.map_err(|problem| self.refuse(&binding.name, problem))?);
                Ok(())
            }
            #[cfg(feature = "__gpu")]
            Item::Taken(binding) => self.claim_binding(binding),
        }
    }

    fn add_constants(&mut self, constants: &[(String, u32)]) -> Result<()> {
        let lines = constants.iter().map(|(name, value)| self.language.constant(name, *value));
        let paragraph: String = lines.collect();
        if !self.constants.contains(&paragraph) {
            let cure = "rename the value, or give its type `#[uniform(rename = \"…\")]`";
            constants.iter().try_for_each(|(name, _)| self.claim_or(name, None, cure))?;
            self.constants.push(paragraph);
        }
        Ok(())
    }

    pub fn add_variable(&mut self, name: &str, layout: &Layout) -> Result<()> {
        self.add_structs(layout)?;
        self.check_not_empty(name, layout)?;
        self.allow_scalar(name, layout)?;
        self.claim(name, None)?;
        self.language.block_name(name).map_or(Ok(()), |block| self.claim(&block, None))
    }

    pub fn add_structs(&mut self, layout: &Layout) -> Result<()> {
        for layout in layout.structs() {
            let name = layout.name().unwrap_or_default();
            if self.has_struct(layout) {
                continue;
            }
            self.check_not_empty(name, layout)?;
            self.claim(name, Some(layout))?;
            for member in layout.members() {
                let path = format!("{name}.{}", member.name);
                if let Some(problem) = names::problem(&member.name, Scope::Member, self.language) {
                    let cure = "give the field `#[uniform(rename = \"…\")]`";
                    return Err(self.refuse(&path, &format!("{problem}; {cure}")));
                }
                self.allow_scalar(&path, &member.layout)?;
            }
            self.structs.push(self.language.structure(name, layout));
        }
        Ok(())
    }

    pub fn has_struct(&self, layout: &Layout) -> bool {
        let known = layout.name().and_then(|name| self.globals.get(name));
        known.is_some_and(|known| known.as_ref() == Some(layout))
    }

    fn check_not_empty(&self, name: &str, layout: &Layout) -> Result<()> {
        if layout.walk(Elements::First, |part| part.size() == 0).next().is_none() {
            return Ok(());
        }
        Err(self
            .refuse(name, "no shader can hold a type of 0 bytes; give it a member or an element"))
    }

    fn allow_scalar(&mut self, name: &str, layout: &Layout) -> Result<()> {
        let (Kind::Scalar(scalar) | Kind::Vector { scalar, .. } | Kind::Matrix { scalar, .. }) =
            *layout.innermost().kind()
        else {
            return Ok(());
        };
        match (scalar, self.language.enable_f16()) {
            (Scalar::F32 | Scalar::I32 | Scalar::U32, _) => {}
            (Scalar::F16, Some(directive)) => self.directive = Some(directive),
            _ => return Err(self.refuse(name, "the language has only 32-bit numbers; use those")),
        }
        Ok(())
    }

    pub fn claim(&mut self, name: &str, structure: Option<&Layout>) -> Result<()> {
        let cure = match structure {
            Some(_) => "give the struct `#[uniform(rename = \"…\")]`",
            None => "choose another",
        };
        self.claim_or(name, structure, cure)
    }

    fn claim_or(&mut self, name: &str, structure: Option<&Layout>, cure: &str) -> Result<()> {
        let problem = match (self.globals.insert(name.into(), structure.cloned()), structure) {
            (Some(Some(_)), Some(_)) => {
                let problem = "two different structs have that name; give one \
                    `#[uniform(rename = \"…\")]`, or name a generic one after its parameter, as in \
                    `rename = \"Lamps{N}\"`";
                return Err(self.refuse(name, problem));
            }
            (Some(_), _) => Some("the name is declared twice"),
            (None, _) => names::problem(name, Scope::Module, self.language),
        };
        problem.map_or(Ok(()), |problem| Err(self.refuse(name, &format!("{problem}; {cure}"))))
    }

    pub fn claim_binding(&mut self, Binding { group, index, name }: &Binding) -> Result<()> {
        match self.bound.insert((*group, *index), name.clone()) {
            Some(first) if self.language.has_binding_numbers() => {
                let problem = format!(
                    "`{first}` is already at binding {index} of group {group}; choose another binding"
                );
                Err(self.refuse(name, &problem))
            }
            _ => Ok(()),
        }
    }

    pub fn refuse(&self, name: &str, problem: &str) -> Error {
        let language = self.language.name();
        Error::Undeclarable { name: name.into(), language, problem: problem.into() }
    }
}
