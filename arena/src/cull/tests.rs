//! The index and the CPU's cull, against a plain loop.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use glam::camera::rh::proj::directx;
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat4, Vec3, vec3};

use super::drawable::Drawable;
use super::mesh::Mesh;
use super::scene::Scene;
use super::sphere::Sphere;
use super::steps::Call;
use super::view::View;
use crate::error::Error;
use crate::pool::{Id, Pool, SlotSet};

#[derive(Clone, Copy)]
struct Ball {
    key: u16,
    mesh: Id<Mesh>,
    bounds: Sphere,
    layers: u32,
}

const PANICKING_KEY: u16 = u16::MAX;

impl Drawable for Ball {
    type Key = u16;

    fn key(&self) -> u16 {
        assert_ne!(self.key, PANICKING_KEY);
        self.key
    }

    fn mesh(&self) -> Id<Mesh> {
        self.mesh
    }

    fn bounds(&self) -> Sphere {
        self.bounds
    }

    fn layers(&self) -> u32 {
        self.layers
    }
}

/// An object as it is drawn: its key, its geometry's first vertex, and its slot.
type Drawn = (u16, u32, u32);

struct World {
    balls: Pool<Ball>,
    meshes: Pool<Mesh>,
    scene: Scene<u16>,
    rng: Rng,
}

impl World {
    /// Mesh `n` has `n % 4` coarser levels, each 10 radii further, and level `l` starts at `10n + l`.
    fn new(meshes: u32) -> Self {
        let level = |mesh: u32, level: u32| Mesh::vertices(10 * mesh + level..10 * mesh + 9);
        let mesh = |n: u32| {
            (1..=n % 4).fold(level(n, 0), |mesh, l| mesh.beyond(10.0 * l as f32, level(n, l)))
        };
        let balls = Pool::new();
        let (scene, meshes) = (Scene::new(&balls), (0..meshes).map(mesh).collect());
        Self { balls, meshes, scene, rng: Rng::with_seed(21) }
    }

    fn random_ball(&mut self, keys: u16) -> Ball {
        let center = [(); 3].map(|()| self.rng.f32() * 60.0 - 30.0);
        let mesh = self.meshes.id_at(self.rng.u32(..self.meshes.len() as u32)).unwrap();
        let bounds = match self.rng.u8(..50) {
            0 => Sphere::EVERYWHERE,
            _ => Sphere::new(center, 2.0 * self.rng.f32()),
        };
        Ball { key: self.rng.u16(..keys), mesh, bounds, layers: self.rng.u32(..4) }
    }

    fn spawn(&mut self, count: usize, keys: u16) -> Vec<Id<Ball>> {
        let balls: Vec<_> = (0..count).map(|_| self.random_ball(keys)).collect();
        balls.into_iter().map(|ball| self.balls.insert(ball)).collect()
    }

    fn update(&mut self) -> Result<(), Error> {
        self.balls.hand_over_changes();
        self.scene.take_changes(|_, _, _| ());
        self.scene.update(&self.balls, &self.meshes, true)
    }

    fn drawn(&mut self, view: View) -> Vec<Drawn> {
        self.update().unwrap();
        let (mut list, mut drawn) = (Vec::new(), Vec::new());
        self.scene.steps.clear();
        self.scene.cull(&view, &mut list);
        for step in &self.scene.steps {
            let Call::Direct(geometry, listed) = &step.call else { panic!("{step:?}") };
            let slots = listed.clone().map(|position| list[position as usize]);
            drawn.extend(slots.map(|slot| (step.key, geometry.range().start, slot)));
        }
        drawn
    }

    fn expected(&self, view: View) -> Vec<Drawn> {
        let seen = self.balls.iter().filter(|(_, ball)| view.sees(*ball));
        let mut drawn = Vec::from_iter(seen.map(|(id, ball)| {
            let distance =
                view.eye.map_or(0.0, |eye| Vec3::from(eye).distance(ball.bounds.center.into()));
            let coarser = 1..=ball.mesh.index() % 4;
            let level =
                coarser.filter(|&l| distance > 10.0 * l as f32 * ball.bounds.radius).count();
            (ball.key, 10 * ball.mesh.index() + level as u32, id.index())
        }));
        drawn.sort_unstable();
        drawn
    }

    #[track_caller]
    fn check(&mut self, view: View) {
        let mut drawn = self.drawn(view);
        assert!(drawn.is_sorted_by_key(|&(key, vertex, _)| (key, vertex)));
        drawn.sort_unstable();
        assert_eq!(drawn, self.expected(view));
    }
}

const EYE: Vec3 = vec3(3.0, 2.0, 25.0);

