//! What shaders see of the buffer.

mod cached;
mod group;
mod groups;
mod order;
mod shape;

use std::ops::Range;

pub use cached::Cached;
pub use group::Group;
pub(crate) use groups::Groups;
pub(crate) use order::Order;
pub use shape::Shape;

use crate::handle::Key;
use crate::{Handle, Uniform};

/// What one binding shows.
#[derive(Debug)]
pub struct View {
    pub(crate) key: Key,
    /// The slots of its block that the shader will read.
    pub(crate) slots: Range<u32>,
    pub(crate) offset: u32,
    pub(crate) shape: Shape,
}

impl View {
    /// The view of a single value.
    #[inline]
    pub(crate) fn of_slot(key: Key, shape: Shape) -> Self {
        Self { key, slots: key.slot.index..key.slot.index + 1, offset: key.slot.offset, shape }
    }
}

/// Something that can be bound: a [`Handle`] or a [`Window`](crate::Window), for instance.
///
/// Only this crate implements it.
pub trait Bindable: sealed::Bindable {}

impl<B: sealed::Bindable> Bindable for B {}

/// Somewhere a bind group can be set: a render pass, a compute pass or a render bundle encoder.
///
/// Only this crate implements it.
pub trait Pass: sealed::Pass {}

impl<P: sealed::Pass> Pass for P {}

pub(crate) mod sealed {
    pub trait Bindable {
        fn view(&self) -> super::View;
    }

    pub trait Pass {
        /// A bundle reads nothing until it is replayed, so it may be recorded before the flush.
        const IS_BUNDLE: bool;

        fn set_group(&mut self, index: u32, group: &wgpu::BindGroup, offsets: &[u32]);
    }
}

impl<T: Uniform> sealed::Bindable for Handle<T> {
    #[inline]
    fn view(&self) -> View {
        View::of_slot(self.key, Shape::of::<T>())
    }
}

macro_rules! impl_pass {
    ($($pass:ident: $is_bundle:literal),+) => {$(
        impl sealed::Pass for wgpu::$pass<'_> {
            const IS_BUNDLE: bool = $is_bundle;

            #[inline]
            fn set_group(&mut self, index: u32, group: &wgpu::BindGroup, offsets: &[u32]) {
                self.set_bind_group(index, group, offsets);
            }
        }
    )+};
}
impl_pass!(RenderPass: false, ComputePass: false, RenderBundleEncoder: true);

// So that `&mut pass` also works where `pass` is itself a reference, as in a GUI callback.
impl<P: sealed::Pass> sealed::Pass for &mut P {
    const IS_BUNDLE: bool = P::IS_BUNDLE;

    #[inline]
    fn set_group(&mut self, index: u32, group: &wgpu::BindGroup, offsets: &[u32]) {
        (**self).set_group(index, group, offsets);
    }
}
