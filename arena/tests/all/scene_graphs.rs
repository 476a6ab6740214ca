//! What an engine's nodes ask of lists: instances of their own, picking and own structs.

use glam::{Mat4, UVec4};
use uniform_arena::{Arena, Declarations, Id, List, Pool, Raw, Result, Uniform};
use wgpu::RenderPass;

use crate::errors::says;
use crate::orders::Rig;
use crate::support::{Driver, value};

/// Draws each value of `list` into a pixel of its own.
pub fn draw_each<T>(arena: &Arena, pass: &mut RenderPass<'_>, list: List<T>) -> Result<()> {
    (0..list.len()).try_for_each(|at| {
        let vertices = 3 * at as u32..3 * at as u32 + 3;
        arena.draw_list(pass, 0, list, at..=at, |pass, one| pass.draw(vertices.clone(), one))
    })
}

/// What `number`, an expression of `many` and `instance`, gives for the first values of `list`.
pub fn read<T: Uniform, const N: usize>(
    rig: &Rig,
    arena: &mut Arena,
    declarations: Declarations,
    list: List<T>,
    number: &str,
) -> [u32; N] {
    let layout = arena.list_layout::<T>().unwrap();
    let pipeline =
        rig.pipeline(declarations.list(&layout, 0, "many"), number, &[&layout.bind_group_layout()]);
    arena.flush().unwrap();
    let pixels = rig.look(|pass| {
        pass.set_pipeline(&pipeline);
        draw_each(arena, pass, list)
    });
    assert_eq!(rig.errors(), [""; 0]);
    pixels
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn instances_of_the_callers_read_one_listed_value_through_the_lists_pipeline() {
    for rig in Rig::both() {
        let (mut arena, pool) = (rig.gpu.arena(), Pool::from_iter((0..3000).map(value)));
        let layout = arena.list_layout::<UVec4>().unwrap();
        let declarations = Declarations::new().list(&layout, 0, "many");
        let number = "many(instance).x + (instance << 12) + (many_index(instance) << 16)";
        let pipeline = rig.pipeline(declarations, number, &[&layout.bind_group_layout()]);
        let ids: Vec<_> = pool.ids().collect();
        let pooled = arena.push_list(&pool, ids.iter().rev()).unwrap();
        let passing = arena.push_values::<UVec4>(pool.values()).unwrap();
        arena.flush().unwrap();
        let pixels = rig.look(|pass| {
            pass.set_pipeline(&pipeline);
            for (pixel, (list, at)) in (0..).zip([(pooled, 0), (pooled, 2001), (passing, 1030)]) {
                arena.bind_listed(pass, 0, list, at)?;
                pass.draw(3 * pixel..3 * pixel + 3, 0..5);
            }
            says(arena.bind_listed(pass, 0, pooled, 3000), &["holds 3000, got index 3000"]);
            Ok(())
        });
        let expected = [(2999, 2999), (998, 998), (1030, 0xffff)];
        assert_eq!(pixels, expected.map(|(number, index)| number + (4 << 12) + (index << 16)));
    }
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn the_index_that_a_shader_picks_gives_the_id() {
    for rig in Rig::both() {
        // 48 bytes fill a window with a number of indices that suits no alignment.
        let (mut arena, mut pool) = (rig.gpu.arena(), Pool::from_iter([[value(0); 3]; 2000]));
        let ids: Vec<_> = pool.ids().filter(|id| id.index() % 2 == 1).collect();
        pool.retain(|id, _| id.index() % 2 == 1);
        let list = arena.push_list(&pool, ids.iter().rev()).unwrap();
        let layout = arena.list_layout::<[UVec4; 3]>().unwrap();
        let declarations = Declarations::new().list(&layout, 0, "many");
        let pipeline =
            rig.pipeline(declarations, "many_index(instance)", &[&layout.bind_group_layout()]);
        arena.flush().unwrap();
        for end in [1, 336, 337, 1000] {
            let [index] = rig.look(|pass| {
                pass.set_pipeline(&pipeline);
                arena.draw_list(pass, 0, list, ..end, |pass, instances| pass.draw(0..3, instances))
            });
            assert_eq!(pool.id_at(index), Some(ids[1000 - end]));
        }
    }
}

/// On Direct3D 12 the arena sets those bits, which no driver here would show otherwise.
#[test]
#[ignore = "needs a Vulkan driver"]
fn a_shader_ignores_the_top_bits_of_an_instance() {
    let rig = Rig::open(Driver::Vulkan);
    let (mut arena, pool) = (rig.gpu.arena(), Pool::from_iter([7, 8].map(value)));
    let list = arena.push_list(&pool, pool.ids()).unwrap();
    arena.flush().unwrap();
    let shown = rig.look(|pass| {
        pass.set_pipeline(&rig.of_list);
        let turn = 3 << 29;
        arena.draw_list(pass, 0, list, 1.., |pass, it| {
            pass.draw(0..3, it.start % (1 << 29) + turn..it.end % (1 << 29) + turn)
        })
    });
    assert_eq!(shown, [8]);
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_member_is_read_in_place_whatever_the_stride() {
    /// 272 bytes, which have no dense window in 4 KiB.
    #[derive(Uniform)]
    struct Skin {
        joints: [UVec4; 17],
    }
    for rig in Rig::both() {
        let mut arena = rig.build(Arena::builder().list_window(4096));
        let skin =
            |number: u32| Skin { joints: std::array::from_fn(|at| value(number + at as u32)) };
        let pool = Pool::from_iter([100, 200].map(skin));
        let list = arena.push_list(&pool, pool.ids()).unwrap();
        for number in ["many_list[many_at(instance)].joints[16].x", "many(instance).joints[16].x"] {
            assert_eq!(read(&rig, &mut arena, Declarations::new(), list, number), [116, 216]);
        }
    }
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_shader_lists_its_own_struct() {
    type Node = Raw<[u32; 20]>;
    for rig in Rig::both() {
        let mut arena = rig.gpu.arena();
        let layout = arena.list_layout::<Node>().unwrap();
        says(Declarations::new().list(&layout, 0, "node").wgsl(), &["`own_struct`"]);
        let boxed = arena.list_layout::<Box<Node>>().unwrap();
        says(Declarations::new().list(&boxed, 0, "node").wgsl(), &["`own_struct`"]);
        let nodes = [100, 200].map(|first| Raw(std::array::from_fn(|at| first + at as u32)));
        let list = arena.push_values::<Node>(nodes).unwrap();
        // The rest of the shader follows the expression's function.
        let own = |members: &str| {
            format!("many(instance).tint.w); }} struct Node {{ {members} }} fn unused() {{ _ = (0")
        };
        let declarations = Declarations::new().own_struct::<Node>("Node");
        let number = own("model: mat4x4f, tint: vec4u");
        assert_eq!(read(&rig, &mut arena, declarations.clone(), list, &number), [119, 219]);

        let too_large = own("model: mat4x4f, tint: vec4u, more: u32");
        rig.pipeline(
            declarations.list(&layout, 0, "many"),
            &too_large,
            &[&layout.bind_group_layout()],
        );
        rig.reported(&["create_shader_module"]);
    }
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_list_is_refused_by_the_pipeline_of_another_type() {
    for rig in Rig::both() {
        let mut arena = rig.gpu.arena();
        let layout = arena.list_layout::<Mat4>().unwrap();
        let declarations = Declarations::new().list(&layout, 0, "many");
        let pipeline =
            rig.pipeline(declarations, "u32(many(instance)[3].x)", &[&layout.bind_group_layout()]);
        let list = arena.push_values([value(1)]).unwrap();
        arena.flush().unwrap();
        assert_eq!(rig.errors(), [""; 0]);
        rig.look::<1>(|pass| {
            pass.set_pipeline(&pipeline);
            draw_each(&arena, pass, list)
        });
        rig.reported(&["lists of", "Mat4", "UVec4"]);
    }
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn a_shader_finds_zeros_for_an_id_that_is_dead_foreign_or_none() {
    #[derive(Uniform)]
    struct Link {
        #[uniform(id)]
        to: Option<Id<UVec4>>,
    }
    for rig in [Driver::Vulkan, Driver::Gl].map(Rig::open) {
        let (mut arena, mut pool) = (rig.gpu.arena(), Pool::new());
        let (layout, of_pool) =
            (arena.list_layout::<Link>().unwrap(), arena.pool_layout::<UVec4>().unwrap());
        let declarations = Declarations::new().list(&layout, 0, "link").pool::<UVec4>(1, "found");
        let pipeline = rig.pipeline(
            declarations,
            "found_of(link(instance).to).x",
            &[&layout.bind_group_layout(), &of_pool],
        );
        let mut ids = vec![None, Some(Pool::new().insert(value(9)))];
        ids.extend([1, 2].map(|number| Some(pool.insert(value(number)))));
        let mut shown = |pool: &Pool<UVec4>, ids: &[Option<Id<UVec4>>], is_abandoned_once: bool| {
            if is_abandoned_once {
                arena.push_pool(pool).unwrap();
                arena.flush_into(&mut rig.gpu.encoder()).unwrap();
            }
            arena.begin_frame();
            arena.push_pool(pool).unwrap();
            let links = arena.push_values(ids.iter().map(|&to| Link { to })).unwrap();
            arena.flush().unwrap();
            rig.look::<6>(|pass| {
                pass.set_pipeline(&pipeline);
                arena.bind_pool(pass, 1, pool)?;
                draw_each(&arena, pass, links)
            })
        };
        assert_eq!(shown(&pool, &ids, false), [0, 0, 1, 2, 0, 0]);
        pool.remove(ids[2].unwrap());
        ids.push(Some(pool.insert(value(3))));
        assert_eq!(ids[4].map(Id::index), ids[2].map(Id::index));
        assert_eq!(shown(&pool, &ids, true), [0, 0, 0, 2, 3, 0]);
        ids.push((4..5000).map(|number| pool.insert(value(number))).last());
        assert_eq!(shown(&pool, &ids, false), [0, 0, 0, 2, 3, 4999]);
        pool.retain(|_, it| it.x == 2);
        assert_eq!((shown(&pool, &ids, true), rig.errors()), ([0, 0, 0, 2, 0, 0], vec![]));
    }
}

#[test]
#[ignore = "needs Vulkan and GL drivers"]
fn an_own_struct_that_does_not_end_on_a_row_is_refused_until_it_has_filler() {
    for rig in Rig::both() {
        let mut arena = rig.gpu.arena();
        let list = arena.push_values([7_u32, 8, 9].map(|last| Raw([0, 0, 0, 0, last]))).unwrap();
        let layout = arena.list_layout::<Raw<[u32; 5]>>().unwrap();
        let declarations = Declarations::new().own_struct::<Raw<[u32; 5]>>("Sprite");
        let own = |filler: &str| {
            format!(
                "many(instance).layer); }}
                 struct Sprite {{ at: vec2u, size: vec2u, layer: u32, {filler} }} fn unused() {{ _ = (0"
            )
        };
        let padded = own("a: u32, b: vec2u");
        assert_eq!(read(&rig, &mut arena, declarations.clone(), list, &padded), [7, 8, 9]);
        rig.pipeline(
            declarations.list(&layout, 0, "many"),
            &own(""),
            &[&layout.bind_group_layout()],
        );
        rig.reported(&["create_shader_module"]);
    }
}
