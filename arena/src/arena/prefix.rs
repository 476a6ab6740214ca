//! Arrays that are shorter than the binding they are read through.

use std::any::type_name;

use super::state::Arena;
use crate::error::{Error, Result};
use crate::store::{Geometry, Lifetime};
use crate::uniform::__derive::{EndsIn, EndsInArray, Tail};
use crate::uniform::{Uniform, with_packed};
use crate::value::{Entry, Handle, Shape};

const PAST_THE_ARRAY: &str = "give no more elements than the array has";
const NEEDS_ROOM: &str = "stay within the prefix, or reserve more with `insert_with_room`";

impl Arena {
    /// Adds the first elements of an array of `N`, in only the room that they need.
    ///
    /// The handle binds as the whole array, even in the last slot of the buffer. Past the elements
    /// given, a shader reads the bytes of other values. For a prefix that may grow, or that ends a
    /// struct, see [`insert_with_room`](Self::insert_with_room).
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
    /// [`Error::OutOfRange`] for more than `N` elements, and those of [`insert`](Self::insert).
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

    /// Adds a value of zeros that ends in an array, with room for only `room` of its elements.
    /// [`set_prefix`](Self::set_prefix) gives it any number up to that.
    ///
    /// `V` is an array, or a struct whose last field has `#[uniform(prefix)]`. The handle binds as a
    /// whole `V`. Past the room, which is rounded up to 16 bytes, a shader reads other values.
    ///
    /// ```
    /// # use {glam::{Vec3, Vec4}, uniform_arena::{Arena, Uniform, field}};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let mut arena = Arena::new(&device, &queue);
    /// #[derive(Uniform)]
    /// struct Lights {
    ///     ambient: Vec3,
    ///     #[uniform(count)] count: u32,
    ///     #[uniform(prefix)] points: [Vec4; 256],
    /// }
    ///
    /// let lights = arena.insert_with_room::<Lights>(8)?;
    /// arena.set_field(lights, field!(Lights, ambient), &Vec3::ONE)?;
    /// arena.set_prefix(lights, &[Vec4::X, Vec4::Y])?; // and `count` is 2
    /// assert_eq!(arena.bytes(lights)?.len(), 16 + 8 * 16);
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] for more room than the array has, and those of
    /// [`insert`](Self::insert).
    pub fn insert_with_room<V: Uniform + EndsInArray>(&mut self, room: usize) -> Result<Handle<V>> {
        self.add_with_room(room, Lifetime::UntilRemoved, |_| ())
    }

    /// Like [`insert_with_room`](Self::insert_with_room), for one frame.
    ///
    /// # Errors
    ///
    /// Those of `insert_with_room`.
    pub fn push_with_room<V: Uniform + EndsInArray>(&mut self, room: usize) -> Result<Handle<V>> {
        self.add_with_room(room, Lifetime::Frame, |_| ())
    }

    /// Replaces the first elements of the array that a value is or ends in, and leaves the rest as
    /// they are. A field with `#[uniform(count)]` is set to how many were given.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] for more elements than the value has room for.
    pub fn set_prefix<T, const N: usize>(
        &mut self,
        handle: impl Entry<Handle = Handle<impl EndsIn<T, N>>>,
        elements: &[T],
    ) -> Result<()> {
        self.replace_prefix(*handle.as_handle(), elements)
    }

    fn replace_prefix<V: EndsIn<T, N>, T, const N: usize>(
        &mut self,
        handle: Handle<V>,
        elements: &[T],
    ) -> Result<()> {
        let Tail { start, stride, len, count } = V::TAIL;
        let room = (self.bytes(handle)?.len() - start) / stride;
        let (holder, cure) = if room < len {
            (("the prefix", room), NEEDS_ROOM)
        } else {
            (("the array", len), PAST_THE_ARRAY)
        };
        Error::check_len("prefix length", elements.len(), holder, cure)?;
        if !elements.is_empty() {
            let part = start..start + elements.len() * stride;
            self.write_part(handle, part, |out| pack_all::<V, T, N>(elements, out))?;
        }
        if let Some(offset) = count {
            self.write(handle.key.slot, offset, &(elements.len() as u32).to_le_bytes());
        }
        Ok(())
    }

    fn add_prefix<T: Uniform, const N: usize>(
        &mut self,
        elements: &[T],
        lifetime: Lifetime,
    ) -> Result<Handle<[T; N]>>
    where
        [T; N]: Uniform,
    {
        self.add_with_room(elements.len(), lifetime, |out| pack_all::<[T; N], T, N>(elements, out))
    }

    /// `pack` writes over zeros.
    fn add_with_room<V: Uniform + EndsInArray>(
        &mut self,
        room: usize,
        lifetime: Lifetime,
        pack: impl FnOnce(&mut [u8]),
    ) -> Result<Handle<V>> {
        let (Tail { start, stride, len, .. }, shape) = (V::TAIL, Shape::of::<V>());
        Error::check_len("prefix length", room, ("the array", len), PAST_THE_ARRAY)?;
        self.gpu.can.check_fits_binding(type_name::<V>(), shape)?;
        let size = Shape::uniform((start + room * stride) as u64).size as u32;
        let geometry = Geometry { offset: 0, stride: size, size, slots: 1 };
        let fill = |out: &mut [u8]| {
            out.fill(0);
            pack(out);
        };
        with_packed(size as usize, fill, |bytes| {
            let key =
                self.allocate_array(type_name::<V>(), geometry, 1, shape.size, shape, lifetime)?;
            self.store.set_len(key.slot, 1);
            self.store.write(key.slot, 0..bytes.len()).copy_from_slice(bytes);
            Ok(Handle::new(key))
        })
    }
}

fn pack_all<V: EndsIn<T, N>, T, const N: usize>(elements: &[T], out: &mut [u8]) {
    for (element, out) in elements.iter().zip(out.chunks_exact_mut(V::TAIL.stride)) {
        V::pack_element(element, out);
    }
}
