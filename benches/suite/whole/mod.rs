//! Whole frames: some objects change, a random half is drawn, and the commands are submitted.

mod bindings;
mod handles;
mod kept;
mod lists;
mod rewritten;
mod trial;
mod world;

use wgpu::{Adapter, CommandEncoder, RenderPass};

use crate::canvas::Program;
use crate::gpu::Gpu;
use crate::objects::Model;
use crate::suite::Suite;
use trial::WholeFrames;
use world::Frame;

const COUNTS: [usize; 4] = [1000, 10_000, 100_000, 1_000_000];
const PERCENT_CHANGED: [usize; 3] = [1, 10, 100];
const MESHES: usize = 100;

/// Past this many objects a draw for each takes a second a frame, so only the full suite does it.
const MOST_DRAWN_SINGLY: usize = 100_000;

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
    /// An object, as its user holds it.
    type Value: Copy + From<Model>;

    fn runs_on(adapter: &Adapter, work: Work) -> bool;

    /// Takes in `objects`, and returns a key for each.
    fn new(gpu: &Gpu, work: Work, objects: Vec<Self::Value>) -> (Self, Vec<Self::Key>);

    /// Its source declares `Model` and `fn object(instance: u32) -> Model`.
    fn program(&self) -> Program;

    /// Stores the frame's changes, and sends the GPU what the draws need.
    fn update(&mut self, encoder: &mut CommandEncoder, frame: &Frame<Self>);

    fn draw(&self, pass: &mut RenderPass<'_>, frame: &Frame<Self>);
}

pub fn run(suite: &mut Suite) {
    for count in COUNTS {
        for percent in PERCENT_CHANGED {
            Work { count, meshes: MESHES, changes: count * percent / 100 }.against_peers(suite);
        }
    }
    Work { count: 10_000, meshes: 10_000, changes: 100 }.against_peers(suite);
}

impl Work {
    fn visible(self) -> usize {
        self.count / 2
    }

    /// The keys of a renderer that holds its objects in a `Vec`.
    fn indices(self) -> Vec<u32> {
        (0..self.count as u32).collect()
    }

    fn against_peers(self, suite: &mut Suite) {
        self.measure::<lists::Pooled>(suite, "pool");
        self.measure::<kept::Scatter>(suite, "scatter");
        self.measure::<kept::Copies>(suite, "kept-copies");
        self.measure::<kept::Rewrite>(suite, "kept-rewrite");
        self.measure::<rewritten::Packed>(suite, "packed-rewrite");
        self.measure::<lists::PushValues>(suite, "push-values");
        if suite.full || self.count <= MOST_DRAWN_SINGLY {
            self.measure::<handles::Set>(suite, "set");
            self.measure::<rewritten::BeltBinds>(suite, "belt-binds");
            self.measure::<handles::Push>(suite, "push");
            self.measure::<rewritten::Immediates>(suite, "immediates");
        }
    }

    fn measure<R: Renderer>(self, suite: &mut Suite, name: &str) {
        let Self { count, meshes, changes } = self;
        if R::runs_on(&suite.adapter, self) {
            let work = format!("whole/{count}in{meshes}/{changes}");
            suite.measure(&work, name, |gpu| WholeFrames::<R>::new(gpu, self));
        }
    }
}
