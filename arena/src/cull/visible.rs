//! What users hold of a culled view.

use std::ops::Range;

use crate::draw::List;
use crate::pool::Identity;
use crate::value::impl_plain_data;

/// What a view sees of a pool in this frame. It comes from
/// [`push_visible`](crate::Arena::push_visible), and expires at the next `begin_frame`.
pub struct Visible<T> {
    pub(crate) list: List<T>,
    pub(crate) script: Script,
}

impl_plain_data!(Visible { list, script });

impl<T> Visible<T> {
    /// Whether the GPU culls it. The picture is the same either way.
    pub fn on_gpu(&self) -> bool {
        self.script.culled == Culled::OnGpu
    }
}

/// Where the steps that draw a view are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Script {
    pub(super) pool: Identity,
    pub(super) start: usize,
    pub(super) end: usize,
    pub(super) culled: Culled,
}

impl Script {
    pub(super) fn steps(self) -> Range<usize> {
        self.start..self.end
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Culled {
    OnCpu,
    OnGpu,
    BackToFront,
}
