//! What the arena asks of the heap. A binary of its own, since it replaces the allocator.

use allocation_counter::measure;
use glam::{Mat4, Vec3};
use uniform_arena::{
    Access, Arena, Drawable, GroupLayout, Handle, Id, Mesh, Pool, Route, Sphere, Uniform, View,
};

/// 128 bytes.
type Object = [Mat4; 2];
const OBJECT: Object = [Mat4::IDENTITY; 2];

/// How often the heap is asked in a frame that changes, replaces, pushes and batches `count`
/// values, once such frames have settled.
fn allocations_in_a_steady_frame(count: usize) -> u64 {
    let (device, queue) = wgpu::Device::noop(&Default::default());
    let mut arena = Arena::new(&device, &queue);
    // wgpu allocates for each command, which would hide what is ours.
    arena.force_route(Some(Route::OneCopy));
    let layout = arena.batch_layout::<Object>(16 << 10).unwrap();
    let batch = arena.insert_batch(&layout, count).unwrap();
    let mut handles: Vec<Handle<Object>> =
        (0..count).map(|_| arena.insert(&OBJECT).unwrap()).collect();

    let mut frame = || {
        arena.begin_frame();
        arena.write_batch(batch, std::iter::repeat_n(&OBJECT, count)).unwrap();
        for (index, handle) in handles.iter_mut().enumerate() {
            let heir = arena.insert(&OBJECT).unwrap();
            arena.remove(std::mem::replace(handle, heir)).unwrap();
            arena.set(heir, &OBJECT).unwrap();
            arena.set_if_changed(heir, &[Mat4::ZERO; 2]).unwrap();
            arena.set_element(batch, index, &OBJECT).unwrap();
            arena.push(&OBJECT).unwrap();
            arena.push_prefix::<_, 8>(&[OBJECT; 3][..1 + index % 3]).unwrap();
            let pushed = arena.push_batch(&layout, 2).unwrap();
            arena.write_batch(pushed, [OBJECT; 2]).unwrap();
        }
        let mut writer = arena.writer();
        handles.iter().for_each(|&handle| writer.set(handle, &OBJECT).unwrap());
        drop(writer);
        arena.flush().unwrap();
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    };
    (0..5).for_each(|_| frame());
    measure(frame).count_total
}

#[test]
fn a_steady_frame_allocates_nothing_per_value() {
    // What is left is wgpu's encoder and submit.
    let [few, many] = [100, 3000].map(allocations_in_a_steady_frame);
    println!("{few} allocations for 100 values, {many} for 3,000");
    assert!(many <= few);
}

#[test]
fn pushing_allocates_nothing_once_frames_have_settled() {
    let (device, queue) = wgpu::Device::noop(&Default::default());
    let mut arena = Arena::new(&device, &queue);
    let layout = arena.batch_layout::<Object>(16 << 10).unwrap();
    let mut allocations_in_a_frame = |_| {
        let pushes = measure(|| {
            arena.begin_frame();
            for len in 1..50 {
                arena.push(&OBJECT).unwrap();
                arena.push(&[OBJECT; 8]).unwrap();
                arena.push_prefix::<_, 64>(&[OBJECT; 64][..len]).unwrap();
                let batch = arena.push_batch(&layout, len).unwrap();
                arena.write_batch(batch, std::iter::repeat_n(&OBJECT, len)).unwrap();
            }
            arena.push_chunks::<Object>(1000, 100).unwrap();
        });
        arena.flush().unwrap();
        pushes.count_total
    };
    // The one is the `Vec` that `push_chunks` returns.
    assert_eq!((0..8).map(&mut allocations_in_a_frame).skip(4).collect::<Vec<_>>(), [1; 4]);
}

#[test]
fn pools_and_lists_allocate_nothing_once_frames_have_settled() {
    let (device, queue) = wgpu::Device::noop(&Default::default());
    for access in [Access::Storage, Access::Uniform] {
        let mut arena = Arena::builder().list_access(access).build(&device, &queue).unwrap();
        let mut pool: Pool<Object> = std::iter::repeat_n(OBJECT, 5000).collect();
        let mut ids: Vec<_> = pool.ids().collect();
        let mut allocations_in_a_frame = |_| {
            let ours = measure(|| {
                arena.begin_frame();
                for id in ids.iter_mut().step_by(10) {
                    pool.remove(*id);
                    *id = pool.insert(OBJECT);
                }
                for step in 1..4 {
                    arena.push_list(&pool, ids.iter().step_by(step)).unwrap();
                }
                arena.push_values::<Object>(pool.values().filter(|_| true)).unwrap();
            });
            arena.flush().unwrap();
            device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            ours.count_total
        };
        assert_eq!((0..12).map(&mut allocations_in_a_frame).skip(8).collect::<Vec<_>>(), [0; 4]);
    }
}

