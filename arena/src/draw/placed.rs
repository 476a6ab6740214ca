//! Where a list lies on the GPU, and drawing it from there.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;
use wgpu::{BindGroup, Buffer, RenderPass};

use crate::frame::Readers;
use crate::gpu::GpuBuffer;
use crate::pool::SlotSet;
use crate::value::windows_over;

pub(super) const ONLY_THE_GPU_KNOWS: &str = "no `List` names the positions of a culled list";

/// The uploads that something needs, oldest first.
pub(super) type Uploads = SmallVec<[u64; 2]>;

/// One of this frame's lists.
#[derive(Debug)]
pub(super) enum Entry {
    Empty,
    Placed(Placed),
    /// It could no longer show its own values.
    Expired,
}

impl Entry {
    pub fn placed(&self) -> Option<&Placed> {
        if let Self::Placed(list) = self { Some(list) } else { None }
    }
}

#[derive(Debug)]
pub(crate) struct Placed {
    pub(super) group: BindGroup,
    pub(super) values: Arc<GpuBuffer>,
    pub(super) page: Arc<GpuBuffer>,
    pub(super) start: Start,
    pub uploads: Uploads,
    pub readers: Readers,
}

#[derive(Clone, Debug)]
pub(super) enum Start {
    /// The instance of its first index, and where the frame's log has its indices.
    Indices {
        instance: u32,
        logged: Range<usize>,
    },
    /// The instance of its first value, which has no pool.
    Values {
        instance: u32,
    },
    Windows(Windows),
    /// Where the GPU will write its arguments and then its indices. Of those, the CPU learns only
    /// the ones that are touched later in the frame.
    Culled {
        offset: u64,
        shown: SlotSet,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Windows {
    pub len: u32,
    /// Where its first value is, and the bytes from one to the next.
    pub values: (u32, u32),
    /// If it has a pool: where its first index is, and the bytes from one window's to the next.
    pub indices: Option<(u32, u32)>,
}

impl Windows {
    /// The dynamic offsets of the window that starts with position `first`.
    #[inline]
    pub fn offsets(self, first: u32) -> [u32; 2] {
        let indices = self.indices.map_or(0, |(start, step)| start + first / self.len * step);
        [indices, self.values.0 + first * self.values.1]
    }
}

impl Placed {
    /// Sets group `index` for each part of `range`, and has `draw` draw those instances.
    #[inline]
    pub fn draw<'pass>(
        &self,
        pass: &mut RenderPass<'pass>,
        index: u32,
        range: Range<u32>,
        draw: impl FnMut(&mut RenderPass<'pass>, Range<u32>),
    ) {
        self.draw_more(pass, index, range, &mut None, draw);
    }

    /// The same, where group `index` may already show the window that starts at `shown`.
    #[inline(always)]
    pub fn draw_more<'pass>(
        &self,
        pass: &mut RenderPass<'pass>,
        index: u32,
        range: Range<u32>,
        shown: &mut Option<u32>,
        mut draw: impl FnMut(&mut RenderPass<'pass>, Range<u32>),
    ) {
        match self.start {
            Start::Indices { instance, .. } | Start::Values { instance } => {
                self.bind_whole(pass, index, shown);
                draw(pass, instance + range.start..instance + range.end);
            }
            Start::Windows(windows) => {
                for (first, instances) in windows_over(range, windows.len) {
                    if shown.replace(first) != Some(first) {
                        pass.set_bind_group(index, &self.group, &windows.offsets(first));
                    }
                    draw(pass, instances);
                }
            }
            Start::Culled { .. } => unreachable!("{ONLY_THE_GPU_KNOWS}"),
        }
    }

    /// Sets group `index` for a list that the GPU fills, and returns where its arguments start.
    pub fn bind_culled(
        &self,
        pass: &mut RenderPass<'_>,
        index: u32,
        shown: &mut Option<u32>,
    ) -> (&Buffer, u64) {
        let Start::Culled { offset, .. } = self.start else { unreachable!("it has no arguments") };
        self.bind_whole(pass, index, shown);
        (&self.page.raw, offset)
    }

    #[inline(always)]
    fn bind_whole(&self, pass: &mut RenderPass<'_>, index: u32, shown: &mut Option<u32>) {
        if shown.replace(0).is_none() {
            pass.set_bind_group(index, &self.group, &[]);
        }
    }
}
