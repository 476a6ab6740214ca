//! What people write instead, each as its best user would: memory is reused, nothing is sent in a
//! frame without changes, and the bytes between slots are never written.

use bytemuck::bytes_of;
use wgpu::util::StagingBelt;
use wgpu::{Buffer, BufferSize, CommandEncoder};

use super::Contender;
use crate::gpu::{ALIGNMENT, Gpu};
use crate::objects::Object;
use crate::scene::Scene;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    /// Every object padded by hand, straight into a `StagingBelt`, as Rerun does.
    BeltRewrite,
    /// The same with no gaps, as for a storage array.
    DenseRewrite,
    /// No peer, but a bound: the belt rewrite by way of a dense CPU copy, with no bookkeeping.
    TwoPasses,
    BeltPerChange,
    WritePerChange,
    BufferPerObject,
}

impl Way {
    pub fn name(self) -> &'static str {
        match self {
            Self::BeltRewrite => "belt-rewrite",
            Self::DenseRewrite => "dense-rewrite",
            Self::TwoPasses => "two-passes",
            Self::BeltPerChange => "belt-per-change",
            Self::WritePerChange => "write-per-change",
            Self::BufferPerObject => "buffer-per-object",
        }
    }
}

pub struct Peer {
    way: Way,
    count: usize,
    stride: usize,
    pub buffers: Vec<Buffer>,
    belt: StagingBelt,
    bytes: Vec<u8>,
}

impl Peer {
    pub fn new<O: Object>(gpu: &Gpu, objects: &[O], way: Way) -> Self {
        let count = objects.len();
        let dense = matches!(way, Way::DenseRewrite | Way::BufferPerObject);
        let stride = if dense { O::SIZE } else { slot::<O>() };
        let mut bytes = vec![0; count * stride];
        for (object, slot) in objects.iter().zip(bytes.chunks_exact_mut(stride)) {
            slot[..O::SIZE].copy_from_slice(bytes_of(&object.padded()));
        }
        let buffer_size = if way == Way::BufferPerObject { stride } else { bytes.len() };
        let buffers = bytes.chunks(buffer_size).map(|contents| {
            let buffer = gpu.uniform_buffer(buffer_size);
            gpu.queue.write_buffer(&buffer, 0, contents);
            buffer
        });
        let chunk_size = if way == Way::BeltPerChange { 1 << 20 } else { bytes.len() as u64 };
        let belt = StagingBelt::new(gpu.device.clone(), chunk_size);
        Self { way, count, stride, buffers: buffers.collect(), belt, bytes }
    }

    /// The stride is a constant, as it would be in an application.
    #[inline(always)]
    fn rewrite<O: Object>(&mut self, encoder: &mut CommandEncoder, objects: &[O], stride: usize) {
        let size = BufferSize::new(self.bytes.len() as u64).unwrap();
        let mut view = self.belt.write_buffer(encoder, &self.buffers[0], 0, size);
        let mut out = view.slice(..);
        for (object, offset) in objects.iter().zip((0..).step_by(stride)) {
            out.slice(offset..offset + O::SIZE).copy_from_slice(bytes_of(&object.padded()));
        }
    }

    fn rewrite_from_copy<O: Object>(&mut self, encoder: &mut CommandEncoder, objects: &[O]) {
        let size = BufferSize::new(self.bytes.len() as u64).unwrap();
        let skip = self.bytes.as_ptr().align_offset(64);
        let copy = &mut self.bytes[skip..][..objects.len() * O::SIZE];
        for (object, packed) in objects.iter().zip(copy.chunks_exact_mut(O::SIZE)) {
            packed.copy_from_slice(bytes_of(&object.padded()));
        }
        let mut view = self.belt.write_buffer(encoder, &self.buffers[0], 0, size);
        let mut out = view.slice(..);
        for (packed, offset) in copy.chunks_exact(O::SIZE).zip((0..).step_by(slot::<O>())) {
            out.slice(offset..offset + O::SIZE).copy_from_slice(packed);
        }
    }
}

impl<O: Object> Contender<O> for Peer {
    fn upload(&mut self, gpu: &Gpu, encoder: &mut CommandEncoder, scene: &Scene<O>) {
        if scene.changed.is_empty() {
            return;
        }
        let changes = scene.changed.iter().map(|&index| (index, scene.objects[index].padded()));
        let offset = |index: usize| (index * slot::<O>()) as u64;
        match self.way {
            Way::BeltRewrite => self.rewrite(encoder, &scene.objects, slot::<O>()),
            Way::DenseRewrite => self.rewrite(encoder, &scene.objects, O::SIZE),
            Way::TwoPasses => self.rewrite_from_copy(encoder, &scene.objects),
            Way::BeltPerChange => {
                let size = BufferSize::new(O::SIZE as u64).unwrap();
                for (index, value) in changes {
                    let mut view =
                        self.belt.write_buffer(encoder, &self.buffers[0], offset(index), size);
                    view.copy_from_slice(bytes_of(&value));
                }
            }
            Way::WritePerChange => changes.for_each(|(index, value)| {
                gpu.queue.write_buffer(&self.buffers[0], offset(index), bytes_of(&value));
            }),
            Way::BufferPerObject => changes.for_each(|(index, value)| {
                gpu.queue.write_buffer(&self.buffers[index], 0, bytes_of(&value));
            }),
        }
        self.belt.finish_and_recall_on_submit(encoder);
    }

    fn read(&self, gpu: &Gpu) -> (Vec<u8>, Vec<usize>) {
        (gpu.read(&self.buffers), (0..self.count).map(|index| index * self.stride).collect())
    }
}

pub const fn slot<O: Object>() -> usize {
    O::SIZE.next_multiple_of(ALIGNMENT)
}
