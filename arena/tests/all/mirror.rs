//! Values that are rewritten every frame go into staging memory as they are written. Whatever else
//! happens in such a frame, the GPU must end up with the last value written.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use glam::UVec4;
use uniform_arena::{Arena, Batch, Handle, Route, Uniform, field};

use crate::support::{Driver, Gpu, grow};

/// Large enough to be patched, and padded in its slot of 512 bytes.
#[derive(Clone, Copy, Uniform)]
struct Wide {
    rows: [UVec4; 17],
}

/// Either kind comes to more than the 256 KiB from which a stretch is mirrored.
const VALUES: usize = 1000;
const ELEMENTS: usize = 20_000;

struct Scene<'a> {
    gpu: &'a Gpu,
    arena: Arena,
    values: Vec<(Handle<Wide>, Wide)>,
    batch: Batch<UVec4>,
    elements: Vec<UVec4>,
    last_word: u32,
}

impl<'a> Scene<'a> {
    /// Past the two frames after which the arena expects another rewrite.
    fn rewritten_thrice(gpu: &'a Gpu) -> Self {
        let mut arena = gpu.arena();
        arena.costs_mut().per_record = f64::MAX;
        let zero = Wide { rows: [UVec4::ZERO; 17] };
        let values = (0..VALUES).map(|_| (arena.insert(&zero).unwrap(), zero)).collect();
        let batch = arena.insert_batch(&arena.batch_layout(4096).unwrap(), ELEMENTS).unwrap();
        let mut scene = Self { gpu, arena, values, batch, elements: Vec::new(), last_word: 0 };
        for _ in 0..3 {
            scene.arena.begin_frame();
            scene.rewrite(|_| true);
            scene.arena.flush().unwrap();
            scene.check("a plain rewrite");
        }
        scene
    }

    fn fresh(&mut self) -> UVec4 {
        self.last_word += 1;
        UVec4::splat(self.last_word)
    }

    fn rewrite(&mut self, chosen: impl Fn(usize) -> bool) {
        for index in (0..self.values.len()).filter(|&index| chosen(index)) {
            self.values[index].1 = Wide { rows: [self.fresh(); 17] };
            self.arena.set(self.values[index].0, &self.values[index].1).unwrap();
        }
        self.write_batch(ELEMENTS);
    }

    fn write_batch(&mut self, len: usize) {
        self.elements = (0..len).map(|_| self.fresh()).collect();
        self.arena.write_batch(self.batch, &self.elements).unwrap();
    }

    fn check(&self, case: &str) {
        let bytes = self.gpu.read(self.arena.buffer());
        let holds = |offset: u32, rows: &[UVec4]| {
            let rows: Vec<_> = rows.iter().map(UVec4::to_array).collect();
            bytes[offset as usize..].starts_with(bytemuck::cast_slice(&rows))
        };
        for (index, (handle, value)) in self.values.iter().enumerate() {
            let slot = [&value.rows[..], &[UVec4::ZERO; 15]].concat();
            assert!(holds(self.arena.offset(*handle).unwrap(), &slot), "{case}: value {index}");
        }
        assert!(holds(self.arena.offset(self.batch).unwrap(), &self.elements), "{case}: batch");
    }
}

type Case = (&'static str, fn(&mut Scene<'_>));

const CASES: [Case; 15] = [
    ("nothing", |_| {}),
    ("another rewrite", |scene| scene.rewrite(|_| true)),
    ("a short batch", |scene| scene.write_batch(3)),
    ("an element", |scene| {
        scene.elements[7] = UVec4::MAX;
        scene.arena.set_element(scene.batch, 7, &UVec4::MAX).unwrap();
    }),
    ("a field", |scene| {
        scene.values[501].1.rows[3] = UVec4::MAX;
        scene.arena.set_field(scene.values[501].0, field!(Wide, rows[3]), &UVec4::MAX).unwrap();
    }),
    ("a writer", |scene| {
        scene.values[501].1.rows[3] = UVec4::MAX;
        scene.arena.writer().set(scene.values[501].0, &scene.values[501].1).unwrap();
    }),
    ("chunks", |scene| {
        scene.elements.fill(UVec4::MAX);
        let chunks = scene.arena.batch_chunks(scene.batch, 999).unwrap();
        chunks.into_iter().for_each(|mut chunk| chunk.fill_with(|_| UVec4::MAX));
    }),
    ("other sizes in the same place", |scene| {
        scene.values.drain(200..400).for_each(|(handle, _)| scene.arena.remove(handle).unwrap());
        scene.arena.begin_frame();
        scene.arena.shrink_to_fit().unwrap();
        (0..400).for_each(|_| _ = scene.arena.push(&[UVec4::MAX; 16]).unwrap());
    }),
    ("growth", |scene| grow(&mut scene.arena)),
    ("a flush", |scene| {
        scene.arena.flush().unwrap();
        scene.rewrite(|index| index % 9 > 0);
    }),
    ("a new frame", |scene| scene.arena.begin_frame()),
    ("a frame without a flush", |scene| {
        scene.arena.flush().unwrap();
        scene.rewrite(|_| true);
        scene.arena.begin_frame();
    }),
    ("shrinking", |scene| scene.arena.shrink_to_fit().unwrap()),
    ("a rebuild", |scene| scene.arena.rebuild(&scene.gpu.device, &scene.gpu.queue).unwrap()),
    ("a dropped encoder", |scene| _ = scene.arena.flush_into(&mut scene.gpu.encoder()).unwrap()),
];

