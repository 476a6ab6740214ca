//! What shaders see of the buffer.

mod built;
mod checks;
mod group;
mod group_layout;
mod groups;
mod order;
mod shape;
mod value_type;

use std::ops::{Deref, Range};

pub(crate) use checks::wrong_per_draw;
pub use group::Group;
pub use group_layout::{GroupLayout, GroupLayoutBuilder};
pub(crate) use groups::{Groups, Runs, layout};
pub(crate) use order::{Order, Unflushed};
pub use shape::Shape;
pub(crate) use value_type::ValueType;

use crate::handle::Key;
use crate::owned::Owner;
use crate::plan::Span;
use crate::{Handle, Uniform};

/// What one binding shows.
#[derive(Clone, Debug)]
pub struct View {
    pub(crate) key: Key,
    /// The slots of its block that the shader can read, be they in use or not.
    pub(crate) slots: Range<u32>,
    /// Where those slots begin: from the first, to some way into the last.
    pub(crate) span: Span,
    pub(crate) shape: Shape,
}

impl View {
    /// The view of a single value.
    #[inline]
    pub(crate) fn of_slot(key: Key, shape: Shape) -> Self {
        let (index, offset) = (key.slot.index, key.slot.offset);
        Self { key, slots: index..index + 1, span: offset..offset + 1, shape }
    }

    #[inline]
    pub(crate) fn offset(&self) -> u32 {
        self.span.start
    }
}

/// Something that can be bound: a [`Handle`], a [`Window`](crate::Window), a record or an
/// [`Owned`](crate::Owned), by value or behind any reference.
///
/// Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be bound",
    label = "not a handle, a window, a record or an `Owned`",
    note = "`insert` or `push` a value for its handle, and ask `windows` for those of a batch",
    note = "a pool's `Id` is drawn with `push_list` and `draw_list`, and a `Group` with `bind_group`"
)]
pub trait Bindable: sealed::Bindable {}

#[diagnostic::do_not_recommend]
impl<B: sealed::Bindable> Bindable for B {}

/// Somewhere a bind group can be set: a render pass, a compute pass or a render bundle encoder.
///
/// Only this crate implements it.
pub trait Pass: sealed::Pass {}

impl<P: sealed::Pass> Pass for P {}

pub(crate) mod sealed {
    pub trait Bindable {
        fn view(&self) -> super::View;

        fn value_type(&self) -> super::ValueType;

        /// What keeps the value alive, if it is owned.
        fn share(&self) -> Option<super::Owner> {
            None
        }
    }

    pub trait Pass {
        const RUNS: super::Runs;

        fn set_group(&mut self, index: u32, group: &wgpu::BindGroup, offsets: &[u32]);
    }
}

impl<T: Uniform> sealed::Bindable for Handle<T> {
    #[inline]
    fn view(&self) -> View {
        View::of_slot(self.key, Shape::of::<T>())
    }

    #[inline]
    fn value_type(&self) -> ValueType {
        ValueType::of::<T>()
    }
}

impl<P: Deref<Target: sealed::Bindable>> sealed::Bindable for P {
    #[inline]
    fn view(&self) -> View {
        P::Target::view(self)
    }

    #[inline]
    fn value_type(&self) -> ValueType {
        P::Target::value_type(self)
    }

    fn share(&self) -> Option<Owner> {
        P::Target::share(self)
    }
}

macro_rules! impl_pass {
    ($($pass:ident: $runs:ident),+) => {$(
        impl sealed::Pass for wgpu::$pass<'_> {
            const RUNS: Runs = Runs::$runs;

            #[inline]
            fn set_group(&mut self, index: u32, group: &wgpu::BindGroup, offsets: &[u32]) {
                self.set_bind_group(index, group, offsets);
            }
        }
    )+};
}
impl_pass!(RenderPass: ThisFrame, ComputePass: ThisFrame, RenderBundleEncoder: Later);

// So that `&mut pass` also works where `pass` is itself a reference, as in a GUI callback.
impl<P: sealed::Pass> sealed::Pass for &mut P {
    const RUNS: Runs = P::RUNS;

    #[inline]
    fn set_group(&mut self, index: u32, group: &wgpu::BindGroup, offsets: &[u32]) {
        (**self).set_group(index, group, offsets);
    }
}
