//! The arena with handles: a bind and a draw for each visible object.

use uniform_arena::{Arena, Handle};
use wgpu::{Adapter, CommandEncoder, RenderPass};

use super::bindings::declare_uniform;
use super::world::{Frame, Run};
use super::{Renderer, Work};
use crate::canvas::Program;
use crate::contenders::peers::slot;
use crate::gpu::{self, Gpu};
use crate::objects::Entity;

fn program(arena: &Arena) -> Program {
    Program::new(declare_uniform(), &arena.bind_group_layout::<Entity>())
}

fn draw_each(
    arena: &Arena,
    pass: &mut RenderPass<'_>,
    runs: &[Run],
    at: impl Fn(usize) -> Handle<Entity>,
) {
    for run in runs {
        for place in run.objects.clone() {
            arena.bind(pass, 0, at(place)).unwrap();
            pass.draw(run.vertices(), 0..1);
        }
    }
}

/// Each object has a handle, which is `set` when the object changes.
pub struct Set {
    arena: Arena,
    objects: Vec<Entity>,
}

impl Renderer for Set {
    type Key = (u32, Handle<Entity>);

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        gpu::holds_buffer(adapter, work.count * slot::<Entity>())
    }

    fn new(gpu: &Gpu, _: Work, objects: Vec<Entity>) -> (Self, Vec<Self::Key>) {
        let mut arena = gpu.arena();
        let keys = (0..).zip(objects.iter().map(|object| arena.insert(object).unwrap())).collect();
        (Self { arena, objects }, keys)
    }

    fn program(&self) -> Program {
        program(&self.arena)
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<Self::Key>) {
        self.arena.begin_frame();
        for ((index, handle), model) in frame.changes() {
            let object = &mut self.objects[index as usize];
            object.model = model;
            self.arena.set(handle, object).unwrap();
        }
        self.arena.flush_into(encoder).unwrap();
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<Self::Key>) {
        draw_each(&self.arena, pass, &frame.runs, |place| frame.visible[place].1);
    }
}

/// The objects live in a `Vec`, and the visible ones are pushed.
pub struct Push {
    arena: Arena,
    objects: Vec<Entity>,
    pushed: Vec<Handle<Entity>>,
}

impl Renderer for Push {
    type Key = u32;

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        gpu::holds_buffer(adapter, work.visible() * slot::<Entity>())
    }

    fn new(gpu: &Gpu, work: Work, objects: Vec<Entity>) -> (Self, Vec<u32>) {
        (Self { arena: gpu.arena(), objects, pushed: Vec::new() }, work.indices())
    }

    fn program(&self) -> Program {
        program(&self.arena)
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<Self::Key>) {
        let Self { arena, objects, pushed } = self;
        frame.store_changes(objects);
        arena.begin_frame();
        pushed.clear();
        let visible = frame.visible.iter().map(|&index| &objects[index as usize]);
        pushed.extend(visible.map(|object| arena.push(object).unwrap()));
        arena.flush_into(encoder).unwrap();
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<Self::Key>) {
        draw_each(&self.arena, pass, &frame.runs, |place| self.pushed[place]);
    }
}
