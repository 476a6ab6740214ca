//! The bind groups and declarations of the hand-written renderers.

use uniform_arena::Declarations;
use wgpu::{BindGroup, BindGroupLayout, BindingType, BufferSlice, ShaderStages};

use super::world::Run;
use crate::gpu::Gpu;
use crate::objects::Model;

/// How a shader sees a slice of a buffer.
#[derive(Clone, Copy, PartialEq)]
pub enum Seen {
    DynamicUniform,
    ReadStorage,
    WriteStorage,
}

pub struct Bindings {
    pub layout: BindGroupLayout,
    pub group: BindGroup,
}

impl Bindings {
    /// Numbers the bindings from zero.
    pub fn new(gpu: &Gpu, visibility: ShaderStages, slices: &[(Seen, BufferSlice<'_>)]) -> Self {
        let (mut layout_entries, mut entries) = (Vec::new(), Vec::new());
        for (binding, &(seen, slice)) in (0..).zip(slices) {
            let size = wgpu::BufferSize::new(slice.size());
            let ty = BindingType::Buffer {
                ty: match seen {
                    Seen::DynamicUniform => wgpu::BufferBindingType::Uniform,
                    Seen::ReadStorage => wgpu::BufferBindingType::Storage { read_only: true },
                    Seen::WriteStorage => wgpu::BufferBindingType::Storage { read_only: false },
                },
                has_dynamic_offset: seen == Seen::DynamicUniform,
                // Without it, wgpu checks the size at every draw.
                min_binding_size: size,
            };
            layout_entries.push(wgpu::BindGroupLayoutEntry {
                binding,
                visibility,
                ty,
                count: None,
            });
            let (buffer, offset) = (slice.buffer(), slice.offset());
            let resource =
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size });
            entries.push(wgpu::BindGroupEntry { binding, resource });
        }
        let layout = gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &layout_entries,
        });
        let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries,
        });
        Self { layout, group }
    }

    /// One bind, and a draw for each mesh.
    pub fn draw_instanced(&self, pass: &mut wgpu::RenderPass<'_>, runs: &[Run]) {
        pass.set_bind_group(0, &self.group, &[]);
        for run in runs {
            pass.draw(run.vertices(), run.instances());
        }
    }
}

/// Declares `Model`, `variables`, and an `object` function that returns `expression`.
pub fn declare(variables: &str, expression: &str) -> String {
    let model = Declarations::new().include::<Model>().wgsl().unwrap();
    format!("{model} {variables} fn object(instance: u32) -> Model {{ return {expression}; }}")
}

/// The same for a renderer that binds each object.
pub fn declare_uniform() -> String {
    declare("@group(0) @binding(0) var<uniform> bound: Model;", "bound")
}
