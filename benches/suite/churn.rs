//! The arena's own bookkeeping: objects that come and go, and frames in which nothing happens.

use offset_allocator::{Allocation, Allocator};
use slotmap::{DefaultKey, SlotMap};
use uniform_arena::{Route, Uniform};

use crate::contenders::arena::Slots;
use crate::gpu::Gpu;
use crate::objects::{self, Model, Object, PaddedModel};
use crate::scene::{Pattern, Scene};
use crate::suite::{Suite, Timing, Trial};

const COUNT: usize = 100_000;
const REPLACED: usize = 1000;
const CLEAN_FLUSHES: usize = 1000;

pub fn run(suite: &mut Suite) {
    let work = format!("churn/{COUNT}/{REPLACED}");
    suite.measure(&work, "arena", |gpu| {
        let scene = Scene::new(COUNT);
        ArenaChurn { gpu: gpu.clone(), slots: Slots::new(gpu, &scene.objects, None), scene }
    });
    suite.measure(&work, "slotmap+offset-allocator", |_| PeerChurn::new());

    if !suite.full {
        return;
    }
    for count in [1000, 1_000_000] {
        suite.measure(&format!("clean-flush/{count}/{CLEAN_FLUSHES}"), "arena", |gpu| {
            let slots = Slots::new(gpu, &Scene::new(count).objects, None);
            CleanFlushes { gpu: gpu.clone(), slots, clean: true }
        });
    }
}

struct ArenaChurn {
    gpu: Gpu,
    scene: Scene<Model>,
    slots: Slots<Model>,
}

impl Trial for ArenaChurn {
    fn round(&mut self) -> Timing {
        self.scene.advance(Pattern::Shuffled, REPLACED);
        let Slots { arena, handles } = &mut self.slots;
        Timing::of(|| {
            // This is where removed slots are freed.
            arena.begin_frame();
            for &index in &self.scene.changed {
                arena.remove(handles[index]).unwrap();
                handles[index] = arena.insert(&self.scene.objects[index]).unwrap();
            }
        })
    }

    fn check(&mut self) {
        self.slots.arena.flush().unwrap();
        let (bytes, offsets) = crate::contenders::Contender::read(&self.slots, &self.gpu);
        objects::check(&bytes, offsets, &self.scene.objects);
    }
}

/// The same job: a checked handle, a place in the buffer, and the bytes kept for upload.
struct PeerChurn {
    scene: Scene<Model>,
    keys: Vec<DefaultKey>,
    values: SlotMap<DefaultKey, (Allocation, PaddedModel)>,
    /// Counts in slots.
    allocator: Allocator,
}

impl PeerChurn {
    fn new() -> Self {
        let scene = Scene::<Model>::new(COUNT);
        let mut allocator = Allocator::with_max_allocs(2 * COUNT as u32, 2 * COUNT as u32);
        let mut values = SlotMap::new();
        let insert =
            |object: &Model| values.insert((allocator.allocate(1).unwrap(), object.padded()));
        Self { keys: scene.objects.iter().map(insert).collect(), scene, values, allocator }
    }
}

impl Trial for PeerChurn {
    fn round(&mut self) -> Timing {
        self.scene.advance(Pattern::Shuffled, REPLACED);
        Timing::of(|| {
            for &index in &self.scene.changed {
                self.allocator.free(self.values.remove(self.keys[index]).unwrap().0);
                let place = self.allocator.allocate(1).unwrap();
                self.keys[index] = self.values.insert((place, self.scene.objects[index].padded()));
            }
        })
    }

    fn check(&mut self) {
        let offset = |&key: &DefaultKey| self.values[key].0.offset as usize * Model::SIZE;
        let mut bytes = vec![0; 2 * COUNT * Model::SIZE];
        for key in &self.keys {
            let value = bytemuck::bytes_of(&self.values[*key].1);
            bytes[offset(key)..][..Model::SIZE].copy_from_slice(value);
        }
        objects::check(&bytes, self.keys.iter().map(offset), &self.scene.objects);
    }
}

struct CleanFlushes {
    gpu: Gpu,
    slots: Slots<Model>,
    clean: bool,
}

impl Trial for CleanFlushes {
    fn round(&mut self) -> Timing {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        Timing::of(|| {
            for _ in 0..CLEAN_FLUSHES {
                self.clean &=
                    self.slots.arena.flush_into(&mut encoder).unwrap().route == Route::Clean;
            }
        })
    }

    fn check(&mut self) {
        assert!(self.clean, "a flush of nothing sent something");
    }
}
