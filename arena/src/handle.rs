//! Typed claims on the values in an arena.

use std::marker::PhantomData;
use std::num::NonZeroU32;

use crate::store::Slot;

/// A claim on a slot of one arena, whatever it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub(crate) arena: NonZeroU32,
    pub(crate) slot: Slot,
}

/// Marks a type as being about `T` without holding one, so that it is `Send + Sync` regardless.
pub(crate) type About<T> = PhantomData<fn() -> T>;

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
/// it never comes to name another value.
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

/// Something that an arena holds: a [`Handle`] or a [`Batch`](crate::Batch), for instance.
///
/// Only this crate implements it.
pub trait Entry: sealed::Entry {}

impl<E: sealed::Entry> Entry for E {}

pub(crate) mod sealed {
    pub trait Entry {
        /// Whether it names the used part of an array, and not one slot.
        const IS_ARRAY: bool = false;

        fn key(&self) -> super::Key;
    }
}

impl<T> sealed::Entry for Handle<T> {
    #[inline]
    fn key(&self) -> Key {
        self.key
    }
}
