//! Finds out, with plain wgpu, whether the driver can tell two uniform blocks apart.
//!
//! wgpu takes an OpenGL driver with compute shaders to have binding numbers in its GLSL. GLSL 3.30
//! has none, so where the two meet, every block reads the first binding and nothing reports it.

use anyhow::Result;
use glam::UVec2;
use wgpu::util::DeviceExt;

use super::{Gpu, Output, Pipeline};
use crate::canvas::{self, Canvas};

impl Gpu {
    pub(super) async fn probe_uniform_blocks(&self) -> Result<bool> {
        let layout = self.plain_uniform_layout();
        let pipeline = self.pipeline(Pipeline {
            module: &self.shader("probe", include_str!("../../../shaders/probe.wgsl").into()),
            groups: &[Some(&layout), Some(&layout)],
            vertices: None,
            vertex: "probe_vertex",
            output: Output::Flat("probe_fragment"),
        });
        let canvas = Canvas::new(self, UVec2::ONE);
        let (target, mut encoder) = (canvas.offscreen_target(self), self.encoder());
        let mut pass = canvas.begin_pass(&mut encoder, &target);
        pass.set_pipeline(&pipeline);
        for (index, color) in (0..).zip([[1f32, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.0]]) {
            let buffer = self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents: bytemuck::bytes_of(&color),
                usage: wgpu::BufferUsages::UNIFORM,
            });
            pass.set_bind_group(index, &self.plain_uniform_group(&layout, &buffer), &[]);
        }
        pass.draw(0..3, 0..1);
        drop(pass);
        self.queue.submit([encoder.finish()]);
        Ok(canvas::read_pixels(self, &target).await? == [[255, 255, 0]])
    }
}
