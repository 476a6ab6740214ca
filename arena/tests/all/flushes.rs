//! What is promised of the two flushes, and of the order of calls around them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::UVec4;
use uniform_arena::{Access, Arena, Error, FlushReport, Group, Route};

use crate::support::{Driver, Gpu, logged, value};

#[test]
fn flush_into_submits_nothing() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let handle = arena.insert(&value(1)).unwrap();
    let mut encoder = gpu.encoder();
    arena.flush_into(&mut encoder).unwrap();
    assert_eq!(gpu.shown(&arena, handle), UVec4::ZERO);
    gpu.submit(encoder);
    assert_eq!(gpu.shown(&arena, handle), value(1));
}

#[test]
fn flush_into_lets_one_handle_hold_two_values_in_one_submit() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let handle = arena.insert(&value(0)).unwrap();
    let mut encoders = [gpu.encoder(), gpu.encoder()];
    let draws = [(0, 1), (0, 2), (1, 3)].map(|(encoder, n)| {
        arena.set(handle, &value(n)).unwrap();
        arena.flush_into(&mut encoders[encoder]).unwrap();
        gpu.draw(&mut encoders[encoder], &arena, handle)
    });
    gpu.queue.submit(encoders.map(wgpu::CommandEncoder::finish));
    assert_eq!(draws.map(|drawn| drawn.value()), [1, 2, 3].map(value));
}

#[test]
fn flush_serves_what_was_recorded_before_it_and_may_be_repeated() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let mut encoder = gpu.encoder();
    let draws = [1, 2].map(|n| {
        let handle = arena.push(&value(n)).unwrap();
        let drawn = gpu.draw(&mut encoder, &arena, handle);
        arena.flush().unwrap();
        drawn
    });
    gpu.submit(encoder);
    assert_eq!(draws.map(|drawn| drawn.value()), [1, 2].map(value));
}

#[test]
fn a_clean_flush_makes_no_call_to_wgpu() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    arena.insert(&value(1)).unwrap();
    assert!(!logged(|| assert!(arena.flush().is_ok())).is_empty());
    // The changes of a value that is gone are no changes.
    arena.push(&value(2)).unwrap();
    arena.begin_frame();

    let mut encoder = gpu.encoder();
    let calls = logged(|| {
        assert_eq!(arena.flush(), Ok(FlushReport::default()));
        assert_eq!(arena.flush_into(&mut encoder), Ok(FlushReport::default()));
    });
    assert_eq!(calls, []);
}

#[test]
fn flush_into_after_an_unflushed_bind_is_refused_and_flush_cures_it() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let handle = arena.insert(&value(1)).unwrap();
    let mut encoder = gpu.encoder();
    let drawn = gpu.draw(&mut encoder, &arena, handle);
    assert!(matches!(arena.flush_into(&mut encoder), Err(Error::FlushIntoAfterBind { .. })));
    arena.flush().unwrap();
    gpu.submit(encoder);
    assert_eq!(drawn.value(), value(1));
}

#[test]
fn a_bind_through_the_callers_own_group_also_stops_flush_into() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let handle = arena.insert(&value(1)).unwrap();
    let mut encoder = gpu.encoder();
    let mut pass = encoder.begin_compute_pass(&Default::default());
    arena.set_bind_group(&mut pass, 0, &gpu.own_group(&arena), [(0, &handle)]).unwrap();
    drop(pass);
    assert!(matches!(arena.flush_into(&mut encoder), Err(Error::FlushIntoAfterBind { .. })));
}

#[test]
fn a_bind_of_a_value_with_an_unflushed_part_also_stops_flush_into() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let large = arena.insert(&[value(1); 64]).unwrap();
    arena.flush().unwrap();
    arena.set_prefix(large, &[value(2)]).unwrap();
    let mut encoder = gpu.encoder();
    arena.bind(&mut encoder.begin_compute_pass(&Default::default()), 0, large).unwrap();
    assert!(matches!(arena.flush_into(&mut encoder), Err(Error::FlushIntoAfterBind { .. })));
}

