//! Lists and bound pools, on storage and on windows.

use uniform_arena::{Access, Arena, Declarations, List, Pool, Route, Uniform};

use super::stage::{Dot, Stage, dot, shader};
use crate::support::Driver;

/// Runs `test` on every driver, with every access and route that it has.
fn on_all(test: impl Fn(&Stage, Arena)) {
    for (driver, access, route) in [
        (Driver::Vulkan, None, Some(Route::Scatter)),
        (Driver::Vulkan, None, None),
        (Driver::Vulkan, Some(Access::Uniform), None),
        (Driver::Gl, None, None),
        (Driver::WebGl2, None, None),
    ] {
        println!("{driver:?}, {access:?}, {route:?}");
        let stage = Stage::open(driver);
        let builder =
            access.into_iter().fold(Arena::builder(), |it, access| it.list_access(access));
        let mut arena = stage.gpu.build(builder.list_window(4096));
        arena.force_route(route);
        test(&stage, arena);
    }
}

/// Draws each list in runs of 37, as if they were its meshes.
fn draw<const ROWS: usize>(
    stage: &Stage,
    encoder: &mut wgpu::CommandEncoder,
    arena: &Arena,
    lists: &[List<Dot<ROWS>>],
) {
    let layout = arena.list_layout::<Dot<ROWS>>().unwrap();
    let shader = shader(Declarations::new().list(&layout, 0, "dots"), "dots(instance)");
    let mut pass = stage.canvas.pass(encoder);
    pass.set_pipeline(&stage.canvas.pipeline(&shader, &layout.bind_group_layout()));
    for list in lists {
        for first in (0..list.len()).step_by(37) {
            let run = first..list.len().min(first + 37);
            arena
                .draw_list(&mut pass, 0, list, run, |pass, instances| pass.draw(0..3, instances))
                .unwrap();
        }
    }
}

fn frames_of_a_changing_pool<const ROWS: usize>(stage: &Stage, arena: &mut Arena) {
    let (mut pool, mut ids) = (Pool::<Dot<ROWS>>::new(), Vec::new());
    // It outgrows its buffer, and then changes within it.
    for (shade, pooled) in [(1, 100), (2, 700), (3, 700), (4, 650)] {
        arena.begin_frame();
        ids.drain(ids.len().min(pooled)..).for_each(|id| _ = pool.remove(id));
        for cell in 0..pooled {
            let value = dot(cell as u32, shade);
            match ids.get_mut(cell) {
                None => ids.push(pool.insert(value)),
                Some(id) if cell % 3 == 0 => {
                    let heir = pool.insert(value);
                    pool.remove(std::mem::replace(id, heir));
                }
                Some(id) => pool[*id] = value,
            }
        }
        let hidden = pool.insert(dot(4000, shade));
        let count = pooled as u32 + 2500;
        let lists = [
            arena.push_list(&pool, ids[..10].iter().rev()),
            arena.push_values((pooled as u32..count).filter(|_| true).map(|cell| dot(cell, shade))),
            arena.push_list(&pool, &ids[10..]),
        ];
        pool.remove(hidden);

        let (mut encoder, lists) = (stage.gpu.encoder(), lists.map(Result::unwrap));
        if shade % 2 == 0 {
            arena.flush_into(&mut encoder).unwrap();
        }
        draw(stage, &mut encoder, arena, &lists);
        arena.flush().unwrap();
        stage.expect(encoder, count, shade);
    }
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn pooled_and_passing_values_share_a_pipeline_in_both_flush_orders() {
    on_all(|stage, mut arena| {
        frames_of_a_changing_pool::<2>(stage, &mut arena);
        // 272 bytes have no dense window in 4 KiB.
        frames_of_a_changing_pool::<16>(stage, &mut arena);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_list_outlives_its_pool_and_a_dropped_encoder() {
    on_all(|stage, mut arena| {
        let pool: Pool<Dot> = (0..50).map(|cell| dot(cell, 1)).collect();
        let list = arena.push_list(&pool, pool.ids()).unwrap();
        drop(pool);
        arena.flush_into(&mut stage.gpu.encoder()).unwrap();
        let mut encoder = stage.gpu.encoder();
        arena.flush_into(&mut encoder).unwrap();
        draw(stage, &mut encoder, &arena, &[list]);
        stage.expect(encoder, 50, 1);
    });
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_value_names_another_in_a_bound_pool() {
    #[derive(Uniform)]
    struct Link {
        dot: u32,
    }
    for stage in [Driver::Vulkan, Driver::Gl].map(Stage::open) {
        let mut arena = stage.gpu.arena();
        let dots: Pool<Dot> = (0..100).map(|cell| dot(cell, 1)).collect();
        let links =
            arena.push_values(dots.ids().take(60).map(|dot| Link { dot: dot.index() })).unwrap();
        arena.push_pool(&dots).unwrap();

        let layout = arena.list_layout::<Link>().unwrap();
        let declarations = Declarations::new().list(&layout, 0, "link").pool::<Dot>(1, "dots");
        let groups = [&layout.bind_group_layout(), &arena.pool_layout::<Dot>().unwrap()];
        let pipeline =
            stage.canvas.pipeline_with(&shader(declarations, "dots(link(instance).dot)"), &groups);
        let mut encoder = stage.gpu.encoder();
        arena.flush_into(&mut encoder).unwrap();
        let mut pass = stage.canvas.pass(&mut encoder);
        pass.set_pipeline(&pipeline);
        arena.bind_pool(&mut pass, 1, &dots).unwrap();
        arena
            .draw_list(&mut pass, 0, links, .., |pass, instances| pass.draw(0..3, instances))
            .unwrap();
        drop(pass);
        stage.expect(encoder, 60, 1);
    }
}
