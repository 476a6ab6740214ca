//! Another library packs every object into a `Vec`, and one `write_buffer` sends that, as Bevy's
//! `DynamicUniformBuffer` does.

use wgpu::{Buffer, CommandEncoder};

use super::Contender;
use super::peers::slot;
use crate::gpu::{ALIGNMENT, Gpu};
use crate::objects::Unskipped;
use crate::scene::Scene;

pub struct Packer<O> {
    pack: fn(&[O], &mut [u8]),
    bytes: Vec<u8>,
    buffer: Buffer,
}

impl<O: Unskipped> Packer<O> {
    pub fn encase(gpu: &Gpu, objects: &[O]) -> Self {
        Self::new(gpu, objects, pack_with_encase)
    }

    pub fn crevice(gpu: &Gpu, objects: &[O]) -> Self {
        Self::new(gpu, objects, |objects, bytes| {
            let slots = bytes.chunks_exact_mut(slot::<O>());
            slots.zip(objects).for_each(|(slot, object)| object.pack_with_crevice(slot));
        })
    }

    fn new(gpu: &Gpu, objects: &[O], pack: fn(&[O], &mut [u8])) -> Self {
        let size = objects.len() * slot::<O>();
        let mut packer = Self { pack, bytes: vec![0; size], buffer: gpu.uniform_buffer(size) };
        packer.send(gpu, objects);
        packer
    }

    fn send(&mut self, gpu: &Gpu, objects: &[O]) {
        (self.pack)(objects, &mut self.bytes);
        gpu.queue.write_buffer(&self.buffer, 0, &self.bytes);
    }
}

impl<O: Unskipped> Contender<O> for Packer<O> {
    fn upload(&mut self, gpu: &Gpu, _: &mut CommandEncoder, scene: &Scene<O>) {
        if !scene.changed.is_empty() {
            self.send(gpu, &scene.objects);
        }
    }

    fn read(&self, gpu: &Gpu) -> (Vec<u8>, Vec<usize>) {
        (gpu.read([&self.buffer]), (0..self.bytes.len()).step_by(slot::<O>()).collect())
    }
}

#[inline]
pub fn pack_with_encase<O: Unskipped>(objects: &[O], out: &mut [u8]) {
    let mut buffer = encase::DynamicUniformBuffer::new_with_alignment(out, ALIGNMENT as u64);
    for object in objects {
        buffer.write(object).unwrap();
    }
}
