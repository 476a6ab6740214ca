//! Each group is a dense batch, drawn a window at a time as instances.

use std::ops::Range;

use anyhow::{Context, Result};
use uniform_arena::{Access, Batch, BatchLayout, Declarations, Uniform};
use wgpu::{BindGroupLayout, CommandEncoder, RenderPass};

use super::shared::Shared;
use super::{Layouts, MaterialLayout, OBJECT, SlotMap, Store, Upload};
use crate::gpu::Gpu;
use crate::world::{Group, Material, View, World};

/// WebGL2 compiles large uniform arrays slowly.
const WINDOW_BYTES: u32 = if cfg!(target_arch = "wasm32") { 4 << 10 } else { 16 << 10 };

pub struct Batched<T> {
    shared: Shared,
    layout: BatchLayout<T>,
    group_layout: BindGroupLayout,
    /// None for an empty group.
    batches: Vec<Option<Batch<T>>>,
}

impl<T: Uniform> Batched<T> {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let shared = Shared::new(gpu);
        let layout = shared.arena.batch_layout(WINDOW_BYTES)?;
        let group_layout = shared.arena.bind_group_layout_for(layout.shape(Access::Uniform))?;
        Ok(Self { shared, layout, group_layout, batches: Vec::new() })
    }

    /// No group of the demo's outgrows its first frame, so that sets the capacity.
    fn create(&mut self, group: &Group<T>) -> Result<Option<Batch<T>>> {
        let (arena, capacity) = (&mut self.shared.arena, group.objects.len());
        if capacity == 0 {
            return Ok(None);
        }
        let batch = if group.transient {
            arena.push_batch(&self.layout, capacity)?
        } else {
            arena.insert_batch(&self.layout, capacity)?
        };
        arena.write_batch(batch, &group.objects)?;
        Ok(Some(batch))
    }

    fn update(&mut self, batch: Batch<T>, group: &Group<T>) -> Result<()> {
        let arena = &mut self.shared.arena;
        let survivors = arena.batch_len(batch)? - group.died.len();
        arena.resize_batch(batch, group.objects.len())?;
        let refilled = group.died.iter().filter(|&&index| index < survivors);
        for index in refilled.chain(&group.moved).copied().chain(survivors..group.objects.len()) {
            arena.set_element(batch, index, &group.objects[index])?;
        }
        Ok(())
    }
}

impl<T: Uniform> Store<T> for Batched<T> {
    fn layouts(&self) -> Layouts {
        let view = self.shared.arena.bind_group_layout::<View>();
        Layouts { view, object: self.group_layout.clone() }
    }

    fn wgsl(&self, shared: Declarations) -> Result<String> {
        Ok(shared.batch(&self.layout, Access::Uniform, OBJECT, 0, "object").wgsl()?)
    }

    fn rewrite_bytes(&self, _: &World<T>) -> u64 {
        let stats = self.shared.arena.stats();
        stats.capacity - stats.free_bytes
    }

    fn add_material(&mut self, layout: &MaterialLayout, material: &Material) -> Result<()> {
        self.shared.add_material(layout, material)
    }

    fn write(&mut self, world: &World<T>) -> Result<()> {
        self.shared.begin_frame(&world.views)?;
        for (index, group) in world.groups.iter().enumerate() {
            if index == self.batches.len() {
                let batch = self.create(group)?;
                self.batches.push(batch);
            } else if group.transient {
                self.batches[index] = self.create(group)?;
            } else if let Some(batch) = self.batches[index] {
                self.update(batch, group)?;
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
        let Some(batch) = self.batches[group] else { return Ok(0) };
        let arena = &self.shared.arena;
        let windows = arena.windows(batch, Access::Uniform)?;
        let draw_calls = windows.len();
        for window in windows {
            arena.bind(pass, OBJECT, window)?;
            pass.draw(mesh.clone(), window.instances());
        }
        Ok(draw_calls)
    }

    fn locate(&self, group: usize, index: usize) -> Result<String> {
        let start = self.shared.arena.offset(self.batches[group].context("the group is empty")?)?;
        Ok(format!("offset {}", start + index as u32 * self.layout.stride()))
    }

    fn slot_map(&self, _: &World<T>) -> Option<SlotMap> {
        Some(self.shared.slot_map())
    }
}
