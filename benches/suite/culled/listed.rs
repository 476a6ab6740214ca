//! Two users who cull and group for themselves, and push a list for each view.

use std::ops::Range;

use uniform_arena::{Arena, Id, List, Pool};
use wgpu::{CommandEncoder, RenderPass};

use super::drawable::list_program;
use super::frustum::{Bounds, Frustum};
use super::world::{Change, Object, Scene, VIEWS, indices_of};
use super::{Renderer, SetKey};
use crate::canvas::Program;
use crate::gpu::Gpu;

/// The part of a list that one key and mesh have.
struct Run {
    key: u32,
    mesh: u32,
    listed: Range<usize>,
}

/// What both keep from frame to frame, for its memory.
struct Lists {
    arena: Arena,
    ids: Vec<Id<Object>>,
    lists: Vec<List<Object>>,
    runs: [Vec<Run>; VIEWS],
}

impl Lists {
    fn new(gpu: &Gpu) -> Self {
        Self { arena: gpu.arena(), ids: Vec::new(), lists: Vec::new(), runs: Default::default() }
    }

    /// Has `cull` fill in the ids and the runs of each view.
    fn send(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        cull: impl Fn(&Frustum, &mut Vec<Id<Object>>, &mut Vec<Run>),
    ) {
        self.arena.begin_frame();
        self.lists.clear();
        for (&view, runs) in scene.views.iter().zip(&mut self.runs) {
            self.ids.clear();
            runs.clear();
            cull(&Frustum::of(view), &mut self.ids, runs);
            self.lists.push(self.arena.push_list(&scene.objects, &self.ids).unwrap());
        }
        self.arena.flush_into(encoder).unwrap();
    }

    fn draw(&self, pass: &mut RenderPass<'_>, view: usize, set_key: SetKey<'_>) {
        for runs in self.runs[view].chunk_by(|a, b| a.key == b.key) {
            set_key(pass, runs[0].key);
            for Run { mesh, listed, .. } in runs {
                let draw = |pass: &mut RenderPass<'_>, instances: Range<u32>| {
                    pass.draw_indexed(indices_of(*mesh), 0, instances);
                };
                self.arena.draw_list(pass, 0, self.lists[view], listed.clone(), draw).unwrap();
            }
        }
    }
}

/// The plain way: filter the pool, sort what is left, and find the runs.
pub struct Sorted(Lists);

impl Sorted {
    pub fn new(gpu: &Gpu) -> Self {
        Self(Lists::new(gpu))
    }
}

impl Renderer for Sorted {
    fn program(&self) -> Program {
        list_program(&self.0.arena)
    }

    fn update(&mut self, encoder: &mut CommandEncoder, scene: &mut Scene, changes: &mut [Change]) {
        changes.iter().for_each(|change| scene.objects[change.id] = change.value);
        let objects: &Pool<Object> = &scene.objects;
        let label = |id: &Id<Object>| (objects[id].key, objects[id].mesh.index());
        self.0.send(encoder, scene, |frustum, ids, runs| {
            let seen = objects.iter().filter(|(_, object)| frustum.sees(object.sphere()));
            ids.extend(seen.map(|(id, _)| id));
            ids.sort_by_key(label);
            let mut start = 0;
            for run in ids.chunk_by(|a, b| label(a) == label(b)) {
                let (key, mesh) = label(&run[0]);
                runs.push(Run { key, mesh, listed: start..start + run.len() });
                start += run.len();
            }
        });
    }

    fn draw(&self, pass: &mut RenderPass<'_>, view: usize, set_key: SetKey<'_>) {
        self.0.draw(pass, view, set_key);
    }
}

/// The careful way: a lasting bin for each mesh, of ids with their bounds, so that nothing is
/// sorted and a cull reads little.
pub struct Binned {
    lists: Lists,
    bins: Vec<Vec<(Id<Object>, Bounds)>>,
    /// Where each slot's object is in its bin.
    positions: Vec<u32>,
}

impl Binned {
    pub fn new(gpu: &Gpu, scene: &Scene) -> Self {
        let mut bins = vec![Vec::new(); scene.meshes.len()];
        let place = |(id, object): (Id<Object>, &Object)| {
            let bin = &mut bins[object.mesh.index() as usize];
            bin.push((id, object.sphere()));
            bin.len() as u32 - 1
        };
        let positions = scene.objects.iter().map(place).collect();
        Self { lists: Lists::new(gpu), bins, positions }
    }
}

impl Renderer for Binned {
    fn program(&self) -> Program {
        list_program(&self.lists.arena)
    }

    fn update(&mut self, encoder: &mut CommandEncoder, scene: &mut Scene, changes: &mut [Change]) {
        for Change { id, value } in &*changes {
            scene.objects[id] = *value;
            let position = self.positions[id.index() as usize];
            self.bins[value.mesh.index() as usize][position as usize].1 = value.sphere();
        }
        self.lists.send(encoder, scene, |frustum, ids, runs| {
            for (mesh, bin) in (0..).zip(&self.bins) {
                let start = ids.len();
                ids.extend(
                    bin.iter().filter(|(_, bounds)| frustum.sees(*bounds)).map(|&(id, _)| id),
                );
                if ids.len() > start {
                    runs.push(Run { key: scene.key_of(mesh), mesh, listed: start..ids.len() });
                }
            }
        });
    }

    fn draw(&self, pass: &mut RenderPass<'_>, view: usize, set_key: SetKey<'_>) {
        self.lists.draw(pass, view, set_key);
    }
}
