//! Naming a type without holding one.

use std::marker::PhantomData;

/// Marks a type as being about `T` without holding one, so that it is `Send + Sync` regardless.
pub(crate) type About<T> = PhantomData<fn() -> T>;
