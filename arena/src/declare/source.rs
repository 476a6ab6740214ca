//! Puts declarations in order, once each, and checks their names.

use std::collections::HashMap;

use super::names::{self, Scope};
use super::portable::{Cell, portable};
use super::syntax::Language;
use super::{Array, Binding, Holds, Item};
use crate::layout::{Kind, Layout, Rules, Scalar};
use crate::{Access, Error, Result};

pub(super) fn write(items: &[Item], language: Language) -> Result<String> {
    let mut source = Source {
        language,
        directive: None,
        constants: Vec::new(),
        structs: Vec::new(),
        bindings: Vec::new(),
        globals: HashMap::new(),
        bound: HashMap::new(),
    };
    items.iter().try_for_each(|item| source.add(item))?;
    let directive = source.directive.map(String::from);
    Ok(directive
        .into_iter()
        .chain(source.constants)
        .chain(source.structs)
        .chain(source.bindings)
        .collect::<Vec<_>>()
        .join("\n"))
}

struct Source {
    language: Language,
    directive: Option<&'static str>,
    /// One paragraph for each type.
    constants: Vec<String>,
    structs: Vec<String>,
    bindings: Vec<String>,
    /// Every name at module scope, with its type if it is a struct.
    globals: HashMap<String, Option<Layout>>,
    /// The name that was given to each group and binding.
    bound: HashMap<(u32, u32), String>,
}

impl Source {
    fn add(&mut self, item: &Item) -> Result<()> {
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
            Item::Array(array) => self.add_array(array),
            Item::Resource { binding, ty } => {
                self.claim(&binding.name, None)?;
                self.claim_binding(binding)?;
                let variable = super::resource::declare(language, binding, *ty);
                self.bindings
                    .push(variable.map_err(|problem| self.refuse(&binding.name, problem))?);
                Ok(())
            }
            Item::Taken(binding) => self.claim_binding(binding),
        }
    }

    fn add_array(&mut self, array: &Array) -> Result<()> {
        let Array { ref binding, holds, ref element, stride, window_len, access } = *array;
        let (language, function) = (self.language, &binding.name);
        let named = |suffix: &str, index| Binding {
            name: format!("{}_{suffix}", function.trim_end_matches('_')),
            index,
            ..*binding
        };
        let (suffix, parameter) = match holds {
            Holds::Batch => ("batch", "instance"),
            Holds::List => ("list", "instance"),
            Holds::Pool => ("pool", "index"),
        };
        // WebGL2 has no arrays of arrays, and is what uniform windows are for.
        let cell = Cell::new(element, stride.into(), false, language);
        let values = named(suffix, binding.index);
        self.claim(function, None)?;
        self.claim_binding(binding)?;
        self.add_variable(&values.name, &cell.layout)?;
        match access {
            Access::Uniform => {
                let window = Layout::array(Rules::Wgsl, cell.layout, window_len.into());
                self.bindings.push(language.uniform(&values, &window));
            }
            Access::Storage => self.add_storage(function, &values, &cell.layout)?,
        }

        let mut position = parameter.to_owned();
        if (holds, access) == (Holds::List, Access::Storage) {
            let (indices, index) = (named("indices", 1), Layout::scalar(Scalar::U32));
            self.claim_binding(&indices)?;
            self.add_variable(&indices.name, &index)?;
            self.add_storage(function, &indices, &index)?;
            position = language.position_in_list(&indices.name);
        }
        let value = format!("{}[{position}]{}", values.name, cell.access);
        self.bindings.push(language.function(
            function,
            parameter,
            &portable(element, language),
            &value,
        ));
        Ok(())
    }

    fn add_storage(&mut self, function: &str, binding: &Binding, element: &Layout) -> Result<()> {
        let problem = "the language has no storage buffers; use `Access::Uniform`";
        let variable = self.language.storage(binding, element);
        self.bindings.push(variable.ok_or_else(|| self.refuse(function, problem))?);
        Ok(())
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

    fn add_variable(&mut self, name: &str, layout: &Layout) -> Result<()> {
        self.add_structs(layout)?;
        self.allow_scalar(name, layout)?;
        self.claim(name, None)?;
        self.language.block_name(name).map_or(Ok(()), |block| self.claim(&block, None))
    }

    fn add_structs(&mut self, layout: &Layout) -> Result<()> {
        for layout in layout.structs() {
            let name = layout.name().unwrap_or_default();
            if self.globals.get(name).is_some_and(|known| known.as_ref() == Some(layout)) {
                continue;
            }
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

    fn claim(&mut self, name: &str, structure: Option<&Layout>) -> Result<()> {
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

    fn claim_binding(&mut self, Binding { group, index, name }: &Binding) -> Result<()> {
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

    fn refuse(&self, name: &str, problem: &str) -> Error {
        let language = self.language.name();
        Error::Undeclarable { name: name.into(), language, problem: problem.into() }
    }
}
