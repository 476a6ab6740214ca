//! Typed paths to the parts of a value.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use super::about::About;
use super::form::{AsItself, Indexed, PackAs};
use super::structure::{Placed, Struct};
use crate::error::{Error, Result};

/// Names a field or an array element, at any depth, for [`Arena::set_field`](crate::Arena::set_field).
///
/// It takes a type, then a path as Rust writes it. Names and types are checked at compile time,
/// and indices when the path is used.
///
/// ```
/// use glam::{Mat4, Vec3};
/// use uniform_arena::{FieldPath, Uniform, field};
///
/// #[derive(Uniform)]
/// struct Lamp { position: Vec3, range: f32 }
///
/// #[derive(Uniform)]
/// struct Scene { view: Mat4, lamps: [Lamp; 8] }
///
/// let nearest = 2;
/// let range: FieldPath<Scene, f32> = field!(Scene, lamps[nearest].range);
/// let joint: FieldPath<[Mat4; 256], Mat4> = field!([Mat4; 256], [3]);
/// ```
///
/// A literal index past the end also stops `cargo build`, though not `cargo check`:
///
/// ```compile_fail,E0080
/// let _ = uniform_arena::field!([glam::Mat4; 256], [256]);
/// ```
#[macro_export]
macro_rules! field {
    ($root:ty, [$($index:tt)+] $($rest:tt)*) => {
        $crate::__field_steps!($crate::__derive::Steps::<$root, $root>::ROOT, [$($index)+] $($rest)*)
    };
    ($root:ty, $($path:tt)+) => {
        $crate::__field_steps!($crate::__derive::Steps::<$root, $root>::ROOT, . $($path)+)
    };
}

// The closure that takes a value is never called. It gives the next type, and lets the compiler
// check names and privacy.
#[doc(hidden)]
#[macro_export]
macro_rules! __field_steps {
    ($path:expr, $(,)?) => {
        $path.finish()
    };
    ($path:expr, . $name:tt $($rest:tt)*) => {
        $crate::__field_steps!($path.member(|value| &value.$name, |places| places.$name), $($rest)*)
    };
    ($path:expr, [$index:literal] $($rest:tt)*) => {
        $crate::__field_steps!($path.literal_index::<$index>(), $($rest)*)
    };
    ($path:expr, [$index:expr] $($rest:tt)*) => {
        $crate::__field_steps!($path.index($index), $($rest)*)
    };
}

/// Where a `V` lies within a `T`, and how it is packed there. [`field!`] makes one.
#[must_use]
pub struct FieldPath<T, V> {
    offset: usize,
    size: usize,
    /// As the field's `#[uniform(…)]` attribute says. It is a constant wherever `field!` is inlined.
    pub(crate) pack: fn(&V, &mut [u8]),
    overrun: Overrun,
    about: About<T>,
}

/// The first index that was past the end of its array, and that array's length.
type Overrun = Option<(usize, usize)>;

impl<T, V> FieldPath<T, V> {
    /// The bytes that it covers in a packed `T`.
    #[inline]
    pub(crate) fn bytes(self) -> Result<Range<usize>> {
        if let Some((index, len)) = self.overrun {
            Error::check_index(
                "array index",
                index,
                ("the array", 0..len),
                "stay within the array",
            )?;
        }
        Ok(self.offset..self.offset + self.size)
    }
}

impl<T, V> Clone for FieldPath<T, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, V> Copy for FieldPath<T, V> {}

impl<T, V> fmt::Debug for FieldPath<T, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at offset {} of {}", type_name::<V>(), self.offset, type_name::<T>())
    }
}

/// A path that [`field!`] has followed as far as a `V`, which is packed as `Form`.
#[doc(hidden)]
pub struct Steps<T, V, Form = AsItself> {
    offset: usize,
    overrun: Overrun,
    about: About<(T, V, Form)>,
}

impl<T> Steps<T, T> {
    pub const ROOT: Self = Self { offset: 0, overrun: None, about: PhantomData };
}

impl<T, V, Form> Steps<T, V, Form> {
    #[inline]
    pub fn member<Part, Place: Placed>(
        self,
        _: fn(&V) -> &Part,
        place: impl FnOnce(V::Members) -> Place,
    ) -> Steps<T, Part, Place::Form>
    where
        V: Struct,
    {
        self.advance(place(V::MEMBERS).offset())
    }

    #[inline]
    pub fn literal_index<const INDEX: usize>(self) -> Steps<T, V::Item, V::ItemForm>
    where
        V: Indexed<Form>,
    {
        const { assert!(INDEX < V::LEN, "an index in `field!` is past the end of its array") };
        self.index(INDEX)
    }

    #[inline]
    pub fn index(mut self, index: usize) -> Steps<T, V::Item, V::ItemForm>
    where
        V: Indexed<Form>,
    {
        if index < V::LEN {
            return self.advance(index * V::STRIDE);
        }
        self.overrun.get_or_insert((index, V::LEN));
        self.advance(0)
    }

    #[inline]
    pub fn finish(self) -> FieldPath<T, V>
    where
        V: PackAs<Form>,
    {
        let Self { offset, overrun, .. } = self;
        let size = V::EXTENT.size as usize;
        FieldPath { offset, size, pack: V::pack, overrun, about: PhantomData }
    }

    #[inline]
    fn advance<Part, PartForm>(self, bytes: usize) -> Steps<T, Part, PartForm> {
        Steps { offset: self.offset + bytes, overrun: self.overrun, about: PhantomData }
    }
}
