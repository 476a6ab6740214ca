//! The buffer of an arena's values, and those that it has replaced.
//!
//! A replaced buffer gets every upload for as long as something may rightly read it, and is then
//! destroyed. So a stale bundle or bind group shows the right values, or wgpu refuses it.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use smallvec::SmallVec;
use wgpu::{BindGroup, Buffer, BufferUsages};

use super::buffer::GpuBuffer;
use super::device::Gpu;
use super::groups::GroupKey;
use crate::error::{Error, Result};
use crate::frame::Timeline;
use crate::plan::{Span, merge};
use crate::value::{Shape, View};

/// wgpu prints a buffer's label when it refuses a submit over it.
const VALUES: &str = "values; once this buffer is replaced, bundles and bind groups of your own \
    must be made again: keep them in a `Cached`";
const PUSHED: &str = "a bundle shows a pushed value, which ended at `begin_frame`: record the \
    bundle in each frame, or `insert` the value";

#[derive(Debug)]
struct Replaced {
    buffer: GpuBuffer,
    /// The last in which it was current.
    frame: u64,
    /// Whether an encoder of this frame was flushed while it was current. Of such buffers, only
    /// the oldest has been written by every encoder of the frame.
    serves_passes: bool,
}

#[derive(Debug)]
pub(crate) struct ValueBuffers {
    current: GpuBuffer,
    /// Oldest first.
    replaced: Vec<Replaced>,
    /// Whether a draw may refer to the current one. Draws through the caller's own bind groups and
    /// bundles cannot be seen, so this is set once it has been handed out in any way.
    is_exposed: AtomicBool,
    /// Whether a bind group of the caller's may show it.
    is_handed_out: AtomicBool,
    is_flushed_into: bool,
    /// The values of which the current buffer was given a later state than some open flush has,
    /// each with the first flush for which that is not so. The latest flush comes first.
    ahead: Vec<(Span, u64)>,
    /// Every size of uniform that has been stored, with the first type that had it.
    uniforms: Vec<(u64, &'static str)>,
    /// Set in each bundle that shows a pushed value, and destroyed when those end.
    frame_token: OnceLock<(Buffer, BindGroup)>,
    /// What the caller asked for, beside what the arena needs.
    pub extra_usage: BufferUsages,
}

impl ValueBuffers {
    pub fn create(gpu: &Gpu, capacity: u32, extra_usage: BufferUsages) -> Result<GpuBuffer> {
        let storage = if gpu.can.has_storage() { BufferUsages::STORAGE } else { extra_usage };
        GpuBuffer::new(gpu, VALUES, capacity.into(), BufferUsages::UNIFORM | storage | extra_usage)
    }

    pub fn new(current: GpuBuffer, extra_usage: BufferUsages) -> Self {
        Self {
            current,
            replaced: Vec::new(),
            is_exposed: false.into(),
            is_handed_out: false.into(),
            is_flushed_into: false,
            ahead: Vec::new(),
            uniforms: Vec::new(),
            frame_token: OnceLock::new(),
            extra_usage,
        }
    }

    /// Starts over with `buffer`. The device may be the same, and must refuse the old ones.
    pub fn rebuild(&mut self, gpu: &Gpu, buffer: GpuBuffer) {
        let old = std::mem::replace(self, Self::new(buffer, self.extra_usage));
        old.targets().iter().for_each(|buffer| buffer.raw.destroy());
        old.uniforms.into_iter().for_each(|(size, what)| self.add_uniform(gpu, what, size));
    }

    pub fn current(&self) -> &GpuBuffer {
        &self.current
    }

    /// The current buffer, for a draw that the arena may not see.
    #[inline]
    pub fn expose(&self) -> &GpuBuffer {
        // Reading first keeps the cache line shared among recording threads.
        if !self.is_exposed.load(Relaxed) {
            self.is_exposed.store(true, Relaxed);
        }
        &self.current
    }

    pub fn hand_out(&self) -> &Buffer {
        self.is_handed_out.store(true, Relaxed);
        &self.expose().raw
    }

    /// Refuses `span` if the caller's groups can only show another value there. If they may show
    /// a state that is ahead of an open flush, returns the last flush that this is true for.
    pub fn check_own_group(&self, span: &Span) -> Result<Option<u64>> {
        if self.is_handed_out.load(Relaxed) {
            return Ok(self.ahead.first().map(|&(_, flush)| flush));
        }
        if self.replaced.iter().any(|it| it.buffer.writable(span.clone()).eq([span.clone()])) {
            return Ok(None);
        }
        let problem = format!(
            "it shows a buffer that has been replaced, and that lacks the value at offset {}; \
             keep it in a `Cached`, and ask that again after adding a value",
            span.start
        );
        Err(Error::bad_option("bind group", problem))
    }

    /// All that a flush writes to.
    pub fn targets(&self) -> SmallVec<[&GpuBuffer; 2]> {
        std::iter::once(&self.current).chain(self.replaced.iter().map(|it| &it.buffer)).collect()
    }

    /// Whether a pass may have to read some value from a replaced buffer.
    #[inline]
    pub fn has_replaced(&self) -> bool {
        !self.replaced.is_empty()
    }

    /// The buffer from which a pass of this frame reads `view`, in whichever encoder it is.
    #[inline(always)]
    pub fn showing(&self, view: &View) -> &GpuBuffer {
        let current = self.expose();
        if self.has_replaced() {
            self.oldest_showing(view.span.clone(), view.shape.size).unwrap_or(current)
        } else {
            current
        }
    }

