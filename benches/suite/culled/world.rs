//! The scene, what happens to it in each frame, and the pictures that must come of it.

use std::ops::Range;

use glam::camera::rh::proj::directx;
use glam::{Mat3, Mat4, Vec3};
use uniform_arena::{Drawable, Id, Mesh, Pool, Sphere, Uniform};

use super::Work;
use super::frustum::{Bounds, Frustum};
use crate::scene::choose;

pub const VIEWS: usize = 4;
pub const OBJECT_BYTES: usize = 128;
const _: () = assert!(Object::SIZE == OBJECT_BYTES);

/// Objects lie in a cube that reaches this far from the origin.
const REACH: f32 = 1000.0;
const RADIUS: f32 = 1.0;

/// So near a plane, rounding may put a sphere on either side.
const DOUBT: f32 = 0.01;

#[derive(Clone, Copy, Uniform)]
pub struct Object {
    model: Mat4,
    normal: Mat3,
    /// The object's pixel, and the frame in which it last changed.
    color: Vec3,
    radius: f32,
    #[uniform(skip)]
    pub key: u32,
    #[uniform(skip)]
    pub mesh: Id<Mesh>,
}

impl Object {
    pub fn sphere(&self) -> Bounds {
        Bounds { center: self.model.w_axis.truncate(), radius: self.radius }
    }
}

impl Drawable for Object {
    type Key = u32;

    fn key(&self) -> u32 {
        self.key
    }

    fn mesh(&self) -> Id<Mesh> {
        self.mesh
    }

    fn bounds(&self) -> Sphere {
        Sphere::new(self.model.w_axis.truncate(), self.radius)
    }
}

/// Mesh n is index n.
pub fn indices_of(mesh: u32) -> Range<u32> {
    mesh..mesh + 1
}

pub struct Change {
    /// Whoever replaces the object leaves its new id here.
    pub id: Id<Object>,
    pub value: Object,
}

/// What a renderer is given.
pub struct Scene {
    pub work: Work,
    pub objects: Pool<Object>,
    pub meshes: Pool<Mesh>,
    pub views: [Mat4; VIEWS],
}

impl Scene {
    /// Neighbouring meshes share a key.
    pub fn key_of(&self, mesh: u32) -> u32 {
        mesh * self.work.keys / self.work.meshes
    }
}

/// The truth about an object, in few bytes, so that it takes little of a renderer's cache.
#[derive(Clone, Copy)]
struct Truth {
    center: Vec3,
    mesh: u32,
    frame: u32,
}

pub struct World {
    pub scene: Scene,
    /// In rising order, as a loop over the scene finds them.
    pub changes: Vec<Change>,
    /// Which object each of those is.
    changed: Vec<usize>,
    ids: Vec<Id<Object>>,
    truths: Vec<Truth>,
    frame: u32,
    rng: fastrand::Rng,
}

impl World {
    /// Seeded, so that every renderer sees the same frames.
    pub fn new(work: Work) -> Self {
        let meshes = (0..work.meshes).map(|mesh| Mesh::indices(indices_of(mesh), 0)).collect();
        let views = [camera(), cascade(0.03), cascade(0.15), cascade(0.6)];
        let mut world = Self {
            scene: Scene { work, objects: Pool::with_capacity(work.count), meshes, views },
            changes: Vec::new(),
            changed: Vec::new(),
            ids: Vec::new(),
            truths: Vec::new(),
            frame: 0,
            rng: fastrand::Rng::with_seed(140),
        };
        for index in 0..work.count {
            let truth = world.invent();
            world.truths.push(truth);
            world.ids.push(world.scene.objects.insert(world.object(index)));
        }
        world
    }

    /// Makes up the next frame's changes, to a fresh choice of objects.
    pub fn advance(&mut self) {
        for (&index, change) in self.changed.iter().zip(self.changes.drain(..)) {
            self.ids[index] = change.id;
        }
        self.frame += 1;
        let Work { count, changes, replaces, .. } = self.scene.work;
        let changed = choose(&mut self.rng, count, changes);
        for &index in &changed {
            let (new, old) = (self.invent(), self.truths[index]);
            self.truths[index] = Truth { mesh: if replaces { new.mesh } else { old.mesh }, ..new };
            self.changes.push(Change { id: self.ids[index], value: self.object(index) });
        }
        self.changed = changed;
    }

    /// Panics unless all that `view` sees, and nothing else, was drawn with its latest value, its
    /// key and its mesh.
    pub fn check(&self, view: usize, pixels: &[u32]) {
        let frustum = Frustum::of(self.scene.views[view]);
        for (index, (truth, &found)) in self.truths.iter().zip(pixels).enumerate() {
            let is_seen = |radius: f32| frustum.sees(Bounds { center: truth.center, radius });
            // As in `bench_culled.wgsl`.
            let vertex = self.scene.key_of(truth.mesh) * self.scene.work.meshes + truth.mesh;
            let drawn = (truth.frame << 17 | vertex) + 1;
            let is_right = match found {
                0 => !is_seen(RADIUS - DOUBT),
                _ => found == drawn && is_seen(RADIUS + DOUBT),
            };
            assert!(
                is_right,
                "view {view} has {found} for object {index}, which is drawn as {drawn}"
            );
        }
    }

    fn invent(&mut self) -> Truth {
        let center = Vec3::from([(); 3].map(|()| REACH * (2.0 * self.rng.f32() - 1.0)));
        Truth { center, mesh: self.rng.u32(..self.scene.work.meshes), frame: self.frame }
    }

    fn object(&self, index: usize) -> Object {
        let Truth { center, mesh, frame } = self.truths[index];
        Object {
            model: Mat4::from_translation(center),
            normal: Mat3::IDENTITY,
            color: Vec3::new(index as f32, frame as f32, 0.0),
            radius: RADIUS,
            key: self.scene.key_of(mesh),
            mesh: self.scene.meshes.id_at(mesh).expect("no mesh is removed"),
        }
    }
}

/// Sees half of the cube: its far end is one face, and its near end lies in the opposite one.
fn camera() -> Mat4 {
    // Such a frustum has (1 + s + s²) / 3 of the volume, where s is the ratio of its ends.
    let ratio = (3f32.sqrt() - 1.0) / 2.0;
    let far = 2.0 * REACH / (1.0 - ratio);
    directx::perspective(2.0 * (REACH / far).atan(), 1.0, ratio * far, far)
        * Mat4::from_translation(Vec3::Z * (REACH - far))
}

fn cascade(share: f32) -> Mat4 {
    let half = REACH * share.sqrt();
    directx::orthographic(-half, half, -half, half, -REACH, REACH)
}
