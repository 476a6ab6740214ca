//! Each way of writing handles, through to the submit, beside plain wgpu code for the same job.
//!
//! A tenth of the objects change, in no order, or else all are written. Pools are in `whole`, and
//! binds in `draws`.

use uniform_arena::reflect::Schema;
use uniform_arena::{Arena, Declarations, Entry, Handle, field};
use wgpu::CommandEncoder;

use crate::contenders::Contender;
use crate::contenders::arena::{Batched, Pushed, Slots};
use crate::contenders::compared::{Compared, LastSent};
use crate::contenders::guarded::{Guarded, Guards};
use crate::contenders::peers::{Peer, Way};
use crate::frames::Work;
use crate::gpu::Gpu;
use crate::objects::{Entity, Model, Object, Rig};
use crate::scene::{Pattern, Scene};
use crate::suite::Suite;

const GROUP: &str = "feature";
const CHUNK_LEN: usize = 2048;

pub fn run(suite: &mut Suite) {
    for count in [100, 100_000] {
        let some = Work { count, changes: count / 10, pattern: Pattern::Shuffled };
        whole_values(suite, some);
        fields(suite, Work { pattern: Pattern::OneField, ..some });
        prefixes(suite, some);
        all_values(suite, Work { changes: count, pattern: Pattern::Random, ..some });
    }
}

fn whole_values(suite: &mut Suite, work: Work) {
    work.measure(suite, GROUP, "set", |gpu, all| Slots::<Entity>::new(gpu, all, None));
    work.measure(suite, GROUP, "set-element", Batched::<Entity>::new);
    measure(suite, work, "set-if-changed", insert, |arena, handles, scene| {
        for (handle, object) in handles.iter().zip(&scene.objects) {
            arena.set_if_changed(handle, object).unwrap();
        }
    });
    measure(suite, work, "writer", insert, |arena, handles, scene| {
        let mut writer = arena.writer();
        for &index in &scene.changed {
            writer.set(handles[index], &scene.objects[index]).unwrap();
        }
    });
    measure(suite, work, "respawn", insert, |arena, handles, scene| {
        for &index in &scene.changed {
            arena.remove(handles[index]).unwrap();
            handles[index] = insert(arena, &scene.objects[index]);
        }
    });
    let insert_owned = |arena: &mut Arena, object: &Entity| arena.insert_owned(object).unwrap();
    measure(suite, work, "owned-set", insert_owned, |arena, owned, scene| {
        for &index in &scene.changed {
            arena.set(&owned[index], &scene.objects[index]).unwrap();
        }
    });
    measure(suite, work, "owned-respawn", insert_owned, |arena, owned, scene| {
        for &index in &scene.changed {
            owned[index] = insert_owned(arena, &scene.objects[index]);
        }
    });
    peers::<Entity>(suite, work);
    for way in [Way::BeltRewrite, Way::BeltPerChange] {
        work.measure(suite, GROUP, &format!("compared-{}", way.name()), |gpu, all: &[Entity]| {
            Compared(LastSent::new(all), Peer::new(gpu, all, way))
        });
        work.measure(suite, GROUP, &format!("guarded-{}", way.name()), |gpu, all: &[Entity]| {
            Guarded(Guards::new(all.len()), Peer::new(gpu, all, way))
        });
    }
}

