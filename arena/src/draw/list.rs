//! What users hold of a list, and of the layout that draws it.

use std::fmt;
use std::num::NonZeroU32;

use wgpu::BindGroupLayout;

use crate::uniform::About;
use crate::value::{Access, BatchLayout, impl_plain_data};

/// Values to draw in this frame, in order. It comes from [`push_list`](crate::Arena::push_list) or
/// [`push_values`](crate::Arena::push_values), and expires at the next `begin_frame`.
pub struct List<T> {
    pub(crate) arena: NonZeroU32,
    pub(crate) frame: u64,
    /// How many lists its arena had before it.
    pub(crate) number: u64,
    pub(crate) len: u32,
    pub(crate) about: About<T>,
}

impl_plain_data!(List { arena, frame, number, len });

impl<T> List<T> {
    /// How many values it shows.
    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// Whether it shows none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

/// What a pipeline needs to know to draw lists of `T`. It comes from
/// [`Arena::list_layout`](crate::Arena::list_layout).
pub struct ListLayout<T> {
    pub(crate) access: Access,
    /// The stride under either access, and the length of a window.
    pub(crate) elements: BatchLayout<T>,
    pub(crate) values_binding: u32,
    pub(crate) group: BindGroupLayout,
}

impl<T> ListLayout<T> {
    /// The layout of the group that [`draw_list`](crate::Arena::draw_list) sets.
    pub fn bind_group_layout(&self) -> BindGroupLayout {
        self.group.clone()
    }

    /// Whether shaders read lists from storage, or from uniform windows.
    pub fn access(&self) -> Access {
        self.access
    }
}

impl<T> Clone for ListLayout<T> {
    fn clone(&self) -> Self {
        Self { group: self.group.clone(), ..*self }
    }
}

impl<T> fmt::Debug for ListLayout<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { access, elements, .. } = self;
        f.debug_struct("ListLayout").field("access", access).field("elements", elements).finish()
    }
}
