//! The bind groups that show the arena's buffers: its own, one for each shape and all at a dynamic
//! offset, and those of the caller's `Group`s.

use std::collections::HashMap;

use parking_lot::Mutex;
use smallvec::SmallVec;
use wgpu::{BindGroup, BindGroupLayout, Buffer, ShaderStages};

use super::built::Built;
use super::{Group, Shape, View};
use crate::Result;
use crate::gpu::Gpu;

/// When the draws behind a bind will run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runs {
    /// In this frame, but perhaps in an encoder that was flushed before the buffer was replaced.
    ThisFrame,
    /// Whenever a bundle is replayed.
    Later,
}

#[derive(Debug)]
pub(crate) struct Groups {
    pub visibility: ShaderStages,
    current: OfBuffer,
    /// The buffers that were current at a `flush_into` of this frame, and have been replaced since.
    /// The oldest, which comes first, is the only one that every encoder of the frame has written.
    earlier: Vec<OfBuffer>,
    /// Whether the current buffer will join them when it is replaced.
    is_flushed_into: bool,
    built: Built,
}

impl Groups {
    pub fn new(visibility: ShaderStages, buffer: &Buffer) -> Self {
        let current = OfBuffer::new(buffer, visibility);
        Self {
            visibility,
            current,
            earlier: Vec::new(),
            is_flushed_into: false,
            built: Built::default(),
        }
    }

    /// Every size of uniform must be added before it is bound.
    pub fn add_uniform(&mut self, gpu: &Gpu, what: &'static str, shape: Shape) {
        for groups in self.earlier.iter_mut().chain([&mut self.current]) {
            groups.add_uniform(gpu, what, shape);
        }
    }

    /// The buffer from which a draw reads `view`.
    #[inline]
    pub fn showing(&self, view: &View, runs: Runs) -> &OfBuffer {
        if self.uses_earlier(runs) { self.oldest_showing(view) } else { &self.current }
    }

    /// wgpu's group for `group`, if it is known without a lock.
    #[inline]
    pub fn settled(&self, group: &Group, runs: Runs) -> Option<&BindGroup> {
        if self.uses_earlier(runs) { None } else { self.built.settled(group.identity()) }
    }

    /// wgpu's group for `group`, with each of its values and of `per_draw` in the buffer that is
    /// [showing](Self::showing) it. The caller has checked that they are live.
    pub fn build(
        &self,
        gpu: &Gpu,
        group: &Group,
        per_draw: &[View],
        runs: Runs,
    ) -> Result<BindGroup> {
        let views = group.values().iter().map(|value| &value.view).chain(per_draw);
        let buffers: SmallVec<[_; 8]> =
            views.map(|view| &self.showing(view, runs).buffer).collect();
        self.built.get_or_build(group.identity(), &buffers, || group.build(gpu, &buffers, per_draw))
    }

    /// Whether any view may be read from a buffer other than the current one.
    #[inline]
    fn uses_earlier(&self, runs: Runs) -> bool {
        runs == Runs::ThisFrame && !self.earlier.is_empty()
    }

    pub fn largest_uniform(&self) -> u64 {
        self.current.uniform.iter().map(|&(size, ..)| size).max().unwrap_or(0)
    }

    pub fn note_flush_into(&mut self) {
        self.is_flushed_into = true;
    }

    /// Makes `buffer`, which can hold the [largest uniform](Self::largest_uniform), the current one.
    pub fn replace_buffer(&mut self, gpu: &Gpu, buffer: &Buffer) {
        let old = std::mem::replace(&mut self.current, OfBuffer::new(buffer, self.visibility));
        for &(size, what, _) in &old.uniform {
            self.current.add_uniform(gpu, what, Shape::uniform(size));
        }
        self.built.clear();
        if std::mem::take(&mut self.is_flushed_into) {
            self.earlier.push(old);
        }
    }

    pub fn begin_frame(&mut self) {
        self.earlier.clear();
        self.is_flushed_into = false;
        self.built.begin_frame(&self.current.buffer);
        self.current.storage.get_mut().retain(|_, (_, used)| std::mem::take(used));
    }

    #[cold]
    fn oldest_showing(&self, view: &View) -> &OfBuffer {
        let end = u64::from(view.offset()) + view.shape.size;
        self.earlier.iter().find(|groups| end <= groups.buffer.size()).unwrap_or(&self.current)
    }
}

/// The groups that show one buffer.
#[derive(Debug)]
pub(crate) struct OfBuffer {
    pub buffer: Buffer,
    visibility: ShaderStages,
    /// By size, with the first type that had it. Made when the first such value is, so that
    /// binding one takes no lock.
    uniform: Vec<(u64, &'static str, BindGroup)>,
    /// Made when first bound, since most batches never are. The flag says "used this frame".
    storage: Mutex<HashMap<Shape, (BindGroup, bool)>>,
}

impl OfBuffer {
    fn new(buffer: &Buffer, visibility: ShaderStages) -> Self {
        Self { buffer: buffer.clone(), visibility, uniform: Vec::new(), storage: Mutex::default() }
    }

    #[inline]
    pub fn uniform(&self, shape: Shape) -> &BindGroup {
        let found = self.uniform.iter().find(|&&(size, ..)| size == shape.size);
        &found.expect("a live value's group was added along with it").2
    }

    pub fn storage(&self, gpu: &Gpu, shape: Shape) -> BindGroup {
        let mut storage = self.storage.lock();
        let (group, used) = storage
            .entry(shape)
            .or_insert_with(|| (self.create(gpu, "a storage batch", shape), true));
        *used = true;
        group.clone()
    }

    fn add_uniform(&mut self, gpu: &Gpu, what: &'static str, shape: Shape) {
        let is_new = self.uniform.iter().all(|&(size, ..)| size != shape.size);
        if is_new && shape.size <= self.buffer.size() {
            self.uniform.push((shape.size, what, self.create(gpu, what, shape)));
        }
    }

    fn create(&self, gpu: &Gpu, what: &str, shape: Shape) -> BindGroup {
        let resource = shape.resource(&self.buffer, 0);
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(&label(gpu, what, shape)),
            layout: &layout(gpu, what, shape, self.visibility),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
        })
    }
}

/// The layout of the group for `shape`. wgpu treats equal layouts as one, so none is cached.
pub(crate) fn layout(
    gpu: &Gpu,
    what: &str,
    shape: Shape,
    visibility: ShaderStages,
) -> BindGroupLayout {
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some(&label(gpu, what, shape)),
        entries: &[shape.layout_entry(0, visibility)],
    })
}

/// Types of one size share a layout, which keeps the label of the first. So that label must not
/// claim to be for that type alone.
fn label(gpu: &Gpu, what: &str, shape: Shape) -> String {
    let size = shape.storage_element.map_or(shape.size, u64::from);
    gpu.label_of(&format!("{what}, or any type of {size} bytes"))
}
