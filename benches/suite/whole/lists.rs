//! The arena with lists: a draw for each mesh.

use std::marker::PhantomData;

use uniform_arena::{Access, Arena, Declarations, Id, List, Pool, Uniform};
use wgpu::{Adapter, CommandEncoder, RenderPass};

use super::world::{Frame, Run};
use super::{Renderer, Work};
use crate::canvas::Program;
use crate::gpu::{self, Gpu};
use crate::objects::Entity;

/// How an arena is set up and flushed.
pub trait Manner {
    fn arena(gpu: &Gpu) -> Arena {
        gpu.arena()
    }

    fn flush(arena: &mut Arena, encoder: &mut CommandEncoder) {
        arena.flush_into(encoder).unwrap();
    }
}

/// With default settings, and `flush_into`.
pub enum Usual {}

impl Manner for Usual {}

/// As on a device without storage.
pub enum OnWindows {}

impl Manner for OnWindows {
    fn arena(gpu: &Gpu) -> Arena {
        Arena::builder().list_access(Access::Uniform).build(&gpu.device, &gpu.queue).unwrap()
    }
}

/// With `flush`, which needs no encoder.
pub enum OwnSubmit {}

impl Manner for OwnSubmit {
    fn flush(arena: &mut Arena, _: &mut CommandEncoder) {
        arena.flush().unwrap();
    }
}

/// An arena, and its list of this frame's visible objects.
pub struct Listed<M = Usual> {
    arena: Arena,
    visible: Option<List<Entity>>,
    manner: PhantomData<M>,
}

impl<M: Manner> Listed<M> {
    pub fn new(gpu: &Gpu) -> Self {
        Self { arena: M::arena(gpu), visible: None, manner: PhantomData }
    }

    pub fn program(&self) -> Program {
        let layout = self.arena.list_layout::<Entity>().unwrap();
        let source = Declarations::new().list(&layout, 0, "object").wgsl().unwrap();
        Program::new(source, &layout.bind_group_layout())
    }

    pub fn send(
        &mut self,
        encoder: &mut CommandEncoder,
        push: impl FnOnce(&mut Arena) -> List<Entity>,
    ) {
        self.arena.begin_frame();
        self.visible = Some(push(&mut self.arena));
        M::flush(&mut self.arena, encoder);
    }

    pub fn draw(&self, pass: &mut RenderPass<'_>, runs: &[Run]) {
        let visible = self.visible.expect("a frame is sent before it is drawn");
        for run in runs {
            let draw = |pass: &mut RenderPass<'_>, instances| pass.draw(run.vertices(), instances);
            self.arena.draw_list(pass, 0, visible, run.objects.clone(), draw).unwrap();
        }
    }
}

/// The objects live in a pool, and a list of ids names the visible ones.
pub struct Pooled<M = Usual> {
    listed: Listed<M>,
    objects: Pool<Entity>,
}

impl<M: Manner> Renderer for Pooled<M> {
    type Key = Id<Entity>;

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        gpu::holds_buffer(adapter, work.count * Entity::SIZE)
    }

    fn new(gpu: &Gpu, _: Work, values: Vec<Entity>) -> (Self, Vec<Id<Entity>>) {
        let mut objects = Pool::with_capacity(values.len());
        let ids = values.into_iter().map(|value| objects.insert(value)).collect();
        (Self { listed: Listed::new(gpu), objects }, ids)
    }

    fn program(&self) -> Program {
        self.listed.program()
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<Self::Key>) {
        for (id, model) in frame.changes() {
            self.objects[id].model = model;
        }
        let visible = frame.visible.iter().copied();
        self.listed.send(encoder, |arena| arena.push_list(&self.objects, visible).unwrap());
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<Self::Key>) {
        self.listed.draw(pass, &frame.runs);
    }
}

/// The objects live in a `Vec`, and the visible ones are pushed as a list.
pub struct PushValues {
    listed: Listed,
    objects: Vec<Entity>,
}

impl Renderer for PushValues {
    type Key = u32;

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        gpu::holds_buffer(adapter, work.visible() * Entity::SIZE)
    }

    fn new(gpu: &Gpu, work: Work, objects: Vec<Entity>) -> (Self, Vec<u32>) {
        (Self { listed: Listed::new(gpu), objects }, work.indices())
    }

    fn program(&self) -> Program {
        self.listed.program()
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<Self::Key>) {
        frame.store_changes(&mut self.objects);
        let visible = frame.visible.iter().map(|&index| &self.objects[index as usize]);
        self.listed.send(encoder, |arena| arena.push_values::<Entity>(visible).unwrap());
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<Self::Key>) {
        self.listed.draw(pass, &frame.runs);
    }
}
