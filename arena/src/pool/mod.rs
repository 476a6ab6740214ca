//! [`Pool`], a collection whose values stay on the GPU, and its iterators.

mod changed;
mod collection;
mod generations;
mod id;
mod iter;
mod slot_set;

pub(crate) use changed::Backlog;
pub use collection::Pool;
pub(crate) use generations::Identity;
pub use id::Id;
pub use iter::{Iter, IterMut};
pub(crate) use slot_set::SlotSet;
