//! Finds the declarations that a layout depends on, and refuses those that are past a limit.

use std::collections::HashMap;

use super::Diagnostic;
use super::outline::{Item, members};
use crate::limits::{LimitError, MAX_NESTING};

/// The most tokens in one member or declaration, with the constants that it names written out.
const MAX_EXPANDED_TOKENS: usize = 4096;
/// The most operators and brackets in one member or declaration.
const MAX_OPERATORS: usize = 2 * MAX_NESTING;

#[derive(Clone, Copy, Default)]
struct Cost {
    /// The longest chain of declarations below this one.
    depth: usize,
    /// The tokens that naming it stands for.
    tokens: usize,
}

/// Follows names from declaration to declaration.
pub(super) struct Needed<'t> {
    items: &'t [Item<'t>],
    by_name: HashMap<&'t str, Vec<usize>>,
    /// `None` for a declaration that nothing needs.
    costs: Vec<Option<Cost>>,
}

impl<'t> Needed<'t> {
    pub fn new(items: &'t [Item<'t>]) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (index, item) in items.iter().enumerate() {
            let declares = ["struct", "alias", "const", "override"].contains(&item.keyword);
            if let Some(name) = item.name.filter(|_| declares) {
                // Two are enough for naga to report a name that is declared again.
                let namesakes = by_name.entry(name.text).or_default();
                namesakes.extend((namesakes.len() < 2).then_some(index));
            }
        }
        Self { items, by_name, costs: vec![None; items.len()] }
    }

    /// Marks a declaration as needed, with all that it names.
    pub fn add(&mut self, index: usize) -> Result<(), Diagnostic> {
        self.visit(index, 0).map(drop)
    }

    /// The needed declarations, in source order.
    pub fn items(&self) -> impl Iterator<Item = &Item<'t>> {
        self.items.iter().zip(&self.costs).filter_map(|(item, cost)| cost.and(Some(item)))
    }

    fn visit(&mut self, index: usize, level: usize) -> Result<Cost, Diagnostic> {
        if let Some(cost) = self.costs[index] {
            return Ok(cost);
        }
        // A cycle ends here, for naga to report.
        self.costs[index] = Some(Cost::default());
        let item = self.items[index];
        let refuse = |line: u32, reason: String| {
            let name = item.name.map_or(item.keyword, |name| name.text);
            Err(Diagnostic::new(line, format!("`{name}` {reason}")))
        };
        if level > MAX_NESTING {
            return refuse(item.tokens[0].line, LimitError::Nesting.to_string());
        }

        let is_struct = item.keyword == "struct";
        let parts = if is_struct { members(item.body).collect() } else { vec![item.tokens] };
        let mut cost = Cost::default();
        for part in parts {
            cost.tokens = part.len();
            for (at, token) in part.iter().enumerate() {
                let is_member_name = at > 0 && part[at - 1].text == "."
                    || part.get(at + 1).is_some_and(|next| next.text == ":");
                let named = self.by_name.get(token.text).filter(|_| !is_member_name);
                for other in named.cloned().unwrap_or_default() {
                    let below = self.visit(other, level + 1)?;
                    cost.depth = cost.depth.max(below.depth + usize::from(other != index));
                    cost.tokens = cost.tokens.saturating_add(below.tokens);
                }
            }
            let operators = part.iter().filter(|token| "([<+-*/%&|^!~".contains(token.text));
            let line = part[0].line;
            if cost.depth > MAX_NESTING {
                return refuse(line, LimitError::Nesting.to_string());
            } else if operators.count() > MAX_OPERATORS {
                let limit = format!("is past the limit of {MAX_OPERATORS} operators and brackets");
                return refuse(line, limit);
            } else if cost.tokens > MAX_EXPANDED_TOKENS {
                let limit = format!("expands past the limit of {MAX_EXPANDED_TOKENS} tokens");
                return refuse(line, limit);
            }
        }
        // naga copies a constant's value to wherever it is named, but only refers to a type.
        if item.keyword != "const" {
            cost.tokens = 0;
        }
        self.costs[index] = Some(cost);
        Ok(cost)
    }
}
