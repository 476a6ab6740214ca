//! A frame's uploads: some objects change, and the GPU must see them.

use uniform_arena::Route;

use crate::contenders::Contender;
use crate::contenders::arena::{Batched, Pushed, Slots};
use crate::contenders::packers::Packer;
use crate::contenders::peers::{Peer, Way, slot};
use crate::gpu::{Gpu, LIMITS};
use crate::objects::{self, Model, Object, Rig, Sprite, Unskipped};
use crate::scene::{Pattern, Scene};
use crate::suite::{Suite, Timing, Trial};

const HEADLINE_COUNT: usize = 100_000;
const COUNTS: [usize; 4] = [1000, 10_000, HEADLINE_COUNT, 1_000_000];
const CHANGES_PER_MILLE: [usize; 6] = [0, 1, 10, 100, 500, 1000];

/// Past this many commands or buffers, a peer that needs one for each takes minutes to lose.
const MOST_SINGLE_WRITES: usize = 10_000;

#[derive(Clone, Copy)]
pub struct Work {
    pub count: usize,
    pub changes: usize,
    pub pattern: Pattern,
}

pub fn run(suite: &mut Suite) {
    if suite.full {
        grid::<Sprite>(suite);
        grid::<Model>(suite);
        grid::<Rig>(suite);
        for count in [10_000, 1_000_000] {
            let work = Work { count, changes: 100, pattern: Pattern::Random };
            work.measure(suite, "scale", "arena", |gpu, all| Slots::<Model>::new(gpu, all, None));
        }
    } else {
        for changes in [100, 1000, 10_000, HEADLINE_COUNT] {
            let work = Work { count: HEADLINE_COUNT, changes, pattern: Pattern::Random };
            work.against_peers::<Model>(suite);
        }
    }
}

fn grid<O: Unskipped>(suite: &mut Suite) {
    let most = LIMITS.max_buffer_size as usize / slot::<O>();
    for count in COUNTS.into_iter().filter(|&count| count <= most) {
        for pattern in [Pattern::Random, Pattern::Shuffled, Pattern::Clustered, Pattern::Alternate]
        {
            for changes in CHANGES_PER_MILLE.map(|per_mille| count * per_mille / 1000) {
                // With none or all changed, the patterns are one and the same.
                if pattern == Pattern::Random || (1..count).contains(&changes) {
                    let work = Work { count, changes, pattern };
                    work.against_peers::<O>(suite);
                    work.by_route::<O>(suite);
                }
            }
        }
    }
}

impl Work {
    fn against_peers<O: Unskipped>(self, suite: &mut Suite) {
        let count = self.count;
        self.measure(suite, "frame", "arena", |gpu, all| Slots::<O>::new(gpu, all, None));
        self.measure(suite, "frame", "arena-batch", Batched::<O>::new);
        if self.changes == count {
            self.measure(suite, "frame", "arena-push", |gpu, _| Pushed::<O>::new(gpu));
        }
        self.measure(suite, "frame", "encase", Packer::<O>::encase);
        self.measure(suite, "frame", "crevice", Packer::<O>::crevice);
        let mut ways = vec![Way::BeltRewrite, Way::DenseRewrite];
        if self.changes <= MOST_SINGLE_WRITES {
            ways.extend([Way::BeltPerChange, Way::WritePerChange]);
        }
        if self.changes == count && O::SIZE < slot::<O>() {
            ways.push(Way::TwoPasses);
        }
        if count <= MOST_SINGLE_WRITES {
            ways.push(Way::BufferPerObject);
        }
        for way in ways {
            self.measure(suite, "frame", way.name(), |gpu, all| Peer::new::<O>(gpu, all, way));
        }
    }

    fn by_route<O: Object>(self, suite: &mut Suite) {
        let routes = [
            ("planner", None),
            ("one-copy", Some(Route::OneCopy)),
            ("merged-copies", Some(Route::MergedCopies)),
            ("scatter", Some(Route::Scatter)),
        ];
        for (name, route) in routes.into_iter().filter(|_| self.changes > 0) {
            self.measure(suite, "route", name, |gpu, all| Slots::<O>::new(gpu, all, route));
        }
    }

    pub fn measure<O: Object, C: Contender<O>>(
        self,
        suite: &mut Suite,
        group: &str,
        name: &str,
        create: impl Fn(&Gpu, &[O]) -> C,
    ) {
        let Self { count, changes, pattern } = self;
        let work = format!("{group}/{count}x{}/{pattern:?}/{changes}", O::SIZE).to_lowercase();
        suite.measure(&work, name, |gpu| {
            let scene = Scene::new(count);
            let contender = create(gpu, &scene.objects);
            Frames { gpu: gpu.clone(), work: self, scene, contender }
        });
    }
}

struct Frames<O, C> {
    gpu: Gpu,
    work: Work,
    scene: Scene<O>,
    contender: C,
}

impl<O: Object, C: Contender<O>> Trial for Frames<O, C> {
    fn round(&mut self) -> Timing {
        self.scene.advance(self.work.pattern, self.work.changes);
        self.gpu.frame(|encoder| self.contender.upload(&self.gpu, encoder, &self.scene))
    }

    fn check(&mut self) {
        let (bytes, offsets) = self.contender.read(&self.gpu);
        objects::check(&bytes, offsets, &self.scene.objects);
    }
}
