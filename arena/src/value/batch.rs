//! Dense arrays of one type, and how they are cut into windows for drawing.

use std::any::type_name;
use std::marker::PhantomData;
use std::ops::Range;

use super::handle::{impl_plain_data, sealed::Entry};
use super::owners::Key;
use super::shape::Shape;
use super::value_type::ValueType;
use super::view::{View, sealed::Bindable};
use crate::error::{Error, Result};
use crate::plan::ROW;
use crate::uniform::{About, Uniform};

/// How a shader reads a batch, or a [`List`](crate::List).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// As a uniform array, one window at a time. It works on every device.
    Uniform,
    /// As one read-only storage array, in a single window. WebGL2 has no storage buffers, and
    /// some OpenGL ES devices have none in the vertex stage.
    Storage,
}

/// The stride and window length shared by a pipeline and the batches that it draws.
///
/// It comes from [`Arena::batch_layout`](crate::Arena::batch_layout).
pub struct BatchLayout<T> {
    pub(crate) stride: u32,
    pub(crate) window_len: u32,
    about: About<T>,
}

impl_plain_data!(BatchLayout { stride, window_len });

impl<T: Uniform> BatchLayout<T> {
    /// For storage, which has no windows to align.
    pub(crate) fn dense() -> Self {
        Self { stride: Shape::of::<T>().size as u32, window_len: 1, about: PhantomData }
    }

    /// Every window must start on the alignment, so its length is a multiple of some step. Where
    /// even one step is too long, a padded stride has a shorter one.
    pub(crate) fn new(window_bytes: u32, alignment: u32) -> Result<Self> {
        let size = Shape::of::<T>().size;
        let least = size.next_multiple_of(alignment.into());
        if u64::from(window_bytes) < least {
            let element = type_name::<T>();
            let problem = format!("{window_bytes} bytes; one {element} needs at least {least}");
            return Err(Error::bad_option("window size", problem));
        }
        let with_stride = |stride: u32| {
            let step = alignment >> stride.trailing_zeros().min(alignment.trailing_zeros());
            Self { stride, window_len: window_bytes / stride / step * step, about: PhantomData }
        };
        let dense = with_stride(size as u32);
        if dense.window_len > 0 {
            return Ok(dense);
        }
        let padded =
            (dense.stride..=dense.stride.next_multiple_of(alignment)).step_by(ROW as usize);
        let longest =
            padded.map(with_stride).min_by_key(|layout| std::cmp::Reverse(layout.window_len));
        Ok(longest.unwrap_or(dense))
    }
}

impl<T> BatchLayout<T> {
    /// Bytes from one element to the next: the size of `T`, unless it had to be padded.
    pub fn stride(&self) -> u32 {
        self.stride
    }

    /// How many elements a uniform window holds.
    pub fn window_len(&self) -> u32 {
        self.window_len
    }

    /// The shape of a window, for [`Arena::bind_group_layout_for`](crate::Arena::bind_group_layout_for)
    /// or a layout of your own.
    pub fn shape(&self, access: Access) -> Shape {
        match access {
            Access::Uniform => Shape::uniform(u64::from(self.stride * self.window_len)),
            Access::Storage => Shape::storage(self.stride),
        }
    }
}

/// Names a dense array of `T` in an [`Arena`](crate::Arena). Its capacity is fixed, and its length
/// varies within it.
///
/// Like a [`Handle`](crate::Handle), it is plain data. Prefer a [`Pool`](crate::Pool), whose values
/// can be removed and culled, unless you draw from a bundle or need instances that count from 0.
pub struct Batch<T> {
    pub(crate) key: Key,
    pub(crate) layout: BatchLayout<T>,
    pub(crate) capacity: u32,
}

impl_plain_data!(Batch { key, layout, capacity });

impl<T> Batch<T> {
    /// The most elements that it can hold.
    pub fn capacity(&self) -> usize {
        self.capacity as usize
    }
}

impl<T> Entry for Batch<T> {
    type Handle = Self;
    type Content = Self;
    const IS_ARRAY: bool = true;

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
        type_name::<[T]>()
    }
}

/// The part of a batch that one bind and one instanced draw cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    pub(crate) key: Key,
    pub(crate) first: u32,
    pub(crate) len: u32,
    /// How many elements it would show if the batch were full: at least one.
    pub(crate) room: u32,
    pub(crate) stride: u32,
    pub(crate) shape: Shape,
    /// The type of the batch, as a slice.
    pub(crate) of: &'static str,
}

impl Window {
    /// The instances to draw. They start at zero, as the shader's array does.
    pub fn instances(&self) -> Range<u32> {
        0..self.len
    }

    /// The elements of the batch that those instances show.
    pub fn elements(&self) -> Range<usize> {
        self.first as usize..(self.first + self.len) as usize
    }
}

impl Bindable for Window {
    #[inline]
    fn view(&self) -> View {
        let Self { key, first, len, room, stride, shape, .. } = *self;
        let offset = key.slot.offset + first * stride;
        let (span, filled_end) = (offset..offset + room * stride, offset + len * stride);
        View { key, slots: first..first + room, span, filled_end, shape }
    }

    fn value_type(&self) -> ValueType {
        ValueType::Window { of: self.of }
    }
}

/// The windows of `window_len` that cover `elements`: for each its first element, and those of
/// `elements` that it shows, counted from there.
#[inline]
pub(crate) fn windows_over(elements: Range<u32>, window_len: u32) -> WindowsOver {
    let end = if elements.is_empty() { 0 } else { elements.end.div_ceil(window_len) };
    WindowsOver { numbers: elements.start / window_len..end, elements, window_len }
}

#[derive(Clone, Debug)]
pub(crate) struct WindowsOver {
    elements: Range<u32>,
    window_len: u32,
    numbers: Range<u32>,
}

impl Iterator for WindowsOver {
    type Item = (u32, Range<u32>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (first, Range { start, end }) =
            (self.numbers.next()? * self.window_len, &self.elements);
        Some((first, start.saturating_sub(first)..self.window_len.min(end - first)))
    }
}

/// The windows of a batch, in order. It comes from [`Arena::windows`](crate::Arena::windows), and
/// borrows nothing.
#[derive(Clone, Debug)]
pub struct Windows {
    /// All of the batch, as if one window could show it.
    pub(crate) whole: Window,
    pub(crate) parts: WindowsOver,
}

impl Iterator for Windows {
    type Item = Window;

    #[inline]
    fn next(&mut self) -> Option<Window> {
        let (first, shown) = self.parts.next()?;
        let room = self.parts.window_len.min(self.whole.room - first);
        Some(Window { first, len: shown.end.min(self.whole.len), room, ..self.whole })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.parts.numbers.size_hint()
    }
}

impl ExactSizeIterator for Windows {}