#[test]
fn a_pool_keeps_at_most_8_bytes_a_slot_beside_its_values_and_their_vacancy() {
    let count = 34_000;
    let mut pool = Pool::new();
    let held = measure(|| {
        pool.reserve(count);
        pool.extend(std::iter::repeat_n(OBJECT, count));
    });
    let per_slot = held.bytes_current as f64 / count as f64 - size_of::<Option<Object>>() as f64;
    println!("{per_slot:.2} bytes a slot");
    assert!((0.0..=8.0).contains(&per_slot));
}

#[test]
fn bookkeeping_is_at_most_24_bytes_a_value() {
    let (device, queue) = wgpu::Device::noop(&Default::default());
    // Tables double, so a count just past a power of two is their worst case.
    for count in [4000, 34_000] {
        let mut arena = Arena::new(&device, &queue);
        let first_capacity = arena.stats().capacity;
        let held = measure(|| (0..count).for_each(|_| _ = arena.insert(&OBJECT).unwrap()));
        // The noop backend keeps the GPU's buffer on the heap too.
        let buffer = arena.stats().capacity - first_capacity;
        let per_value = (held.bytes_current as u64 - buffer) as f64 / f64::from(count) - 128.0;
        println!("{per_value:.1} bytes a value for {count} values");
        assert!((0.0..=24.0).contains(&per_value));
    }
}

/// A receipt is a box of wgpu's, and an encoder's first also starts its list of them.
#[test]
fn watching_a_frame_allocates_only_its_receipts() {
    let (device, queue) = wgpu::Device::noop(&Default::default());
    let mut arena = Arena::new(&device, &queue);
    let handles: Vec<_> = (0..1000).map(|_| arena.insert(&OBJECT).unwrap()).collect();
    let resource = arena.binding(uniform_arena::Shape::of::<Object>()).unwrap();
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &arena.bind_group_layout::<Object>(),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
    });
    let mut allocations_in_a_frame = |through_arena: bool| {
        let [mut upload, mut passes] =
            [(); 2].map(|()| device.create_command_encoder(&Default::default()));
        let mut count = measure(|| {
            arena.begin_frame();
            handles.iter().step_by(7).for_each(|handle| arena.set(handle, &OBJECT).unwrap());
        })
        .count_total;
        arena.flush_into(&mut upload).unwrap();
        count += measure(|| {
            if through_arena {
                arena.flush_into(&mut passes).unwrap();
            }
            for _ in 0..3 {
                let mut pass = passes.begin_compute_pass(&Default::default());
                for handle in &handles {
                    if through_arena {
                        arena.bind(&mut pass, 0, handle).unwrap();
                    } else {
                        pass.set_bind_group(0, &group, &[arena.offset(handle).unwrap()]);
                    }
                }
            }
        })
        .count_total;
        queue.submit([upload.finish(), passes.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        count
    };
    let [.., watched, plain] = [true, true, true, true, false].map(&mut allocations_in_a_frame);
    assert_eq!(watched - plain, 4 + 1);
}

/// wgpu keeps some bytes for each bind group that it has ever held at once.
fn grow_wgpus_tables(device: &wgpu::Device, groups: usize) {
    let layout = &device
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &[] });
    let empty = wgpu::BindGroupDescriptor { label: None, layout, entries: &[] };
    drop(Vec::from_iter((0..groups).map(|_| device.create_bind_group(&empty))));
}

#[test]
fn the_memory_of_dropped_owners_and_groups_comes_back() {
    let (device, queue) = wgpu::Device::noop(&Default::default());
    let layout = GroupLayout::builder("").value::<Object>(0, "object").build(&device).unwrap();
    grow_wgpus_tables(&device, 10_100);
    let mut arena = Arena::new(&device, &queue);
    let mut bytes_left_by = |owners: usize, groups: usize| {
        let spike = measure(|| {
            let owned: Vec<_> = (0..owners).map(|_| arena.insert_owned(&OBJECT).unwrap()).collect();
            let groups: Vec<_> =
                owned[..groups].iter().map(|it| layout.group().value(0, it)).collect();
            let mut encoder = device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            groups.iter().for_each(|group| arena.bind_group(&mut pass, 0, group).unwrap());
            drop(pass);
            arena.flush().unwrap();
            queue.submit([encoder.finish()]);
            arena.begin_frame();
            drop((owned, groups));
            arena.begin_frame();
            device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            arena.shrink_to_fit().unwrap();
            arena.begin_frame();
            queue.submit([]);
            device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        });
        (spike.bytes_current, spike.bytes_max)
    };
    for (left, most) in [bytes_left_by(100_000, 0), bytes_left_by(10_000, 10_000)] {
        assert!(left < 32 << 10, "{left} bytes of {most} are left");
    }
}

#[test]
fn abandoned_flushes_leave_nothing_behind_without_begin_frame() {
    let (device, queue) = wgpu::Device::noop(&Default::default());
    let mut arena = Arena::new(&device, &queue);
    let handle = arena.insert(&OBJECT).unwrap();
    let mut abandon = |count: usize| {
        for _ in 0..count {
            arena.set(handle, &OBJECT).unwrap();
            arena.flush_into(&mut device.create_command_encoder(&Default::default())).unwrap();
        }
    };
    abandon(10);
    assert_eq!(measure(|| abandon(1000)).bytes_current, 0);
}

