//! The objects in a pool. Each view gets a list of those that it can see, and a draw for each mesh.

use std::ops::Range;

use anyhow::Result;
use glam::Mat4;
use uniform_arena::diagnostics::SlotState;
use uniform_arena::{Access, Declarations, Id, List, ListLayout, Pool, Uniform};
use wgpu::{CommandEncoder, RenderPass};

use super::shared::Shared;
use super::{Layouts, MaterialLayout, OBJECT, SlotMap, Store, Upload};
use crate::frustum::{Bounded, Frustum, Sphere};
use crate::gpu::Gpu;
use crate::world::{Material, View, World};

pub struct Pooled<T> {
    shared: Shared,
    layout: ListLayout<T>,
    pool: Pool<T>,
    groups: Vec<Members<T>>,
    /// For each view.
    sights: Vec<Sight<T>>,
    lists: Vec<List<T>>,
}

/// The objects of one of the world's groups.
enum Members<T> {
    /// With their bounds, so that culling reads little.
    Kept(Vec<(Id<T>, Sphere)>),
    Transient(List<T>),
}

/// What a view can see.
struct Sight<T> {
    ids: Vec<Id<T>>,
    /// Where each group's are among them.
    runs: Vec<Range<usize>>,
}

impl<T: Uniform> Pooled<T> {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let shared = Shared::new(gpu);
        Ok(Self {
            layout: shared.arena.list_layout()?,
            shared,
            pool: Pool::new(),
            groups: Vec::new(),
            sights: Vec::new(),
            lists: Vec::new(),
        })
    }
}

impl<T: Uniform + Bounded + Copy> Store<T> for Pooled<T> {
    fn layouts(&self) -> Layouts {
        let view = self.shared.arena.bind_group_layout::<View>();
        Layouts { view, object: self.layout.bind_group_layout() }
    }

    fn wgsl(&self, shared: Declarations) -> Result<String> {
        Ok(shared.list(&self.layout, OBJECT, "object").wgsl()?)
    }

    fn add_material(&mut self, layout: &MaterialLayout, material: &Material) -> Result<()> {
        self.shared.add_material(layout, material)
    }

    fn write(&mut self, world: &World<T>) -> Result<()> {
        self.shared.begin_frame(&world.views)?;
        self.groups.resize_with(world.groups.len(), || Members::Kept(Vec::new()));
        for (members, group) in self.groups.iter_mut().zip(&world.groups) {
            let (Members::Kept(kept), false) = (&mut *members, group.transient) else {
                *members = Members::Transient(self.shared.arena.push_values(&group.objects)?);
                continue;
            };
            for &index in &group.died {
                self.pool.remove(kept.swap_remove(index).0);
            }
            for &index in &group.moved {
                let (id, bounds) = &mut kept[index];
                self.pool[*id] = group.objects[index];
                *bounds = group.objects[index].bounds();
            }
            for &newborn in &group.objects[kept.len()..] {
                kept.push((self.pool.insert(newborn), newborn.bounds()));
            }
        }
        Ok(())
    }

    fn cull(&mut self, world: &World<T>) -> usize {
        let views = world.views.len().max(1);
        self.sights.resize_with(views, || Sight { ids: Vec::new(), runs: Vec::new() });
        for (index, Sight { ids, runs }) in self.sights.iter_mut().enumerate() {
            // A world without views is in clip space.
            let view = world.views.get(index);
            let frustum = Frustum::of(view.map_or(Mat4::IDENTITY, |view| view.world_to_clip));
            ids.clear();
            runs.clear();
            for members in &self.groups {
                let start = ids.len();
                if let Members::Kept(kept) = members {
                    let seen = kept.iter().filter(|(_, bounds)| frustum.may_see(*bounds));
                    ids.extend(seen.map(|&(id, _)| id));
                }
                runs.push(start..ids.len());
            }
        }
        self.sights.iter().map(|sight| self.pool.len() - sight.ids.len()).sum()
    }

    fn flush(&mut self, encoder: &mut CommandEncoder) -> Result<Upload> {
        self.lists.clear();
        for sight in &self.sights {
            self.lists.push(self.shared.arena.push_list(&self.pool, &sight.ids)?);
        }
        Ok(self.shared.arena.flush_into(encoder)?.into())
    }

    fn bind_view(&self, pass: &mut RenderPass<'_>, view: usize) -> Result<()> {
        self.shared.bind_view(pass, view)
    }

    fn bind_material(&self, pass: &mut RenderPass<'_>, material: usize) -> Result<()> {
        self.shared.bind_material(pass, material)
    }

    fn draw(
        &self,
        pass: &mut RenderPass<'_>,
        view: usize,
        group: usize,
        mesh: Range<u32>,
    ) -> Result<usize> {
        let (list, run) = match self.groups[group] {
            Members::Kept(_) => (self.lists[view], self.sights[view].runs[group].clone()),
            Members::Transient(list) => (list, 0..list.len()),
        };
        let mut draw_calls = 0;
        self.shared.arena.draw_list(pass, OBJECT, list, run, |pass, instances| {
            pass.draw(mesh.clone(), instances);
            draw_calls += 1;
        })?;
        Ok(draw_calls)
    }

    fn rewrite_bytes(&self, world: &World<T>) -> u64 {
        let listed: usize = self.lists.iter().map(List::len).sum();
        // Without storage, a list carries its values rather than their indices.
        let (values, indices) = match self.layout.access() {
            Access::Storage => (self.pool.slot_count(), listed),
            _ => (listed, 0),
        };
        let objects = (values + world.transients()) as u64 * T::layout().size();
        self.shared.rewrite_bytes() + objects + (indices * size_of::<u32>()) as u64
    }

    fn locate(&self, group: usize, index: usize) -> Result<String> {
        Ok(match &self.groups[group] {
            Members::Kept(kept) => format!("index {}", kept[index].0.index()),
            Members::Transient(_) => "pushed".into(),
        })
    }

    fn slot_map(&self, world: &World<T>) -> Option<SlotMap> {
        let mut states = vec![SlotState::Free; self.pool.slot_count()];
        for (members, group) in self.groups.iter().zip(&world.groups) {
            let Members::Kept(kept) = members else { continue };
            let mut mark = |index: usize, state| states[kept[index].0.index() as usize] = state;
            (0..kept.len()).for_each(|index| mark(index, SlotState::Live));
            // As many are born as die.
            let newborn = kept.len() - group.died.len()..kept.len();
            newborn
                .chain(group.moved.iter().copied())
                .for_each(|index| mark(index, SlotState::Dirty));
        }
        let slot_size = T::layout().size();
        let mut end = 0;
        let runs = states.chunk_by(PartialEq::eq).map(|run| {
            let start = end;
            end += run.len() as u32 * slot_size as u32;
            (start..end, run[0])
        });
        Some(SlotMap { runs: runs.collect(), slot_size })
    }
}
