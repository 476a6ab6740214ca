//! The arena with handles: a bind and a draw for each visible object.

use uniform_arena::{Arena, Handle};
use wgpu::{Adapter, CommandEncoder, RenderPass};

use super::bindings::declare_uniform;
use super::world::{Frame, Run};
use super::{Renderer, Work};
use crate::canvas::Program;
use crate::contenders::arena::Slots;
use crate::contenders::peers::slot;
use crate::gpu::{self, Gpu};
use crate::objects::Model;

fn program(arena: &Arena) -> Program {
    Program::new(declare_uniform(), &arena.bind_group_layout::<Model>())
}

fn draw_each(arena: &Arena, pass: &mut RenderPass<'_>, visible: &[Handle<Model>], runs: &[Run]) {
    for run in runs {
        for &handle in &visible[run.objects.clone()] {
            arena.bind(pass, 0, handle).unwrap();
            pass.draw(run.vertices(), 0..1);
        }
    }
}

/// The objects live in the arena, and are changed with `set`.
pub struct Set {
    arena: Arena,
}

impl Renderer for Set {
    type Key = Handle<Model>;
    type Value = Model;

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        gpu::holds_buffer(adapter, work.count * slot::<Model>())
    }

    fn new(gpu: &Gpu, _: Work, objects: Vec<Model>) -> (Self, Vec<Handle<Model>>) {
        let Slots { arena, handles } = Slots::new(gpu, &objects, None);
        (Self { arena }, handles)
    }

    fn program(&self) -> Program {
        program(&self.arena)
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<Self>) {
        self.arena.begin_frame();
        for (handle, value) in frame.changes() {
            self.arena.set(handle, value).unwrap();
        }
        self.arena.flush_into(encoder).unwrap();
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<Self>) {
        draw_each(&self.arena, pass, &frame.visible, &frame.runs);
    }
}

/// The objects live in a `Vec`, and the visible ones are pushed.
pub struct Push {
    arena: Arena,
    objects: Vec<Model>,
    pushed: Vec<Handle<Model>>,
}

impl Renderer for Push {
    type Key = u32;
    type Value = Model;

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        gpu::holds_buffer(adapter, work.visible() * slot::<Model>())
    }

    fn new(gpu: &Gpu, work: Work, objects: Vec<Model>) -> (Self, Vec<u32>) {
        (Self { arena: gpu.arena(), objects, pushed: Vec::new() }, work.indices())
    }

    fn program(&self) -> Program {
        program(&self.arena)
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<Self>) {
        let Self { arena, objects, pushed } = self;
        frame.store_changes(objects);
        arena.begin_frame();
        pushed.clear();
        let visible = frame.visible.iter().map(|&index| &objects[index as usize]);
        pushed.extend(visible.map(|object| arena.push(object).unwrap()));
        arena.flush_into(encoder).unwrap();
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<Self>) {
        draw_each(&self.arena, pass, &self.pushed, &frame.runs);
    }
}
