//! Reading values back.

use std::borrow::Cow;

use super::state::Arena;
use crate::error::Result;
use crate::uniform::Unpack;
use crate::value::{Entry, Handle};

impl Arena {
    /// A value as it was last set, from the arena's own copy: the GPU is not asked.
    ///
    /// What a [prefix](Self::insert_prefix) has no room for is read as zeros. As with
    /// [`bytes`](Self::bytes), a [`Writer`](crate::Writer)'s sets show once they are applied.
    ///
    /// ```
    /// # use {glam::Vec4, uniform_arena::Arena};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let mut arena = Arena::new(&device, &queue);
    /// let tint = arena.insert(&Vec4::ONE)?;
    /// assert_eq!(arena.get(tint)?, Vec4::ONE);
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`bytes`](Self::bytes) and of [`Unpack::unpack`].
    pub fn get<T: Unpack>(&self, handle: impl Entry<Handle = Handle<T>>) -> Result<T> {
        T::unpack(&self.bytes_up_to(handle, T::SIZE)?)
    }

    /// A value's bytes, followed by zeros if it is a prefix that ends before `end`.
    #[inline]
    pub(super) fn bytes_up_to(&self, entry: impl Entry, end: usize) -> Result<Cow<'_, [u8]>> {
        let mut bytes = Cow::from(self.bytes(entry)?);
        if bytes.len() < end {
            bytes.to_mut().resize(end, 0);
        }
        Ok(bytes)
    }
}
