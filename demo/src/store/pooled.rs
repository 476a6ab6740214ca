//! The objects in a pool that draws itself: the arena culls it for each view, and makes the draws.

use std::ops::Range;

use anyhow::Result;
use glam::Mat4;
use uniform_arena::diagnostics::SlotState;
use uniform_arena::{Access, Arena, Declarations, Drawable, Id, List, ListLayout, Mesh, Pool};
use uniform_arena::{Sphere, Uniform, Visible};
use wgpu::{CommandEncoder, RenderPass};

use super::shared::Shared;
use super::{Layouts, MaterialLayout, OBJECT, SlotMap, Store, Upload};
use crate::gpu::Gpu;
use crate::options::Culler;
use crate::world::{Bounded, Material, View, World};

/// What the arena keeps on the GPU to cull an object there.
const BOUNDS_BYTES: usize = 32;

pub struct Pooled<T> {
    shared: Shared,
    layout: ListLayout<T>,
    pool: Pool<Member<T>>,
    meshes: Pool<Mesh>,
    /// For each of the world's groups.
    mesh_ids: Vec<Id<Mesh>>,
    groups: Vec<Members<T>>,
    /// For each view.
    visible: Vec<Visible<Member<T>>>,
}

/// To a shader it is a `T`, so one pipeline draws these and the transient objects.
#[derive(Uniform)]
#[uniform(transparent)]
struct Member<T> {
    object: T,
    #[uniform(skip)]
    group: usize,
    #[uniform(skip)]
    mesh: Id<Mesh>,
}

impl<T: Bounded> Drawable for Member<T> {
    type Key = usize;

    fn key(&self) -> usize {
        self.group
    }

    fn mesh(&self) -> Id<Mesh> {
        self.mesh
    }

    fn bounds(&self) -> Sphere {
        self.object.bounds()
    }
}

/// The objects of one of the world's groups.
enum Members<T> {
    Kept(Vec<Id<Member<T>>>),
    Transient(List<T>),
}

impl<T: Uniform> Pooled<T> {
    pub fn new(gpu: &Gpu, culler: Option<Culler>) -> Result<Self> {
        let builder = match culler {
            Some(culler) => Arena::builder().cull_on_gpu(culler == Culler::Gpu),
            None => Arena::builder(),
        };
        let shared = Shared::with_arena(gpu, builder.build(&gpu.device, &gpu.queue)?);
        Ok(Self {
            layout: shared.arena.list_layout()?,
            shared,
            pool: Pool::new(),
            meshes: Pool::new(),
            mesh_ids: Vec::new(),
            groups: Vec::new(),
            visible: Vec::new(),
        })
    }
}

fn views_of<T>(world: &World<T>) -> impl Iterator<Item = uniform_arena::View> {
    // A world without views is in clip space.
    let clip_space = world.views.is_empty().then_some(Mat4::IDENTITY);
    let matrices = world.views.iter().map(|view| view.world_to_clip).chain(clip_space);
    matrices.map(|matrix| uniform_arena::View::new(matrix.to_cols_array()))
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

    fn add_mesh(&mut self, vertices: Range<u32>) {
        self.mesh_ids.push(self.meshes.insert(Mesh::vertices(vertices)));
    }

    fn write(&mut self, world: &World<T>) -> Result<()> {
        self.shared.begin_frame(&world.views)?;
        self.groups.resize_with(world.groups.len(), || Members::Kept(Vec::new()));
        for (number, (members, group)) in self.groups.iter_mut().zip(&world.groups).enumerate() {
            let (Members::Kept(kept), false) = (&mut *members, group.transient) else {
                *members = Members::Transient(self.shared.arena.push_values(&group.objects)?);
                continue;
            };
            for &index in &group.died {
                self.pool.remove(kept.swap_remove(index));
            }
            for &index in &group.moved {
                self.pool[kept[index]].object = group.objects[index];
            }
            for &object in &group.objects[kept.len()..] {
                kept.push(self.pool.insert(Member {
                    object,
                    group: number,
                    mesh: self.mesh_ids[number],
                }));
            }
        }
        Ok(())
    }

    fn cull(&mut self, world: &World<T>) -> Result<Option<Culler>> {
        self.visible.clear();
        for view in views_of(world) {
            self.visible.push(self.shared.arena.push_visible(&self.pool, &self.meshes, view)?);
        }
        Ok(Some(if self.visible[0].on_gpu() { Culler::Gpu } else { Culler::Cpu }))
    }

    fn count_culled(&self, world: &World<T>) -> usize {
        views_of(world).map(|view| self.pool.values().filter(|&it| !view.sees(it)).count()).sum()
    }

    fn flush(&mut self, encoder: &mut CommandEncoder) -> Result<Upload> {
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
        let (arena, mut draw_calls) = (&self.shared.arena, 0);
        match self.groups[group] {
            // The renderer, which serves every mode, has already set the group's material.
            Members::Kept(_) => {
                arena.draw_visible(pass, OBJECT, self.visible[view], group..=group, |_, _| {
                    draw_calls += 1;
                    Ok(())
                })?;
            }
            Members::Transient(list) => {
                arena.draw_list(pass, OBJECT, list, .., |pass, instances| {
                    pass.draw(mesh.clone(), instances);
                    draw_calls += 1;
                })?;
            }
        }
        Ok(draw_calls)
    }

    fn rewrite_bytes(&self, world: &World<T>) -> u64 {
        // As if nothing were culled. Without storage, a list carries values rather than indices.
        let listed = self.pool.len() * self.visible.len();
        let (values, bookkeeping) = match self.layout.access() {
            Access::Storage if self.visible[0].on_gpu() => {
                (self.pool.slot_count(), self.pool.len() * BOUNDS_BYTES)
            }
            Access::Storage => (self.pool.slot_count(), listed * size_of::<u32>()),
            _ => (listed, 0),
        };
        let objects = (values + world.transients()) as u64 * T::layout().size();
        self.shared.rewrite_bytes() + objects + bookkeeping as u64
    }

    fn locate(&self, group: usize, index: usize) -> Result<String> {
        Ok(match &self.groups[group] {
            Members::Kept(kept) => format!("index {}", kept[index].index()),
            Members::Transient(_) => "pushed".into(),
        })
    }

    fn slot_map(&self, world: &World<T>) -> Option<SlotMap> {
        let mut states = vec![SlotState::Free; self.pool.slot_count()];
        for (members, group) in self.groups.iter().zip(&world.groups) {
            let Members::Kept(kept) = members else { continue };
            let mut mark = |index: usize, state| states[kept[index].index() as usize] = state;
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
