//! The variables that a shader imports or that its functions use, through any chain of calls.

use std::collections::{HashSet, VecDeque};

use super::calls::{Calls, Node};
use super::function::Mention;
use super::module::{HiddenName, HiddenVariable, Name};
use super::modules::{ItemId, Location, Modules, ROOT};
use crate::read::block::Block;
use crate::read::branches::Reach;
use crate::read::diagnostic::{Diagnostic, Place};
use crate::read::session::Session;
use crate::read::token::Token;
use crate::read::unseen;

/// The index of a module, and that of a function in it.
type FunctionId = (usize, usize);

pub struct Uses<'a> {
    session: &'a Session<'a>,
    /// The variables of other modules that hold a block.
    pub imported: Vec<ItemId>,
    /// The modules that were wanted, but not found or not read.
    pub missing: Vec<Diagnostic>,
    pub calls: Calls,
    /// By place and name, since a file may be both pasted and imported.
    variables: HashSet<(Place, &'a str)>,
    visited: HashSet<FunctionId>,
    /// The functions to read, each with the reach of the calls that lead to it.
    called: VecDeque<(FunctionId, Reach<'a>)>,
    /// What undefined macros leave out waits, since the rest has first call on the limits.
    hidden_calls: Vec<(FunctionId, Reach<'a>)>,
    hidden_mentions: Vec<(usize, Mention<'a>)>,
    hidden_variables: Vec<HiddenVariable<'a>>,
}

impl<'a> Uses<'a> {
    pub fn follow(session: &'a Session<'a>, modules: &mut Modules<'a>) -> Self {
        let root = modules.get(ROOT);
        let mut uses = Self {
            session,
            imported: Vec::new(),
            missing: Vec::new(),
            calls: Calls::default(),
            variables: root.items.iter().map(|it| (it.name.line.into(), it.name.text)).collect(),
            visited: HashSet::new(),
            called: VecDeque::new(),
            hidden_calls: Vec::new(),
            hidden_mentions: Vec::new(),
            hidden_variables: Vec::new(),
        };
        for import in root.imports.iter().filter(|it| !matches!(it.reach, Reach::Never)) {
            match modules.locate_path(import.path.clone(), import.line, import.reach) {
                // A linker leaves out a function that is imported and never called.
                Ok(Some(location)) => drop(uses.variable(modules, &location)),
                Err(error) if matches!(import.reach, Reach::Taken(_)) => uses.missing.push(error),
                _ => {}
            }
        }
        for (index, function) in root.functions.iter().enumerate() {
            uses.calls
                .entry_points
                .extend(function.stage.map(|it| (Node::Function(ROOT, index), it)));
            uses.call((ROOT, index), function.reach);
        }
        // An `override fn` is called by the name of the function that it replaces.
        for &(module, reach) in modules.wholes(ROOT).iter() {
            for (index, function) in modules.get(module).functions.iter().enumerate() {
                if function.name().is_none() {
                    uses.call((module, index), reach.and(function.reach, session.memory));
                }
            }
        }
        uses.read_called(modules);
        uses.missing.extend(modules.unreadable());
        let mut said = HashSet::new();
        uses.missing.retain(|it| said.insert(it.clone()));
        uses
    }

    /// The notes on each variable that undefined macros leave out, and that is not among `blocks`
    /// another way.
    pub fn notes_on_hidden(
        mut self,
        modules: &mut Modules<'a>,
        blocks: &[Block],
    ) -> Result<Vec<Diagnostic>, Diagnostic> {
        while !(self.hidden_mentions.is_empty() && self.hidden_calls.is_empty()) {
            for (module, mention) in std::mem::take(&mut self.hidden_mentions) {
                // What is left out need not be there.
                let _ = self.follow_mention(modules, module, mention);
            }
            self.called.extend(self.hidden_calls.drain(..).filter(|it| self.visited.insert(it.0)));
            self.read_called(modules);
        }
        let mut named: HashSet<_> = blocks.iter().filter_map(|it| it.variable.as_deref()).collect();
        let own = modules.get(ROOT).hidden_variables().collect::<Vec<_>>();
        let mut notes = Vec::new();
        for &(space, name) in own.iter().filter(|(_, name)| !named.contains(name.text)) {
            notes.extend(unseen::hidden_block(space, name)?);
        }
        named.extend(own.iter().map(|(_, name)| name.text));
        for (space, name) in self.hidden_variables.into_iter().filter(|it| named.insert(it.1.text))
        {
            let own = unseen::hidden_block(space, name);
            notes.extend(own.unwrap_or_else(|fault| vec![fault.leaving_out(name.text)]));
        }
        Ok(notes)
    }

    fn call(&mut self, function: FunctionId, reach: Reach<'a>) {
        match reach {
            Reach::Taken(_) if self.visited.insert(function) => {
                self.called.push_back((function, Reach::ALWAYS));
            }
            Reach::Hidden(_) => self.hidden_calls.push((function, reach)),
            _ => {}
        }
    }

    fn read_called(&mut self, modules: &mut Modules<'a>) {
        while let Some(((module, index), outer)) = self.called.pop_front() {
            let scope = modules.get(module);
            for mut mention in scope.functions[index].mentions(self.session, scope.hidden_text) {
                mention.reach = outer.and(mention.reach, self.session.memory);
                if let Reach::Hidden(_) = mention.reach {
                    self.hidden_mentions.push((module, mention));
                    continue;
                }
                match self.follow_mention(modules, module, mention) {
                    Ok(Some((used, reach))) => {
                        self.calls.add(Node::Function(module, index), used, reach)
                    }
                    Ok(None) => {}
                    Err(error) => self.missing.push(error),
                }
            }
        }
    }

    /// Gives the function or the variable that it means, and the reach of that use.
    fn follow_mention(
        &mut self,
        modules: &mut Modules<'a>,
        module: usize,
        mention: Mention<'a>,
    ) -> Result<Option<(Node, Reach<'a>)>, Diagnostic> {
        let Some(mut location) = modules.locate(module, &mention.path, mention.line)? else {
            return Ok(None);
        };
        location.reach = location.reach.and(mention.reach, self.session.memory);
        let scope = modules.get(location.module);
        let mut call = |index: usize| {
            let reach = location.reach.and(scope.functions[index].reach, self.session.memory);
            self.call((location.module, index), reach);
            (Node::Function(location.module, index), reach)
        };
        // Each branch of a conditional may have its own function of that name.
        if let Some(&HiddenName::Function(index)) = scope.hidden_names.get(location.name) {
            call(index);
        }
        Ok(match scope.names.get(location.name) {
            Some(&Name::Function(index)) => Some(call(index)),
            _ => self.variable(modules, &location),
        })
    }

    fn variable(
        &mut self,
        modules: &Modules<'a>,
        location: &Location<'a>,
    ) -> Option<(Node, Reach<'a>)> {
        let (scope, memory) = (modules.get(location.module), self.session.memory);
        match (scope.names.get(location.name), scope.hidden_names.get(location.name)) {
            (Some(&(Name::Item(index) | Name::Twice(index))), _) => {
                let item = Some(&scope.items[index]).filter(|item| item.keyword == "var")?;
                let reach = location.reach.and(Reach::Taken(item.doubts), memory);
                let place = Place::from(item.name.line);
                match (item.space, reach) {
                    (Some(space), Reach::Hidden(doubts)) => {
                        self.hidden_variables.push((space, Token { doubts, ..item.name }));
                    }
                    (Some(_), _) if self.variables.insert((place.clone(), item.name.text)) => {
                        self.imported.push(ItemId { module: location.module, index });
                    }
                    _ => {}
                }
                let node = match item.is_storage() {
                    true => Node::Storage,
                    false => Node::Variable(place, item.name.text.into()),
                };
                Some((node, reach))
            }
            (None, Some(&HiddenName::Variable((space, name)))) => {
                if let Reach::Hidden(doubts) =
                    location.reach.and(Reach::Hidden(name.doubts), memory)
                {
                    self.hidden_variables.push((space, Token { doubts, ..name }));
                }
                None
            }
            _ => None,
        }
    }
}
