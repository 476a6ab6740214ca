//! The three ways of keeping objects in an arena.

use uniform_arena::{Arena, Batch, Handle, Route};
use wgpu::CommandEncoder;

use super::Contender;
use crate::gpu::Gpu;
use crate::objects::Object;
use crate::scene::Scene;

pub const WINDOW_BYTES: u32 = 16 << 10;

pub fn read_slots<O>(gpu: &Gpu, arena: &Arena, handles: &[Handle<O>]) -> (Vec<u8>, Vec<usize>) {
    let offsets = handles.iter().map(|&handle| arena.offset(handle).unwrap() as usize);
    (gpu.read([arena.buffer()]), offsets.collect())
}

pub fn read_batch<O: Object>(gpu: &Gpu, arena: &Arena, batch: Batch<O>) -> (Vec<u8>, Vec<usize>) {
    let offsets = (arena.offset(batch).unwrap() as usize..).step_by(O::SIZE);
    (gpu.read([arena.buffer()]), offsets.take(batch.capacity()).collect())
}

/// A slot for each object, changed with `set`.
pub struct Slots<O> {
    pub arena: Arena,
    pub handles: Vec<Handle<O>>,
}

impl<O: Object> Slots<O> {
    pub fn new(gpu: &Gpu, objects: &[O], route: Option<Route>) -> Self {
        let mut arena = gpu.readable_arena();
        let handles = objects.iter().map(|object| arena.insert(object).unwrap()).collect();
        arena.flush().unwrap();
        arena.force_route(route);
        Self { arena, handles }
    }
}

impl<O: Object> Contender<O> for Slots<O> {
    fn upload(&mut self, _: &Gpu, encoder: &mut CommandEncoder, scene: &Scene<O>) {
        self.arena.begin_frame();
        for &index in &scene.changed {
            self.arena.set(self.handles[index], &scene.objects[index]).unwrap();
        }
        self.arena.flush_into(encoder).unwrap();
    }

    fn read(&self, gpu: &Gpu) -> (Vec<u8>, Vec<usize>) {
        read_slots(gpu, &self.arena, &self.handles)
    }
}

/// Every object pushed anew each frame.
pub struct Pushed<O> {
    arena: Arena,
    handles: Vec<Handle<O>>,
}

impl<O> Pushed<O> {
    pub fn new(gpu: &Gpu) -> Self {
        Self { arena: gpu.readable_arena(), handles: Vec::new() }
    }
}

impl<O: Object> Contender<O> for Pushed<O> {
    fn upload(&mut self, _: &Gpu, encoder: &mut CommandEncoder, scene: &Scene<O>) {
        self.arena.begin_frame();
        self.handles.clear();
        self.handles.extend(scene.objects.iter().map(|object| self.arena.push(object).unwrap()));
        self.arena.flush_into(encoder).unwrap();
    }

    fn read(&self, gpu: &Gpu) -> (Vec<u8>, Vec<usize>) {
        read_slots(gpu, &self.arena, &self.handles)
    }
}

/// One dense batch.
pub struct Batched<O> {
    pub arena: Arena,
    pub batch: Batch<O>,
}

impl<O: Object> Batched<O> {
    pub fn new(gpu: &Gpu, objects: &[O]) -> Self {
        let mut arena = gpu.readable_arena();
        let layout = arena.batch_layout(WINDOW_BYTES).unwrap();
        let batch = arena.insert_batch(&layout, objects.len()).unwrap();
        arena.write_batch(batch, objects).unwrap();
        arena.flush().unwrap();
        Self { arena, batch }
    }
}

impl<O: Object> Contender<O> for Batched<O> {
    fn upload(&mut self, _: &Gpu, encoder: &mut CommandEncoder, scene: &Scene<O>) {
        self.arena.begin_frame();
        if scene.changed.len() == scene.objects.len() {
            self.arena.write_batch(self.batch, &scene.objects).unwrap();
        } else {
            for &index in &scene.changed {
                self.arena.set_element(self.batch, index, &scene.objects[index]).unwrap();
            }
        }
        self.arena.flush_into(encoder).unwrap();
    }

    fn read(&self, gpu: &Gpu) -> (Vec<u8>, Vec<usize>) {
        read_batch(gpu, &self.arena, self.batch)
    }
}
