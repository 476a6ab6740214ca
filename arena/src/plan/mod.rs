//! Choosing how to upload a set of changes. It works on plain integers.

mod changes;
mod choice;
mod costs;
#[cfg(test)]
mod tests;

pub(crate) use changes::{
    Changes, Marks, RECORD_BYTES, ROW, Span, masks, merge, ones, runs, total_len,
};
pub use choice::Route;
pub(crate) use choice::{Plan, Pricing};
pub use costs::Costs;
