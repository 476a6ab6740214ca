//! What names the values of an arena, and what a binding shows of them.

mod batch;
mod handle;
mod owned;
mod owners;
mod shape;
mod value_type;
mod view;

pub(crate) use batch::windows_over;
pub use batch::{Access, Batch, BatchLayout, Window, Windows};
pub(crate) use handle::impl_plain_data;
pub use handle::{Entry, Handle};
pub use owned::{Ownable, Owned};
pub(crate) use owners::{Key, Owner, Owners};
pub use shape::Shape;
pub(crate) use value_type::ValueType;
pub use view::Bindable;
pub(crate) use view::View;
#[cfg(feature = "reflect")]
pub(crate) use {
    handle::sealed::Entry as SealedEntry, owned::sealed::Ownable as SealedOwnable,
    value_type::RecordType, view::sealed::Bindable as SealedBindable,
};
