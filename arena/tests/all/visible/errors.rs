//! Bad input is refused in words that name it, and empty input is not refused.

use glam::{Mat4, Vec3};
use uniform_arena::{Arena, Error, Mesh, Pool, Result, View, Visible};
use wgpu::Limits;

use super::stage::{Path, Pushed, Stage, noop_with};
use super::world::{Dot, Sight, World};

fn on_every_path(test: impl Fn(&Stage, Arena, World)) {
    for path in [Path::Storage, Path::Windows, Path::Gpu] {
        let stage = Stage::on(noop_with(Limits::default()), path);
        test(&stage, stage.gpu.build(path.builder()), World::new(1, 50));
    }
}

fn push(arena: &mut Arena, world: &World) -> Result<Visible<Dot>> {
    arena.push_visible(&world.dots, &world.meshes, Sight::of_everything().view())
}

#[track_caller]
fn assert_says(result: Result<Visible<Dot>>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|words| message.contains(words)), "{message}");
}

/// The keys for which `draw_visible` calls back.
fn keys(
    stage: &Stage,
    arena: &Arena,
    visible: Visible<Dot>,
    range: std::ops::Range<u32>,
) -> Result<Vec<u32>> {
    let (mut encoder, mut keys) = (stage.gpu.encoder(), Vec::new());
    arena.draw_visible(&mut stage.pass(&mut encoder), 1, visible, range, |_, key| {
        keys.push(key);
        Ok(())
    })?;
    Ok(keys)
}

#[test]
fn a_dead_or_foreign_mesh_is_refused_until_its_last_object_has_gone() {
    on_every_path(|_, mut arena, mut world| {
        let id = world.dots.id_at(7).unwrap();
        let own = world.meshes.insert(Mesh::vertices(0..3));
        world.dots[id].mesh = own;
        push(&mut arena, &world).unwrap();
        world.meshes.remove(own);
        for _ in 0..2 {
            assert_says(push(&mut arena, &world), &["Dot at index 7", "mesh 5", "removed"]);
        }
        world.dots.remove(id);
        push(&mut arena, &world).unwrap();

        let copies: Pool<Mesh> = world.meshes.values().copied().collect();
        let foreign = arena.push_visible(&world.dots, &copies, Sight::of_everything().view());
        assert!(matches!(foreign, Err(Error::DeadMesh { .. })));
        push(&mut arena, &world).unwrap();
    });
}

#[test]
fn a_mesh_that_cannot_be_drawn_is_refused_with_its_numbers() {
    let plain = Mesh::vertices(0..3);
    let with_levels =
        |count: u8| (1..count).fold(plain, |mesh, radii| mesh.beyond(radii.into(), plain));
    let (start, end) = (9, 3);
    on_every_path(|_, mut arena, mut world| {
        let id = world.meshes.insert(plain);
        world.dots.values_mut().nth(7).unwrap().mesh = id;
        for (mesh, problem) in [
            (with_levels(9), "has 9 levels of detail; keep at most 8"),
            (with_levels(5).beyond(9.0, with_levels(6)), "has 11 levels"),
            (plain.beyond(20.0, plain).beyond(10.0, plain), "beyond 10 radii after one from 20"),
            (plain.beyond(0.0, plain), "above 0"),
            (plain.beyond(f32::NAN, plain), "beyond NaN radii"),
            (Mesh::indices(start..end, 0), "the range 9..3"),
        ] {
            world.meshes[id] = mesh;
            assert_says(push(&mut arena, &world), &["index 7", "mesh 5", problem]);
        }
        world.meshes[id] = with_levels(8);
        push(&mut arena, &world).unwrap();
    });
}

#[test]
fn bounds_that_are_not_a_sphere_are_refused_even_out_of_sight() {
    on_every_path(|_, mut arena, mut world| {
        let id = world.dots.id_at(7).unwrap();
        for (x, radius, numbers) in [
            (f32::NAN, 1.0, "[NaN, 0.0, 0.0]"),
            (f32::NEG_INFINITY, 1.0, "[-inf, 0.0, 0.0]"),
            (0.0, f32::NAN, "radius NaN"),
            (0.0, -2.0, "radius -2"),
        ] {
            world.dots[id] =
                Dot { center: Vec3::new(x, 0.0, 0.0), radius, layers: 0, ..world.dots[id] };
            assert_says(push(&mut arena, &world), &["index 7", numbers, "EVERYWHERE"]);
            assert!(!Sight::of_everything().view().sees(&Dot { layers: 1, ..world.dots[id] }));
        }
        world.dots[id].radius = 0.0;
        push(&mut arena, &world).unwrap();
    });
}

