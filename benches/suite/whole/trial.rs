//! Timing a renderer's frames, and checking its picture.

use wgpu::{PrimitiveTopology, RenderPipeline};

use super::world::{Frame, World};
use super::{Renderer, Work};
use crate::canvas::Canvas;
use crate::gpu::Gpu;
use crate::suite::{Timing, Trial};

const WIDTH: u32 = 1024;

pub struct WholeFrames<R: Renderer> {
    gpu: Gpu,
    world: World,
    renderer: R,
    keys: Vec<R::Key>,
    frame: Frame<R::Key>,
    canvas: Canvas,
    /// Draws the picture.
    points: RenderPipeline,
    timed: RenderPipeline,
}

impl<R: Renderer> WholeFrames<R> {
    pub fn new(gpu: &Gpu, work: Work) -> Self {
        let world = World::new(work);
        let objects = (0..work.count).map(|index| world.object(index)).collect();
        let (renderer, keys) = R::new(gpu, work, objects);

        let height = (work.count as u32).div_ceil(WIDTH);
        let mut program = renderer.program();
        program.source += &format!("const SIZE = vec2u({WIDTH}, {height});");
        program.source += include_str!("../../../shaders/bench_whole.wgsl");
        let points = program.pipeline(gpu, PrimitiveTopology::PointList);
        let timed = program.pipeline(gpu, gpu.timed_topology());
        let (frame, canvas) = (Frame::empty(), Canvas::new(gpu, WIDTH, height));
        Self { gpu: gpu.clone(), world, renderer, keys, frame, canvas, points, timed }
    }

    fn next_frame(&mut self, pipeline: RenderPipeline) -> Timing {
        self.world.advance(&self.keys, &mut self.frame);
        self.gpu.frame(|encoder| {
            self.renderer.update(encoder, &self.frame);
            self.renderer.draw(&mut self.canvas.begin_pass(encoder, &pipeline), &self.frame);
        })
    }
}

impl<R: Renderer> Trial for WholeFrames<R> {
    fn round(&mut self) -> Timing {
        self.world.show_random_half();
        self.next_frame(self.timed.clone())
    }

    /// Two more frames show every object between them, so a change lost in any round is seen.
    fn check(&mut self) {
        for show in [World::show_random_half, World::show_other_half] {
            show(&mut self.world);
            self.next_frame(self.points.clone());
            self.world.check(&self.canvas.pixels(&self.gpu));
        }
    }
}
