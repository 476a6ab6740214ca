//! Finding the changed objects by hand, in an engine that recomputes them all.

use bytemuck::bytes_of;
use wgpu::CommandEncoder;

use super::Contender;
use super::peers::Peer;
use crate::gpu::Gpu;
use crate::objects::Object;
use crate::scene::Scene;

/// What was last sent of each object.
pub struct LastSent<O: Object> {
    padded: Vec<O::Padded>,
    changed: Vec<u32>,
}

impl<O: Object> LastSent<O> {
    pub fn new(objects: &[O]) -> Self {
        Self { padded: objects.iter().map(O::padded).collect(), changed: Vec::new() }
    }

    /// The objects whose bytes differ from those of the last call.
    pub fn find_changes(&mut self, objects: &[O]) -> &[u32] {
        self.changed.clear();
        for (index, (last, object)) in (0..).zip(self.padded.iter_mut().zip(objects)) {
            let padded = object.padded();
            if bytes_of(last) != bytes_of(&padded) {
                *last = padded;
                self.changed.push(index);
            }
        }
        &self.changed
    }
}

/// A peer that must first find what has changed.
pub struct Compared<O: Object>(pub LastSent<O>, pub Peer);

impl<O: Object> Contender<O> for Compared<O> {
    fn upload(&mut self, gpu: &Gpu, encoder: &mut CommandEncoder, scene: &Scene<O>) {
        assert!(self.0.find_changes(&scene.objects).len() <= scene.changed.len());
        self.1.upload(gpu, encoder, scene);
    }

    fn read(&self, gpu: &Gpu) -> (Vec<u8>, Vec<usize>) {
        Contender::<O>::read(&self.1, gpu)
    }
}
