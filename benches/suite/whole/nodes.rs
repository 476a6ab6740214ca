//! A pool behind a scene graph, whose nodes come and go, own their values, or recompute them.

use uniform_arena::pool::OwnedId;
use uniform_arena::{Id, Pool};
use wgpu::{Adapter, CommandEncoder, RenderPass};

use super::lists::{Listed, Pooled};
use super::world::Frame;
use super::{Renderer, Work};
use crate::canvas::Program;
use crate::gpu::Gpu;
use crate::objects::Entity;

/// A change is a despawn and a spawn.
pub struct Respawned {
    listed: Listed,
    objects: Pool<Entity>,
    ids: Vec<Id<Entity>>,
}

impl Renderer for Respawned {
    type Key = u32;

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        <Pooled>::runs_on(adapter, work)
    }

    fn new(gpu: &Gpu, work: Work, values: Vec<Entity>) -> (Self, Vec<u32>) {
        let mut objects = Pool::new();
        let ids = values.into_iter().map(|value| objects.insert(value)).collect();
        (Self { listed: Listed::new(gpu), objects, ids }, work.indices())
    }

    fn program(&self) -> Program {
        self.listed.program()
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<u32>) {
        let Self { objects, ids, .. } = self;
        for (index, model) in frame.changes() {
            let id = &mut ids[index as usize];
            let mut heir = objects.remove(*id).unwrap();
            heir.model = model;
            *id = objects.insert(heir);
        }
        let visible = frame.visible.iter().map(|&index| ids[index as usize]);
        self.listed.send(encoder, |arena| arena.push_list(objects, visible).unwrap());
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<u32>) {
        self.listed.draw(pass, &frame.runs);
    }
}

/// Each node owns its value. With `RESPAWN`, a change drops the node and makes another.
pub struct Owning<const RESPAWN: bool> {
    listed: Listed,
    objects: Pool<Entity>,
    nodes: Vec<OwnedId<Entity>>,
}

impl<const RESPAWN: bool> Renderer for Owning<RESPAWN> {
    type Key = u32;

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        <Pooled>::runs_on(adapter, work)
    }

    fn new(gpu: &Gpu, work: Work, values: Vec<Entity>) -> (Self, Vec<u32>) {
        let mut objects = Pool::new();
        let nodes = values.into_iter().map(|value| objects.insert_owned(value)).collect();
        (Self { listed: Listed::new(gpu), objects, nodes }, work.indices())
    }

    fn program(&self) -> Program {
        self.listed.program()
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<u32>) {
        let Self { objects, nodes, .. } = self;
        for (index, model) in frame.changes() {
            let node = &mut nodes[index as usize];
            if RESPAWN {
                let mut heir = objects[&*node];
                heir.model = model;
                *node = objects.insert_owned(heir);
            } else {
                objects[&*node].model = model;
            }
        }
        let visible = frame.visible.iter().map(|&index| &nodes[index as usize]);
        self.listed.send(encoder, |arena| arena.push_list(objects, visible).unwrap());
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<u32>) {
        self.listed.draw(pass, &frame.runs);
    }
}

/// Every value is set in every frame, and the pool finds which differ.
pub struct Recomputed {
    listed: Listed,
    objects: Pool<Entity>,
    ids: Vec<Id<Entity>>,
    values: Vec<Entity>,
}

impl Renderer for Recomputed {
    type Key = u32;

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        <Pooled>::runs_on(adapter, work)
    }

    fn new(gpu: &Gpu, work: Work, values: Vec<Entity>) -> (Self, Vec<u32>) {
        let mut objects = Pool::new();
        let ids = values.iter().map(|&value| objects.insert(value)).collect();
        (Self { listed: Listed::new(gpu), objects, ids, values }, work.indices())
    }

    fn program(&self) -> Program {
        self.listed.program()
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<u32>) {
        let Self { objects, ids, values, .. } = self;
        frame.store_changes(values);
        for (id, &value) in ids.iter().zip(&*values) {
            objects.set_if_changed(id, value);
        }
        let visible = frame.visible.iter().map(|&index| ids[index as usize]);
        self.listed.send(encoder, |arena| arena.push_list(objects, visible).unwrap());
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<u32>) {
        self.listed.draw(pass, &frame.runs);
    }
}