#[test]
fn a_window_that_was_taken_before_its_batch_was_filled_also_stops_flush_into() {
    let gpu = Gpu::noop();
    for (access, first_len) in [(Access::Storage, 0), (Access::Uniform, 1)] {
        let mut arena = gpu.arena();
        let layout = arena.batch_layout::<UVec4>(4096).unwrap();
        let batch = arena.insert_batch(&layout, 10).unwrap();
        arena.resize_batch(batch, first_len).unwrap();
        arena.flush().unwrap();
        let entry = layout.shape(access).fixed_layout_entry(0, wgpu::ShaderStages::COMPUTE);
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries: &[entry] };
        let window = arena.windows(batch, access).unwrap().next().unwrap();
        let group = Group::new(&gpu.device.create_bind_group_layout(&descriptor)).value(0, window);

        arena.resize_batch(batch, 5).unwrap();
        let mut encoder = gpu.encoder();
        arena.bind_group(&mut encoder.begin_compute_pass(&Default::default()), 0, &group).unwrap();
        assert!(matches!(arena.flush_into(&mut encoder), Err(Error::FlushIntoAfterBind { .. })));
    }
}

#[test]
fn flush_into_minds_only_the_values_that_were_bound() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let [bound, other] = [1, 2].map(|n| arena.insert(&value(n)).unwrap());
    let mut encoder = gpu.encoder();
    arena.flush_into(&mut encoder).unwrap();
    arena.set(other, &value(3)).unwrap();
    gpu.draw(&mut encoder, &arena, bound);
    assert_eq!(arena.flush_into(&mut encoder).unwrap().changed_bytes, 16);
}

#[test]
fn a_bundle_may_be_recorded_before_the_flush() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let handle = arena.insert(&value(1)).unwrap();
    let mut bundle =
        gpu.device.create_render_bundle_encoder(&wgpu::RenderBundleEncoderDescriptor {
            color_formats: &[Some(wgpu::TextureFormat::Rgba8Unorm)],
            sample_count: 1,
            ..Default::default()
        });
    arena.bind(&mut bundle, 0, handle).unwrap();
    assert_eq!(arena.flush_into(&mut gpu.encoder()).unwrap().changed_bytes, 16);
}

#[test]
fn flush_after_flush_into_is_refused_until_the_encoder_is_dropped_or_submitted() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let handle = arena.insert(&value(0)).unwrap();
    for (n, submitted) in [(1, false), (2, true)] {
        arena.begin_frame();
        arena.set(handle, &value(0)).unwrap();
        let mut encoder = gpu.encoder();
        arena.flush_into(&mut encoder).unwrap();
        arena.set(handle, &value(n)).unwrap();
        assert!(matches!(arena.flush(), Err(Error::FlushAfterFlushInto { .. })));
        if submitted {
            gpu.submit(encoder);
        } else {
            drop(encoder);
        }
        arena.flush().unwrap();
        assert_eq!(gpu.shown(&arena, handle), value(n));
    }
}

#[test]
fn flush_may_follow_a_flush_into_that_has_finished() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let scene = arena.insert(&value(1)).unwrap();
    let mut encoder = gpu.encoder();
    arena.flush_into(&mut encoder).unwrap();
    gpu.submit(encoder);
    gpu.wait();
    let picked = arena.push(&value(2)).unwrap();
    arena.flush().unwrap();
    assert_eq!([scene, picked].map(|handle| gpu.shown(&arena, handle)), [1, 2].map(value));
}

#[test]
fn a_part_of_a_value_that_is_also_set_whole_is_counted_once() {
    let mut arena = Gpu::noop().arena();
    let large = arena.insert(&[value(1); 64]).unwrap();
    arena.flush().unwrap();
    arena.set_prefix(large, &[value(2)]).unwrap();
    arena.set(large, &[value(3); 64]).unwrap();
    arena.set_prefix(large, &[value(4); 2]).unwrap();
    assert_eq!(arena.flush().unwrap().changed_bytes, 64 * 16);
}

fn a_dropped_encoder_loses_nothing_on(gpu: &Gpu) {
    for finished in [false, true] {
        let mut arena = gpu.arena();
        let handle = arena.insert(&value(1)).unwrap();
        let mut encoder = gpu.encoder();
        arena.flush_into(&mut encoder).unwrap();
        if finished {
            drop(encoder.finish())
        } else {
            drop(encoder)
        }

        arena.begin_frame();
        let mut encoder = gpu.encoder();
        arena.flush_into(&mut encoder).unwrap();
        gpu.submit(encoder);
        assert_eq!(gpu.shown(&arena, handle), value(1));
        assert_eq!(arena.flush().unwrap().route, Route::Clean);
    }
}

