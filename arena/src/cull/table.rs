//! Every draw that a view of a pool could make: one for each key, mesh and level of detail.

use std::any::type_name;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::index::Index;
use super::mesh::{Geometry, Mesh};
use crate::error::{Error, Result};
use crate::pool::{Id, Pool};

/// One level of one bin, as in cull.wgsl. It is zeros for a level that the mesh lacks.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Draw {
    pub geometry: Geometry,
    start: u32,
    end: u32,
    /// The square of the radii beyond which it takes over.
    pub beyond_squared: f32,
    /// The first word of its indirect arguments, among those of a view.
    arguments: u32,
}

impl Draw {
    pub fn places(&self) -> Range<u32> {
        self.start..self.end
    }
}

/// A draw's turn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Turn<K> {
    pub key: K,
    mesh: Id<Mesh>,
    pub level: u32,
    pub draw: u32,
}

/// The draws of one key that can be one multi-draw.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MultiDraw {
    pub is_indexed: bool,
    /// The first word of their arguments.
    pub arguments: u32,
    pub count: u32,
    /// Past the last vertex or index of any of them.
    pub end: u32,
}

pub(super) struct Table<K> {
    /// `levels` for each bin, by its number.
    pub draws: Vec<Draw>,
    /// The most that any mesh in use has.
    pub levels: u32,
    /// The draws that have vertices. Keys rise, and within each the indexed draws come first.
    pub order: Vec<Turn<K>>,
    /// The same order, as the GPU draws it.
    pub multi_draws: Vec<(K, MultiDraw)>,
    /// The length of a view's indirect arguments.
    pub argument_words: u32,
}

impl<K: Copy + Ord> Table<K> {
    pub fn new() -> Self {
        let (draws, order, multi_draws) = (Vec::new(), Vec::new(), Vec::new());
        Self { draws, levels: 1, order, multi_draws, argument_words: 0 }
    }

    /// Starts afresh, in time that follows the bins and not the objects. `T` is for errors.
    pub fn fill<T>(
        &mut self,
        index: &Index<K>,
        meshes: &Pool<Mesh>,
        has_base_vertex: bool,
    ) -> Result<()> {
        let bins = index.numbers.iter().filter(|&(_, &bin)| !index.bins.get(bin).is_empty());
        self.levels = 1;
        for (&(_, id), &bin) in bins.clone() {
            let (pool, mesh) = (type_name::<T>(), id.index());
            let object = || index.bins.places.get(index.bins.get(bin).places().start).slot;
            let found =
                meshes.get(id).ok_or_else(|| Error::DeadMesh { pool, index: object(), mesh })?;
            found.check(has_base_vertex).map_err(|problem| Error::BadMesh {
                pool,
                index: object(),
                mesh,
                problem: problem.into(),
            })?;
            self.levels = self.levels.max(found.levels().len() as u32);
        }

        self.draws.clear();
        self.draws.resize(index.bin_count() * self.levels as usize, Draw::zeroed());
        self.order.clear();
        for (&(key, id), &bin) in bins {
            let Range { start, end } = index.bins.get(bin).places();
            // By its slot, since another thread may have dropped its owner just now.
            let levels = meshes.at(id.index()).map_or(&[][..], Mesh::levels);
            for (level, found) in (0..).zip(levels) {
                let (draw, geometry) = (bin * self.levels + level, found.geometry);
                let beyond_squared =
                    (found.beyond * found.beyond).clamp(f32::MIN_POSITIVE, f32::MAX);
                self.draws[draw as usize] =
                    Draw { geometry, start, end, beyond_squared, arguments: 0 };
                if !geometry.range().is_empty() {
                    self.order.push(Turn { key, mesh: id, level, draw });
                }
            }
        }
        self.group_by_kind();
        Ok(())
    }

    /// The levels of each bin that has several.
    pub fn ladders(&self) -> impl Iterator<Item = &[Draw]> {
        let bins = self.draws.chunks_exact(self.levels as usize);
        let ladders = bins.map(|bin| &bin[..bin.partition_point(|draw| draw.beyond_squared > 0.0)]);
        ladders.filter(|ladder| ladder.len() > 1)
    }

    /// Puts each key's indexed draws ahead of its others, and lays out their arguments.
    fn group_by_kind(&mut self) {
        let Self { draws, order, multi_draws, argument_words, .. } = self;
        multi_draws.clear();
        *argument_words = 0;
        for turns in order.chunk_by_mut(|a, b| a.key == b.key) {
            let is_indexed =
                |turn: &Turn<K>| draws[turn.draw as usize].geometry.base_vertex().is_some();
            let indexed = turns.iter().filter(|turn| is_indexed(turn)).count();
            if (1..turns.len()).contains(&indexed) {
                turns.sort_unstable_by_key(|turn| (!is_indexed(turn), turn.mesh, turn.level));
            }
            for (is_indexed, turns) in [(true, &turns[..indexed]), (false, &turns[indexed..])] {
                let Some(first) = turns.first() else { continue };
                let (arguments, count) = (*argument_words, turns.len() as u32);
                let ends = turns.iter().map(|turn| draws[turn.draw as usize].geometry.range().end);
                let end = ends.fold(0, u32::max);
                multi_draws.push((first.key, MultiDraw { is_indexed, arguments, count, end }));
                for turn in turns {
                    draws[turn.draw as usize].arguments = *argument_words;
                    *argument_words += if is_indexed { 5 } else { 4 };
                }
            }
        }
    }
}
