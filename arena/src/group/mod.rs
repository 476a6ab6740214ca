//! Bind groups of values beside other resources, their layouts, and the checks between the two.

mod build;
mod checks;
mod entries;
mod layout;
mod limits;

pub(crate) use checks::wrong_per_draw;
pub use entries::Group;
pub use layout::{GroupLayout, GroupLayoutBuilder};
