//! Lists of values to draw, and the GPU's copies of pools.
//!
//! With storage, a list's bind group holds an array of values and an array of indices, and has no
//! dynamic offset: wgpu skips such a bind when it is repeated. An instance below the number of
//! indices names its value through them. Any other, less that number, is the value's own index,
//! which is how a list that has no pool suits the same pipeline.
//!
//! Without storage, a list is its values in order, seen through one uniform window at a time.

mod copies;
mod form;
mod pages;
mod pieces;

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU32;

use wgpu::{BindGroup, BindGroupLayout};

pub(crate) use copies::{PoolCopies, Sender, Wanted};
pub(crate) use form::{Form, Options, create_group};
pub(crate) use pages::{Pages, Room};
pub(crate) use pieces::stage_values;

use crate::handle::{About, impl_plain_data};
use crate::{Access, BatchLayout};

/// Values to draw in this frame, in order. It comes from [`push_list`](crate::Arena::push_list) or
/// [`push_values`](crate::Arena::push_values), and expires at the next `begin_frame`.
pub struct List<T> {
    pub(crate) arena: NonZeroU32,
    pub(crate) frame: u64,
    /// Its place among the frame's lists. An empty list has none.
    pub(crate) number: usize,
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

/// How a list that is not empty is drawn.
#[derive(Debug)]
pub(crate) struct Placed {
    pub group: BindGroup,
    pub start: Start,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Start {
    Instance(u32),
    Window { offset: u32, len: u32, stride: u32 },
}

/// All that an arena keeps for lists.
#[derive(Debug)]
pub(crate) struct Lists {
    pub form: Form,
    pub pages: Pages,
    pub pools: PoolCopies,
    /// This frame's, of which the first `flushed` are on their way.
    pub placed: Vec<Placed>,
    pub flushed: usize,
    /// How often the lists have expired.
    pub frame: u64,
    /// The checked ids of the list at hand. Between lists it is kept for its memory.
    pub indices: Vec<u32>,
}

impl Lists {
    pub fn new(form: Form, frame: u64) -> Self {
        let (pages, pools) = (Pages::default(), PoolCopies::default());
        Self { form, pages, pools, placed: Vec::new(), flushed: 0, frame, indices: Vec::new() }
    }

    /// Names the list that was placed last, or an empty one.
    pub fn name<T>(&self, arena: NonZeroU32, len: u32) -> List<T> {
        let number = self.placed.len().wrapping_sub(1);
        List { arena, frame: self.frame, number, len, about: PhantomData }
    }

    pub fn note_flush(&mut self) {
        self.flushed = self.placed.len();
        self.pools.note_flush();
    }

    /// Calls `forget` with each pool's buffer that it frees.
    pub fn begin_frame(&mut self, forget: impl FnMut(&wgpu::Buffer)) {
        self.placed.clear();
        self.flushed = 0;
        self.frame += 1;
        self.pools.begin_frame(forget);
        if self.pages.begin_frame() {
            self.forget_pages();
        }
    }

    pub fn release_idle(&mut self) {
        self.pages.release_unused();
        self.forget_pages();
    }

    fn forget_pages(&mut self) {
        self.pools.forget_list_groups();
        self.indices = Vec::new();
    }
}
