//! Changing a part of a value.

use super::state::Arena;
use crate::error::Result;
use crate::uniform::FieldPath;
use crate::value::{Entry, Handle};

impl Arena {
    /// Replaces one field or array element of a value, named by [`field!`](crate::field).
    ///
    /// The next flush sends the rows of 16 bytes that hold it. A value of at most 256 bytes is sent
    /// whole, as is one of which the part is half or more.
    ///
    /// ```
    /// # use {glam::Mat4, uniform_arena::{Arena, Uniform, field}};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let mut arena = Arena::new(&device, &queue);
    /// #[derive(Uniform)]
    /// struct Skin { joints: [Mat4; 256] }
    ///
    /// let skin = arena.insert(&Skin { joints: [Mat4::IDENTITY; 256] })?;
    /// arena.flush()?;
    ///
    /// let elbow = 17;
    /// arena.set_field(skin, field!(Skin, joints[elbow]), &Mat4::from_rotation_x(0.5))?;
    /// assert_eq!(arena.flush()?.uploaded_bytes, 64);
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`](crate::Error::OutOfRange) for an index past the end of its array, or
    /// past the elements that a [prefix](Self::insert_prefix) was given.
    #[inline]
    pub fn set_field<T, V>(
        &mut self,
        handle: impl Entry<Handle = Handle<T>>,
        field: FieldPath<T, V>,
        value: &V,
    ) -> Result<()> {
        self.write_part(*handle.as_handle(), field.bytes()?, |out| (field.pack)(value, out))
    }
}
