//! Typed paths to the parts of a value.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use crate::__derive::{AsItself, Indexed, PackAs, Placed, Struct};
use crate::handle::About;
use crate::{Error, Result};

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
/// assert_eq!(range.bytes()?, 108..112);
/// assert_eq!(field!([Mat4; 256], [3]).bytes()?, 192..256);
/// # Ok::<(), uniform_arena::Error>(())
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
        $crate::__field_steps!($crate::FieldPath::<$root, $root>::__ROOT, [$($index)+] $($rest)*)
    };
    ($root:ty, $($path:tt)+) => {
        $crate::__field_steps!($crate::FieldPath::<$root, $root>::__ROOT, . $($path)+)
    };
}

// The closure that takes a value is never called. It gives the next type, and lets the compiler
// check names and privacy.
#[doc(hidden)]
#[macro_export]
macro_rules! __field_steps {
    ($path:expr, $(,)?) => {
        $path
    };
    ($path:expr, . $name:tt $($rest:tt)*) => {
        $crate::__field_steps!($path.__member(|value| &value.$name, |places| places.$name), $($rest)*)
    };
    ($path:expr, [$index:literal] $($rest:tt)*) => {
        $crate::__field_steps!($path.__literal_index::<$index>(), $($rest)*)
    };
    ($path:expr, [$index:expr] $($rest:tt)*) => {
        $crate::__field_steps!($path.__index($index), $($rest)*)
    };
}

/// Where a `V` lies within a `T`. [`field!`] makes one.
///
/// `Form` stands for the field's `#[uniform(…)]` attribute. Leave it to inference.
pub struct FieldPath<T, V, Form = AsItself> {
    offset: usize,
    /// The first index that was past the end of its array, and that array's length.
    overrun: Option<(usize, usize)>,
    about: About<(T, V, Form)>,
}

impl<T, V: PackAs<Form>, Form> FieldPath<T, V, Form> {
    /// The bytes that it covers in a packed `T`.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] if an index is past the end of its array.
    #[inline]
    pub fn bytes(self) -> Result<Range<usize>> {
        if let Some((index, len)) = self.overrun {
            Error::check_range("array index", index, 0..len, "stay within the array")?;
        }
        Ok(self.offset..self.offset + V::EXTENT.size as usize)
    }
}

#[doc(hidden)]
impl<T> FieldPath<T, T> {
    pub const __ROOT: Self = Self { offset: 0, overrun: None, about: PhantomData };
}

#[doc(hidden)]
impl<T, V, Form> FieldPath<T, V, Form> {
    #[inline]
    pub fn __member<Part, Place: Placed>(
        self,
        _: fn(&V) -> &Part,
        place: impl FnOnce(V::Members) -> Place,
    ) -> FieldPath<T, Part, Place::Form>
    where
        V: Struct,
    {
        self.advance(place(V::MEMBERS).offset())
    }

    #[inline]
    pub fn __literal_index<const INDEX: usize>(self) -> FieldPath<T, V::Item, V::ItemForm>
    where
        V: Indexed<Form>,
    {
        const { assert!(INDEX < V::LEN, "an index in `field!` is past the end of its array") };
        self.__index(INDEX)
    }

    #[inline]
    pub fn __index(mut self, index: usize) -> FieldPath<T, V::Item, V::ItemForm>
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
    fn advance<Part, PartForm>(self, bytes: usize) -> FieldPath<T, Part, PartForm> {
        FieldPath { offset: self.offset + bytes, overrun: self.overrun, about: PhantomData }
    }
}

impl<T, V, Form> Clone for FieldPath<T, V, Form> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, V, Form> Copy for FieldPath<T, V, Form> {}

impl<T, V, Form> fmt::Debug for FieldPath<T, V, Form> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at offset {} of {}", type_name::<V>(), self.offset, type_name::<T>())
    }
}
