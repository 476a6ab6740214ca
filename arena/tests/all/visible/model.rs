//! Random scenes, in frames of every order, right and wrong, against a plain loop: a picture is
//! right or an error is reported, and no frame spoils the next.
//!
//! The seeds are fixed. `MODEL_EFFORT` multiplies their number.

use std::panic::{AssertUnwindSafe, catch_unwind};

use uniform_arena::{Arena, Error, Route};

use super::stage::{Path, Pushed, Stage, VIEWS};
use super::world::{Dot, KEYS, World};
use crate::support::Driver;

struct Run<'a> {
    path: Path,
    /// The device in use, and the one that `rebuild` moves to.
    stages: [&'a Stage; 2],
    arena: Arena,
    world: World,
    dots_shown: usize,
}

type Frame = (&'static str, fn(&mut Run<'_>));

const FRAMES: [Frame; 16] = [
    ("flush_into", |run| run.plain()),
    ("flush", |run| run.flush_after_the_pass()),
    ("beside lists", |run| run.beside_lists()),
    ("two flushes", |run| run.change_between_two_submits()),
    ("a late spawn", |run| run.spawn_between_views()),
    ("a late mesh", |run| run.change_a_mesh_between_views()),
    ("a late change", |run| run.change_between_views()),
    ("never flushed", |run| drop(run.push(0..VIEWS))),
    ("dropped", |run| run.drop_the_encoder()),
    ("flushed again", |run| run.flush_again_after_a_drop()),
    ("first of two dropped", |run| run.drop_the_first_of_two()),
    ("rejected", |run| run.have_the_submit_rejected()),
    ("drawn too early", |run| run.draw_before_the_flush()),
    ("swapped", |run| run.submit_ahead_of_the_upload()),
    ("bad object", |run| run.mend_a_bad_object()),
    ("rebuild", |run| run.rebuild()),
];

