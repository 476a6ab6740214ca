//! The arena at work: every object, view and material in its own slot of one buffer.

use std::ops::Range;

use anyhow::Result;
use uniform_arena::diagnostics::SlotState;
use uniform_arena::{Arena, Declarations, Handle, Uniform};
use wgpu::{CommandEncoder, RenderPass};

use super::{Layouts, MATERIAL, OBJECT, SlotMap, Store, Upload, VIEW};
use crate::gpu::Gpu;
use crate::world::{Material, View, World};

pub struct Dynamic<T> {
    pub arena: Arena,
    slot_size: u64,
    views: Vec<Handle<View>>,
    materials: Vec<Handle<Material>>,
    groups: Vec<Vec<Handle<T>>>,
}

impl<T> Dynamic<T> {
    pub fn new(gpu: &Gpu) -> Self {
        let arena = Arena::new(&gpu.device, &gpu.queue);
        Self {
            arena,
            slot_size: gpu.slot_size(),
            views: Vec::new(),
            materials: Vec::new(),
            groups: Vec::new(),
        }
    }

    /// Begins the frame and writes what all objects share.
    pub fn begin_frame(&mut self, world: &World<T>) -> Result<()> {
        self.arena.begin_frame();
        for (&handle, view) in self.views.iter().zip(&world.views) {
            self.arena.set_if_changed(handle, view)?;
        }
        for view in &world.views[self.views.len()..] {
            self.views.push(self.arena.insert(view)?);
        }
        for material in &world.materials[self.materials.len()..] {
            self.materials.push(self.arena.insert(material)?);
        }
        Ok(())
    }
}

impl<T: Uniform> Store<T> for Dynamic<T> {
    fn layouts(&self) -> Layouts {
        Layouts {
            view: self.arena.bind_group_layout::<View>(),
            material: self.arena.bind_group_layout::<Material>(),
            object: self.arena.bind_group_layout::<T>(),
        }
    }

    fn wgsl(&self, shared: Declarations) -> Result<String> {
        super::one_object_wgsl::<T>(shared)
    }

    /// The buffer up to its last value, with any holes: one copy is how it would be rewritten.
    fn rewrite_bytes(&self, _: &World<T>) -> u64 {
        let last = self.arena.slot_map().into_iter().rfind(|run| run.1 != SlotState::Free);
        last.map_or(0, |(bytes, _)| bytes.end.into())
    }

    fn write(&mut self, world: &World<T>) -> Result<()> {
        self.begin_frame(world)?;
        let arena = &mut self.arena;
        self.groups.resize_with(world.groups.len(), Vec::new);
        for (handles, group) in self.groups.iter_mut().zip(&world.groups) {
            if group.transient {
                // `begin_frame` has already taken the last frame's back.
                handles.clear();
                for object in &group.objects {
                    handles.push(arena.push(object)?);
                }
                continue;
            }
            for &index in &group.died {
                arena.remove(handles.swap_remove(index))?;
            }
            for &index in &group.moved {
                arena.set(handles[index], &group.objects[index])?;
            }
            for newborn in &group.objects[handles.len()..] {
                handles.push(arena.insert(newborn)?);
            }
        }
        Ok(())
    }

    fn flush(&mut self, encoder: &mut CommandEncoder) -> Result<Upload> {
        Ok(self.arena.flush_into(encoder)?.into())
    }

    fn bind_view(&self, pass: &mut RenderPass<'_>, view: usize) -> Result<()> {
        Ok(self.arena.bind(pass, VIEW, self.views[view])?)
    }

    fn bind_material(&self, pass: &mut RenderPass<'_>, material: usize) -> Result<()> {
        Ok(self.arena.bind(pass, MATERIAL, self.materials[material])?)
    }

    fn draw(
        &self,
        pass: &mut RenderPass<'_>,
        _view: usize,
        group: usize,
        mesh: Range<u32>,
    ) -> Result<usize> {
        for &handle in &self.groups[group] {
            self.arena.bind(pass, OBJECT, handle)?;
            pass.draw(mesh.clone(), 0..1);
        }
        Ok(self.groups[group].len())
    }

    fn locate(&self, group: usize, index: usize) -> Result<String> {
        Ok(format!("offset {}", self.arena.offset(self.groups[group][index])?))
    }

    fn slot_map(&self, _: &World<T>) -> Option<SlotMap> {
        Some(SlotMap { runs: self.arena.slot_map(), slot_size: self.slot_size })
    }
}
