//! What one file declares and imports.

use std::collections::HashMap;

use super::function::Function;
use super::imports::{self, Import};
use super::items::{self, Item, Splitter};
use crate::read::block::Space;
use crate::read::branches::Reach;
use crate::read::diagnostic::{Diagnostic, Line};
use crate::read::preprocess::Preprocessed;
use crate::read::session::Session;
use crate::read::token::{Cursor, Token};
use crate::read::unseen::Unseen;

/// A variable's space, and its name with the doubts that hide it.
pub type HiddenVariable<'a> = (Space, Token<'a>);

pub struct Module<'a> {
    pub items: Vec<Item<'a>>,
    pub imports: Vec<Import<'a>>,
    /// Those that are left out come last.
    pub functions: Vec<Function<'a>>,
    pub unseen: Unseen<'a>,
    pub standard_layout: Option<Line<'a>>,
    pub names: HashMap<&'a str, Name>,
    pub hidden_names: HashMap<&'a str, HiddenName<'a>>,
    /// The text that is left out, in the order of files and lines.
    pub hidden_text: &'a [Token<'a>],
    /// The imports that may bring all that a module declares.
    pub wildcards: Vec<usize>,
}

#[derive(Clone, Copy)]
pub enum Name {
    Item(usize),
    /// With the later of the two.
    Twice(usize),
    Function(usize),
    Import(usize),
}

/// A declaration that undefined macros leave out.
#[derive(Clone, Copy)]
pub enum HiddenName<'a> {
    Variable(HiddenVariable<'a>),
    Function(usize),
}

impl<'a> Module<'a> {
    pub fn new(session: &'a Session<'a>, source: Preprocessed<'a>) -> Result<Self, Diagnostic> {
        let mut splitter = Splitter::new(session, source.unseen);
        for (rest, reach) in source.imports {
            match (imports::parse(rest, reach), reach) {
                (Err(error), Reach::Taken(_)) => return Err(error),
                (found, _) => splitter.imports.extend(found.unwrap_or_default()),
            }
        }
        // In its first releases, naga_oil pasted a module that was imported whole.
        let directives = splitter.imports.len();
        if let Some(first) = source.tokens.first() {
            splitter.split(Cursor::new(source.tokens, first.line), Reach::ALWAYS, 0)?;
        }
        let Splitter { items, imports, mut functions, unseen, standard_layout, .. } = splitter;

        let (mut names, mut wildcards) = (HashMap::new(), Vec::new());
        for (index, import) in imports.iter().enumerate() {
            let is_taken = matches!(import.reach, Reach::Taken(_));
            if is_taken || !names.contains_key(import.name) {
                names.insert(import.name, Name::Import(index));
            }
            wildcards
                .extend((is_taken && (import.name == "*" || index < directives)).then_some(index));
        }
        let hidden_text = session.memory.alloc_slice_copy(&unseen.hidden);
        hidden_text.sort_by_key(|token| token.line.order());
        let variables =
            hidden_variables(hidden_text).map(|it| (it.1.text, HiddenName::Variable(it)));
        let mut hidden_names: HashMap<_, _> = variables.collect();
        functions.extend(Function::hidden_in(hidden_text));
        for (index, function) in functions.iter().enumerate() {
            match (function.name(), function.reach) {
                (Some(name), Reach::Taken(_)) => drop(names.insert(name, Name::Function(index))),
                (Some(name), _) => drop(hidden_names.insert(name, HiddenName::Function(index))),
                (None, _) => {}
            }
        }
        for (index, item) in items.iter().enumerate() {
            if let Some(Name::Item(_) | Name::Twice(_)) =
                names.insert(item.name.text, Name::Item(index))
            {
                names.insert(item.name.text, Name::Twice(index));
            }
        }
        Ok(Self {
            items,
            imports,
            functions,
            unseen,
            standard_layout,
            names,
            hidden_names,
            hidden_text,
            wildcards,
        })
    }

    /// Whether it declares or imports `name`, or would if more macros were defined.
    pub fn may_have(&self, name: &str) -> bool {
        self.names.contains_key(name) || self.hidden_names.contains_key(name)
    }

    pub fn hidden_variables(&self) -> impl Iterator<Item = HiddenVariable<'a>> {
        hidden_variables(self.hidden_text)
    }

    /// Whether it has a function or a variable.
    pub fn has_code(&self) -> bool {
        self.functions.iter().any(|it| matches!(it.reach, Reach::Taken(_)))
            || self.items.iter().any(|it| it.keyword == "var")
    }
}

/// Each `var<uniform> name` and its kin.
fn hidden_variables<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = HiddenVariable<'a>> {
    (0..tokens.len()).filter_map(|at| {
        let [Token { text: "var", .. }, Token { text: "<", .. }, space, rest @ ..] = &tokens[at..]
        else {
            return None;
        };
        // An access mode may come first.
        let name = rest.windows(2).take(4).find(|pair| pair[0].text == ">")?[1];
        Some((items::space_named(space.text)?, name))
    })
}
