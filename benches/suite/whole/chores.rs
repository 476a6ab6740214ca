//! By hand: what a scene graph needs beside its uploads.

use wgpu::{Adapter, CommandEncoder, RenderPass};

use super::world::Frame;
use super::{Renderer, Work};
use crate::canvas::Program;
use crate::contenders::compared::LastSent;
use crate::contenders::guarded::Guards;
use crate::gpu::Gpu;
use crate::objects::Entity;

/// A renderer for an engine that recomputes every object, and must find which differ.
pub struct Compared<R> {
    recomputed: Vec<Entity>,
    last_sent: LastSent<Entity>,
    renderer: R,
}

impl<R: Renderer<Key = u32>> Renderer for Compared<R> {
    type Key = u32;

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        R::runs_on(adapter, work)
    }

    fn new(gpu: &Gpu, work: Work, recomputed: Vec<Entity>) -> (Self, Vec<u32>) {
        let (renderer, keys) = R::new(gpu, work, recomputed.clone());
        (Self { last_sent: LastSent::new(&recomputed), recomputed, renderer }, keys)
    }

    fn program(&self) -> Program {
        self.renderer.program()
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<u32>) {
        frame.store_changes(&mut self.recomputed);
        assert_eq!(self.last_sent.find_changes(&self.recomputed).len(), frame.changed.len());
        self.renderer.update(encoder, frame);
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<u32>) {
        self.renderer.draw(pass, frame);
    }
}

/// A renderer for which a change is the death of a node, by its drop, and the birth of another.
pub struct Guarded<R> {
    guards: Guards,
    renderer: R,
}

impl<R: Renderer<Key = u32>> Renderer for Guarded<R> {
    type Key = u32;

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        R::runs_on(adapter, work)
    }

    fn new(gpu: &Gpu, work: Work, objects: Vec<Entity>) -> (Self, Vec<u32>) {
        let (renderer, keys) = R::new(gpu, work, objects);
        (Self { guards: Guards::new(work.count), renderer }, keys)
    }

    fn program(&self) -> Program {
        self.renderer.program()
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<u32>) {
        frame.changed.iter().for_each(|&index| self.guards.respawn(index as usize));
        self.renderer.update(encoder, frame);
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<u32>) {
        self.renderer.draw(pass, frame);
    }
}
