//! What all objects share: a handle for each view, and a group for each material.

use anyhow::Result;
use uniform_arena::diagnostics::SlotState;
use uniform_arena::{Arena, Group, Handle};
use wgpu::RenderPass;

use super::{MATERIAL, MaterialLayout, SlotMap, VIEW};
use crate::gpu::Gpu;
use crate::world::{Material, View};

pub struct Shared {
    pub arena: Arena,
    slot_size: u64,
    views: Vec<Handle<View>>,
    materials: Vec<Group>,
}

impl Shared {
    pub fn new(gpu: &Gpu) -> Self {
        Self::with_arena(gpu, Arena::new(&gpu.device, &gpu.queue))
    }

    pub fn with_arena(gpu: &Gpu, arena: Arena) -> Self {
        Self { arena, slot_size: gpu.slot_size(), views: Vec::new(), materials: Vec::new() }
    }

    pub fn add_material(&mut self, layout: &MaterialLayout, material: &Material) -> Result<()> {
        let group = (layout.description.group())
            .value(0, self.arena.insert_owned(material)?)
            .texture(1, &layout.shadow_map)
            .sampler(2, &layout.shadow_sampler);
        self.materials.push(group);
        Ok(())
    }

    pub fn begin_frame(&mut self, views: &[View]) -> Result<()> {
        self.arena.begin_frame();
        for (handle, view) in self.views.iter().zip(views) {
            self.arena.set_if_changed(handle, view)?;
        }
        for view in &views[self.views.len()..] {
            self.views.push(self.arena.insert(view)?);
        }
        Ok(())
    }

    pub fn bind_view(&self, pass: &mut RenderPass<'_>, view: usize) -> Result<()> {
        Ok(self.arena.bind(pass, VIEW, self.views[view])?)
    }

    pub fn bind_material(&self, pass: &mut RenderPass<'_>, material: usize) -> Result<()> {
        Ok(self.arena.bind_group(pass, MATERIAL, &self.materials[material])?)
    }

    /// The buffer up to its last value, with any holes: one copy is how it would be rewritten.
    pub fn rewrite_bytes(&self) -> u64 {
        let last = self.arena.slot_map().into_iter().rfind(|run| run.1 != SlotState::Free);
        last.map_or(0, |(bytes, _)| bytes.end.into())
    }

    pub fn slot_map(&self) -> SlotMap {
        SlotMap { runs: self.arena.slot_map(), slot_size: self.slot_size }
    }
}
