//! What can be bound, and what a binding then shows.

use std::ops::{Deref, Range};

use super::handle::Handle;
use super::owners::{Key, Owner};
use super::shape::Shape;
use super::value_type::ValueType;
use crate::plan::Span;
use crate::uniform::Uniform;

/// What one binding shows.
#[derive(Clone, Debug)]
pub struct View {
    pub(crate) key: Key,
    /// The slots of its block that the shader can read, be they in use or not.
    pub(crate) slots: Range<u32>,
    /// Where those slots begin: from the first, to some way into the last.
    pub(crate) span: Span,
    /// Where those of them end that are in use.
    pub(crate) filled_end: u32,
    pub(crate) shape: Shape,
}

impl View {
    /// The view of a single value.
    #[inline]
    pub(crate) fn of_slot(key: Key, shape: Shape) -> Self {
        let (index, offset) = (key.slot.index, key.slot.offset);
        Self {
            key,
            slots: index..index + 1,
            span: offset..offset + 1,
            filled_end: offset + 1,
            shape,
        }
    }

    #[inline]
    pub(crate) fn offset(&self) -> u32 {
        self.span.start
    }

    /// Whether it is all of a batch, as storage.
    #[inline]
    pub(crate) fn is_storage(&self) -> bool {
        self.shape.storage_element.is_some()
    }
}

/// Something that can be bound: a [`Handle`], a [`Window`](crate::Window), a record or an
/// [`Owned`](crate::Owned), by value or behind any reference.
///
/// Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be bound",
    label = "not a handle, a window, a record or an `Owned`",
    note = "`insert` or `push` a value for its handle, and ask `windows` for those of a batch",
    note = "a pool's `Id` is drawn with `push_list` and `draw_list`, and a `Group` with `bind_group`"
)]
pub trait Bindable: sealed::Bindable {}

#[diagnostic::do_not_recommend]
impl<B: sealed::Bindable> Bindable for B {}

pub(crate) mod sealed {
    pub trait Bindable {
        fn view(&self) -> super::View;

        fn value_type(&self) -> super::ValueType;

        /// What keeps the value alive, if it is owned.
        fn share(&self) -> Option<super::Owner> {
            None
        }
    }
}

impl<T: Uniform> sealed::Bindable for Handle<T> {
    #[inline]
    fn view(&self) -> View {
        View::of_slot(self.key, Shape::of::<T>())
    }

    #[inline]
    fn value_type(&self) -> ValueType {
        ValueType::of::<T>()
    }
}

impl<P: Deref<Target: sealed::Bindable>> sealed::Bindable for P {
    #[inline]
    fn view(&self) -> View {
        P::Target::view(self)
    }

    #[inline]
    fn value_type(&self) -> ValueType {
        P::Target::value_type(self)
    }

    fn share(&self) -> Option<Owner> {
        P::Target::share(self)
    }
}