#[test]
fn a_view_that_is_not_numbers_or_lacks_its_eye_is_refused() {
    let mut matrix = Mat4::IDENTITY;
    let good = View::new(matrix.to_cols_array());
    matrix.w_axis.y = f32::NAN;
    on_every_path(|_, mut arena, world| {
        for (view, problem) in [
            (View::new(matrix.to_cols_array()), "NaN in column 3, row 1"),
            (good.eye(Vec3::INFINITY), "its eye at [inf, inf, inf]"),
            (good.back_to_front(), "call `eye`"),
        ] {
            assert_says(arena.push_visible(&world.dots, &world.meshes, view), &[problem]);
        }
    });
}

#[test]
fn a_view_serves_only_its_own_frame_and_arena() {
    on_every_path(|stage, mut arena, world| {
        let visible = push(&mut arena, &world).unwrap();
        assert!(matches!(
            keys(stage, &stage.gpu.arena(), visible, 0..9),
            Err(Error::Foreign { .. })
        ));
        drop(world);
        assert_eq!(keys(stage, &arena, visible, 2..5), Ok(vec![2, 3, 4]), "it outlives its pool");
        arena.begin_frame();
        let expired = keys(stage, &arena, visible, 0..9);
        assert!(matches!(expired, Err(Error::ExpiredList { frames_ago: 1, .. })));
    });
}

#[test]
fn a_change_under_a_draw_that_is_not_flushed_is_refused() {
    for path in [Path::Storage, Path::Gpu] {
        let (stage, mut world) = (Stage::on(noop_with(Limits::default()), path), World::new(1, 50));
        let (mut arena, mut encoder) = (stage.gpu.build(path.builder()), stage.gpu.encoder());
        let visible = push(&mut arena, &world).unwrap();
        arena.draw_visible(&mut stage.pass(&mut encoder), 1, visible, .., |_, _| Ok(())).unwrap();
        world.dots.values_mut().for_each(|dot| dot.shade += 1);
        assert!(matches!(push(&mut arena, &world), Err(Error::PoolChanged { .. })));
        drop(encoder);
        push(&mut arena, &world).unwrap();
    }
}

#[test]
fn an_error_of_the_closure_ends_the_draws() {
    on_every_path(|stage, mut arena, world| {
        let (visible, removed) = (push(&mut arena, &world).unwrap(), arena.insert(&0).unwrap());
        arena.remove(removed).unwrap();
        let (mut encoder, mut calls) = (stage.gpu.encoder(), 0);
        let outcome =
            arena.draw_visible(&mut stage.pass(&mut encoder), 1, visible, .., |pass, _| {
                calls += 1;
                arena.bind(pass, 0, removed)
            });
        assert!(matches!(outcome, Err(Error::Stale { .. })) && calls == 1);
    });
}

#[test]
fn empty_pools_and_ranges_of_keys_draw_nothing() {
    on_every_path(|stage, mut arena, mut world| {
        let (visible, (start, end)) = (push(&mut arena, &world).unwrap(), (4, 2));
        for range in [3..3, start..end, 50..60] {
            assert_eq!(keys(stage, &arena, visible, range), Ok(vec![]));
        }
        world.dots.clear();
        for dots in [&world.dots, &Pool::new()] {
            let visible = arena.push_visible(dots, &Pool::new(), Sight::of_everything().view());
            assert_eq!(keys(stage, &arena, visible.unwrap(), 0..9), Ok(vec![]));
        }
        arena.flush().unwrap();
    });
}

#[test]
fn a_mesh_that_reaches_past_the_index_buffer_is_reported() {
    on_every_path(|stage, mut arena, mut world| {
        world.meshes.values_mut().for_each(|mesh| *mesh = Mesh::indices(0..90_000, 0));
        let view = Pushed::new(&mut arena, &world, Sight::of_everything(), 0).unwrap();
        let mut encoder = stage.gpu.encoder();
        arena.flush_into(&mut encoder).unwrap();
        stage.draw(&mut encoder, &arena, &[view]).unwrap();
        assert!(stage.objects_to(|| drop(encoder.finish())));
    });
}
