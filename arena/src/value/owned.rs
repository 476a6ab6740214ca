//! Values that are removed when their last owner is dropped.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::batch::Batch;
use super::handle::{Handle, sealed::Entry};
use super::owners::Owner;
use super::value_type::ValueType;
use super::view::{View, sealed::Bindable};
use crate::uniform::Uniform;

/// A value that removes itself: drop it on any thread, and it is gone at the next
/// [`begin_frame`](crate::Arena::begin_frame).
///
/// It comes from [`Arena::insert_owned`](crate::Arena::insert_owned), and a reference to it goes
/// wherever a [`Handle`] does. [`Arena::own`](crate::Arena::own) also makes an `Owned<Batch<T>>` or
/// an `Owned<Record>`. Clones share the value, as does a [`Group`](crate::Group) that is given it,
/// and it lives until the last of them is dropped.
///
/// ```
/// # use {glam::Vec4, uniform_arena::{Arena, Owned}};
/// # let (device, queue) = wgpu::Device::noop(&Default::default());
/// # let mut arena = Arena::new(&device, &queue);
/// struct Node { tint: Owned<Vec4> }
///
/// let node = Node { tint: arena.insert_owned(&Vec4::ONE)? };
/// arena.set(&node.tint, &Vec4::ZERO)?;
///
/// std::thread::spawn(|| drop(node)).join().unwrap();
/// arena.begin_frame();
/// assert!(arena.is_empty());
/// # Ok::<(), uniform_arena::Error>(())
/// ```
#[must_use = "the value is removed when this is dropped"]
pub struct Owned<T: Ownable> {
    handle: T::Handle,
    owner: Owner,
}

impl<T: Ownable> Owned<T> {
    pub(crate) fn new(handle: T::Handle, owner: Owner) -> Self {
        Self { handle, owner }
    }

    /// The plain [`Handle`], [`Batch`] or record, which does not keep the value alive.
    #[inline]
    pub fn handle(&self) -> T::Handle {
        self.handle.clone()
    }
}

impl<T: Ownable> Clone for Owned<T> {
    fn clone(&self) -> Self {
        Self::new(self.handle(), self.owner.clone())
    }
}

impl<T: Ownable> PartialEq for Owned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl<T: Ownable> Eq for Owned<T> {}

impl<T: Ownable> Hash for Owned<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl<T: Ownable> fmt::Debug for Owned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Owned").field(&self.handle).finish()
    }
}

impl<T: Ownable> Entry for Owned<T> {
    type Handle = T::Handle;
    type Content = T;
    const IS_ARRAY: bool = T::Handle::IS_ARRAY;

    #[inline]
    fn as_handle(&self) -> &T::Handle {
        &self.handle
    }

    fn owner(&self) -> Option<&Owner> {
        Some(&self.owner)
    }
}

impl<T: Ownable<Handle: Bindable>> Bindable for Owned<T> {
    #[inline]
    fn view(&self) -> View {
        self.handle.view()
    }

    #[inline]
    fn value_type(&self) -> ValueType {
        self.handle.value_type()
    }

    fn share(&self) -> Option<Owner> {
        Some(self.owner.clone())
    }
}

/// What an [`Owned`] can hold: any [`Uniform`], a [`Batch`] or a record.
///
/// Only this crate implements it.
pub trait Ownable: sealed::Ownable {
    /// What names it without owning it.
    type Handle: super::handle::Entry + Clone + fmt::Debug + Send + Sync;
}

pub(super) mod sealed {
    pub trait Ownable {}

    impl<T: super::Uniform> Ownable for T {}
    impl<T> Ownable for super::Batch<T> {}
}

impl<T: Uniform> Ownable for T {
    type Handle = Handle<T>;
}

impl<T> Ownable for Batch<T> {
    type Handle = Self;
}