impl Run<'_> {
    fn push(&mut self, quarters: std::ops::Range<usize>) -> Vec<Pushed> {
        let push = |quarter: usize| {
            let sight = self.world.random_sight();
            let pushed = Pushed::new(&mut self.arena, &self.world, sight, quarter).unwrap();
            assert_eq!(pushed.visible.on_gpu(), self.path == Path::Gpu && !sight.back_to_front);
            pushed
        };
        quarters.map(push).collect()
    }

    #[track_caller]
    fn show(&mut self, views: &[Pushed]) {
        self.dots_shown += self.stages[0].show(&mut self.arena, views);
    }

    /// Those that a change or a loss has not ended.
    fn still_live(&self, mut views: Vec<Pushed>) -> Vec<Pushed> {
        let mut encoder = self.stages[0].gpu.encoder();
        let mut pass = self.stages[0].pass(&mut encoder);
        views.retain(|view| {
            match self.arena.draw_visible(&mut pass, 1, view.visible, 0..0, |_, _| Ok(())) {
                Ok(()) => true,
                Err(Error::ExpiredList { .. }) => false,
                Err(error) => panic!("{error}"),
            }
        });
        views
    }

    fn plain(&mut self) {
        let count = self.world.rng.usize(1..=VIEWS);
        let views = self.push(0..count);
        self.show(&views);
    }

    fn flush_after_the_pass(&mut self) {
        let (views, stage) = (self.push(0..VIEWS), self.stages[0]);
        let mut encoder = stage.gpu.encoder();
        stage.draw(&mut encoder, &self.arena, &views).unwrap();
        self.arena.flush().unwrap();
        stage.judge(encoder, &views);
    }

    /// The pool's copy takes its changes before the index does.
    fn beside_lists(&mut self) {
        let mut views = Vec::new();
        for quarter in 0..VIEWS {
            self.arena.push_list(&self.world.dots, self.world.dots.ids().step_by(3)).unwrap();
            self.arena.push_values::<Dot>(self.world.dots.values().take(5)).unwrap();
            views.extend(self.push(quarter..quarter + 1));
        }
        self.show(&views);
    }

    fn change_between_two_submits(&mut self) {
        self.plain();
        self.world.change();
        self.plain();
    }

    /// Dots in new slots may move every bin, under views that have yet to be culled.
    fn spawn_between_views(&mut self) {
        self.world.dots.remove_dropped();
        for _ in self.world.dots.len()..self.world.dots.slot_count() {
            self.world.spawn();
        }
        let mut views = self.push(0..2);
        (0..self.world.rng.usize(..200)).for_each(|_| self.world.spawn());
        views.extend(self.push(2..VIEWS));
        self.show(&views);
    }

    fn change_a_mesh_between_views(&mut self) {
        let mut views = self.push(0..2);
        self.world.change_a_mesh();
        views = [self.push(2..VIEWS), self.still_live(views)].into_iter().flatten().collect();
        self.show(&views);
    }

    fn change_between_views(&mut self) {
        let mut views = self.push(0..2);
        self.world.change();
        views = [self.push(2..VIEWS), self.still_live(views)].into_iter().flatten().collect();
        self.show(&views);
    }

    fn drop_the_encoder(&mut self) {
        let (views, mut encoder) = (self.push(0..VIEWS), self.stages[0].gpu.encoder());
        self.arena.flush_into(&mut encoder).unwrap();
        self.stages[0].draw(&mut encoder, &self.arena, &views).unwrap();
    }

    fn flush_again_after_a_drop(&mut self) {
        let mut views = self.push(0..2);
        self.arena.flush_into(&mut self.stages[0].gpu.encoder()).unwrap();
        views.extend(self.push(2..VIEWS));
        self.show(&views);
    }

    /// The second upload runs without what the first carried.
    fn drop_the_first_of_two(&mut self) {
        let gpu = &self.stages[0].gpu;
        let (mut views, mut first, mut second) = (self.push(0..1), gpu.encoder(), gpu.encoder());
        self.arena.flush_into(&mut first).unwrap();
        if self.world.rng.bool() {
            (0..50).for_each(|_| self.world.spawn());
        }
        views.extend(self.push(1..2));
        self.arena.flush_into(&mut second).unwrap();
        drop(first);
        gpu.submit(second);
        views = [self.push(2..VIEWS), self.still_live(views)].into_iter().flatten().collect();
        self.show(&views);
    }

    fn have_the_submit_rejected(&mut self) {
        let (_views, gpu) = (self.push(0..VIEWS), &self.stages[0].gpu);
        let mut encoder = gpu.encoder();
        self.arena.flush_into(&mut encoder).unwrap();
        assert!(self.stages[0].objects_to(|| gpu.submit_to_be_rejected(encoder)));
        gpu.wait();
    }

    fn draw_before_the_flush(&mut self) {
        let (views, stage) = (self.push(0..VIEWS), self.stages[0]);
        let mut encoder = stage.gpu.encoder();
        stage.draw(&mut encoder, &self.arena, &views).unwrap();
        match self.arena.flush_into(&mut encoder) {
            Ok(_) => assert_eq!(
                stage.judge(encoder, &views),
                0,
                "only what draws nothing needs no flush"
            ),
            Err(Error::FlushIntoAfterBind { .. }) => {
                assert!(stage.objects_to(|| stage.gpu.submit(encoder)))
            }
            Err(error) => panic!("{error}"),
        }
    }

    fn submit_ahead_of_the_upload(&mut self) {
        let (views, stage) = (self.push(0..VIEWS), self.stages[0]);
        let (mut upload, mut draws) = (stage.gpu.encoder(), stage.gpu.encoder());
        self.arena.flush_into(&mut upload).unwrap();
        stage.draw(&mut draws, &self.arena, &views).unwrap();
        if !stage.objects_to(|| stage.gpu.submit(draws)) {
            assert_eq!(stage.judge(stage.gpu.encoder(), &views), 0);
        }
        stage.gpu.submit(upload);
    }

    /// Among the frame's other changes, none of which may be lost.
    fn mend_a_bad_object(&mut self) {
        let World { dots, meshes, rng, .. } = &mut self.world;
        let Some(id) = dots.ids().nth(rng.usize(..=dots.len())) else { return };
        let (good, dead) = (dots[id], meshes.insert(meshes[dots[id].mesh]));
        meshes.remove(dead);
        let bad = [
            Dot { radius: f32::NAN, ..good },
            Dot { mesh: dead, ..good },
            Dot { key: KEYS, ..good },
        ];
        dots[id] = bad[rng.usize(..bad.len())];
        let view = self.world.random_sight().view();
        let push = || self.arena.push_visible(&self.world.dots, &self.world.meshes, view);
        match catch_unwind(AssertUnwindSafe(push)) {
            Ok(Err(Error::BadBounds { index, .. } | Error::DeadMesh { index, .. })) => {
                assert_eq!(index, id.index())
            }
            Ok(other) => panic!("{other:?}"),
            Err(_) => assert_eq!(self.world.dots[id].key, KEYS),
        }
        self.world.dots[id] = good;
        self.plain();
    }

    fn rebuild(&mut self) {
        let views = self.push(0..2);
        self.stages.reverse();
        self.arena.rebuild(&self.stages[0].gpu.device, &self.stages[0].gpu.queue).unwrap();
        assert!(self.still_live(views).is_empty());
        self.plain();
    }
}

fn explore(driver: Driver, path: Path, seeds: u64) {
    let effort: u64 = std::env::var("MODEL_EFFORT").map_or(1, |effort| effort.parse().unwrap());
    let stages = [(); 2].map(|()| Stage::open(driver, path));
    for seed in 0..seeds * effort {
        let (arena, world) = (stages[0].gpu.build(path.builder()), World::new(seed, 300));
        let mut run = Run { path, stages: stages.each_ref(), arena, world, dots_shown: 0 };
        let mut frames = FRAMES.repeat(3);
        run.world.rng.shuffle(&mut frames);
        for (number, (name, frame)) in frames.into_iter().enumerate() {
            println!("seed {seed}, frame {number}: {name}");
            run.arena.begin_frame();
            run.arena.force_route(
                [None, Some(Route::Scatter), Some(Route::MergedCopies)][run.world.rng.usize(..3)],
            );
            run.world.change();
            frame(&mut run);
        }
        assert!(run.dots_shown > 200, "{} dots prove little", run.dots_shown);
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn matches_on_storage() {
    explore(Driver::Vulkan, Path::Storage, 2);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn matches_on_windows() {
    explore(Driver::Vulkan, Path::Windows, 1);
}

#[test]
#[cfg(not(windows))]
#[ignore = "needs a Vulkan driver"]
fn matches_on_the_gpu() {
    explore(Driver::Vulkan, Path::Gpu, 4);
}

#[test]
#[ignore = "needs a GL driver"]
fn matches_on_gl_and_with_webgl2_limits() {
    explore(Driver::Gl, Path::Storage, 1);
    explore(Driver::WebGl2, Path::Windows, 1);
}
