//! Computing every object's matrices on several threads, straight into a batch.

use glam::{Mat3, Mat4, Quat, Vec3};
use rayon::prelude::*;

use crate::contenders::Contender;
use crate::contenders::arena::Batched;
use crate::gpu::Gpu;
use crate::objects::{self, Model};
use crate::scene::Scene;
use crate::suite::{Suite, Timing, Trial};

const COUNT: usize = 100_000;
const CHUNK_LEN: usize = 2048;

pub fn run(suite: &mut Suite) {
    for threads in [1, 2] {
        suite.measure(&format!("threads/{COUNT}"), &threads.to_string(), |gpu| Animation {
            gpu: gpu.clone(),
            batched: Batched::new(gpu, &Scene::new(COUNT).objects),
            pool: rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap(),
            time: 0.0,
        });
    }
}

#[inline]
fn animate(index: usize, time: f32) -> Model {
    let phase = index as f32 * 0.01 + time;
    let rotation = Quat::from_axis_angle(Vec3::new(1.0, phase, 2.0).normalize(), phase);
    let (scale, place) = (Vec3::new(1.0, 2.0, 0.5), Vec3::new(phase.cos(), time, phase.sin()));
    let model = Mat4::from_scale_rotation_translation(scale, rotation, place);
    let normal = Mat3::from_mat4(model).inverse().transpose();
    Model { model, normal, color: Vec3::ONE, roughness: 0.5 }
}

struct Animation {
    gpu: Gpu,
    batched: Batched<Model>,
    pool: rayon::ThreadPool,
    time: f32,
}

impl Trial for Animation {
    fn round(&mut self) -> Timing {
        self.time += 1.0 / 60.0;
        let (Batched { arena, batch }, time) = (&mut self.batched, self.time);
        self.pool.install(|| {
            self.gpu.frame(|encoder| {
                arena.begin_frame();
                let chunks = arena.batch_chunks(*batch, CHUNK_LEN).unwrap().into_par_iter();
                chunks.for_each(|mut chunk| chunk.fill_with(|index| animate(index, time)));
                arena.flush_into(encoder).unwrap();
            })
        })
    }

    fn check(&mut self) {
        let expected: Vec<_> = (0..COUNT).map(|index| animate(index, self.time)).collect();
        let (bytes, offsets) = self.batched.read(&self.gpu);
        objects::check(&bytes, offsets, &expected);
    }
}
