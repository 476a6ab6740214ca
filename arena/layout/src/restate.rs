//! Lays a type out again under other rules.

use std::collections::HashMap;
use std::ptr;

use crate::layout::{Field, Kind, Layout};
use crate::rules::Rules;

/// Tells structs apart in constant time. Valid while the layout lives.
pub type Identity = *const Kind;

pub fn identity(layout: &Layout) -> Identity {
    ptr::from_ref(layout.kind())
}

/// How matrices are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Order {
    Unchanged,
    All { row_major: bool },
}

/// Remembers each struct, so that what was shared stays shared.
#[derive(Debug, Default)]
pub struct Restater {
    /// The original is kept so that its identity is not reused.
    done: HashMap<(Identity, Rules, Order), [Layout; 2]>,
}

impl Restater {
    /// The same members with no `@size` or `@align`, and every matrix stored as `row_major` says.
    pub fn restate(&mut self, layout: &Layout, rules: Rules, row_major: bool) -> Layout {
        self.in_order(layout, rules, Order::All { row_major })
    }

    /// The same, with each matrix stored as it is now.
    pub fn under(&mut self, layout: &Layout, rules: Rules) -> Layout {
        self.in_order(layout, rules, Order::Unchanged)
    }

    fn in_order(&mut self, layout: &Layout, rules: Rules, order: Order) -> Layout {
        match layout.kind() {
            &Kind::Vector { scalar, len } if layout.extent() != rules.vector(scalar, len) => {
                Layout::new(rules.vector(scalar, len), layout.kind().clone())
            }
            &Kind::Matrix { scalar, columns, rows, row_major, .. } => {
                let row_major =
                    if let Order::All { row_major } = order { row_major } else { row_major };
                Layout::matrix(rules, scalar, columns, rows, row_major)
            }
            Kind::Array { element, len, .. } => {
                Layout::array(rules, self.in_order(element, rules, order), *len)
            }
            Kind::Struct { name, members } => {
                let key = (identity(layout), rules, order);
                if let Some([_, restated]) = self.done.get(&key) {
                    return restated.clone();
                }
                let fields = members
                    .iter()
                    .map(|it| Field::new(&it.name, self.in_order(&it.layout, rules, order)));
                let restated = Layout::structure(rules, name, fields);
                let restated = if restated == *layout { layout.clone() } else { restated };
                self.done.insert(key, [layout.clone(), restated.clone()]);
                restated
            }
            _ => layout.clone(),
        }
    }
}
