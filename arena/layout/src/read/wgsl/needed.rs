//! Follows the names in a declaration to all that its layout depends on, within the limits.

use std::collections::{BTreeMap, HashSet};

use bumpalo::Bump;

use super::items::Item;
use super::modules::{ItemId, Meaning, Modules};
use crate::limits::{LimitError, MAX_EXPANDED_TOKENS, MAX_NESTING};
use crate::read::diagnostic::Diagnostic;
use crate::read::doubts::Doubts;
use crate::read::language::is_listed;
use crate::read::token::{Cursor, Token, doubts_of};

/// The most operators and brackets in one member or declaration.
const MAX_OPERATORS: usize = 2 * MAX_NESTING;

/// Tokens, in which a whole path is one token with the declaration that it means.
pub type Linked<'a> = Vec<(Token<'a>, Option<ItemId>)>;

pub struct Declaration<'a> {
    pub body: Linked<'a>,
    /// The type of each member, with its `@size` and `@align`.
    pub members: Vec<(Linked<'a>, [Option<Linked<'a>>; 2])>,
    /// Its `@group` and `@binding`, where they can be worked out.
    pub numbers: [Option<Linked<'a>>; 2],
    pub cost: Cost<'a>,
}

#[derive(Clone, Copy, Default)]
pub struct Cost<'a> {
    /// The longest chain of declarations below this one.
    depth: usize,
    /// The tokens that naming it stands for.
    tokens: usize,
    pub doubts: Doubts<'a>,
}

pub struct Needed<'a> {
    memory: &'a Bump,
    pub modules: Modules<'a>,
    pub done: BTreeMap<ItemId, Result<Declaration<'a>, Diagnostic>>,
    /// The declarations being followed, the innermost last.
    open: Vec<ItemId>,
    /// The built-in names in use, which no declaration may be given.
    pub built_ins: HashSet<&'a str>,
}

impl<'a> Needed<'a> {
    pub fn new(modules: Modules<'a>, memory: &'a Bump) -> Self {
        let (done, open, built_ins) = Default::default();
        Self { memory, modules, done, open, built_ins }
    }

