//! Slots that free themselves when their node is dropped, on any thread, written by hand.

use std::sync::{Arc, Mutex};

use wgpu::CommandEncoder;

use super::Contender;
use super::peers::Peer;
use crate::gpu::Gpu;
use crate::objects::Object;
use crate::scene::Scene;

/// It checks nothing: a copy of `slot` that outlives it names the next object there.
struct Guard {
    slot: usize,
    free: Arc<Mutex<Vec<usize>>>,
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.free.lock().unwrap().push(self.slot);
    }
}

/// A guard for each object, which clones of its node would share.
pub struct Guards {
    nodes: Vec<Option<Arc<Guard>>>,
    free: Arc<Mutex<Vec<usize>>>,
}

impl Guards {
    pub fn new(count: usize) -> Self {
        let free = Arc::default();
        let guard = |slot| Some(Arc::new(Guard { slot, free: Arc::clone(&free) }));
        Self { nodes: (0..count).map(guard).collect(), free }
    }

    /// Drops a node, and makes another, which gets the same slot.
    pub fn respawn(&mut self, index: usize) {
        self.nodes[index] = None;
        let slot = self.free.lock().unwrap().pop().unwrap();
        self.nodes[index] = Some(Arc::new(Guard { slot, free: Arc::clone(&self.free) }));
    }
}

/// A peer for which a change is the death of a node, and the birth of another.
pub struct Guarded(pub Guards, pub Peer);

impl<O: Object> Contender<O> for Guarded {
    fn upload(&mut self, gpu: &Gpu, encoder: &mut CommandEncoder, scene: &Scene<O>) {
        scene.changed.iter().for_each(|&index| self.0.respawn(index));
        self.1.upload(gpu, encoder, scene);
    }

    fn read(&self, gpu: &Gpu) -> (Vec<u8>, Vec<usize>) {
        Contender::<O>::read(&self.1, gpu)
    }
}
