//! What only pictures can tell of the GPU's cull, beside the model.

use super::stage::{Path, Pushed, Stage, VIEWS};
use super::world::{CELLS, Dot, FEW_CELLS, Sight, World};
use crate::errors::says;
use crate::support::Driver;

/// Dots share pixels, where the last one drawn stays.
#[test]
#[ignore = "needs a Vulkan driver"]
fn both_draw_in_one_order_which_moves_do_not_change() {
    let stage = Stage::open(Driver::Vulkan, Path::Gpu);
    let mut arenas = [Path::Storage, Path::Gpu].map(|path| stage.gpu.build(path.builder()));
    let mut world = World::new(7, 600);
    let mut picture = |world: &World, mut sight: Sight| {
        sight.cells = FEW_CELLS;
        let [on_cpu, on_gpu] = arenas.each_mut().map(|arena| {
            arena.begin_frame();
            let (view, mut encoder) =
                (Pushed::new(arena, world, sight, 0).unwrap(), stage.gpu.encoder());
            arena.flush_into(&mut encoder).unwrap();
            stage.draw(&mut encoder, arena, &[view]).unwrap();
            stage.submit_and_read(encoder)
        });
        assert!(on_cpu == on_gpu, "{sight:?}");
        on_cpu
    };
    let before = picture(&world, Sight::of_everything());
    assert!(before[..FEW_CELLS as usize].iter().all(|pixel| pixel[3] == 255));
    world.dots.values_mut().for_each(|dot| dot.center = -dot.center);
    assert!(picture(&world, Sight::of_everything()) == before);
    for _ in 0..40 {
        world.change();
        let sight = world.random_sight();
        picture(&world, sight);
    }
}

/// More views than a job holds, of more tiles than a scan has lanes.
#[test]
#[ignore = "needs a Vulkan driver"]
fn many_views_of_a_large_pool_each_get_their_own_list() {
    let stage = Stage::open(Driver::Vulkan, Path::Gpu);
    let (mut arena, mut world) = (stage.gpu.arena(), World::new(3, 0));
    for _ in 0..CELLS {
        world.spawn();
        let hidden = Dot { layers: 0, ..*world.dots.values().last().unwrap() };
        world.dots.extend([hidden; 20]);
    }
    for _ in 0..2 {
        arena.begin_frame();
        let views = Vec::from_iter((0..20).map(|number| {
            let sight = std::iter::repeat_with(|| world.random_sight())
                .find(|it| !it.back_to_front)
                .unwrap();
            Pushed::new(&mut arena, &world, sight, number % VIEWS).unwrap()
        }));
        assert!(views.iter().all(|view| view.visible.on_gpu()));
        assert!(
            views.chunks(VIEWS).map(|views| stage.show(&mut arena, views)).sum::<usize>() > 500
        );
    }
}

/// Until the arena learns of the rejection, the GPU sees more objects than the pool has.
#[test]
#[ignore = "needs a Vulkan driver"]
fn a_view_of_stale_bounds_stays_within_its_room() {
    let stage = Stage::open(Driver::Vulkan, Path::Gpu);
    let (mut arena, mut world) = (stage.gpu.build(Path::Gpu.builder()), World::new(5, 600));
    world.dots.values_mut().for_each(|dot| dot.layers = 1);
    let everything = Sight::of_everything();
    let first = Pushed::new(&mut arena, &world, everything, 0).unwrap();
    stage.show(&mut arena, &[first]);

    arena.begin_frame();
    let (handle, mut open) = (arena.push(&0_u32).unwrap(), stage.gpu.encoder());
    arena.flush().unwrap();
    arena.bind(&mut open.begin_compute_pass(&Default::default()), 0, handle).unwrap();
    world.dots.retain(|id, _| id.index() % 12 != 0);
    Pushed::new(&mut arena, &world, everything, 0).unwrap();
    let mut rejected = stage.gpu.encoder();
    arena.flush_into(&mut rejected).unwrap();
    assert!(stage.objects_to(|| stage.gpu.submit_to_be_rejected(rejected)));

    Pushed::new(&mut arena, &world, everything, 0).unwrap();
    // The CPU makes this list, which lies right behind.
    let behind = Pushed::new(&mut arena, &world, everything.sorted(), 0);
    assert!(stage.show(&mut arena, &[behind.unwrap()]) > 400);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn on_both_paths_a_view_outlasts_a_spawn_and_an_unseen_change_and_not_a_seen_one() {
    for path in [Path::Storage, Path::Gpu] {
        let (stage, everything) = (Stage::open(Driver::Vulkan, path), Sight::of_everything());
        let (mut arena, mut world) = (stage.gpu.build(path.builder()), World::new(9, 0));
        (0..50).for_each(|_| world.spawn());
        let ids = Vec::from_iter(world.dots.ids());
        let [gone, hidden, seen] = [ids[3], ids[4], ids[5]];
        world.dots.remove(gone);
        (world.dots[hidden].layers, world.dots[seen].layers) = (0, 1);
        let first = [Pushed::new(&mut arena, &world, everything, 0).unwrap()];

        world.spawn();
        world.dots[hidden].layers = 1;
        // This hides it from later views, and sends nothing.
        world.dots.set_if_changed(seen, Dot { layers: 0, ..world.dots[seen] });
        let second = Pushed::new(&mut arena, &world, everything, 1).unwrap();
        assert!(stage.show(&mut arena, &first) > 20);
        world.dots[hidden].shade ^= 1;
        let second = [second, Pushed::new(&mut arena, &world, everything, 1).unwrap()];
        says(stage.draw(&mut stage.gpu.encoder(), &arena, &second[..1]), &["expired"]);
        stage.show(&mut arena, &first);

        world.dots[seen].shade ^= 1;
        arena.push_list(&world.dots, [seen]).unwrap();
        says(stage.draw(&mut stage.gpu.encoder(), &arena, &first), &["expired"]);
        stage.show(&mut arena, &second[1..]);
    }
}
