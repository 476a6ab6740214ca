//! [`Pool`], a collection whose values stay on the GPU, with its ids and iterators.

mod changed;
mod collection;
mod generations;
mod id;
mod id_field;
mod identity;
mod iter;
mod owned_id;
mod owners;
mod readers;
mod slot_set;

pub(crate) use changed::Backlog;
pub use collection::Pool;
pub(crate) use id::INDEX_SHIFT;
pub use id::Id;
pub(crate) use identity::Identity;
pub use iter::{Iter, IterMut};
pub use owned_id::OwnedId;
pub(crate) use slot_set::SlotSet;
