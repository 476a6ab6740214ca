//! The arena with lists: a draw for each mesh.

use uniform_arena::{Arena, Declarations, Id, List, Pool, Uniform};
use wgpu::{Adapter, CommandEncoder, RenderPass};

use super::world::{Frame, Run};
use super::{Renderer, Work};
use crate::canvas::Program;
use crate::gpu::{self, Gpu};
use crate::objects::Model;

/// An arena, and its list of this frame's visible objects.
struct Listed {
    arena: Arena,
    visible: Option<List<Model>>,
}

impl Listed {
    fn new(gpu: &Gpu) -> Self {
        Self { arena: gpu.arena(), visible: None }
    }

    fn program(&self) -> Program {
        let layout = self.arena.list_layout::<Model>().unwrap();
        let source = Declarations::new().list(&layout, 0, "object").wgsl().unwrap();
        Program::new(source, &layout.bind_group_layout())
    }

    fn send(&mut self, encoder: &mut CommandEncoder, push: impl FnOnce(&mut Arena) -> List<Model>) {
        self.arena.begin_frame();
        self.visible = Some(push(&mut self.arena));
        self.arena.flush_into(encoder).unwrap();
    }

    fn draw(&self, pass: &mut RenderPass<'_>, runs: &[Run]) {
        let visible = self.visible.expect("a frame is sent before it is drawn");
        for run in runs {
            let draw = |pass: &mut RenderPass<'_>, instances| pass.draw(run.vertices(), instances);
            self.arena.draw_list(pass, 0, visible, run.objects.clone(), draw).unwrap();
        }
    }
}

/// The objects live in a pool, and a list of ids names the visible ones.
pub struct Pooled {
    listed: Listed,
    objects: Pool<Model>,
}

impl Renderer for Pooled {
    type Key = Id<Model>;
    type Value = Model;

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        gpu::holds_buffer(adapter, work.count * Model::SIZE)
    }

    fn new(gpu: &Gpu, _: Work, values: Vec<Model>) -> (Self, Vec<Id<Model>>) {
        let mut objects = Pool::with_capacity(values.len());
        let ids = values.into_iter().map(|value| objects.insert(value)).collect();
        (Self { listed: Listed::new(gpu), objects }, ids)
    }

    fn program(&self) -> Program {
        self.listed.program()
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<Self>) {
        for (id, value) in frame.changes() {
            self.objects[id] = *value;
        }
        let visible = frame.visible.iter().copied();
        self.listed.send(encoder, |arena| arena.push_list(&self.objects, visible).unwrap());
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<Self>) {
        self.listed.draw(pass, &frame.runs);
    }
}

/// The objects live in a `Vec`, and the visible ones are pushed as a list.
pub struct PushValues {
    listed: Listed,
    objects: Vec<Model>,
}

impl Renderer for PushValues {
    type Key = u32;
    type Value = Model;

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        gpu::holds_buffer(adapter, work.visible() * Model::SIZE)
    }

    fn new(gpu: &Gpu, work: Work, objects: Vec<Model>) -> (Self, Vec<u32>) {
        (Self { listed: Listed::new(gpu), objects }, work.indices())
    }

    fn program(&self) -> Program {
        self.listed.program()
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<Self>) {
        frame.store_changes(&mut self.objects);
        let visible = frame.visible.iter().map(|&index| &self.objects[index as usize]);
        self.listed.send(encoder, |arena| arena.push_values::<Model>(visible).unwrap());
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<Self>) {
        self.listed.draw(pass, &frame.runs);
    }
}