fn fields(suite: &mut Suite, work: Work) {
    measure(suite, work, "set-field", insert, |arena, handles, scene| {
        for &index in &scene.changed {
            let model = &scene.objects[index].model;
            arena.set_field(handles[index], field!(Entity, model), model).unwrap();
        }
    });

    let source = Declarations::new().uniform::<Entity>(0, 0, "entity").wgsl().unwrap();
    let schema = Schema::from_wgsl(&source, "entity").unwrap();
    let path = schema.path("model").unwrap();
    let insert_record = |arena: &mut Arena, object: &Entity| {
        let record = arena.insert_record(&schema).unwrap();
        arena.set_named(&record, "model", &object.model).unwrap();
        arena.set_named(&record, "normal", &object.normal).unwrap();
        arena.set_named(&record, "color", &object.color).unwrap();
        arena.set_named(&record, "roughness", &object.roughness).unwrap();
        record
    };
    measure(suite, work, "set-named", insert_record, |arena, records, scene| {
        for &index in &scene.changed {
            arena.set_named(&records[index], &path, &scene.objects[index].model).unwrap();
        }
    });
    peers::<Entity>(suite, work);
}

/// Each value has 8 of the 64 elements that its shader declares.
fn prefixes(suite: &mut Suite, work: Work) {
    let insert_prefix = |arena: &mut Arena, rig: &Rig| -> Handle<[Model; 64]> {
        arena.insert_prefix(&rig.parts).unwrap()
    };
    measure(suite, work, "set-prefix", insert_prefix, |arena, handles, scene| {
        for &index in &scene.changed {
            arena.set_prefix(handles[index], &scene.objects[index].parts).unwrap();
        }
    });
    peers::<Rig>(suite, work);
}

fn all_values(suite: &mut Suite, work: Work) {
    work.measure(suite, GROUP, "push", |gpu, _| Pushed::<Entity>::new(gpu));
    work.measure(suite, GROUP, "write-batch", Batched::<Entity>::new);
    let push = |arena: &mut Arena, object: &Entity| arena.push(object).unwrap();
    measure(suite, work, "push-chunks", push, |arena, handles, scene| {
        let (pushes, chunks) = arena.push_chunks(scene.objects.len(), CHUNK_LEN).unwrap();
        for mut chunk in chunks {
            chunk.fill_with(|index| scene.objects[index]);
        }
        handles.clear();
        handles.extend(pushes.iter());
    });
    peers::<Entity>(suite, work);
}

fn peers<O: Object>(suite: &mut Suite, work: Work) {
    let some = [Way::BeltRewrite, Way::BeltPerChange, Way::WritePerChange];
    let all = [Way::BeltRewrite, Way::DenseRewrite];
    for &way in if work.changes < work.count { &some[..] } else { &all } {
        work.measure(suite, GROUP, way.name(), |gpu, all: &[O]| Peer::new(gpu, all, way));
    }
}

fn insert(arena: &mut Arena, object: &Entity) -> Handle<Entity> {
    arena.insert(object).unwrap()
}

/// Times frames of `write`, on what `insert` makes of each object.
fn measure<O: Object, E: Entry>(
    suite: &mut Suite,
    work: Work,
    name: &str,
    insert: impl Fn(&mut Arena, &O) -> E,
    write: impl Fn(&mut Arena, &mut Vec<E>, &Scene<O>),
) {
    work.measure(suite, GROUP, name, |gpu, objects| {
        let mut arena = gpu.readable_arena();
        let entries = objects.iter().map(|object| insert(&mut arena, object)).collect();
        arena.flush().unwrap();
        Written { arena, entries, write: &write }
    });
}

struct Written<E, F> {
    arena: Arena,
    entries: Vec<E>,
    write: F,
}

impl<O, E: Entry, F: Fn(&mut Arena, &mut Vec<E>, &Scene<O>)> Contender<O> for Written<E, F> {
    fn upload(&mut self, _: &Gpu, encoder: &mut CommandEncoder, scene: &Scene<O>) {
        self.arena.begin_frame();
        (self.write)(&mut self.arena, &mut self.entries, scene);
        self.arena.flush_into(encoder).unwrap();
    }

    fn read(&self, gpu: &Gpu) -> (Vec<u8>, Vec<usize>) {
        let offsets = self.entries.iter().map(|entry| self.arena.offset(entry).unwrap() as usize);
        (gpu.read([self.arena.buffer()]), offsets.collect())
    }
}