#[test]
fn a_dropped_encoder_loses_nothing() {
    a_dropped_encoder_loses_nothing_on(&Gpu::noop());
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_dropped_encoder_loses_nothing_on_real_drivers() {
    Driver::ALL.iter().for_each(|driver| a_dropped_encoder_loses_nothing_on(&driver.open()));
}

#[test]
fn resend_all_recovers_from_a_submit_that_wgpu_rejected() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let handle = arena.insert(&value(1)).unwrap();
    let mut encoder = gpu.encoder();
    arena.flush_into(&mut encoder).unwrap();
    let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
    gpu.submit_to_be_rejected(encoder);
    assert!(pollster::block_on(scope.pop()).is_some());
    assert_eq!(gpu.shown(&arena, handle), UVec4::ZERO);

    arena.resend_all();
    arena.flush().unwrap();
    assert_eq!(gpu.shown(&arena, handle), value(1));
}

/// Whether a flush of what `change` does makes a submit.
fn flush_submits(arena: &mut Arena, change: impl FnOnce(&mut Arena)) -> bool {
    arena.begin_frame();
    change(arena);
    let calls = logged(|| _ = arena.flush().unwrap());
    calls.iter().any(|(_, call)| call.contains("Queue::submit"))
}

#[test]
fn a_small_flush_makes_no_submit_while_the_caller_makes_them() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let handle = arena.insert(&value(0)).unwrap();
    let mut frame = |number: u32, is_drawn: bool| {
        let submits = flush_submits(&mut arena, |it| it.set(handle, &value(number)).unwrap());
        if is_drawn {
            let mut encoder = gpu.encoder();
            let drawn = gpu.draw(&mut encoder, &arena, handle);
            gpu.submit(encoder);
            assert_eq!(drawn.value(), value(number));
        }
        submits
    };
    let submits = [frame(1, true), frame(2, true), frame(3, false), frame(4, true)];
    assert_eq!(submits, [true, false, false, true]);
    assert!(flush_submits(&mut arena, |it| _ = it.insert(&[value(1); 2000]).unwrap()));
}

#[test]
fn small_flushes_neither_get_lost_nor_pile_up_while_wgpu_rejects_every_submit() {
    let gpu = Gpu::noop();
    let mut arena = gpu.arena();
    let handle = arena.insert(&value(0)).unwrap();
    let mut submits = 0;
    for number in 1..=1100 {
        submits +=
            u32::from(flush_submits(&mut arena, |it| it.set(handle, &value(number)).unwrap()));
        let mut encoder = gpu.encoder();
        arena.bind(&mut encoder.begin_compute_pass(&Default::default()), 0, handle).unwrap();
        let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        gpu.submit_to_be_rejected(encoder);
        assert!(pollster::block_on(scope.pop()).is_some());
    }
    assert_eq!((submits, gpu.shown(&arena, handle)), (3, value(1100)));
}

#[test]
fn a_flush_sends_what_changed_and_not_what_lies_far_between() {
    let mut arena = Gpu::noop().arena();
    let handles: Vec<_> = (0..4000).map(|n| arena.insert(&value(n)).unwrap()).collect();
    arena.flush().unwrap();
    for n in [0, 2000, 3999] {
        arena.set(handles[n], &value(0)).unwrap();
    }
    let report = arena.flush().unwrap();
    assert_eq!((report.route, report.commands), (Route::MergedCopies, 3));
    assert_eq!((report.changed_bytes, report.uploaded_bytes), (48, 48));
}

#[test]
fn the_arena_never_waits_and_leaves_the_device_lost_callback_alone() {
    let gpu = Gpu::noop();
    let lost = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&lost);
    gpu.device.set_device_lost_callback(move |_, _| flag.store(true, Ordering::Relaxed));
    let calls = logged(|| {
        let mut arena = Arena::new(&gpu.device, &gpu.queue);
        for n in 0..300 {
            arena.begin_frame();
            arena.insert(&value(n)).unwrap();
            arena.flush().unwrap();
        }
        arena.shrink_to_fit().unwrap();
    });
    let polls = |calls: &[(_, String)]| calls.iter().any(|(_, call)| call.contains("Device::poll"));
    assert!(!polls(&calls));

    gpu.device.destroy();
    assert!(polls(&logged(|| drop(gpu.device.poll(wgpu::PollType::wait_indefinitely())))));
    assert!(lost.load(Ordering::Relaxed));
}

/// wgpu's GL backend orders only the next use of a buffer after a shader's writes.
#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a GL driver"]
fn gl_gets_copies_even_where_a_scatter_is_forced() {
    let gpu = Driver::Gl.open();
    assert!(gpu.device.limits().max_compute_workgroups_per_dimension > 0);
    let mut arena = gpu.arena();
    arena.force_route(Some(Route::Scatter));
    let handle = arena.insert(&value(1)).unwrap();
    assert_eq!(arena.flush().unwrap().route, Route::OneCopy);
    assert_eq!(gpu.shown(&arena, handle), value(1));
}
