//! Lays a type out again under other rules.

use std::collections::HashMap;
use std::ptr;

use crate::{Field, Kind, Layout, Rules};

/// Tells structs apart in constant time. Valid while the layout lives.
pub type Identity = *const Kind;

pub fn identity(layout: &Layout) -> Identity {
    ptr::from_ref(layout.kind())
}

/// Remembers each struct, so that what was shared stays shared.
#[derive(Debug, Default)]
pub struct Restater {
    /// The original is kept so that its identity is not reused.
    done: HashMap<(Identity, Rules, bool), [Layout; 2]>,
}

impl Restater {
    /// The same members with no `@size` or `@align`, and every matrix stored as `row_major` says.
    pub fn restate(&mut self, layout: &Layout, rules: Rules, row_major: bool) -> Layout {
        match layout.kind() {
            Kind::Matrix { scalar, columns, rows, .. } => {
                Layout::matrix(rules, *scalar, *columns, *rows, row_major)
            }
            Kind::Array { element, len, .. } => {
                Layout::array(rules, self.restate(element, rules, row_major), *len)
            }
            Kind::Struct { name, members } => {
                let key = (identity(layout), rules, row_major);
                if let Some([_, restated]) = self.done.get(&key) {
                    return restated.clone();
                }
                let fields = members
                    .iter()
                    .map(|it| Field::new(&it.name, self.restate(&it.layout, rules, row_major)));
                let restated = Layout::structure(rules, name, fields);
                let restated = if restated == *layout { layout.clone() } else { restated };
                self.done.insert(key, [layout.clone(), restated.clone()]);
                restated
            }
            _ => layout.clone(),
        }
    }
}
