//! Awkward uses of the arena, each at two sizes. The second is ten times the first, and should
//! cost ten times as much where it makes ten times the calls, and no more where it does not.

use glam::{Mat4, Vec4};
use uniform_arena::{Arena, Error, Pool};

use crate::gpu::{self, Gpu};
use crate::suite::{Suite, Timing, Trial};

/// Sets up and checks for itself, and times only its own part.
type Case = fn(&Gpu, usize) -> Timing;

pub fn run(suite: &mut Suite) {
    if !suite.full {
        return;
    }
    let cases: [(&str, usize, Case); 8] = [
        ("misaligned-batches", 3000, misaligned_batches),
        ("reserve-each", 10_000, reserve_each),
        ("flushes-in-one-encoder", 2000, flushes_in_one_encoder),
        ("wgpu-buffer-each", 2000, wgpu_buffer_each),
        ("refusals", 100_000, refusals),
        ("one-element", 1_000_000, one_element),
        ("change-and-list-each", 2000, change_and_list_each),
        ("first-bind-listed", 2000, first_bind_listed),
    ];
    for (name, small, case) in cases {
        for size in [small, 10 * small] {
            let work = format!("scaling/{name}/{size}");
            suite.measure(&work, "arena", |gpu| AtSize { gpu: gpu.clone(), size, case });
        }
    }
}

struct AtSize {
    gpu: Gpu,
    size: usize,
    case: Case,
}

impl Trial for AtSize {
    fn round(&mut self) -> Timing {
        (self.case)(&self.gpu, self.size)
    }

    fn check(&mut self) {
        self.round();
    }
}

/// Each batch leaves a hole that is large enough for the next, but not aligned for it.
fn misaligned_batches(_: &Gpu, count: usize) -> Timing {
    let required_limits = wgpu::Limits {
        min_uniform_buffer_offset_alignment: 64,
        min_storage_buffer_offset_alignment: 256,
        ..wgpu::Limits::default()
    };
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) =
        pollster::block_on(gpu::find_adapter().request_device(&descriptor)).unwrap();
    let mut arena = Arena::new(&device, &queue);
    let layout = arena.batch_layout::<Mat4>(64).unwrap();
    let timing = Timing::of(|| (0..count).for_each(|_| _ = arena.insert_batch(&layout, 1)));
    assert_eq!(arena.len(), count);
    timing
}

/// An arena of `slots` slots that cannot grow, with every other one free.
fn perforated(gpu: &Gpu, slots: usize) -> Arena {
    let bytes = slots as u64 * u64::from(gpu.device.limits().min_uniform_buffer_offset_alignment);
    let builder = Arena::builder().capacity(bytes).ceiling(bytes);
    let mut arena = builder.build(&gpu.device, &gpu.queue).unwrap();
    let handles: Vec<_> = (0..slots).map(|_| arena.insert(&Vec4::ONE).unwrap()).collect();
    handles.into_iter().step_by(2).for_each(|handle| arena.remove(handle).unwrap());
    arena.begin_frame();
    arena
}

fn reserve_each(gpu: &Gpu, slots: usize) -> Timing {
    let mut arena = perforated(gpu, slots);
    Timing::of(|| {
        for _ in 0..slots / 2 {
            arena.reserve::<Vec4>(1).unwrap();
            arena.insert(&Vec4::ONE).unwrap();
        }
    })
}

/// A hundred inserts that need two slots in a row, after the first has looked for them.
fn refusals(gpu: &Gpu, slots: usize) -> Timing {
    let mut arena = perforated(gpu, slots);
    let mut refuse = |_| assert!(matches!(arena.insert(&[Mat4::ZERO; 8]), Err(Error::Full { .. })));
    refuse(0);
    Timing::of(|| (0..100).for_each(refuse))
}

fn flushes_in_one_encoder(gpu: &Gpu, count: usize) -> Timing {
    let mut arena = Arena::new(&gpu.device, &gpu.queue);
    let handle = arena.insert(&Vec4::ONE).unwrap();
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    Timing::of(|| {
        for _ in 0..count {
            arena.set(handle, &Vec4::ZERO).unwrap();
            assert_eq!(arena.flush_into(&mut encoder).unwrap().changed_bytes, 16);
        }
    })
}

/// wgpu's share of the case above: a mapped buffer and a copy for each flush.
fn wgpu_buffer_each(gpu: &Gpu, count: usize) -> Timing {
    let create = |usage: wgpu::BufferUsages| {
        let mapped_at_creation = usage.contains(wgpu::BufferUsages::MAP_WRITE);
        let descriptor =
            wgpu::BufferDescriptor { label: None, size: 4096, usage, mapped_at_creation };
        gpu.device.create_buffer(&descriptor)
    };
    let target = create(wgpu::BufferUsages::COPY_DST);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let mut staged = Vec::with_capacity(count);
    Timing::of(|| {
        for _ in 0..count {
            let buffer = create(wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC);
            buffer.unmap();
            encoder.copy_buffer_to_buffer(&buffer, 0, &target, 0, 16);
            staged.push(buffer);
        }
    })
}

/// A hundred flushes of the last element of a batch.
fn one_element(gpu: &Gpu, len: usize) -> Timing {
    let mut arena = Arena::new(&gpu.device, &gpu.queue);
    let batch = arena.insert_batch(&arena.batch_layout::<Vec4>(4096).unwrap(), len).unwrap();
    arena.resize_batch(batch, len).unwrap();
    arena.flush().unwrap();
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    Timing::of(|| {
        for _ in 0..100 {
            arena.set_element(batch, len - 1, &Vec4::ONE).unwrap();
            assert_eq!(arena.flush_into(&mut encoder).unwrap().changed_bytes, 16);
        }
    })
}

/// A scene graph that lists each node as it comes to it.
fn change_and_list_each(gpu: &Gpu, nodes: usize) -> Timing {
    let mut arena = Arena::new(&gpu.device, &gpu.queue);
    let mut pool = Pool::new();
    let ids = Vec::from_iter((0..nodes).map(|_| pool.insert(Vec4::ZERO)));
    arena.push_list(&pool, &ids).unwrap();
    arena.flush().unwrap();
    arena.begin_frame();
    Timing::of(|| {
        for &id in &ids {
            pool[id] = Vec4::ONE;
            arena.push_list(&pool, [id]).unwrap();
        }
    })
}

/// The frame that makes a bind group for each node.
fn first_bind_listed(gpu: &Gpu, nodes: usize) -> Timing {
    let (mut arena, pool) = (gpu.arena(), Pool::from_iter(vec![Vec4::ONE; nodes]));
    let list = arena.push_list(&pool, pool.ids()).unwrap();
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    let timing =
        Timing::of(|| (0..nodes).for_each(|at| arena.bind_listed(&mut pass, 0, list, at).unwrap()));
    arena.flush().unwrap();
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    timing
}