fn survives_every_case(gpu: &Gpu) {
    let shares: [fn(usize) -> bool; 3] = [|_| true, |index| index % 10 > 0, |index| index == 501];
    for (name, between) in CASES {
        let mut scene = Scene::rewritten_thrice(gpu);
        for chosen in shares {
            scene.arena.begin_frame();
            scene.rewrite(chosen);
            between(&mut scene);
            scene.arena.flush().unwrap();
            scene.check(name);
            for _ in 0..2 {
                scene.arena.begin_frame();
                scene.rewrite(|_| true);
                scene.arena.flush().unwrap();
                scene.check(name);
            }
        }
    }
}

#[test]
fn the_last_write_arrives_on_noop() {
    survives_every_case(&Gpu::noop());
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn the_last_write_arrives_on_real_drivers() {
    [Driver::Vulkan, Driver::Gl].map(Driver::open).iter().for_each(survives_every_case);
}

#[test]
fn a_rewrite_and_other_changes_are_reported_together() {
    let gpu = Gpu::noop();
    let mut scene = Scene::rewritten_thrice(&gpu);
    scene.arena.begin_frame();
    scene.rewrite(|_| true);
    scene.arena.insert(&UVec4::MAX).unwrap();
    let report = scene.arena.flush().unwrap();
    // Without a mirror, one copy would have served both.
    assert_eq!((report.route, report.commands), (Route::MergedCopies, 2));
    assert_eq!(report.changed_bytes, (VALUES * Wide::SIZE + (ELEMENTS + 1) * 16) as u64);
}

#[test]
fn a_frame_with_few_changes_sends_only_those() {
    let gpu = Gpu::noop();
    let mut scene = Scene::rewritten_thrice(&gpu);
    scene.arena.begin_frame();
    scene.arena.set(scene.values[501].0, &scene.values[0].1).unwrap();
    assert_eq!(scene.arena.flush().unwrap().uploaded_bytes, Wide::SIZE as u64);
}

#[test]
fn a_batch_whose_iterator_panics_keeps_its_other_elements() {
    let gpu = Gpu::noop();
    let mut scene = Scene::rewritten_thrice(&gpu);
    // With the values gone, the batch is the longest stretch.
    scene.values.drain(..).for_each(|(handle, _)| scene.arena.remove(handle).unwrap());
    for _ in 0..3 {
        scene.arena.begin_frame();
        scene.write_batch(ELEMENTS);
        scene.arena.flush().unwrap();
    }

    scene.arena.begin_frame();
    let failing = (0..ELEMENTS).map(|index| [UVec4::MAX; 5][index]);
    catch_unwind(AssertUnwindSafe(|| scene.arena.write_batch(scene.batch, failing))).unwrap_err();
    scene.elements[..5].fill(UVec4::MAX);
    scene.arena.flush().unwrap();
    scene.check("a panic");
}

/// wgpu frees a lost device's buffers at the next poll. With a view of one still alive, wgpu 31
/// waits for ever, and wgpu 30 leaves the view dangling.
fn survives_a_loss_after(before_loss: fn(&mut Scene<'_>)) {
    let (done, finished) = mpsc::channel();
    thread::spawn(move || {
        let (old, new) = (Gpu::noop(), Gpu::noop());
        let mut scene = Scene::rewritten_thrice(&old);
        scene.arena.begin_frame();
        before_loss(&mut scene);
        old.device.destroy();
        _ = old.device.poll(wgpu::PollType::Poll);
        scene.rewrite(|_| true);

        scene.arena.rebuild(&new.device, &new.queue).unwrap();
        scene.gpu = &new;
        scene.arena.flush().unwrap();
        scene.check("a lost device");
        done.send(()).unwrap();
    });
    finished.recv_timeout(Duration::from_secs(10)).expect("the frame hung or panicked");
}

#[test]
fn a_device_may_be_lost_after_any_flush() {
    survives_a_loss_after(|scene| _ = scene.arena.flush().unwrap());
    survives_a_loss_after(|scene| {
        scene.write_batch(3);
        scene.arena.flush().unwrap();
    });
}

#[test]
fn steady_rewrites_hold_steady_memory_which_goes_when_they_stop() {
    let gpu = Gpu::noop();
    let mut scene = Scene::rewritten_thrice(&gpu);
    let staging = scene.arena.stats().staging_bytes;
    for _ in 0..5 {
        scene.arena.begin_frame();
        scene.rewrite(|_| true);
        scene.arena.flush().unwrap();
        gpu.wait();
        assert_eq!(scene.arena.stats().staging_bytes, staging);
    }
    (0..100).for_each(|_| scene.arena.begin_frame());
    assert_eq!(scene.arena.stats().staging_bytes, 0);
}

#[test]
fn a_device_may_be_lost_before_the_flush() {
    survives_a_loss_after(|_| {});
    survives_a_loss_after(|scene| scene.rewrite(|_| true));
}