fn looking(projection: Mat4) -> View {
    View::new((projection * look_at_mat4(EYE, Vec3::ZERO, Vec3::Y)).to_cols_array())
}

fn camera() -> View {
    looking(directx::perspective(1.0, 1.5, 1.0, 40.0)).eye(EYE)
}

fn sees(view: View, center: Vec3, radius: f32) -> bool {
    let mesh = Pool::new().insert(Mesh::vertices(0..3));
    view.sees(&Ball { key: 0, mesh, bounds: Sphere::new(center, radius), layers: 1 })
}

#[test]
fn a_sphere_is_seen_until_it_is_wholly_past_a_plane() {
    let view = View::new(directx::orthographic(-2.0, 2.0, -3.0, 3.0, 1.0, 9.0).to_cols_array());
    for (axis, reach) in [(Vec3::X, 2.0), (Vec3::Y, 3.0), (Vec3::Z, 4.0)] {
        for outwards in [axis, -axis] {
            let center = vec3(0.0, 0.0, -5.0) + (reach + 0.5) * outwards;
            assert!(sees(view, center, 0.51) && !sees(view, center, 0.49));
            assert_eq!(sees(view.sides_only(), center, 0.49), axis == Vec3::Z);
            assert!(sees(view, center, f32::INFINITY));
        }
    }
}

#[test]
fn an_infinite_projection_has_a_near_plane_and_no_far_one() {
    let infinite = [directx::perspective_infinite, directx::perspective_infinite_reverse];
    for view in infinite.map(|projection| looking(projection(1.0, 1.5, 2.0))) {
        let ahead = |distance: f32| EYE - EYE.normalize() * distance;
        assert!(sees(view, ahead(2.1), 0.0) && sees(view, ahead(1e20), 0.0));
        assert!(!sees(view, ahead(1.9), 0.0) && !sees(view, ahead(-5.0), 1.0));
    }
}

#[test]
fn the_cull_matches_a_plain_loop_while_a_pool_swells_churns_and_dwindles() {
    let (mut world, mut ids) = (World::new(7), Vec::new());
    for frame in 0..90 {
        let (births, deaths) = [(60, 5), (40, 40), (2, 55)][frame / 30];
        for _ in 0..deaths.min(ids.len()) {
            world.balls.remove(ids.swap_remove(world.rng.usize(..ids.len())));
        }
        // New keys keep coming.
        let keys = 2 + frame as u16 / 8;
        ids.extend(world.spawn(births, keys));
        for _ in 0..20 {
            let (id, other) = (ids[world.rng.usize(..ids.len())], world.random_ball(keys));
            let ball = &mut world.balls[id];
            match world.rng.u8(..4) {
                0 => ball.key = other.key,
                1 => ball.mesh = other.mesh,
                2 => ball.layers = other.layers,
                _ => ball.bounds = other.bounds,
            }
        }
        let sun = looking(directx::orthographic(-9.0, 9.0, -9.0, 9.0, 20.0, 30.0));
        world.check([camera(), camera().layers(2), sun, sun.sides_only().eye(EYE)][frame % 4]);
    }
    let places = world.scene.index.bins.places.capacity() as usize;
    assert!(places < 1000, "{places} places for {} objects", ids.len());
}

#[test]
fn the_order_of_a_bin_outlasts_moves_and_the_growth_of_others() {
    let mut world = World::new(1);
    let first = world.spawn(200, 1);
    let everything = looking(directx::orthographic(-99.0, 99.0, -99.0, 99.0, -99.0, 99.0));
    let before = world.drawn(everything);
    for _ in 0..20 {
        for &id in &first {
            world.balls[id].bounds = world.random_ball(1).bounds;
        }
        for id in world.spawn(100, 5) {
            world.balls[id].key += 1;
        }
        assert!(world.drawn(everything).iter().take_while(|drawn| drawn.0 == 0).eq(&before));
    }
}

#[test]
fn a_spawn_moves_a_constant_number_of_others_on_average() {
    let (mut world, mut written) = (World::new(10), 0);
    for _ in 0..1000 {
        world.spawn(10, 4);
        world.update().unwrap();
        written +=
            world.scene.index.bins.unsent.replace(SlotSet::default()).map_or(0, |it| it.len());
    }
    assert!(written < 30 * world.balls.len(), "{written} places were written");
}

#[test]
fn churn_among_small_bins_settles_to_a_few_writes_for_each_replacement() {
    let mut world = World::new(20);
    let (mut ids, mut written) = (world.spawn(10_000, 10), 0);
    for _ in 0..300 {
        for new in world.spawn(100, 10) {
            let old = std::mem::replace(&mut ids[world.rng.usize(..10_000)], new);
            world.balls.remove(old);
        }
        world.update().unwrap();
        written +=
            world.scene.index.bins.unsent.replace(SlotSet::default()).map_or(0, |it| it.len());
    }
    // Three are the least: the gap, the last of its bin, and the newcomer.
    assert!(written < 2 * 3 * 300 * 100, "{written} places were written");
}

