//! A scene that changes at random, and the plain loop that says what a view of it shows.

use std::ops::{Bound, RangeBounds};

use fastrand::Rng;
use glam::camera::rh::proj::directx;
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat4, Vec3};
use uniform_arena::pool::OwnedId;
use uniform_arena::{Drawable, Id, Mesh, Pool, Sphere, Uniform, View};

/// The pixels of one view, and so the most dots.
pub const CELLS: u32 = 1024;
pub const KEYS: u32 = 6;

/// Where order counts, dots share this many pixels.
pub const FEW_CELLS: u32 = 16;

/// What the index buffer adds to each index, in triangles.
pub const INDEXED_SHAPES: u32 = 100;

/// So near a plane or a change of level, rounding decides.
const DOUBT: f32 = 1e-3;

#[derive(Clone, Copy, Uniform)]
pub struct Dot {
    pub cell: u32,
    pub shade: u32,
    #[uniform(skip)]
    pub center: Vec3,
    #[uniform(skip)]
    pub radius: f32,
    #[uniform(skip)]
    pub key: u32,
    #[uniform(skip)]
    pub mesh: Id<Mesh>,
    #[uniform(skip)]
    pub layers: u32,
}

impl Drawable for Dot {
    type Key = u32;

    fn key(&self) -> u32 {
        assert!(self.key < KEYS, "a key that panics");
        self.key
    }

    fn mesh(&self) -> Id<Mesh> {
        self.mesh
    }

    fn bounds(&self) -> Sphere {
        if self.radius == f32::INFINITY {
            Sphere::EVERYWHERE
        } else {
            Sphere::new(self.center, self.radius)
        }
    }

    fn layers(&self) -> u32 {
        self.layers
    }
}

/// A view, in the terms of the plain loop.
#[derive(Clone, Copy, Debug)]
pub struct Sight {
    matrix: Mat4,
    eye: Option<Vec3>,
    layers: u32,
    sides_only: bool,
    pub back_to_front: bool,
    pub keys: (Bound<u32>, Bound<u32>),
    /// A dot is drawn on its cell modulo this.
    pub cells: u32,
}

impl Sight {
    pub fn of_everything() -> Self {
        Self {
            matrix: directx::orthographic(-99.0, 99.0, -99.0, 99.0, -99.0, 99.0),
            eye: None,
            layers: u32::MAX,
            sides_only: false,
            back_to_front: false,
            keys: (Bound::Unbounded, Bound::Unbounded),
            cells: CELLS,
        }
    }

    #[cfg(not(windows))]
    pub fn sorted(self) -> Self {
        Self { back_to_front: true, eye: Some(Vec3::ZERO), ..self }
    }

    pub fn view(&self) -> View {
        let mut view = View::new(self.matrix.to_cols_array()).layers(self.layers);
        view = self.eye.map_or(view, |eye| view.eye(eye));
        view = if self.sides_only { view.sides_only() } else { view };
        if self.back_to_front { view.back_to_front() } else { view }
    }

    /// How far `dot` reaches inside the plane that it is most outside of.
    fn reach(&self, dot: &Dot) -> f32 {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| self.matrix.row(row));
        let planes = [w + x, w - x, w + y, w - y, z, w - z].into_iter().take(if self.sides_only {
            4
        } else {
            6
        });
        let planes = planes.filter(|plane| plane.truncate() != Vec3::ZERO);
        let distances =
            planes.map(|plane| plane.dot(dot.center.extend(1.0)) / plane.truncate().length());
        distances.fold(f32::INFINITY, f32::min) + dot.radius
    }
}

/// From so many radii on, this triangle is drawn, if any.
type Level = (f32, Option<u32>);

/// None where rounding decides.
pub type Expected = Vec<Option<[u8; 4]>>;

pub struct World {
    pub dots: Pool<Dot>,
    pub meshes: Pool<Mesh>,
    pub rng: Rng,
    /// By the mesh's index.
    levels: Vec<Vec<Level>>,
    free_cells: Vec<u32>,
    owners: Vec<OwnedId<Dot>>,
}

