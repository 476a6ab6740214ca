//! The CPU and the GPU: which of them culls, and at what cost.

use uniform_arena::{Access, Arena, Error, Mesh, Pool};
use wgpu::Limits;

use super::stage::{Path, noop_with};
use super::world::{Dot, Sight, World};
use crate::support::Gpu;

/// Copies of one dot, for tests that count.
fn crowd(world: &World, count: usize) -> Pool<Dot> {
    std::iter::repeat_n(*world.dots.values().next().unwrap(), count).collect()
}

fn is_on_gpu(arena: &mut Arena, count: usize) -> bool {
    let (world, view) = (World::new(1, 1), Sight::of_everything().view());
    arena.push_visible(&crowd(&world, count), &world.meshes, view).unwrap().on_gpu()
}

#[test]
fn the_gpu_culls_where_it_can_and_the_pool_is_large() {
    let gpu = noop_with(Limits::default());
    assert!(is_on_gpu(&mut gpu.arena(), 10_000));
    assert!(!is_on_gpu(&mut gpu.arena(), 500));
    assert!(is_on_gpu(&mut gpu.build(Path::Gpu.builder()), 500));
    assert!(!is_on_gpu(&mut gpu.build(Path::Storage.builder()), 10_000));
    assert!(!is_on_gpu(&mut gpu.build(Path::Windows.builder()), 10_000));
    assert!(!is_on_gpu(&mut Gpu::noop().arena(), 10_000));
}

#[test]
fn forcing_the_gpu_where_it_cannot_cull_says_what_is_lacking() {
    let refusal = |gpu: Gpu, access: Access| {
        let error =
            Path::Gpu.builder().list_access(access).build(&gpu.device, &gpu.queue).unwrap_err();
        assert!(matches!(error, Error::BadOption { option: "cull_on_gpu", .. }));
        error.to_string()
    };
    assert!(refusal(Gpu::noop(), Access::Storage).contains("INDIRECT_FIRST_INSTANCE"));
    assert!(refusal(noop_with(Limits::default()), Access::Uniform).contains("lists in storage"));

    let (mut arena, plain) = (noop_with(Limits::default()).build(Path::Gpu.builder()), Gpu::noop());
    assert!(matches!(arena.rebuild(&plain.device, &plain.queue), Err(Error::BadOption { .. })));
    assert!(is_on_gpu(&mut arena, 1));
}

#[test]
fn a_scene_too_large_for_the_gpu_is_left_to_the_cpu_unless_that_is_ruled_out() {
    // The values fit, at 16 bytes each, and their bounds do not.
    let small_bindings = Limits { max_storage_buffer_binding_size: 200_000, ..Limits::default() };
    let few_workgroups = Limits { max_compute_workgroups_per_dimension: 50, ..Limits::default() };
    let (world, view) = (World::new(1, 1), Sight::of_everything().view());
    for (limits, name) in [
        (small_bindings, "max_storage_buffer_binding_size"),
        (few_workgroups, "max_compute_workgroups_per_dimension"),
    ] {
        let gpu = noop_with(limits);
        assert!(!is_on_gpu(&mut gpu.arena(), 10_000));

        let (mut arena, mut dots) = (gpu.build(Path::Gpu.builder()), crowd(&world, 10_000));
        let error = arena.push_visible(&dots, &world.meshes, view).unwrap_err();
        assert!(matches!(error, Error::DeviceLimit { limit, .. } if limit == name), "{error}");
        dots.retain(|id, _| id.index() < 4000);
        assert!(arena.push_visible(&dots, &world.meshes, view).unwrap().on_gpu());
    }
}

#[test]
fn a_steady_frame_sends_the_gpu_one_job_for_all_of_a_pools_views() {
    let (gpu, world) = (noop_with(Limits::default()), World::new(1, 1));
    let (mut arena, pools) = (gpu.arena(), [(); 2].map(|()| crowd(&world, 20_000)));
    let mut frame = || {
        arena.begin_frame();
        for dots in pools.iter().cycle().take(14) {
            arena.push_visible(dots, &world.meshes, Sight::of_everything().view()).unwrap();
        }
        arena.flush().unwrap()
    };
    let (first, steady) = (frame(), frame());
    assert_eq!(first.changed_bytes, 2 * 20_000 * 16);
    // A copy and three dispatches for each pool.
    assert_eq!((steady.changed_bytes, steady.commands), (0, 8));
    assert!(steady.uploaded_bytes < 10_000, "{steady:?}");
}

