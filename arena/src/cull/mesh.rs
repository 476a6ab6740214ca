//! What is drawn for an object, at each distance.

use std::fmt;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// As in cull.wgsl.
pub(super) const MOST_LEVELS: usize = 8;

/// A range of the index or vertex buffer that you have set, and its coarser levels of detail.
///
/// Meshes live in a [`Pool`](crate::Pool) of their own, and an object [names](crate::Drawable::mesh)
/// one by its id. Changing a mesh, as when its geometry has streamed in, touches no object.
///
/// ```
/// # use uniform_arena::{Mesh, Pool};
/// let mut meshes = Pool::new();
/// let rock = meshes.insert(
///     Mesh::indices(0..900, 0)
///         .beyond(45.0, Mesh::indices(900..960, 0))
///         .beyond(400.0, Mesh::vertices(0..0)), // too small to see
/// );
/// ```
#[derive(Clone, Copy, PartialEq)]
pub struct Mesh {
    levels: [Level; MOST_LEVELS],
    /// How many it was given. Those past the array are only counted, for the error.
    len: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Level {
    /// In radii of the object's bounds. The finest level has 0.
    pub beyond: f32,
    pub geometry: Geometry,
}

/// The arguments of a draw, less its instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Geometry {
    start: u32,
    end: u32,
    base_vertex: i32,
    indexed: u32,
}

impl Geometry {
    #[inline]
    pub fn range(self) -> Range<u32> {
        self.start..self.end
    }

    /// None if the range is one of vertices.
    #[inline]
    pub fn base_vertex(self) -> Option<i32> {
        (self.indexed != 0).then_some(self.base_vertex)
    }
}

impl Mesh {
    /// A mesh that is drawn as by `draw_indexed`. WebGL2 allows only a `base_vertex` of 0.
    pub fn indices(indices: Range<u32>, base_vertex: i32) -> Self {
        Self::of(Geometry { start: indices.start, end: indices.end, base_vertex, indexed: 1 })
    }

    /// A mesh that is drawn as by `draw`, without indices.
    pub fn vertices(vertices: Range<u32>) -> Self {
        Self::of(Geometry { start: vertices.start, end: vertices.end, base_vertex: 0, indexed: 0 })
    }

    /// Adds a level of detail: `coarser` takes over where the distance from a view's
    /// [eye](crate::View::eye) to an object's centre exceeds `radii` times its radius.
    ///
    /// A mesh has up to eight levels, at rising distances. Those of `coarser` are added too.
    #[must_use]
    pub fn beyond(mut self, radii: f32, mut coarser: Self) -> Self {
        coarser.levels[0].beyond = radii;
        for (place, level) in self.levels.iter_mut().skip(self.len).zip(coarser.levels()) {
            *place = *level;
        }
        self.len = self.len.saturating_add(coarser.len);
        self
    }

    fn of(geometry: Geometry) -> Self {
        Self { levels: [Level { beyond: 0.0, geometry }; MOST_LEVELS], len: 1 }
    }

    /// Finest first.
    pub(super) fn levels(&self) -> &[Level] {
        &self.levels[..self.len.min(MOST_LEVELS)]
    }

    /// Says what keeps it from being drawn, and the cure.
    pub(super) fn check(&self, has_base_vertex: bool) -> Result<(), String> {
        if self.len > MOST_LEVELS {
            let len = self.len;
            return Err(format!("has {len} levels of detail; keep at most {MOST_LEVELS}"));
        }
        for pair in self.levels().windows(2) {
            let (finer, coarser) = (pair[0].beyond, pair[1].beyond);
            if coarser.is_nan() || coarser <= finer {
                return Err(format!(
                    "has a level beyond {coarser} radii after one from {finer}; \
                     call `beyond` with rising distances, above 0"
                ));
            }
        }
        for level in self.levels() {
            let Geometry { start, end, base_vertex, .. } = level.geometry;
            if start > end {
                return Err(format!("has the range {start}..{end}; put its start first"));
            }
            if base_vertex != 0 && !has_base_vertex {
                return Err(format!(
                    "has a base vertex of {base_vertex}, and WebGL2 has none; \
                     add it to the indices, and give 0"
                ));
            }
        }
        Ok(())
    }
}

/// As the calls that would make it.
impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, Level { beyond, geometry }) in self.levels().iter().enumerate() {
            let level = match geometry.base_vertex() {
                Some(base) => format!("Mesh::indices({:?}, {base})", geometry.range()),
                None => format!("Mesh::vertices({:?})", geometry.range()),
            };
            if number == 0 {
                f.write_str(&level)?
            } else {
                write!(f, ".beyond({beyond:?}, {level})")?
            }
        }
        Ok(())
    }
}
