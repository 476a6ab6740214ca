//! The CPU side of an arena. It works on plain integers.
//!
//! The buffer is cut into *blocks*, each a row of equal slots. A *slab* is a block whose slots are
//! handed out singly; an *array* (a batch, say) is handed out whole. `Slots` says who owns
//! what, and [`Shadow`] holds the bytes and knows which of them have changed.

mod block;
mod idle;
mod lifecycle;
mod logs;
mod map;
mod room;
mod shadow;
mod slots;
mod space;
mod state;
#[cfg(test)]
mod tests;
mod usage;

pub(crate) use block::Geometry;
pub(crate) use idle::Idle;
pub(crate) use logs::Log;
pub(crate) use map::{FastMap, SerialMap};
pub(crate) use shadow::Shadow;
#[cfg(feature = "reflect")]
pub(crate) use shadow::push_bounded;
pub(crate) use slots::{Lifetime, Slot};
pub(crate) use space::Request;
pub(crate) use state::Store;
