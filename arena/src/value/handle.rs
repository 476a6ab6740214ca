//! Typed claims on the values in an arena.

use std::marker::PhantomData;
use std::ops::Deref;

use super::owners::{Key, Owner};
use crate::uniform::About;

/// Implements what `derive` would, without asking the same of `T`.
macro_rules! impl_plain_data {
    ($name:ident { $($field:ident),+ }) => {
        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                $(self.$field == other.$field)&&+
            }
        }

        impl<T> Eq for $name<T> {}

        impl<T> std::hash::Hash for $name<T> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                $(self.$field.hash(state);)+
            }
        }

        impl<T> std::fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let name = format!("{}<{}>", stringify!($name), std::any::type_name::<T>());
                f.debug_struct(&name)$(.field(stringify!($field), &self.$field))+.finish()
            }
        }
    };
}
pub(crate) use impl_plain_data;

/// Names one value of type `T` in an [`Arena`](crate::Arena).
///
/// It is `Copy`, `Send` and `Sync` whatever `T` is. Once its value is gone, every call refuses it:
/// it never comes to name another value. Dropping it frees nothing: for that, see
/// [`Owned`](crate::Owned).
pub struct Handle<T> {
    pub(crate) key: Key,
    about: About<T>,
}

impl_plain_data!(Handle { key });

impl<T> Handle<T> {
    #[inline]
    pub(crate) fn new(key: Key) -> Self {
        Self { key, about: PhantomData }
    }
}

/// Something that an arena holds: a [`Handle`], a [`Batch`](crate::Batch), a record or an
/// [`Owned`](crate::Owned), by value or behind any reference.
///
/// A call that needs one kind says which. `impl Entry<Handle = Handle<T>>` is a `Handle<T>`, an
/// `Owned<T>` or a reference to either, and `impl Entry<Handle = Batch<T>>` is the same for a batch.
///
/// Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` names nothing in an arena",
    label = "not a handle, a batch, a record or an `Owned`"
)]
pub trait Entry: sealed::Entry {}

#[diagnostic::do_not_recommend]
impl<E: sealed::Entry> Entry for E {}

pub(crate) mod sealed {
    pub trait Entry {
        /// What it is, without references or an owner.
        type Handle: Entry + Clone;

        /// The parameter of the `Owned` that would hold it.
        type Content;

        /// Whether it names the used part of an array, and not one slot.
        const IS_ARRAY: bool = false;

        /// What is its own handle answers the next two itself.
        fn as_handle(&self) -> &Self::Handle;

        #[inline]
        fn key(&self) -> super::Key {
            self.as_handle().key()
        }

        #[inline]
        fn content_name(&self) -> &str {
            self.as_handle().content_name()
        }

        fn owner(&self) -> Option<&super::Owner> {
            None
        }
    }
}

impl<T> sealed::Entry for Handle<T> {
    type Handle = Self;
    type Content = T;

    #[inline]
    fn as_handle(&self) -> &Self {
        self
    }

    #[inline]
    fn key(&self) -> Key {
        self.key
    }

    #[inline]
    fn content_name(&self) -> &str {
        std::any::type_name::<T>()
    }
}

impl<P: Deref<Target: sealed::Entry>> sealed::Entry for P {
    type Handle = <P::Target as sealed::Entry>::Handle;
    type Content = <P::Target as sealed::Entry>::Content;
    const IS_ARRAY: bool = P::Target::IS_ARRAY;

    #[inline]
    fn as_handle(&self) -> &Self::Handle {
        P::Target::as_handle(self)
    }

    fn owner(&self) -> Option<&Owner> {
        P::Target::owner(self)
    }
}
