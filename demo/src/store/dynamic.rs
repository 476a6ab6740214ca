//! Each object has a handle, and is drawn on its own at that handle's dynamic offset.

use std::ops::Range;

use anyhow::Result;
use uniform_arena::{Declarations, Handle, Uniform};
use wgpu::{CommandEncoder, RenderPass};

use super::shared::Shared;
use super::{Layouts, MaterialLayout, OBJECT, SlotMap, Store, Upload};
use crate::gpu::Gpu;
use crate::world::{Material, View, World};

pub struct Dynamic<T> {
    shared: Shared,
    groups: Vec<Vec<Handle<T>>>,
}

impl<T> Dynamic<T> {
    pub fn new(gpu: &Gpu) -> Self {
        Self { shared: Shared::new(gpu), groups: Vec::new() }
    }
}

impl<T: Uniform> Store<T> for Dynamic<T> {
    fn layouts(&self) -> Layouts {
        let arena = &self.shared.arena;
        Layouts { view: arena.bind_group_layout::<View>(), object: arena.bind_group_layout::<T>() }
    }

    fn wgsl(&self, shared: Declarations) -> Result<String> {
        super::one_object_wgsl::<T>(shared)
    }

    fn rewrite_bytes(&self, _: &World<T>) -> u64 {
        self.shared.rewrite_bytes()
    }

    fn add_material(&mut self, layout: &MaterialLayout, material: &Material) -> Result<()> {
        self.shared.add_material(layout, material)
    }

    fn write(&mut self, world: &World<T>) -> Result<()> {
        self.shared.begin_frame(&world.views)?;
        let arena = &mut self.shared.arena;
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
        _view: usize,
        group: usize,
        mesh: Range<u32>,
    ) -> Result<usize> {
        for &handle in &self.groups[group] {
            self.shared.arena.bind(pass, OBJECT, handle)?;
            pass.draw(mesh.clone(), 0..1);
        }
        Ok(self.groups[group].len())
    }

    fn locate(&self, group: usize, index: usize) -> Result<String> {
        Ok(format!("offset {}", self.shared.arena.offset(self.groups[group][index])?))
    }

    fn slot_map(&self, _: &World<T>) -> Option<SlotMap> {
        Some(self.shared.slot_map())
    }
}
