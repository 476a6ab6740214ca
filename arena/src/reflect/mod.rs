//! Layouts read from shaders: a check of your types against a hand-written shader, and values set by
//! name with no Rust type. Needs the `reflect` feature.

mod checks;
mod compare;
mod dynamic;
mod glam;
mod migrate;
mod path;
#[cfg(feature = "__gpu")]
mod record;
mod rows;
mod schema;
mod source;
mod value;

pub use checks::check;
pub use dynamic::Dynamic;
pub(crate) use migrate::{carry, converted};
pub(crate) use path::Use;
pub use path::{Locator, Path};
#[cfg(feature = "__gpu")]
pub(crate) use record::AsRecord;
#[cfg(feature = "__gpu")]
pub use record::Record;
pub use schema::Schema;
pub use source::Source;
pub use value::Value;

pub use crate::error::{Difference, Found};
