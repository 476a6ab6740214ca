//! Claims on values that have no Rust type.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use super::schema::Schema;
use crate::group::GroupLayoutBuilder;
use crate::uniform::Uniform;
use crate::value::{
    Handle, Key, Ownable, Owned, SealedBindable, SealedEntry, SealedOwnable, ValueType, View,
};

/// Names a value whose type is a [`Schema`]. It goes wherever a
/// [`Handle`] does: to `bind`, `offset`, `bytes` or `remove`.
///
/// Its clones name the same value, and are equal to it. One made from a handle reads and sets that
/// handle's value by name, so an editor treats both kinds alike:
///
/// ```
/// # use uniform_arena::{Arena, Uniform, Unpack, reflect::Record};
/// # let (device, queue) = wgpu::Device::noop(&Default::default());
/// # let mut arena = Arena::new(&device, &queue);
/// #[derive(Uniform, Unpack)]
/// struct Fog { density: f32 }
///
/// let fog = arena.insert(&Fog { density: 0.0 })?;
/// arena.set_named(&Record::from(fog), "density", &0.5)?;
/// assert_eq!(arena.get(fog)?.density, 0.5);
/// # Ok::<(), uniform_arena::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Record {
    pub(crate) key: Key,
    pub(crate) schema: Schema,
}

impl Record {
    /// Its type.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }
}

/// The schema has the members of [`T::layout`](Uniform::layout). Making it allocates, so keep the
/// record rather than convert at each call.
impl<T: Uniform> From<Handle<T>> for Record {
    fn from(handle: Handle<T>) -> Self {
        Self { key: handle.key, schema: Schema::of::<T>() }
    }
}

impl<T: Uniform> From<&Handle<T>> for Record {
    fn from(handle: &Handle<T>) -> Self {
        Self::from(*handle)
    }
}

/// Like [`Owned::handle`], the record does not keep the value alive.
impl<T: Uniform> From<&Owned<T>> for Record {
    fn from(owned: &Owned<T>) -> Self {
        Self::from(owned.handle())
    }
}

/// A record, or a typed handle as one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no members to reach by name",
    label = "not a record or a handle"
)]
pub trait AsRecord {
    fn as_record(&self) -> Cow<'_, Record>;
}

impl AsRecord for Record {
    #[inline]
    fn as_record(&self) -> Cow<'_, Record> {
        Cow::Borrowed(self)
    }
}

impl<T: Uniform> AsRecord for Handle<T> {
    fn as_record(&self) -> Cow<'_, Record> {
        Cow::Owned(Record::from(self))
    }
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Record {}

impl Hash for Record {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl SealedEntry for Record {
    type Handle = Self;
    type Content = Self;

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
        self.schema.name()
    }
}

impl SealedBindable for Record {
    #[inline]
    fn view(&self) -> View {
        View::of_slot(self.key, self.schema.shape())
    }

    fn value_type(&self) -> ValueType {
        self.schema.value_type()
    }
}

impl SealedOwnable for Record {}

impl Ownable for Record {
    type Handle = Self;
}

impl GroupLayoutBuilder {
    /// Like [`value`](Self::value), for a record. The shader that `schema` was read from declares
    /// it, so [`Declarations`](crate::Declarations) does not. It needs the `reflect` feature.
    pub fn record(self, binding: u32, schema: &Schema) -> Self {
        self.fixed(binding, schema.name(), schema.value_type(), schema.shape())
    }
}