#[test]
fn what_the_gpu_culled_by_goes_with_its_pool() {
    let (gpu, world) = (noop_with(Limits::default()), World::new(1, 1));
    let (mut arena, dots) = (gpu.arena(), crowd(&world, 20_000));
    arena.push_visible(&dots, &world.meshes, Sight::of_everything().view()).unwrap();
    arena.flush().unwrap();
    assert!(arena.stats().list_bytes > 20_000 * (16 + 32 + 4));
    drop(dots);
    (0..62).for_each(|_| arena.begin_frame());
    assert_eq!(arena.stats().list_bytes, 0);
}

#[test]
fn views_that_would_fill_the_frames_lists_are_left_to_the_cpu() {
    let gpu = noop_with(Limits { max_buffer_size: 1 << 20, ..Limits::default() });
    let (mut arena, world) = (gpu.arena(), World::new(1, 1));
    let (dots, blind) = (crowd(&world, 10_000), Sight::of_everything().view().layers(0));
    for _ in 0..3 {
        arena.begin_frame();
        let views = (0..72).map(|_| arena.push_visible(&dots, &world.meshes, blind).unwrap());
        // Half of a MiB, at 40 kB each.
        assert_eq!(views.filter(|view| view.on_gpu()).count(), 13);
    }
}

#[test]
fn setting_equal_values_sends_no_bounds() {
    let (gpu, world) = (noop_with(Limits::default()), World::new(1, 1));
    let (mut arena, mut dots) = (gpu.arena(), crowd(&world, 20_000));
    let [_, steady] = [(); 2].map(|()| {
        arena.begin_frame();
        Vec::from_iter(dots.ids()).into_iter().for_each(|id| _ = dots.set_if_changed(id, dots[id]));
        arena.push_visible(&dots, &world.meshes, Sight::of_everything().view()).unwrap();
        arena.flush().unwrap()
    });
    assert!(steady.uploaded_bytes < 5000, "{steady:?}");
}

#[test]
fn room_for_last_frames_views_is_taken_only_within_the_gpus_half() {
    let gpu = noop_with(Limits { max_buffer_size: 1 << 20, ..Limits::default() });
    let (mut arena, world) = (gpu.arena(), World::new(1, 1));
    let (pools, view) = ([(); 2].map(|()| crowd(&world, 10_000)), Sight::of_everything().view());
    for views in [[0, 13], [12, 1]] {
        arena.begin_frame();
        for (dots, count) in pools.iter().zip(views) {
            (0..count).for_each(|_| _ = arena.push_visible(dots, &world.meshes, view).unwrap());
        }
        (0..12).for_each(|_| _ = arena.push_list(&pools[0], pools[0].ids()).unwrap());
    }
}

#[test]
fn meshes_that_come_and_go_leave_no_draws_behind() {
    let (gpu, mut world) = (noop_with(Limits::default()), World::new(1, 1));
    let (mut arena, mut dots) = (gpu.arena(), crowd(&world, 20_000));
    let chunk = dots.ids().next().unwrap();
    let mut streamed = None;
    let uploads = Vec::from_iter((0..1000).map(|_| {
        arena.begin_frame();
        dots[chunk].mesh = world.meshes.insert(Mesh::vertices(0..3));
        streamed.replace(dots[chunk].mesh).map(|old| world.meshes.remove(old));
        arena.push_visible(&dots, &world.meshes, Sight::of_everything().view()).unwrap();
        arena.flush().unwrap().uploaded_bytes
    }));
    // A draw takes 32 bytes, so one for each mesh that there has been would take twice as much.
    assert!(uploads[900..].iter().all(|&bytes| bytes < 16_000), "{:?}", &uploads[900..]);
}