    /// Marks a declaration as needed, with all that it names.
    pub fn add(&mut self, id: ItemId) -> Result<Cost<'a>, Diagnostic> {
        if !self.done.contains_key(&id) {
            let module = self.modules.get(id.module);
            let item = &module.items[id.index];
            if let Some(start) = self.open.iter().position(|&open| open == id) {
                return Err(self.cycle(item, start));
            } else if self.open.len() > MAX_NESTING {
                return Err(refusal(item, item.name, LimitError::Nesting));
            }
            self.open.push(id);
            let declaration = self.declaration(id.module, item);
            self.open.pop();
            self.done.insert(id, declaration);
        }
        self.done[&id].as_ref().map(|it| it.cost).map_err(Diagnostic::clone)
    }

    fn cycle(&self, item: &Item<'a>, start: usize) -> Diagnostic {
        let names = self.open[start..]
            .iter()
            .map(|id| self.modules.get(id.module).items[id.index].name.text);
        let names: Vec<_> = names.chain([item.name.text]).collect();
        refusal(item, item.name, format!("is recursive, by the cycle {}", names.join(" -> ")))
    }

    fn declaration(
        &mut self,
        module: usize,
        item: &Item<'a>,
    ) -> Result<Declaration<'a>, Diagnostic> {
        let mut cost = Cost { doubts: item.doubts.check()?, ..Cost::default() };
        let mut members = Vec::new();
        for member in &item.members {
            member.name.check_length()?;
            let [size, align] = ["size", "align"].map(|name| {
                member
                    .attributes
                    .get(name)
                    .map(|it| self.link(module, item, it, &mut cost))
                    .transpose()
            });
            members.push((self.link(module, item, member.ty, &mut cost)?, [size?, align?]));
        }
        let body = self.link(module, item, item.body, &mut cost)?;
        // A number that is given elsewhere has no bearing on the layout.
        let numbers = ["group", "binding"].map(|name| {
            let mut own = cost;
            let linked = self.link(module, item, item.attributes.get(name)?, &mut own).ok()?;
            cost.doubts = own.doubts;
            Some(linked)
        });
        // naga copies a constant's value to wherever it is named, but only refers to a type.
        if item.keyword != "const" {
            cost.tokens = 0;
        }
        Ok(Declaration { body, members, numbers, cost })
    }

    /// Links one part of `item`, and adds it to the item's `cost`.
    fn link(
        &mut self,
        module: usize,
        item: &Item<'a>,
        tokens: &'a [Token<'a>],
        cost: &mut Cost<'a>,
    ) -> Result<Linked<'a>, Diagnostic> {
        let Some(&first) = tokens.first() else { return Ok(Vec::new()) };
        let operators =
            tokens.iter().filter(|it| it.text.starts_with(|c| "([<+-*/%&|^!~".contains(c)));
        if operators.map(|it| it.text.len()).sum::<usize>() > MAX_OPERATORS {
            let limit = format!("is past the limit of {MAX_OPERATORS} operators and brackets");
            return Err(refusal(item, first, limit));
        }
        cost.tokens = tokens.len();
        cost.doubts = cost.doubts.and(doubts_of(tokens, self.memory), self.memory).check()?;

        let (mut linked, mut rest) = (Linked::new(), Cursor::new(tokens, first.line));
        while let Some(mut token) = rest.advance() {
            // A component, or the suffix in `#{COUNT}u`.
            let is_suffix = linked.last().is_some_and(|(before, _)| {
                before.text == "."
                    || !token.is_spaced && before.text.ends_with(char::is_alphanumeric)
            });
            let mut target = None;
            if token.is_name() && !is_suffix {
                match self.meaning(module, token, &mut rest, cost)? {
                    Some(Meaning::Text(value)) => token.text = value,
                    Some(Meaning::Item(id))
                        if self.modules.get(id.module).items[id.index].keyword != "var" =>
                    {
                        let below = self.add(id)?;
                        cost.depth = cost.depth.max(below.depth + 1);
                        cost.tokens = cost.tokens.saturating_add(below.tokens);
                        cost.doubts = cost.doubts.and(below.doubts, self.memory);
                        target = Some(id);
                    }
                    Some(_) => {
                        return Err(
                            token.error(format!("`{}` is not a type or a constant", token.text))
                        );
                    }
                    None => drop(self.built_ins.insert(token.text)),
                }
            }
            linked.push((token, target));
        }
        if cost.depth > MAX_NESTING {
            Err(refusal(item, first, LimitError::Nesting))
        } else if cost.tokens > MAX_EXPANDED_TOKENS {
            Err(refusal(
                item,
                first,
                format!("expands past the limit of {MAX_EXPANDED_TOKENS} tokens"),
            ))
        } else {
            Ok(linked)
        }
    }

    /// Takes the rest of the path that starts with `first`. `None` is for a built-in name.
    fn meaning(
        &mut self,
        module: usize,
        first: Token<'a>,
        rest: &mut Cursor<'a>,
        cost: &mut Cost<'a>,
    ) -> Result<Option<Meaning<'a>>, Diagnostic> {
        first.check_length()?;
        let (meaning, doubts) =
            match self.modules.resolve(module, &path(first, rest), first.line)? {
                Some(found) => found,
                None if is_built_in(first.text) => return Ok(None),
                None => match self.modules.resolve_further(module, first) {
                    // naga knows the built-in functions, none of which starts with a capital.
                    Err(_) if rest.peek(0) == "(" && first.text.starts_with(char::is_lowercase) => {
                        return Ok(None);
                    }
                    found => found?,
                },
            };
        cost.doubts = cost.doubts.and(doubts, self.memory).check()?;
        Ok(Some(meaning))
    }
}

/// `first`, and any `::name` after it.
fn path<'a>(first: Token<'a>, rest: &mut Cursor<'a>) -> Vec<&'a str> {
    let mut path = vec![first.text];
    while rest.eat("::") {
        path.extend(rest.advance().map(|part| part.text));
    }
    path
}

fn refusal(item: &Item<'_>, at: Token<'_>, reason: impl std::fmt::Display) -> Diagnostic {
    at.error(format!("`{}` {reason}", item.name.text))
}

/// The types and values that a block, or a constant that it names, could hold.
fn is_built_in(name: &str) -> bool {
    const WORDS: &str =
        "array atomic binding_array bitcast bool f16 f32 f64 false i16 i32 i64 true u16 u32 u64";
    let (b"vec" | b"mat", shape) = name.as_bytes().split_at(name.len().min(3)) else {
        return is_listed(WORDS, name);
    };
    matches!(
        shape,
        [b'2'..=b'4']
            | [b'2'..=b'4', b'f' | b'h' | b'i' | b'u']
            | [b'2'..=b'4', b'x', b'2'..=b'4']
            | [b'2'..=b'4', b'x', b'2'..=b'4', b'f' | b'h']
    )
}
