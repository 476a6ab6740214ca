//! Arrays that are shorter than the binding they are read through.

use std::any::type_name;

use super::Arena;
use crate::packing::{pack, slot_size, with_packed};
use crate::store::{Geometry, Lifetime};
use crate::{Error, Handle, Result, Shape, Uniform};

impl Arena {
    /// Adds the first elements of an array of `N`, in only the room that they need.
    ///
    /// The handle binds as the whole array, even in the last slot of the buffer. Past the elements
    /// given, a shader reads the bytes of other values.
    ///
    /// ```
    /// # use {glam::Mat4, uniform_arena::{Arena, Handle}};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let mut arena = Arena::new(&device, &queue);
    /// // The shader declares `array<mat4x4f, 256>`; this skin has 30 joints.
    /// let joints = [Mat4::IDENTITY; 30];
    /// let skin: Handle<[Mat4; 256]> = arena.insert_prefix(&joints)?;
    /// arena.set_prefix(skin, &joints)?;
    /// assert_eq!(arena.bytes(skin)?.len(), 30 * 64);
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] unless there are from 1 to `N` elements.
    pub fn insert_prefix<T: Uniform, const N: usize>(
        &mut self,
        elements: &[T],
    ) -> Result<Handle<[T; N]>>
    where
        [T; N]: Uniform,
    {
        self.add_prefix(elements, Lifetime::UntilRemoved)
    }

    /// Like [`insert_prefix`](Self::insert_prefix), for one frame.
    ///
    /// # Errors
    ///
    /// Those of `insert_prefix`.
    pub fn push_prefix<T: Uniform, const N: usize>(
        &mut self,
        elements: &[T],
    ) -> Result<Handle<[T; N]>>
    where
        [T; N]: Uniform,
    {
        self.add_prefix(elements, Lifetime::Frame)
    }

    /// Replaces the first elements of an array, and leaves the rest as they are.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] for more elements than the array was inserted with.
    pub fn set_prefix<T: Uniform, const N: usize>(
        &mut self,
        handle: Handle<[T; N]>,
        elements: &[T],
    ) -> Result<()> {
        if elements.is_empty() {
            return self.check(handle.key);
        }
        let cure = "give no more elements than the array has";
        Error::check_range("prefix length", elements.len(), 0..N + 1, cure)?;
        let len = elements.len() * slot_size::<T>();
        self.write_part(handle.key, 0..len, |out| pack_all(elements, out))
    }

    fn add_prefix<T: Uniform, const N: usize>(
        &mut self,
        elements: &[T],
        lifetime: Lifetime,
    ) -> Result<Handle<[T; N]>>
    where
        [T; N]: Uniform,
    {
        let cure = "give at least one element, and no more than the array has";
        Error::check_range("prefix length", elements.len(), 1..N + 1, cure)?;
        let shape = Shape::of::<[T; N]>();
        self.check_fits_binding(type_name::<[T; N]>(), shape)?;
        let size = (elements.len() * slot_size::<T>()) as u32;
        let geometry = Geometry { offset: 0, stride: size, size, slots: 1 };
        let add = |bytes: &[u8]| {
            let key = self.allocate_array(geometry, 1, shape.size, shape, lifetime)?;
            self.store.set_len(key.slot, 1);
            self.store.write(key.slot, 0..bytes.len()).copy_from_slice(bytes);
            Ok(Handle::new(key))
        };
        with_packed(size as usize, |out| pack_all(elements, out), add)
    }
}

fn pack_all<T: Uniform>(elements: &[T], out: &mut [u8]) {
    for (element, slot) in elements.iter().zip(out.chunks_exact_mut(slot_size::<T>())) {
        pack(element, slot);
    }
}