impl World {
    pub fn new(seed: u64, dots: usize) -> Self {
        let mut world = Self {
            dots: Pool::new(),
            meshes: Pool::new(),
            rng: Rng::with_seed(seed),
            levels: Vec::new(),
            free_cells: (0..CELLS).rev().collect(),
            owners: Vec::new(),
        };
        (0..5).for_each(|_| _ = world.add_mesh());
        (0..dots).for_each(|_| world.spawn());
        world
    }

    /// A frame's worth of every kind of change, and now and then a flood or a plague.
    pub fn change(&mut self) {
        let (births, deaths) = match self.rng.u8(..20) {
            0 => (500, 0),
            1 => (0, self.dots.len() * 9 / 10),
            2 => (0, self.dots.len()),
            3..6 => return,
            _ => (self.rng.usize(..30), self.rng.usize(..20)),
        };
        let mut ids: Vec<_> = self.dots.ids().collect();
        self.rng.shuffle(&mut ids);
        let (doomed, spared) = ids.split_at(deaths.min(ids.len()));
        doomed.iter().for_each(|&id| self.kill(id));
        spared.iter().take(25).for_each(|&id| self.alter(id));
        (0..births).for_each(|_| self.spawn());
        if self.rng.u8(..3) == 0 {
            self.change_a_mesh();
        }
    }

    pub fn spawn(&mut self) {
        let Some(cell) = self.free_cells.pop() else { return };
        let dot = self.random_dot(cell);
        if self.rng.u8(..10) == 0 {
            self.owners.push(self.dots.insert_owned(dot));
        } else {
            self.dots.insert(dot);
        }
    }

    /// Redefines a mesh, or moves its dots to a new one and removes it.
    pub fn change_a_mesh(&mut self) {
        let old = self.random_mesh_id();
        if self.rng.bool() {
            (self.meshes[old], self.levels[old.index() as usize]) = self.random_mesh();
            return;
        }
        let new = self.add_mesh();
        let users =
            Vec::from_iter(self.dots.iter().filter(|(_, dot)| dot.mesh == old).map(|(id, _)| id));
        users.into_iter().for_each(|id| self.dots[id].mesh = new);
        self.meshes.remove(old);
    }

    pub fn random_sight(&mut self) -> Sight {
        let eye = self.random_point();
        let projection = match self.rng.u8(..5) {
            0 => directx::perspective(1.2, 1.5, 2.0, 40.0),
            1 => directx::perspective(1.2, 1.5, 40.0, 2.0),
            2 => directx::perspective_infinite(1.2, 1.5, 2.0),
            3 => directx::perspective_infinite_reverse(1.2, 1.5, 2.0),
            _ => directx::orthographic(-20.0, 15.0, -10.0, 25.0, 10.0, 40.0),
        };
        let back_to_front = self.rng.u8(..5) == 0;
        let bound = |rng: &mut Rng| match rng.u8(..8) {
            0 => Bound::Included(rng.u32(..=KEYS)),
            1 => Bound::Excluded(rng.u32(..=KEYS)),
            _ => Bound::Unbounded,
        };
        Sight {
            matrix: projection * look_at_mat4(eye, Vec3::ZERO, Vec3::Y),
            eye: (back_to_front || self.rng.u8(..4) > 0).then_some(eye),
            layers: [u32::MAX, u32::MAX, 1, 1 << 31, 0][self.rng.usize(..5)],
            sides_only: self.rng.u8(..4) == 0,
            back_to_front,
            keys: (bound(&mut self.rng), bound(&mut self.rng)),
            cells: if back_to_front { FEW_CELLS } else { CELLS },
        }
    }

