//! By hand: the visible objects are sent anew in each frame.
//!
//! Like every peer, these hold the objects as the arena's user does, and pad them as they stage.

use bytemuck::bytes_of;
use uniform_arena::Uniform;
use wgpu::util::StagingBelt;
use wgpu::{Adapter, Buffer, BufferSize, BufferUsages, CommandEncoder, RenderPass, ShaderStages};

use super::bindings::{Bindings, Seen, declare, declare_uniform};
use super::world::Frame;
use super::{Renderer, Work};
use crate::canvas::Program;
use crate::contenders::arena::WINDOW_BYTES;
use crate::contenders::peers::slot;
use crate::gpu::{self, Gpu};
use crate::objects::{Entity, Object};

const SLOT: usize = slot::<Entity>();
const WINDOW: usize = WINDOW_BYTES as usize;
const WINDOW_LEN: usize = WINDOW / Entity::SIZE;

/// A buffer that takes the visible objects through a belt, `STRIDE` bytes apart.
struct Gathered<const STRIDE: usize> {
    objects: Vec<Entity>,
    buffer: Buffer,
    belt: StagingBelt,
}

impl<const STRIDE: usize> Gathered<STRIDE> {
    fn new(gpu: &Gpu, work: Work, objects: Vec<Entity>, usage: BufferUsages) -> Self {
        let buffer = gpu.buffer((work.visible() * STRIDE).next_multiple_of(WINDOW) as u64, usage);
        Self { objects, belt: StagingBelt::new(gpu.device.clone(), buffer.size()), buffer }
    }

    /// The bytes between objects are never written.
    fn send(&mut self, encoder: &mut CommandEncoder, visible: &[u32]) {
        let size = BufferSize::new((visible.len() * STRIDE) as u64).unwrap();
        let mut view = self.belt.write_buffer(encoder, &self.buffer, 0, size);
        let (slots, _) = view.slice(..).into_chunks::<STRIDE>();
        for (slot, &index) in slots.into_iter().zip(visible) {
            let mut slot = wgpu::WriteOnly::<[u8]>::from(slot);
            let padded = self.objects[index as usize].padded();
            slot.slice(..Entity::SIZE).copy_from_slice(bytes_of(&padded));
        }
        drop(view);
        self.belt.finish_and_recall_on_submit(encoder);
    }
}

/// A uniform slot, a bind and a draw for each visible object.
pub struct BeltBinds {
    slots: Gathered<SLOT>,
    bindings: Bindings,
}

impl Renderer for BeltBinds {
    type Key = u32;

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        gpu::holds_buffer(adapter, work.visible() * SLOT)
    }

    fn new(gpu: &Gpu, work: Work, objects: Vec<Entity>) -> (Self, Vec<u32>) {
        let slots = Gathered::new(gpu, work, objects, BufferUsages::UNIFORM);
        let first = (Seen::DynamicUniform, slots.buffer.slice(..Entity::SIZE as u64));
        let bindings = Bindings::new(gpu, ShaderStages::VERTEX, &[first]);
        (Self { slots, bindings }, work.indices())
    }

    fn program(&self) -> Program {
        Program::new(declare_uniform(), &self.bindings.layout)
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<Self::Key>) {
        frame.store_changes(&mut self.slots.objects);
        self.slots.send(encoder, &frame.visible);
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<Self::Key>) {
        for run in &frame.runs {
            for place in run.objects.clone() {
                pass.set_bind_group(0, &self.bindings.group, &[(place * SLOT) as u32]);
                pass.draw(run.vertices(), 0..1);
            }
        }
    }
}

/// The visible objects side by side in a storage array, and a draw for each mesh.
pub struct Packed {
    array: Gathered<{ Entity::SIZE }>,
    bindings: Bindings,
}

impl Renderer for Packed {
    type Key = u32;

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        gpu::reads_vertex_storage(adapter, work.visible() * Entity::SIZE)
    }

    fn new(gpu: &Gpu, work: Work, objects: Vec<Entity>) -> (Self, Vec<u32>) {
        let array = Gathered::new(gpu, work, objects, BufferUsages::STORAGE);
        let whole = (Seen::ReadStorage, array.buffer.slice(..));
        let bindings = Bindings::new(gpu, ShaderStages::VERTEX, &[whole]);
        (Self { array, bindings }, work.indices())
    }

    fn program(&self) -> Program {
        let array = "@group(0) @binding(0) var<storage> objects: array<Model>;";
        Program::new(declare(array, "objects[instance]"), &self.bindings.layout)
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<Self::Key>) {
        frame.store_changes(&mut self.array.objects);
        self.array.send(encoder, &frame.visible);
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<Self::Key>) {
        self.bindings.draw_instanced(pass, &frame.runs);
    }
}

/// The same in a uniform buffer, of which a window is bound at a time, as WebGL2 needs.
pub struct Windows {
    array: Gathered<{ Entity::SIZE }>,
    bindings: Bindings,
}

impl Renderer for Windows {
    type Key = u32;

    fn runs_on(adapter: &Adapter, work: Work) -> bool {
        gpu::holds_buffer(adapter, work.visible() * Entity::SIZE + WINDOW)
    }

    fn new(gpu: &Gpu, work: Work, objects: Vec<Entity>) -> (Self, Vec<u32>) {
        let array = Gathered::new(gpu, work, objects, BufferUsages::UNIFORM);
        let first = (Seen::DynamicUniform, array.buffer.slice(..WINDOW as u64));
        let bindings = Bindings::new(gpu, ShaderStages::VERTEX, &[first]);
        (Self { array, bindings }, work.indices())
    }

    fn program(&self) -> Program {
        let array =
            format!("@group(0) @binding(0) var<uniform> shown: array<Model, {WINDOW_LEN}>;");
        Program::new(declare(&array, "shown[instance]"), &self.bindings.layout)
    }

    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<Self::Key>) {
        frame.store_changes(&mut self.array.objects);
        self.array.send(encoder, &frame.visible);
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<Self::Key>) {
        for run in &frame.runs {
            let mut next = run.objects.start;
            while next < run.objects.end {
                let (window, first) = (next / WINDOW_LEN, next % WINDOW_LEN);
                if first == 0 {
                    pass.set_bind_group(0, &self.bindings.group, &[(window * WINDOW) as u32]);
                }
                let len = (run.objects.end - next).min(WINDOW_LEN - first);
                pass.draw(run.vertices(), first as u32..(first + len) as u32);
                next += len;
            }
        }
    }
}

/// No buffer: each visible object travels in the commands, before its draw.
pub struct Immediates {
    objects: Vec<Entity>,
}

impl Renderer for Immediates {
    type Key = u32;

    fn runs_on(adapter: &Adapter, _: Work) -> bool {
        gpu::limits(adapter).max_immediate_size as usize >= Entity::SIZE
    }

    fn new(_: &Gpu, work: Work, objects: Vec<Entity>) -> (Self, Vec<u32>) {
        (Self { objects }, work.indices())
    }

    fn program(&self) -> Program {
        let source = declare("var<immediate> given: Model;", "given");
        Program { source, group: None, immediate_size: Entity::SIZE as u32 }
    }

    fn update(&mut self, _: &mut CommandEncoder, frame: &Frame<Self::Key>) {
        frame.store_changes(&mut self.objects);
    }

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<Self::Key>) {
        for run in &frame.runs {
            for &index in &frame.visible[run.objects.clone()] {
                pass.set_immediates(0, bytes_of(&self.objects[index as usize].padded()));
                pass.draw(run.vertices(), 0..1);
            }
        }
    }
}
