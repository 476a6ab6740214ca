//! Whole frames: some objects change, a random half is drawn, and the commands are submitted.

mod bindings;
mod chores;
mod handles;
mod kept;
mod lists;
mod nodes;
mod rewritten;
mod trial;
mod world;

use wgpu::{Adapter, CommandEncoder, RenderPass};

use crate::canvas::Program;
use crate::gpu::Gpu;
use crate::objects::Entity;
use crate::suite::Suite;
use lists::{OnWindows, OwnSubmit};
use trial::WholeFrames;
use world::Frame;

const COUNTS: [usize; 3] = [1000, 10_000, 100_000];
const PERCENT_CHANGED: [usize; 3] = [1, 10, 100];
const MESHES: usize = 100;

#[derive(Clone, Copy)]
struct Work {
    count: usize,
    meshes: usize,
    changes: usize,
}

/// One way of keeping objects and drawing them.
trait Renderer: Sized {
    /// What its user holds to name an object.
    type Key: Copy;

    fn runs_on(adapter: &Adapter, work: Work) -> bool;

    /// Takes in `objects`, and returns a key for each.
    fn new(gpu: &Gpu, work: Work, objects: Vec<Entity>) -> (Self, Vec<Self::Key>);

    /// Its source declares `Model` and `fn object(instance: u32) -> Model`.
    fn program(&self) -> Program;

    /// Stores the frame's changes, and sends the GPU what the draws need.
    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<Self::Key>);

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<Self::Key>);
}

pub fn run(suite: &mut Suite) {
    let work = |count, percent| Work { count, meshes: MESHES, changes: count * percent / 100 };
    for count in COUNTS.into_iter().chain(suite.full.then_some(1_000_000)) {
        for percent in PERCENT_CHANGED {
            work(count, percent).instanced(suite);
            // Their frames are nearly all binds, whatever changes, and take long.
            if suite.full || percent == 1 {
                work(count, percent).drawn_singly(suite);
            }
        }
    }
    let unique_meshes = Work { meshes: 10_000, ..work(10_000, 1) };
    unique_meshes.instanced(suite);
    unique_meshes.drawn_singly(suite);

    let tiny = Work { meshes: 10, ..work(100, 10) };
    tiny.instanced(suite);
    tiny.features(suite);
    work(100_000, 10).features(suite);
}

impl Work {
    fn visible(self) -> usize {
        self.count / 2
    }

    /// The keys of a renderer that holds its objects in a `Vec`.
    fn indices(self) -> Vec<u32> {
        (0..self.count as u32).collect()
    }

    fn instanced(self, suite: &mut Suite) {
        self.measure::<lists::Pooled>(suite, "pool");
        self.measure::<kept::Scatter>(suite, "scatter");
        self.measure::<kept::Copies>(suite, "kept-copies");
        self.measure::<kept::Rewrite>(suite, "kept-rewrite");
        self.measure::<rewritten::Packed>(suite, "packed-rewrite");
        self.measure::<lists::PushValues>(suite, "push-values");
    }

    fn drawn_singly(self, suite: &mut Suite) {
        self.measure::<handles::Set>(suite, "set");
        self.measure::<rewritten::BeltBinds>(suite, "belt-binds");
        self.measure::<handles::Push>(suite, "push");
        self.measure::<rewritten::Immediates>(suite, "immediates");
    }

    fn features(self, suite: &mut Suite) {
        self.measure::<lists::Pooled<OnWindows>>(suite, "pool-windows");
        self.measure::<rewritten::Windows>(suite, "windows");
        self.measure::<lists::Pooled<OwnSubmit>>(suite, "pool-flush");
        self.measure::<nodes::Respawned>(suite, "pool-respawn");
        self.measure::<nodes::Owning<false>>(suite, "pool-owned");
        self.measure::<nodes::Owning<true>>(suite, "pool-owned-respawn");
        self.measure::<nodes::Recomputed>(suite, "pool-if-changed");
        self.measure::<chores::Compared<kept::Copies>>(suite, "compared-copies");
        self.measure::<chores::Compared<kept::Rewrite>>(suite, "compared-rewrite");
        self.measure::<chores::Guarded<kept::Rewrite>>(suite, "guarded-kept");
        self.measure::<chores::Guarded<rewritten::Packed>>(suite, "guarded-packed");
    }

    fn measure<R: Renderer>(self, suite: &mut Suite, name: &str) {
        let Self { count, meshes, changes } = self;
        if R::runs_on(&suite.adapter, self) {
            let work = format!("whole/{count}in{meshes}/{changes}");
            suite.measure(&work, name, |gpu| WholeFrames::<R>::new(gpu, self));
        }
    }
}
