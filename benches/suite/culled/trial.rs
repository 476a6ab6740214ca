//! Timing a renderer's frames, and checking the picture of each view.

use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{Buffer, BufferUsages, IndexFormat, PrimitiveTopology, RenderPass, RenderPipeline};

use super::world::{Scene, VIEWS, World};
use super::{Renderer, Work};
use crate::canvas::Canvas;
use crate::gpu::Gpu;
use crate::suite::{Timing, Trial};

const WIDTH: u32 = 1024;

pub struct CulledFrames<R> {
    gpu: Gpu,
    world: World,
    renderer: R,
    /// A key's state is an index buffer of its own, so a vertex's number tells its key and its mesh.
    indices: Vec<Buffer>,
    /// As for whole frames, a software adapter shades only the frame that is checked.
    timed: Target,
    checked: Target,
}

struct Target {
    pipeline: RenderPipeline,
    canvases: [Canvas; VIEWS],
}

impl<R: Renderer> CulledFrames<R> {
    pub fn new(gpu: &Gpu, work: Work, new: impl Fn(&Gpu, &Scene) -> R) -> Self {
        let world = World::new(work);
        let renderer = new(gpu, &world.scene);
        let indices = Vec::from_iter((0..work.keys).map(|key| {
            let vertices = Vec::from_iter(key * work.meshes..(key + 1) * work.meshes);
            let (contents, usage) = (bytemuck::cast_slice(&vertices), BufferUsages::INDEX);
            gpu.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        }));

        let height = (work.count as u32).div_ceil(WIDTH);
        let mut program = renderer.program();
        program.source += &format!("const SIZE = vec2u({WIDTH}, {height});");
        program.source += include_str!("../../../shaders/bench_culled.wgsl");
        let target = |topology: PrimitiveTopology, height: u32| Target {
            pipeline: program.pipeline(gpu, topology),
            canvases: [(); VIEWS].map(|()| Canvas::new(gpu, WIDTH, height)),
        };
        let checked = target(PrimitiveTopology::PointList, height);
        let topology = gpu.timed_topology();
        let timed =
            target(topology, if topology == PrimitiveTopology::PointList { height } else { 1 });
        Self { gpu: gpu.clone(), world, renderer, indices, timed, checked }
    }

    fn next_frame(&mut self, is_checked: bool) -> Timing {
        self.world.advance();
        let World { scene, changes, .. } = &mut self.world;
        let target = if is_checked { &self.checked } else { &self.timed };
        let set_key = |pass: &mut RenderPass<'_>, key: u32| {
            pass.set_index_buffer(self.indices[key as usize].slice(..), IndexFormat::Uint32);
        };
        self.gpu.frame(|encoder| {
            self.renderer.update(encoder, scene, changes);
            for (view, canvas) in target.canvases.iter().enumerate() {
                self.renderer.draw(
                    &mut canvas.begin_pass(encoder, &target.pipeline),
                    view,
                    &set_key,
                );
            }
        })
    }
}

impl<R: Renderer> Trial for CulledFrames<R> {
    fn round(&mut self) -> Timing {
        self.next_frame(false)
    }

    fn check(&mut self) {
        self.next_frame(true);
        for (view, canvas) in self.checked.canvases.iter().enumerate() {
            self.world.check(view, &canvas.pixels(&self.gpu));
        }
    }
}
