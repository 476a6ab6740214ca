//! Ways of keeping a scene's objects on the GPU.

pub mod arena;
pub mod compared;
pub mod guarded;
pub mod packers;
pub mod peers;

use wgpu::CommandEncoder;

use crate::gpu::Gpu;
use crate::scene::Scene;

pub trait Contender<O> {
    /// Brings the GPU up to date with the objects that changed.
    fn upload(&mut self, gpu: &Gpu, encoder: &mut CommandEncoder, scene: &Scene<O>);

    /// The bytes on the GPU, and where each object lies in them.
    fn read(&self, gpu: &Gpu) -> (Vec<u8>, Vec<usize>);
}
