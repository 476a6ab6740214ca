//! Packing: Rust values in, std140 bytes out, and back.

#[doc(hidden)]
pub mod __derive;
mod about;
mod array;
#[cfg(any(feature = "encase-012", feature = "encase-013"))]
pub(crate) mod encase;
mod field;
#[doc(hidden)]
mod flags;
#[doc(hidden)]
mod form;
mod glam;
mod matrix;
#[cfg(feature = "mint")]
mod mint;
mod narrow;
mod pack;
mod packing;
mod pointer;
mod raw;
mod rows;
#[doc(hidden)]
mod scalar;
#[doc(hidden)]
mod structure;
#[doc(hidden)]
mod tail;
mod through;
mod unpack;
mod vector;

pub(crate) use about::About;
pub use array::Element;
pub use field::FieldPath;
pub(crate) use form::{AsId, PackAs, UnpackAs};
pub use pack::Uniform;
pub(crate) use packing::{differs, overwrite, pack, slot_size, with_packed, with_slot};
pub use raw::Raw;
pub use unpack::Unpack;
pub(crate) use unpack::take;
