//! Life without the arena: a hand-padded buffer and a bind group for every value.
//!
//! No byte here is placed by the library, so `--verify` uses it as the reference.

use std::cell::RefCell;
use std::mem::{self, ManuallyDrop};
use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use bytemuck::Pod;
use uniform_arena::{Declarations, Uniform};
use wgpu::{BindGroup, BindGroupLayout, Buffer, CommandEncoder, RenderPass};

use super::{Layouts, MATERIAL, MaterialLayout, OBJECT, SlotMap, Store, Upload, VIEW};
use crate::gpu::Gpu;
use crate::world::{Material, View, World};

/// A value that can lay itself out as the shader expects, by counting floats.
pub trait HandPadded {
    type Padded: Pod;

    fn padded(&self) -> Self::Padded;
}

impl HandPadded for View {
    type Padded = [[f32; 4]; 10];

    fn padded(&self) -> Self::Padded {
        let [a, b, c, d] = self.world_to_clip.to_cols_array_2d();
        let [e, f, g, h] = self.world_to_shadow.to_cols_array_2d();
        [a, b, c, d, e, f, g, h, self.eye.extend(0.0).into(), self.to_sun.extend(0.0).into()]
    }
}

impl HandPadded for Material {
    type Padded = [[f32; 4]; 2];

    fn padded(&self) -> Self::Padded {
        [[self.specular, self.shininess, 0.0, 0.0], self.glow_color.extend(0.0).into()]
    }
}

/// Objects' buffers that are not in use. They are reused and never dropped, because in wgpu 31
/// dropping one buffer walks all the others, and 100,000 of them would freeze the window.
#[derive(Clone, Default)]
pub struct Spares(Rc<ManuallyDrop<RefCell<Vec<Slot>>>>);

struct Slot {
    buffer: Buffer,
    group: BindGroup,
}

pub struct PerObject {
    writer: Writer,
    spares: Spares,
    views: Vec<Slot>,
    materials: Vec<Slot>,
    groups: Vec<Vec<Slot>>,
}

struct Writer {
    gpu: Gpu,
    layout: BindGroupLayout,
    upload: Upload,
}

impl PerObject {
    pub fn new(gpu: &Gpu, spares: &Spares) -> Self {
        let layout = gpu.plain_uniform_layout();
        Self {
            writer: Writer { gpu: gpu.clone(), layout, upload: Upload::default() },
            spares: spares.clone(),
            views: Vec::new(),
            materials: Vec::new(),
            groups: Vec::new(),
        }
    }
}

impl<T: Uniform + HandPadded> Store<T> for PerObject {
    fn layouts(&self) -> Layouts {
        let layout = &self.writer.layout;
        Layouts { view: layout.clone(), object: layout.clone() }
    }

    fn wgsl(&self, shared: Declarations) -> Result<String> {
        super::one_object_wgsl::<T>(shared)
    }

    fn rewrite_bytes(&self, _: &World<T>) -> u64 {
        let slots = self.groups.iter().chain([&self.views, &self.materials]);
        slots.filter_map(|slots| Some(slots.len() as u64 * slots.first()?.buffer.size())).sum()
    }

    fn add_material(&mut self, layout: &MaterialLayout, material: &Material) -> Result<()> {
        let buffer = self.writer.buffer_for::<Material>();
        let entries = [
            buffer.as_entire_binding(),
            wgpu::BindingResource::TextureView(&layout.shadow_map),
            wgpu::BindingResource::Sampler(&layout.shadow_sampler),
        ];
        let group = self.writer.gpu.bind_group(layout.description.bind_group_layout(), entries);
        let slot = Slot { buffer, group };
        self.writer.write(&slot, material);
        self.materials.push(slot);
        Ok(())
    }

    fn write(&mut self, world: &World<T>) -> Result<()> {
        let (writer, spares) = (&mut self.writer, &mut *self.spares.0.borrow_mut());
        self.groups.resize_with(world.groups.len(), Vec::new);
        for (slots, group) in self.groups.iter_mut().zip(&world.groups) {
            if group.transient {
                spares.append(slots);
            }
            for &index in &group.died {
                spares.push(slots.swap_remove(index));
            }
            for &index in &group.moved {
                writer.write(&slots[index], &group.objects[index]);
            }
            writer.extend(slots, &group.objects, spares);
        }
        for (slot, view) in self.views.iter().zip(&world.views) {
            writer.write(slot, view);
        }
        writer.extend(&mut self.views, &world.views, &mut Vec::new());
        Ok(())
    }

    fn flush(&mut self, _: &mut CommandEncoder) -> Result<Upload> {
        Ok(mem::take(&mut self.writer.upload))
    }

    fn bind_view(&self, pass: &mut RenderPass<'_>, view: usize) -> Result<()> {
        pass.set_bind_group(VIEW, &self.views[view].group, &[]);
        Ok(())
    }

    fn bind_material(&self, pass: &mut RenderPass<'_>, material: usize) -> Result<()> {
        pass.set_bind_group(MATERIAL, &self.materials[material].group, &[]);
        Ok(())
    }

    fn draw(
        &self,
        pass: &mut RenderPass<'_>,
        _view: usize,
        group: usize,
        mesh: Range<u32>,
    ) -> Result<usize> {
        for slot in &self.groups[group] {
            pass.set_bind_group(OBJECT, &slot.group, &[]);
            pass.draw(mesh.clone(), 0..1);
        }
        Ok(self.groups[group].len())
    }

    fn locate(&self, _group: usize, index: usize) -> Result<String> {
        Ok(format!("buffer {index}"))
    }

    fn slot_map(&self, _: &World<T>) -> Option<SlotMap> {
        None
    }
}

impl Drop for PerObject {
    fn drop(&mut self) {
        self.spares.0.borrow_mut().extend(self.groups.drain(..).flatten());
    }
}

impl Writer {
    fn write<T: HandPadded>(&mut self, slot: &Slot, value: &T) {
        self.gpu.queue.write_buffer(&slot.buffer, 0, bytemuck::bytes_of(&value.padded()));
        self.upload.bytes += slot.buffer.size();
        self.upload.commands += 1;
    }

    /// Gives a slot to each of `values` that has none yet.
    fn extend<T: HandPadded>(
        &mut self,
        slots: &mut Vec<Slot>,
        values: &[T],
        spares: &mut Vec<Slot>,
    ) {
        for value in &values[slots.len()..] {
            let slot = spares.pop().unwrap_or_else(|| self.slot_for::<T>());
            self.write(&slot, value);
            slots.push(slot);
        }
    }

    fn buffer_for<T: HandPadded>(&self) -> Buffer {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        self.gpu.buffer(size_of::<T::Padded>() as u64, usage)
    }

    fn slot_for<T: HandPadded>(&self) -> Slot {
        let buffer = self.buffer_for::<T>();
        Slot { group: self.gpu.plain_uniform_group(&self.layout, &buffer), buffer }
    }
}