#[test]
fn a_changed_mesh_touches_no_object() {
    let mut world = World::new(1);
    world.spawn(100, 1);
    let before = world.drawn(camera());
    world.scene.index.bins.unsent = Some(SlotSet::default());
    *world.meshes.values_mut().next().unwrap() = Mesh::vertices(77..80);
    assert_eq!(
        world.drawn(camera()),
        Vec::from_iter(before.iter().map(|&(_, _, slot)| (0, 77, slot)))
    );
    assert_eq!(world.scene.index.bins.unsent.unwrap().len(), 0);
}

#[test]
fn back_to_front_starts_with_what_is_everywhere_and_crosses_keys() {
    let mut world = World::new(7);
    world.spawn(600, 3);
    let mut drawn = world.drawn(camera().back_to_front());
    let distance = |&(_, _, slot): &Drawn| match world.balls.at(slot).unwrap().bounds {
        Sphere::EVERYWHERE => f32::INFINITY,
        bounds => EYE.distance(bounds.center.into()),
    };
    assert!(drawn.iter().map(distance).rev().is_sorted() && distance(&drawn[0]).is_infinite());
    drawn.sort_unstable();
    assert_eq!(drawn, world.expected(camera()));
}

#[test]
fn no_change_is_lost_to_an_error_or_a_panic_among_them() {
    let mut world = World::new(7);
    let ids = world.spawn(300, 3);
    world.check(camera());
    for panics in [false, true] {
        for &id in &ids {
            world.balls[id] = world.random_ball(9);
        }
        let good = world.balls[ids[150]];
        world.balls[ids[150]] = match panics {
            true => Ball { key: PANICKING_KEY, ..good },
            false => Ball { bounds: Sphere::new([0.0; 3], f32::NAN), ..good },
        };
        match catch_unwind(AssertUnwindSafe(|| world.update())) {
            Ok(refusal) => assert!(matches!(refusal, Err(Error::BadBounds { index: 150, .. }))),
            Err(_) => assert!(panics),
        }
        world.balls[ids[150]] = good;
        world.check(camera());
    }
}

#[test]
fn a_base_vertex_is_refused_where_the_device_has_none() {
    let mesh = Mesh::indices(0..3, 0).beyond(5.0, Mesh::indices(3..6, 24));
    assert_eq!(mesh.check(true), Ok(()));
    assert!(
        mesh.check(false).unwrap_err().contains("24, and WebGL2 has none; add it to the indices")
    );
}

#[test]
fn levels_may_be_chained_or_nested() {
    let [a, b, c] = [0..1, 1..2, 2..3].map(Mesh::vertices);
    assert_eq!(a.beyond(1.0, b).beyond(2.0, c), a.beyond(1.0, b.beyond(2.0, c)));
}

#[test]
fn a_far_plane_that_rounding_has_moved_culls_nothing_and_any_other_does() {
    let mut rng = Rng::with_seed(3);
    let mut around = |reach: f32| Vec3::from([(); 3].map(|()| reach * (2.0 * rng.f32() - 1.0)));
    for (near, far, eye_reach, culls) in [
        (0.01, 1e5, 100.0, false),
        (0.1, 1e6, 100.0, false),
        (0.01, 1e3, 1e5, false),
        (0.1, 1e4, 100.0, true),
        (0.1, 1e3, 1e4, true),
    ] {
        for _ in 0..200 {
            let (eye, ahead) = (around(eye_reach), around(1.0).normalize());
            let camera = look_at_mat4(eye, eye + far * ahead, Vec3::Y);
            let view =
                View::new((directx::perspective(1.0, 1.5, near, far) * camera).to_cols_array());
            assert!(sees(view, eye + 0.9 * far * ahead, 1.0), "{near} to {far} from {eye}");
            assert!(
                !culls || !sees(view, eye + 1.1 * far * ahead, 1.0),
                "{near} to {far} from {eye}"
            );
        }
    }
}

#[test]
fn the_cull_matches_a_plain_loop_while_keys_come_and_go_and_take_over_empty_bins() {
    let mut world = World::new(4);
    world.spawn(20_000, 1);
    let ids = world.spawn(10, 1);
    for round in 1..60 {
        (0..).zip(&ids).for_each(|(key, &id)| world.balls[id].key = 10 * round + key);
        world.check(camera().eye(EYE));
    }
    assert!(world.scene.index.bin_count() < 120, "{}", world.scene.index.bin_count());
}
