//! Binding from one arena on several threads, each into a pass of its own.

use std::time::Instant;

use rayon::prelude::*;
use uniform_arena::{Handle, Shape};
use wgpu::PrimitiveTopology::PointList;

use crate::canvas::{Canvas, Program};
use crate::contenders::arena::Slots;
use crate::draws::{SHADER, declare_array};
use crate::gpu::Gpu;
use crate::objects::Entity;
use crate::scene::Scene;
use crate::suite::{Suite, Timing, Trial};

const COUNT: usize = 20_000;

pub fn run(suite: &mut Suite) {
    let objects = Scene::<Entity>::new(COUNT).objects;
    for threads in [1, 2] {
        for (name, checked) in [("arena", true), ("set_bind_group", false)] {
            suite.measure(&format!("record/{COUNT}/{threads}"), name, |gpu| {
                Recording::new(gpu, &objects, threads, checked)
            });
        }
    }
}

struct Recording {
    gpu: Gpu,
    slots: Slots<Entity>,
    /// The same slots, for wgpu's own call.
    unchecked: Option<(wgpu::BindGroup, Vec<u32>)>,
    program: Program,
    timed: wgpu::RenderPipeline,
    canvases: Vec<Canvas>,
    workers: rayon::ThreadPool,
}

impl Recording {
    fn new(gpu: &Gpu, objects: &[Entity], threads: usize, checked: bool) -> Self {
        let slots = Slots::new(gpu, objects, None);
        let layout = &slots.arena.bind_group_layout::<Entity>();
        let unchecked = (!checked).then(|| {
            let resource = slots.arena.binding(Shape::of::<Entity>()).unwrap();
            let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
            let group = wgpu::BindGroupDescriptor { label: None, layout, entries };
            let offset = |handle: &Handle<Entity>| slots.arena.offset(handle).unwrap();
            (gpu.device.create_bind_group(&group), slots.handles.iter().map(offset).collect())
        });
        let source = declare_array(1) + SHADER;
        let program = Program::new(source, layout);
        Self {
            gpu: gpu.clone(),
            slots,
            unchecked,
            timed: program.pipeline(gpu, gpu.timed_topology()),
            program,
            canvases: (0..threads).map(|_| Canvas::new(gpu, 512, 512)).collect(),
            workers: rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap(),
        }
    }

    /// Every thread draws all the objects, so that they meet in the arena's tables.
    fn frame(&mut self, pipeline: &wgpu::RenderPipeline) -> Timing {
        let start = Instant::now();
        self.slots.arena.begin_frame();
        let record = |canvas: &Canvas| {
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            self.draw(&mut canvas.begin_pass(&mut encoder, pipeline));
            encoder.finish()
        };
        let passes: Vec<_> =
            self.workers.install(|| self.canvases.par_iter().map(record).collect());
        self.gpu.queue.submit(passes);
        let cpu = start.elapsed();
        self.gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        Timing { cpu, done: start.elapsed() }
    }

    fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        match &self.unchecked {
            None => self.slots.handles.iter().for_each(|handle| {
                self.slots.arena.bind(pass, 0, handle).unwrap();
                pass.draw(0..1, 0..1);
            }),
            Some((group, offsets)) => offsets.iter().for_each(|&offset| {
                pass.set_bind_group(0, group, &[offset]);
                pass.draw(0..1, 0..1);
            }),
        }
    }
}

impl Trial for Recording {
    fn round(&mut self) -> Timing {
        self.frame(&self.timed.clone())
    }

    fn check(&mut self) {
        self.frame(&self.program.pipeline(&self.gpu, PointList));
        let expected: Vec<u32> = (1..=COUNT as u32).collect();
        for canvas in &self.canvases {
            assert!(canvas.pixels(&self.gpu).starts_with(&expected), "an object was not drawn");
        }
    }
}
