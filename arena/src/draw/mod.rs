//! Lists of values to draw, and the GPU's copies of pools.
//!
//! A list's bind group has values, indices into a pool, and a *selector* that says how an instance
//! finds its value. So one pipeline draws a pool's list, passing values, and a single value for
//! instances of the caller's.
//!
//! With storage, the values are the pool's copy, and the list's start travels in the instance
//! range. The group then has no dynamic offset, and wgpu skips it when it is repeated. Without
//! storage, a list is its values in order, seen through one uniform window at a time.

mod bounds;
mod copies;
mod form;
mod ids;
mod list;
mod listings;
mod lists;
mod pages;
mod pieces;
mod placed;
mod pushes;
mod selectors;
mod turns;
mod updates;

pub(crate) use bounds::{BOUNDS_BYTES, Bounds};
pub(crate) use form::{Form, INDICES_BINDING, ListOptions, SELECTOR_BINDING};
pub use list::{List, ListLayout};
pub(crate) use lists::Lists;
pub(crate) use pages::Spot;
pub(crate) use placed::Placed;
pub(crate) use turns::Turns;
