//! The arena's own bind groups: one for each shape, all at a dynamic offset.

use std::collections::HashMap;

use parking_lot::Mutex;
use wgpu::{BindGroup, BindGroupLayout, ShaderStages};

use super::Shape;
use crate::upload::{Gpu, Uploader};

#[derive(Debug)]
pub(crate) struct Groups {
    pub visibility: ShaderStages,
    /// By size. Made when the first such value is, so that binding one takes no lock.
    uniform: Vec<(u64, BindGroup)>,
    /// Made when first bound, since most batches never are. The flag says "used this frame".
    storage: Mutex<HashMap<Shape, (BindGroup, bool)>>,
}

impl Groups {
    pub fn new(visibility: ShaderStages) -> Self {
        Self { visibility, uniform: Vec::new(), storage: Mutex::default() }
    }

    /// wgpu treats equal layouts as one, so there is nothing to cache.
    pub fn layout(&self, gpu: &Gpu, shape: Shape) -> BindGroupLayout {
        gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some(&gpu.label),
            entries: &[shape.layout_entry(0, self.visibility)],
        })
    }

    pub fn add_uniform(&mut self, uploader: &Uploader, shape: Shape) {
        if self.uniform.iter().all(|&(size, _)| size != shape.size) {
            self.uniform.push((shape.size, self.create(uploader, shape)));
        }
    }

    #[inline]
    pub fn uniform(&self, shape: Shape) -> &BindGroup {
        let found = self.uniform.iter().find(|&&(size, _)| size == shape.size);
        &found.expect("a live value's group was added along with it").1
    }

    pub fn storage(&self, uploader: &Uploader, shape: Shape) -> BindGroup {
        let mut storage = self.storage.lock();
        let (group, used) =
            storage.entry(shape).or_insert_with(|| (self.create(uploader, shape), true));
        *used = true;
        group.clone()
    }

    pub fn largest_uniform(&self) -> u64 {
        self.uniform.iter().map(|&(size, _)| size).max().unwrap_or(0)
    }

    /// Points every group at a new buffer.
    pub fn rebuild(&mut self, uploader: &Uploader) {
        self.storage.get_mut().clear();
        for (size, _) in std::mem::take(&mut self.uniform) {
            self.add_uniform(uploader, Shape::uniform(size));
        }
    }

    pub fn begin_frame(&mut self) {
        self.storage.get_mut().retain(|_, (_, used)| std::mem::take(used));
    }

    fn create(&self, uploader: &Uploader, shape: Shape) -> BindGroup {
        let resource = shape.resource(uploader.buffer(), 0);
        uploader.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(&uploader.gpu.label),
            layout: &self.layout(&uploader.gpu, shape),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
        })
    }
}