    /// Refuses to show `span` of the current buffer to passes that the arena cannot steer, while
    /// one of those may belong to a flush of an older state.
    pub fn check_not_ahead(
        &self,
        span: &Span,
        oldest_open: impl Fn() -> Option<u64>,
    ) -> Result<()> {
        let Some(open) = (!self.ahead.is_empty()).then(oldest_open).flatten() else {
            return Ok(());
        };
        let overlaps = |it: &Span| it.start < span.end && span.start < it.end;
        match self.ahead.iter().find(|(it, flush)| open < *flush && overlaps(it)) {
            Some((it, _)) => Err(Error::ReplacedUnderFlush { offset: it.start.max(span.start) }),
            None => Ok(()),
        }
    }

    pub fn largest_uniform(&self) -> u64 {
        self.uniforms.iter().map(|&(size, _)| size).max().unwrap_or(0)
    }

    /// Makes the group for values of `size` ahead of their binds, which then take no lock.
    pub fn add_uniform(&mut self, gpu: &Gpu, what: &'static str, size: u64) {
        if self.uniforms.iter().all(|&(known, _)| known != size) {
            self.uniforms.push((size, what));
            self.prepare_group(gpu, what, size);
        }
    }

    /// The group that shows any value or window of `shape` in `buffer`, at a dynamic offset.
    pub fn group<'a>(
        gpu: &Gpu,
        buffer: &'a GpuBuffer,
        what: &str,
        shape: Shape,
    ) -> Result<Cow<'a, BindGroup>> {
        let key = match shape.storage_element {
            None => GroupKey::Uniform(shape.size),
            Some(_) => GroupKey::Storage(shape),
        };
        buffer.groups.get(key, || {
            let entries = [(0, shape.resource(&buffer.raw, 0))];
            gpu.create_group(what, &gpu.layout_for(what, shape), entries)
        })
    }

    /// A group that a bundle sets and at once replaces, so that wgpu refuses it in later frames.
    pub fn frame_token(&self, gpu: &Gpu) -> Result<&BindGroup> {
        if let Some((_, group)) = self.frame_token.get() {
            return Ok(group);
        }
        let shape = Shape::of::<u32>();
        let buffer = gpu.create_buffer(PUSHED, shape.size, BufferUsages::UNIFORM)?;
        let layout = gpu.create_layout("frame", &[shape.fixed_layout_entry(0, gpu.can.visibility)]);
        let group = gpu.create_group(PUSHED, &layout, [(0, buffer.as_entire_binding())])?;
        Ok(&self.frame_token.get_or_init(|| (buffer, group)).1)
    }

    pub fn note_flush_into(&mut self) {
        // Even with nothing to send, the encoder's passes now rely on this buffer's contents.
        self.expose();
        self.is_flushed_into = true;
    }

    /// Makes `buffer` the current one. Stale bundles may show `freed` in the others, which must
    /// not get the values that move in there.
    pub fn replace(
        &mut self,
        gpu: &Gpu,
        buffer: GpuBuffer,
        frame: u64,
        freed: &[Span],
        mut ahead: Vec<(Span, u64)>,
    ) {
        let buffer = std::mem::replace(&mut self.current, buffer);
        let serves_passes = std::mem::take(&mut self.is_flushed_into);
        if std::mem::take(self.is_exposed.get_mut()) {
            self.replaced.push(Replaced { buffer, frame, serves_passes });
        }
        for Replaced { buffer, .. } in &mut self.replaced {
            buffer.frozen.extend_from_slice(freed);
            merge(&mut buffer.frozen, 0);
        }
        *self.is_handed_out.get_mut() = false;
        ahead.sort_unstable_by_key(|&(_, flush)| Reverse(flush));
        self.ahead = ahead;
        for index in 0..self.uniforms.len() {
            let (size, what) = self.uniforms[index];
            self.prepare_group(gpu, what, size);
        }
    }

    pub fn settle(&mut self) {
        self.current.groups.settle();
    }

    /// `timeline` has begun the frame already.
    pub fn begin_frame(&mut self, timeline: &Timeline) {
        self.replaced.retain_mut(|Replaced { buffer, frame, serves_passes }| {
            *serves_passes = false;
            let is_over = timeline.is_over(*frame);
            if is_over {
                buffer.raw.destroy();
            }
            !is_over
        });
        if let Some((buffer, _)) = self.frame_token.take() {
            buffer.destroy();
        }
        (self.is_flushed_into, self.ahead) = (false, Vec::new());
        self.current.groups.begin_frame();
    }

    pub fn release_idle(&mut self) {
        self.current.groups.release_idle();
    }

    /// If the device fails, the first bind tries again and reports that.
    fn prepare_group(&mut self, gpu: &Gpu, what: &str, size: u64) {
        _ = Self::group(gpu, &self.current, what, Shape::uniform(size));
        self.current.groups.settle();
    }

    #[cold]
    fn oldest_showing(&self, span: Span, size: u64) -> Option<&GpuBuffer> {
        let end = u64::from(span.start) + size;
        let serving = self.replaced.iter().filter(|it| it.serves_passes).map(|it| &it.buffer);
        let mut large_enough = serving.filter(|buffer| end <= buffer.size());
        large_enough.find(|buffer| buffer.writable(span.clone()).eq([span.clone()]))
    }
}