    /// Paints every dot in sight, the farthest first.
    pub fn expected(&self, sight: &Sight) -> Expected {
        let distance = |dot: &Dot| match sight.eye {
            _ if dot.radius == f32::INFINITY => f32::INFINITY,
            eye => eye.map_or(0.0, |eye| eye.distance(dot.center)),
        };
        let is_wanted =
            |dot: &&Dot| dot.layers & sight.layers != 0 && sight.keys.contains(&dot.key);
        let mut dots: Vec<_> = self.dots.values().filter(is_wanted).collect();
        dots.sort_by(|a, b| distance(b).total_cmp(&distance(a)));

        let mut pixels = vec![Some([0; 4]); CELLS as usize];
        for dot in dots {
            let (pixel, reach) = (&mut pixels[(dot.cell % sight.cells) as usize], sight.reach(dot));
            let radii = if dot.radius == f32::INFINITY { 0.0 } else { distance(dot) / dot.radius };
            let levels = &self.levels[dot.mesh.index() as usize];
            if reach.abs() < DOUBT
                || levels[1..].iter().any(|level| (level.0 - radii).abs() < DOUBT)
            {
                *pixel = None;
                continue;
            }
            assert_eq!(sight.view().sees(dot), reach > 0.0);
            let (_, shape) = levels.iter().rfind(|level| radii > level.0).unwrap_or(&levels[0]);
            if let Some(shape) = shape.filter(|_| reach > 0.0) {
                *pixel = Some([dot.shade as u8, shape as u8, dot.key as u8, 255]);
            }
        }
        pixels
    }

    fn kill(&mut self, id: Id<Dot>) {
        self.free_cells.push(self.dots[id].cell);
        match self.owners.iter().position(|owner| owner.id() == id) {
            Some(owner) => drop(self.owners.swap_remove(owner)),
            None => drop(self.dots.remove(id)),
        }
    }

    /// All but the shade are skipped fields, whose changes leave the packed bytes as they are.
    fn alter(&mut self, id: Id<Dot>) {
        let (mut dot, other) = (self.dots[id], self.random_dot(self.dots[id].cell));
        match self.rng.u8(..6) {
            0 => dot.key = other.key,
            1 => dot.mesh = other.mesh,
            2 => dot.layers = other.layers,
            3 => dot.shade = other.shade,
            _ => (dot.center, dot.radius) = (other.center, other.radius),
        }
        self.dots.set_if_changed(id, dot);
    }

    fn random_dot(&mut self, cell: u32) -> Dot {
        // No two that are everywhere share a pixel, since neither would be the farther.
        let is_everywhere = cell < FEW_CELLS && self.rng.bool();
        Dot {
            cell,
            shade: self.rng.u32(..256),
            center: self.random_point(),
            radius: if is_everywhere { f32::INFINITY } else { 0.5 + 3.0 * self.rng.f32() },
            key: self.rng.u32(..KEYS),
            mesh: self.random_mesh_id(),
            layers: [1, 1, 1 << 31, u32::MAX, 0][self.rng.usize(..5)],
        }
    }

    fn random_point(&mut self) -> Vec3 {
        Vec3::from([(); 3].map(|()| 60.0 * self.rng.f32() - 30.0))
    }

    fn random_mesh_id(&mut self) -> Id<Mesh> {
        self.meshes.ids().nth(self.rng.usize(..self.meshes.len())).unwrap()
    }

    fn add_mesh(&mut self) -> Id<Mesh> {
        let (mesh, levels) = self.random_mesh();
        let id = self.meshes.insert(mesh);
        self.levels.resize(self.meshes.slot_count(), Vec::new());
        self.levels[id.index() as usize] = levels;
        id
    }

    fn random_mesh(&mut self) -> (Mesh, Vec<Level>) {
        let count = [1, 1, 2, 3, 8][self.rng.usize(..5)];
        let mut level = || {
            let (shape, base) = (self.rng.u32(..INDEXED_SHAPES), self.rng.u32(..2) * 10);
            let range = 3 * shape..3 * shape + 3;
            match self.rng.u8(..9) {
                0 => (Mesh::vertices(3..3), None),
                1..5 => (Mesh::vertices(range), Some(shape)),
                _ => (Mesh::indices(range, 3 * base as i32), Some(INDEXED_SHAPES + base + shape)),
            }
        };
        let (mut mesh, shape) = level();
        let mut levels = vec![(0.0, shape)];
        for radii in (1..count).map(|number| 40.0 * number as f32 / count as f32) {
            let (coarser, shape) = level();
            mesh = mesh.beyond(radii, coarser);
            levels.push((radii, shape));
        }
        (mesh, levels)
    }
}
