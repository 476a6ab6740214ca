//! Ids whose value goes when the last of them is dropped.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::id::Id;
use super::owners::Claim;

/// An [`Id`] that owns its value: drop it on any thread, and the value goes.
///
/// It comes from [`Pool::insert_owned`](crate::Pool::insert_owned) or
/// [`Pool::own`](crate::Pool::own), and a reference to it goes wherever an `Id` does. Clones share
/// the value, which lives until the last of them is dropped, or until it is removed.
///
/// ```
/// # use {glam::Vec4, uniform_arena::{Pool, pool::OwnedId}};
/// struct Node { tint: OwnedId<Vec4> }
///
/// let mut tints = Pool::new();
/// let node = Node { tint: tints.insert_owned(Vec4::ONE) };
/// tints[&node.tint].w = 0.5;
///
/// std::thread::spawn(|| drop(node)).join().unwrap();
/// assert!(tints.is_empty());
/// ```
///
/// # When the value goes
///
/// | From | The value |
/// | --- | --- |
/// | The drop | Is left out of `len`, of iteration and of `id_at`. |
/// | The pool's next `insert`, `iter_mut`, `retain` or the like, or [`remove_dropped`](crate::Pool::remove_dropped) | Is dropped itself. Its id is dead, and its slot vacant. |
///
/// In between, a plain copy of its id still works, and a shader can still read it. So a drop on
/// another thread never spoils ids that you have just found, or a frame that is being recorded.
#[must_use = "the value goes when this is dropped"]
pub struct OwnedId<T> {
    id: Id<T>,
    claim: Arc<Claim>,
}

impl<T> OwnedId<T> {
    pub(super) fn new(id: Id<T>, claim: Arc<Claim>) -> Self {
        Self { id, claim }
    }

    /// The plain id, which does not keep the value alive.
    #[inline]
    pub fn id(&self) -> Id<T> {
        self.id
    }
}

impl<T> Borrow<Id<T>> for OwnedId<T> {
    #[inline]
    fn borrow(&self) -> &Id<T> {
        &self.id
    }
}

impl<T> Borrow<Id<T>> for &OwnedId<T> {
    #[inline]
    fn borrow(&self) -> &Id<T> {
        &self.id
    }
}

impl<T> Clone for OwnedId<T> {
    fn clone(&self) -> Self {
        Self::new(self.id, Arc::clone(&self.claim))
    }
}

impl<T> PartialEq for OwnedId<T> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<T> Eq for OwnedId<T> {}

impl<T> PartialOrd for OwnedId<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for OwnedId<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.id.cmp(&other.id)
    }
}

impl<T> Hash for OwnedId<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl<T> fmt::Debug for OwnedId<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("OwnedId").field(&self.id).finish()
    }
}
