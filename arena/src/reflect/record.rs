//! Claims on values that have no Rust type.

use std::hash::{Hash, Hasher};

use super::Schema;
use crate::binding::{View, sealed::Bindable};
use crate::handle::{Key, sealed::Entry};

/// Names a value whose type is a [`Schema`]. A reference to it goes wherever a
/// [`Handle`](crate::Handle) does: to `bind`, `offset`, `bytes` or `remove`.
///
/// Its clones name the same value, and are equal to it.
#[derive(Clone, Debug)]
pub struct Record {
    pub(crate) key: Key,
    pub(crate) schema: Schema,
}

impl Record {
    /// Its type.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Record {}

impl Hash for Record {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl Entry for &Record {
    #[inline]
    fn key(&self) -> Key {
        self.key
    }
}

impl Bindable for Record {
    #[inline]
    fn view(&self) -> View {
        View::of_slot(self.key, self.schema.shape())
    }
}

impl Bindable for &Record {
    #[inline]
    fn view(&self) -> View {
        Record::view(self)
    }
}
