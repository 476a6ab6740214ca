//! Disjoint parts of an array, for workers to fill in place.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use crate::arena::state::Arena;
use crate::error::{Error, Result};
use crate::store::Lifetime;
use crate::uniform::{About, Uniform, overwrite};
use crate::value::{Batch, Entry, Handle, Key, Shape, impl_plain_data};

impl Arena {
    /// Splits a batch's elements into chunks of `chunk_len`, for threads to fill.
    /// The next flush sends them all.
    ///
    /// ```
    /// # use {glam::{Mat4, Vec3}, uniform_arena::Arena};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let mut arena = Arena::new(&device, &queue);
    /// let layout = arena.batch_layout::<Mat4>(16 << 10)?;
    /// let models = arena.insert_batch(&layout, 1000)?;
    /// arena.resize_batch(models, 1000)?;
    ///
    /// let chunks = arena.batch_chunks(models, 500)?;
    /// std::thread::scope(|scope| {
    ///     for mut chunk in chunks {
    ///         scope.spawn(move || chunk.fill_with(|i| Mat4::from_translation(Vec3::X * i as f32)));
    ///     }
    /// });
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::BadOption`] if `chunk_len` is zero.
    pub fn batch_chunks<T>(
        &mut self,
        batch: impl Entry<Handle = Batch<T>>,
        chunk_len: usize,
    ) -> Result<Vec<Chunk<'_, T>>> {
        let batch = *batch.as_handle();
        check_chunk_len(chunk_len)?;
        let len = self.batch_len(batch)? as u32;
        Ok(split(self.write_elements(batch, 0..len), batch.layout.stride, chunk_len))
    }

    /// Pushes `count` values of all zeros, each with its own slot and handle, and splits them into
    /// chunks of `chunk_len` for threads to fill.
    ///
    /// # Errors
    ///
    /// [`Error::BadOption`] if `chunk_len` is zero.
    pub fn push_chunks<T: Uniform>(
        &mut self,
        count: usize,
        chunk_len: usize,
    ) -> Result<(Pushes<T>, Vec<Chunk<'_, T>>)> {
        check_chunk_len(chunk_len)?;
        let shape = Shape::of::<T>();
        self.gpu.can.check_fits_binding(type_name::<T>(), shape)?;
        let (size, stride) = (shape.size as u32, self.aligned(shape.size) as u32);
        let geometry = self.array_geometry(size, stride, count)?;
        let key = self.allocate_array(type_name::<T>(), geometry, 1, 0, shape, Lifetime::Frame)?;

        let len = count as u32;
        self.store.count_as_pushes(count);
        self.store.set_len(key.slot, len);
        let values = self.store.write_elements(key.slot, 0..len);
        values.fill(0);
        Ok((Pushes { key, stride, len, about: PhantomData }, split(values, size, chunk_len)))
    }
}

fn check_chunk_len(chunk_len: usize) -> Result<()> {
    if chunk_len == 0 {
        return Err(Error::bad_option("chunk length", "it is 0; a chunk holds at least 1 element"));
    }
    Ok(())
}

fn split<T>(bytes: &mut [u8], stride: u32, chunk_len: usize) -> Vec<Chunk<'_, T>> {
    let stride = stride as usize;
    let parts = bytes.chunks_mut(chunk_len.saturating_mul(stride)).enumerate();
    parts
        .map(|(n, bytes)| Chunk { bytes, stride, first: n * chunk_len, about: PhantomData })
        .collect()
}

/// Consecutive elements that one thread may write, straight into the arena.
///
/// It comes from [`Arena::batch_chunks`] or [`Arena::push_chunks`]. Indices count from the start
/// of the whole array, not of the chunk.
pub struct Chunk<'a, T> {
    bytes: &'a mut [u8],
    stride: usize,
    first: usize,
    about: About<T>,
}

impl<T> Chunk<'_, T> {
    /// The elements that it covers.
    pub fn indices(&self) -> Range<usize> {
        self.first..self.first + self.bytes.len() / self.stride
    }
}

impl<T: Uniform> Chunk<'_, T> {
    /// Replaces every element with what `value` returns for its index.
    #[inline]
    pub fn fill_with(&mut self, mut value: impl FnMut(usize) -> T) {
        for (slot, index) in self.bytes.chunks_exact_mut(self.stride).zip(self.first..) {
            overwrite(&value(index), slot);
        }
    }

    /// Replaces one element.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] unless `index` is among its [`indices`](Self::indices).
    #[inline]
    pub fn set(&mut self, index: usize, value: &T) -> Result<()> {
        let cure = "a chunk takes the indices that `indices` gives";
        Error::check_index("element", index, ("the chunk", self.indices()), cure)?;
        let slot = &mut self.bytes[(index - self.first) * self.stride..];
        overwrite(value, slot);
        Ok(())
    }
}

impl<T> fmt::Debug for Chunk<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chunk").field("indices", &self.indices()).finish_non_exhaustive()
    }
}

/// The handles of the values that [`Arena::push_chunks`] pushed.
pub struct Pushes<T> {
    key: Key,
    stride: u32,
    len: u32,
    about: About<T>,
}

impl_plain_data!(Pushes { key, stride, len });

impl<T> Pushes<T> {
    /// The handle of value `index`, if there is one.
    pub fn get(&self, index: usize) -> Option<Handle<T>> {
        (index < self.len as usize).then(|| self.handle(index as u32))
    }

    /// All the handles, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Handle<T>> + use<T> {
        let pushes = *self;
        (0..self.len).map(move |index| pushes.handle(index))
    }

    fn handle(&self, index: u32) -> Handle<T> {
        Handle::new(Key { slot: self.key.slot.element(index, self.stride), ..self.key })
    }
}
