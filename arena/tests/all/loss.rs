//! A device that is lost, or short of memory, gives an error and takes no value with it.

use glam::UVec4;
use uniform_arena::diagnostics::SlotState;
use uniform_arena::{Access, DeviceFault, Error, GroupLayout, Pool, Route};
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
    let layout = arena.batch_layout::<UVec4>(4096).unwrap();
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
    assert!(matches!(arena.reserve::<UVec4>(400), Err(Error::Full { ceiling: 99_840, .. })));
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

#[test]
fn a_pending_value_outlives_its_first_group_in_one_that_is_made_after_a_rebuild() {
    let (gpu, new) = (Gpu::noop(), Gpu::noop());
    let layout_on =
        |gpu: &Gpu| GroupLayout::builder("").value::<UVec4>(0, "a").build(&gpu.device).unwrap();
    let mut arena = gpu.arena();
    let mut old = [1, 2].map(|number| layout_on(&gpu).group().pending(0, &value(number)));
    old.iter_mut().for_each(|group| arena.insert_pending(group).unwrap());
    gpu.device.destroy();
    arena.rebuild(&new.device, &new.queue).unwrap();

    let handles = old.each_ref().map(|group| group.handle::<UVec4>(0).unwrap());
    let by_handle = layout_on(&new).group().value(0, handles[0]);
    let by_owner = layout_on(&new).group().value(0, arena.own(handles[1]).unwrap());
    drop(old);
    arena.begin_frame();
    assert_eq!(handles.map(|handle| arena.get(handle)), [Ok(value(1)), Ok(value(2))]);
    drop((by_handle, by_owner));
    arena.begin_frame();
    assert!(arena.is_empty());
}

#[test]
fn owners_that_were_made_apart_share_their_value() {
    let mut arena = Gpu::noop().arena();
    let first = arena.insert_owned(&value(1)).unwrap();
    let handle = first.handle();
    let [second, third] = [(); 2].map(|()| arena.own(handle).unwrap());
    for (owner, is_left) in [(first, true), (third, true), (second, false)] {
        drop(owner);
        arena.begin_frame();
        assert_eq!(arena.contains(handle), is_left);
    }
}

#[test]
fn a_first_bind_in_a_pass_that_outlives_its_device_is_an_error_and_spoils_no_pass() {
    let gpu = Gpu::noop();
    let (mut arena, pool) = (gpu.arena(), Pool::from_iter([value(1)]));
    let layout = GroupLayout::builder("").value::<UVec4>(0, "a").build(&gpu.device).unwrap();
    let group = layout.group().value(0, arena.insert(&value(1)).unwrap());
    let batch = arena.insert_batch(&arena.batch_layout::<UVec4>(4096).unwrap(), 1).unwrap();
    let window = arena.windows(batch, Access::Storage).unwrap().next().unwrap();
    arena.push_pool(&pool).unwrap();
    let list = arena.push_list(&pool, pool.ids()).unwrap();
    arena.flush().unwrap();

    let mut encoder = gpu.encoder();
    let mut pass = encoder.begin_compute_pass(&Default::default());
    gpu.device.destroy();
    let outcomes = [
        arena.bind_group(&mut pass, 0, &group),
        arena.bind_pool(&mut pass, 0, &pool),
        arena.bind(&mut pass, 0, window),
        arena.bind_listed(&mut pass, 0, list, 0),
    ];
    for outcome in outcomes {
        assert!(
            matches!(outcome, Err(Error::Device { fault: DeviceFault::Lost, .. })),
            "{outcome:?}"
        );
    }
    drop(pass);
    gpu.submit(encoder);
}

#[test]
fn a_list_that_was_pushed_before_a_loss_is_flushed_without_a_panic() {
    let gpu = Gpu::noop();
    let (mut arena, pool) = (gpu.arena(), Pool::from_iter([value(1)]));
    arena.push_list(&pool, pool.ids()).unwrap();
    let mut encoder = gpu.encoder();
    gpu.device.destroy();
    drop(gpu.device.poll(wgpu::PollType::wait_indefinitely()));
    for outcome in [arena.flush_into(&mut encoder), arena.flush()] {
        let error = outcome.unwrap_err();
        assert!(matches!(error, Error::Device { fault: DeviceFault::Lost, .. }), "{error}");
        assert!(std::error::Error::source(&error).is_some_and(|it| it.is::<wgpu::MapRangeError>()));
    }
}

#[test]
fn an_error_keeps_its_traits() {
    fn has<T: Clone + Eq + Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    has::<Error>();
}