#[derive(Clone, Copy, Uniform)]
struct Prop {
    position: Vec3,
    #[uniform(skip)]
    mesh: Id<Mesh>,
}

impl Drawable for Prop {
    type Key = u32;

    fn key(&self) -> u32 {
        self.mesh.index() % 10
    }

    fn mesh(&self) -> Id<Mesh> {
        self.mesh
    }

    fn bounds(&self) -> Sphere {
        Sphere::new(self.position, 0.01)
    }
}

/// `count` of them, in `meshes` of two levels each.
fn props(count: usize, meshes: u32) -> (Pool<Prop>, Pool<Mesh>) {
    let mesh = Mesh::indices(0..9, 0).beyond(50.0, Mesh::vertices(0..3));
    let (meshes, mut rng): (Pool<Mesh>, _) =
        ((0..meshes).map(|_| mesh).collect(), fastrand::Rng::with_seed(1));
    let prop = |_| Prop {
        position: Vec3::X * 2.0 * rng.f32(),
        mesh: meshes.id_at(rng.u32(..meshes.len() as u32)).unwrap(),
    };
    ((0..count).map(prop).collect(), meshes)
}

#[test]
fn views_allocate_nothing_once_frames_have_settled() {
    let required_features = wgpu::Features::INDIRECT_FIRST_INSTANCE;
    let (device, queue) =
        wgpu::Device::noop(&wgpu::DeviceDescriptor { required_features, ..Default::default() });
    let camera = View::new(Mat4::IDENTITY.to_cols_array()).eye(Vec3::ZERO);
    for (access, on_gpu) in
        [(Access::Storage, false), (Access::Uniform, false), (Access::Storage, true)]
    {
        let builder = Arena::builder().list_access(access).cull_on_gpu(on_gpu);
        let (mut arena, (mut props, meshes)) =
            (builder.build(&device, &queue).unwrap(), props(5000, 20));
        let mut ids: Vec<_> = props.ids().step_by(50).collect();
        let mut allocations_in_a_frame = |_| {
            let ours = measure(|| {
                arena.begin_frame();
                // Each is replaced by one with its neighbour's key and mesh.
                let mut mesh = props[ids[ids.len() - 1]].mesh;
                for id in &mut ids {
                    let mut prop = props.remove(*id).unwrap();
                    std::mem::swap(&mut prop.mesh, &mut mesh);
                    *id = props.insert(prop);
                }
                for view in [camera, camera.sides_only(), camera.back_to_front()] {
                    arena.push_visible(&props, &meshes, view).unwrap();
                }
            });
            arena.flush().unwrap();
            device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            ours.count_total
        };
        assert_eq!((0..12).map(&mut allocations_in_a_frame).skip(8).collect::<Vec<_>>(), [0; 4]);
    }
}

#[test]
fn the_index_of_a_pool_is_at_most_48_bytes_an_object() {
    let (device, queue) = wgpu::Device::noop(&Default::default());
    let nothing = View::new(Mat4::IDENTITY.to_cols_array()).layers(0);
    for meshes in [100, 2000] {
        let (mut arena, (mut props, meshes)) =
            (Arena::new(&device, &queue), props(100_000, meshes));
        // The pool's copy is no part of it.
        arena.push_list(&props, props.ids().take(0)).unwrap();
        let held = measure(|| _ = arena.push_visible(&props, &meshes, nothing).unwrap());
        let per_object = held.bytes_current as f64 / props.len() as f64;
        println!("{per_object:.1} bytes an object in {} meshes", meshes.len());
        assert!((24.0..=48.0).contains(&per_object));

        props.retain(|id, _| id.index() < 100);
        arena.push_list(&props, props.ids().take(0)).unwrap();
        let freed = measure(|| _ = arena.push_visible(&props, &meshes, nothing).unwrap());
        let for_slots = 8 * props.slot_count() as i64;
        assert!(
            held.bytes_current + freed.bytes_current < for_slots + 100_000,
            "it follows what is live"
        );
    }
}

#[test]
fn the_memory_of_sorted_views_comes_back() {
    let (device, queue) = wgpu::Device::noop(&Default::default());
    let camera = View::new(Mat4::IDENTITY.to_cols_array()).eye(Vec3::ZERO);
    let (mut arena, (props, meshes)) = (Arena::new(&device, &queue), props(50_000, 10));
    let frame = |arena: &mut Arena, view: View| {
        arena.begin_frame();
        arena.push_visible(&props, &meshes, view).unwrap();
        arena.flush().unwrap();
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    };
    (0..3).for_each(|_| frame(&mut arena, camera));
    for idle_frames in [1, 70] {
        let left = measure(|| {
            frame(&mut arena, camera.back_to_front());
            (0..idle_frames).for_each(|_| frame(&mut arena, camera));
            if idle_frames == 1 {
                arena.shrink_to_fit().unwrap();
            }
        });
        assert!(left.bytes_max > 1 << 20 && left.bytes_current < 300_000, "{left:?}");
    }
}
