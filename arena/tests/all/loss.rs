//! A device that is lost, or short of memory, gives an error and takes no value with it.

use uniform_arena::diagnostics::SlotState;
use uniform_arena::{Access, Error, Route};
use wgpu::Limits;

use crate::support::{Driver, Gpu, grow, logged, value};

/// Loses the device with values flushed, flushed into an encoder, unflushed, and left by a writer.
fn survives_device_loss(open: impl Fn() -> Gpu) {
    let gpu = open();
    let mut arena = gpu.small_arena(4);
    let [flushed, in_flight, unflushed, mailed] = [1; 4].map(|n| arena.insert(&value(n)).unwrap());
    arena.flush().unwrap();
    arena.set(in_flight, &value(2)).unwrap();
    let mut encoder = gpu.encoder();
    arena.flush_into(&mut encoder).unwrap();
    arena.set(unflushed, &value(3)).unwrap();
    arena.writer().set(mailed, &value(4)).unwrap();

    gpu.device.destroy();
    drop(gpu.device.poll(wgpu::PollType::wait_indefinitely()));
    assert!(matches!(arena.flush_into(&mut encoder), Err(Error::Device { .. })));
    assert!(matches!(arena.insert(&value(5)), Err(Error::Device { .. })));

    let new = open();
    arena.rebuild(&new.device, &new.queue).unwrap();
    arena.flush().unwrap();
    let shown = [flushed, in_flight, unflushed, mailed].map(|handle| new.shown(&arena, handle));
    assert_eq!(shown, [1, 2, 3, 4].map(value));
}

#[test]
fn a_lost_device_is_an_error_and_a_new_one_gets_every_value() {
    survives_device_loss(Gpu::noop);
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_lost_device_is_survived_on_real_drivers() {
    Driver::ALL.iter().for_each(|driver| survives_device_loss(|| driver.open()));
}

#[test]
fn a_new_device_may_be_finer_smaller_and_without_storage() {
    let mut arena = Gpu::noop().arena();
    let layout = arena.batch_layout::<glam::UVec4>(4096).unwrap();
    let batch = arena.insert_batch(&layout, 1).unwrap();
    let handle = arena.insert(&value(1)).unwrap();
    let new = Gpu::noop_with(Limits {
        min_uniform_buffer_offset_alignment: 32,
        max_buffer_size: 100_000,
        ..Limits::downlevel_webgl2_defaults()
    });
    arena.rebuild(&new.device, &new.queue).unwrap();
    arena.flush().unwrap();
    assert_eq!(new.shown(&arena, handle), value(1));
    assert!(matches!(arena.windows(batch, Access::Storage).err(), Some(Error::DeviceLimit { .. })));
    assert!(matches!(arena.reserve::<glam::UVec4>(400), Err(Error::Full { ceiling: 99_840, .. })));
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_first_or_a_larger_scatter_on_a_lost_device_loses_no_value() {
    for has_scattered in [false, true] {
        let gpu = Driver::Vulkan.open();
        let mut arena = gpu.arena();
        let handles: Vec<_> = (0..2000).map(|n| arena.insert(&value(n)).unwrap()).collect();
        let mut flush_by = |route, count: usize| {
            let new = value(count as u32);
            handles[..count].iter().for_each(|&handle| arena.set(handle, &new).unwrap());
            arena.force_route(Some(route));
            arena.flush()
        };
        flush_by(Route::OneCopy, 2000).unwrap();
        // Leaves a staging chunk that fits the last scatter, so that it gets further than that.
        flush_by(Route::OneCopy, 200).unwrap();
        if has_scattered {
            flush_by(Route::Scatter, 1).unwrap();
        }
        gpu.wait();
        gpu.device.destroy();
        match flush_by(Route::Scatter, 1999) {
            // wgpu 30 takes work for a lost device without a word.
            Ok(_) => assert!(has_scattered),
            Err(error) => assert!(matches!(error, Error::Device { .. })),
        }

        let new = Driver::Vulkan.open();
        arena.rebuild(&new.device, &new.queue).unwrap();
        arena.flush().unwrap();
        let shown = [0, 1998, 1999].map(|index| new.shown(&arena, handles[index]));
        assert_eq!(shown, [1999, 1999, 2000].map(value));
    }
}

#[test]
fn a_flush_that_fails_forgets_no_change() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let handles: Vec<_> = (0..6000).map(|n| arena.insert(&value(n)).unwrap()).collect();
    arena.flush().unwrap();
    gpu.wait();
    // The old values fit the staging memory that the arena has, and the new ones need more.
    handles[..5000].iter().for_each(|&handle| arena.set(handle, &value(0)).unwrap());
    (0..25_000).for_each(|n| _ = arena.insert(&value(n)).unwrap());
    gpu.device.destroy();
    assert!(matches!(arena.flush_into(&mut gpu.encoder()), Err(Error::Device { .. })));
    let dirty = arena.slot_map().into_iter().filter(|(_, state)| *state == SlotState::Dirty);
    assert_eq!(dirty.map(|(bytes, _)| bytes.len()).sum::<usize>(), 30_000 * 256);
}

/// wgpu loses the device if it has no memory for a queue write, while `create_buffer` only fails.
#[test]
fn growth_creates_its_own_staging_memory() {
    let gpu = Gpu::noop();
    let mut arena = gpu.small_arena(4);
    let handle = arena.insert(&value(1)).unwrap();
    arena.flush().unwrap();
    let calls = logged(|| grow(&mut arena));
    let created = calls.iter().filter(|(_, call)| call.starts_with("Device::create_buffer"));
    assert_eq!(created.count(), 2, "the new buffer, and the memory that fills it");
    assert_eq!(gpu.shown(&arena, handle), value(1));
}
