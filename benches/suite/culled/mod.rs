//! True frames: some objects move, and four views are culled, grouped, drawn and submitted.

mod by_hand;
mod drawable;
mod frustum;
mod listed;
mod trial;
mod world;

use wgpu::{Adapter, CommandEncoder, RenderPass};

use crate::canvas::Program;
use crate::gpu::{self, Gpu};
use crate::suite::Suite;
use trial::CulledFrames;
use world::{Change, Scene};

/// Each mesh is drawn with one key.
#[derive(Clone, Copy)]
struct Work {
    count: usize,
    keys: u32,
    meshes: u32,
    changes: usize,
    /// Whether a change is a death and a birth with another key and mesh, and not a move.
    replaces: bool,
}

/// One way from a scene to its draws.
trait Renderer {
    /// Its source declares `Object` and `fn object(instance: u32) -> Object`.
    fn program(&self) -> Program;

    /// Stores the frame's changes, culls for every view, and sends the GPU what the draws need.
    fn update(&mut self, encoder: &mut CommandEncoder, scene: &mut Scene, changes: &mut [Change]);

    /// Calls `set_key` ahead of each key's draws.
    fn draw(&self, pass: &mut RenderPass<'_>, view: usize, set_key: SetKey<'_>);
}

type SetKey<'a> = &'a dyn Fn(&mut RenderPass<'_>, u32);

pub fn run(suite: &mut Suite) {
    let usual = Work { count: 100_000, keys: 10, meshes: 100, changes: 1000, replaces: false };
    let varied = Work { keys: 50, meshes: 2000, ..usual };
    for work in [
        Work { count: 2000, changes: 20, ..usual },
        Work { count: 10_000, changes: 100, ..usual },
        usual,
        Work { replaces: true, ..usual },
        varied,
        Work { replaces: true, ..varied },
        Work { changes: usual.count, ..usual },
        Work { count: 1_000_000, ..usual },
    ] {
        work.against_peers(suite);
    }
}

/// As the arena would find.
fn draws_indirectly(adapter: &Adapter) -> bool {
    adapter.features().contains(wgpu::Features::INDIRECT_FIRST_INSTANCE)
        && matches!(adapter.get_info().backend, wgpu::Backend::Vulkan | wgpu::Backend::Metal)
}

impl Work {
    fn against_peers(self, suite: &mut Suite) {
        if !gpu::reads_vertex_storage(&suite.adapter, self.count * world::OBJECT_BYTES) {
            return;
        }
        let has_gpu_path = draws_indirectly(&suite.adapter);
        self.measure(suite, "cpu", |gpu, _| drawable::Drawn::new(gpu, false));
        if has_gpu_path {
            self.measure(suite, "gpu", |gpu, _| drawable::Drawn::new(gpu, true));
        }
        if self.replaces {
            return;
        }
        self.measure(suite, "careful", listed::Binned::new);
        if has_gpu_path {
            self.measure(suite, "by-hand", by_hand::ByHand::new);
        }
        // A million take a third of a second to sort.
        if suite.full || self.count < 1_000_000 {
            self.measure(suite, "sorted", |gpu, _| listed::Sorted::new(gpu));
        }
    }

    fn measure<R: Renderer>(self, suite: &mut Suite, name: &str, new: impl Fn(&Gpu, &Scene) -> R) {
        let Self { count, meshes, changes, replaces, .. } = self;
        let change = if replaces { "replaced" } else { "moved" };
        let work = format!("culled/{count}in{meshes}/{changes}{change}");
        suite.measure(&work, name, |gpu| CulledFrames::new(gpu, self, &new));
    }
}
