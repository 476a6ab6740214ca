//! Bundles and bind groups of the caller's, which are replayed out of the arena's sight.

use glam::UVec4;
use uniform_arena::{Arena, Cached, Handle};
use wgpu::{BindGroup, RenderBundle};

use super::rig::Rig;
use crate::errors::says;
use crate::support::{grow, value};

fn replay(rig: &Rig, bundle: &RenderBundle) -> u32 {
    let [number] = rig.look(|pass| {
        pass.execute_bundles([bundle]);
        Ok(())
    });
    number
}

fn fixed_group(rig: &Rig, arena: &Arena, handle: Handle<UVec4>) -> BindGroup {
    let entry = wgpu::BindGroupEntry { binding: 0, resource: arena.fixed_binding(handle).unwrap() };
    let (layout, entries) = (rig.layout.bind_group_layout(), &[entry]);
    rig.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}

fn draw_fixed(rig: &Rig, group: &BindGroup) -> u32 {
    let [number] = rig.look(|pass| {
        pass.set_pipeline(&rig.of_group);
        pass.set_bind_group(0, group, &[]);
        pass.draw(0..3, 0..1);
        Ok(())
    });
    number
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn what_shows_a_replaced_buffer_is_right_in_that_frame_and_refused_after_it() {
    for rig in Rig::both() {
        for shrinks in [false, true] {
            let mut arena = rig.build(Arena::builder());
            arena.reserve::<UVec4>(1000).unwrap();
            let handle = arena.insert(&value(1)).unwrap();
            let bundle = rig.bundle(&arena, handle, 0).unwrap();
            let group = fixed_group(&rig, &arena, handle);
            if shrinks {
                arena.shrink_to_fit().unwrap()
            } else {
                grow(&mut arena)
            }
            arena.set(handle, &value(2)).unwrap();
            arena.flush().unwrap();
            assert_eq!(
                ([replay(&rig, &bundle), draw_fixed(&rig, &group)], rig.errors()),
                ([2, 2], vec![])
            );

            arena.begin_frame();
            replay(&rig, &bundle);
            rig.reported(&["destroyed", "`Cached`"]);
            draw_fixed(&rig, &group);
            rig.reported(&["destroyed", "`Cached`"]);
        }
    }
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_replaced_buffer_is_kept_up_while_a_pass_of_its_frame_is_open() {
    for rig in Rig::both() {
        let mut arena = rig.build(Arena::builder());
        let handle = arena.insert(&value(1)).unwrap();
        let bundle = rig.bundle(&arena, handle, 0).unwrap();
        let [mut open] = rig.encoders();
        arena.flush_into(&mut open).unwrap();
        grow(&mut arena);
        arena.begin_frame();
        arena.set(handle, &value(2)).unwrap();
        arena.flush().unwrap();
        assert_eq!((replay(&rig, &bundle), rig.errors()), (2, vec![]));
        drop(open);
        arena.begin_frame();
        replay(&rig, &bundle);
        rig.reported(&["`Cached`"]);
    }
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn the_room_of_a_value_that_was_shown_never_shows_another_and_comes_back() {
    for rig in Rig::both() {
        for builder in
            [Arena::builder().capacity(2048), Arena::builder().capacity(2048).ceiling(2048)]
        {
            let mut arena = rig.build(builder);
            let mut shown: Vec<(u64, u32, RenderBundle, BindGroup)> = Vec::new();
            for number in 1..30 {
                arena.begin_frame();
                let epoch = arena.epoch();
                let [removed, owned] = [(); 2].map(|()| arena.insert(&value(number)).unwrap());
                let pushed = arena.push(&value(number)).unwrap();
                arena.flush().unwrap();
                for (_, number, bundle, group) in shown.iter().filter(|it| it.0 >= epoch) {
                    assert_eq!([replay(&rig, bundle), draw_fixed(&rig, group)], [*number; 2]);
                }
                let _group = rig.layout.group().value(0, arena.own(owned).unwrap());
                let bundle = rig.bundle(&arena, [removed, owned][number as usize % 2], 0).unwrap();
                shown.push((arena.epoch(), number, bundle, fixed_group(&rig, &arena, pushed)));
                arena.remove(removed).unwrap();
            }
            assert!(arena.epoch() > 3);
            assert_eq!((arena.stats().capacity, rig.errors()), (2048, vec![]));
        }
    }
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_bundle_of_a_pushed_value_is_refused_in_the_next_frame() {
    for rig in Rig::both() {
        let (mut arena, mut cached) = (rig.build(Arena::builder()), Cached::new());
        for number in [1, 2] {
            arena.begin_frame();
            let pushed = arena.push(&value(number)).unwrap();
            arena.flush().unwrap();
            let shown = replay(&rig, cached.get(&arena, |it| rig.bundle(it, pushed, 0)).unwrap());
            assert!(number == 2 || shown == 1 && rig.errors().is_empty());
        }
        rig.reported(&["a bundle shows a pushed value", "`insert` the value"]);
    }
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_new_buffer_cannot_show_a_bundle_the_values_of_an_earlier_encoder() {
    for rig in Rig::both() {
        for flushes_before_growth in [false, true] {
            let mut arena = rig.build(Arena::builder());
            let [handle, other] = [1, 7].map(|number| arena.insert(&value(number)).unwrap());
            let [mut early, mut late] = rig.encoders();
            arena.flush_into(&mut early).unwrap();
            arena.set(handle, &value(3)).unwrap();
            if flushes_before_growth {
                arena.flush_into(&mut late).unwrap();
            }
            grow(&mut arena);
            arena.flush_into(&mut late).unwrap();
            says(rig.bundle(&arena, handle, 0), &["offset 0", "`reserve`"]);
            says(arena.fixed_binding(handle), &["`reserve`"]);
            let unchanged = rig.bundle(&arena, other, 0).unwrap();

            rig.submit([early]);
            let changed = rig.bundle(&arena, handle, 0).unwrap();
            rig.submit([late]);
            assert_eq!(
                ([unchanged, changed].map(|it| replay(&rig, &it)), rig.errors()),
                ([7, 3], vec![])
            );
        }
    }
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_value_that_goes_before_it_has_arrived_is_still_shown_and_not_its_forerunner() {
    for rig in Rig::both() {
        for case in 0..8 {
            let [is_pushed, drops_a_flush, grows] = [1, 2, 4].map(|bit| case & bit != 0);
            let mut arena = rig.gpu.arena();
            let add = |arena: &mut Arena, number| {
                if is_pushed { arena.push(&value(number)) } else { arena.insert(&value(number)) }
            };
            let forerunner = add(&mut arena, 1).unwrap();
            let offset = arena.offset(forerunner).unwrap();
            arena.flush().unwrap();
            arena.clear();
            arena.begin_frame();

            let handle = add(&mut arena, 2).unwrap();
            assert_eq!(arena.offset(handle).unwrap(), offset);
            let group = fixed_group(&rig, &arena, handle);
            if drops_a_flush {
                arena.flush_into(&mut rig.gpu.encoder()).unwrap();
            }
            arena.clear();
            arena.begin_frame();
            arena.push(&value(3)).unwrap();
            arena.begin_frame();
            if grows {
                grow(&mut arena);
            }
            arena.flush().unwrap();
            assert_eq!((draw_fixed(&rig, &group), rig.errors()), (2, vec![]));
        }
    }
}
