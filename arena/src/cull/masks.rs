//! The cull on the CPU: from places to a bit for each, eight at a time.

use std::ops::Range;

use wide::{CmpEq, CmpGe, CmpGt, f32x8, i32x8};

use super::places::{BLOCK, Block, LANES, Places};
use super::planes::{NO_PLANE, Plane};
use super::table::Draw;
use super::view::View;
use crate::plan::masks;

/// For each level of detail, the places that one view sees at that level.
#[derive(Debug, Default)]
pub(super) struct Masks {
    words: Vec<u64>,
    words_per_level: usize,
}

impl Masks {
    /// Puts all that `view` sees at the finest of `levels`.
    pub fn cull(&mut self, places: &Places, view: &View, levels: u32) {
        self.words_per_level = places.blocks.len();
        self.words.clear();
        self.words.resize(self.words_per_level * levels as usize, 0);
        let (blocks, [sides @ .., near, far]) = (&places.blocks[..], view.planes);
        if [near, far] == [NO_PLANE; 2] {
            self.cull_by(blocks, sides, view.layers);
        } else {
            self.cull_by(blocks, view.planes, view.layers);
        }
    }

    /// Moves each object of one bin down its `ladder` of levels, as far as it is from `eye`.
    pub fn choose_levels(&mut self, places: &Places, ladder: &[Draw], eye: [f32; 3]) {
        let [eye_x, eye_y, eye_z] = eye.map(f32x8::splat);
        for (word, within) in masks(ladder[0].places()) {
            let word = word as usize;
            let mut remaining = self.words[word] & within;
            if remaining == 0 {
                continue;
            }
            let squares = places.blocks[word].spheres.map(|[x, y, z, radius]| {
                let [x, y, z] = [x - eye_x, y - eye_y, z - eye_z];
                (x * x + y * y + z * z, radius * radius)
            });
            for (level, draw) in ladder.iter().enumerate().skip(1) {
                let beyond = f32x8::splat(draw.beyond_squared);
                let is_beyond =
                    |&(distance, radius): &(f32x8, f32x8)| distance.cmp_gt(beyond * radius);
                remaining &= join(&squares, |squares| is_beyond(squares).move_mask());
                self.words[(level - 1) * self.words_per_level + word] &= !remaining;
                self.words[level * self.words_per_level + word] |= remaining;
            }
        }
    }

    /// Each block that `places` reaches into, and those of them that are seen there at `level`.
    #[inline]
    pub fn seen(&self, level: u32, places: Range<u32>) -> impl Iterator<Item = (usize, u64)> {
        let words = &self.words[level as usize * self.words_per_level..];
        masks(places).map(|(word, within)| (word as usize, words[word as usize] & within))
    }

    fn cull_by<const N: usize>(&mut self, blocks: &[Block], planes: [Plane; N], layers: u32) {
        let is_box = planes.chunks(2).all(|pair| (0..3).all(|i| pair[0][i] == -pair[1][i]));
        let planes = planes.map(|plane| plane.map(f32x8::splat));
        let along = |[a, b, c, _]: &[f32x8; 4], [x, y, z]: [f32x8; 3]| *a * x + *b * y + *c * z;
        if is_box {
            // Opposite planes share a dot product, which spares a cascade a third of its work.
            self.cull_with(blocks, layers, N / 2, |pair, center| {
                let (plane, opposite) = (&planes[2 * pair], &planes[2 * pair + 1]);
                let along = along(plane, center);
                (along + plane[3]).fast_min(opposite[3] - along)
            });
        } else {
            self.cull_with(blocks, layers, N, |i, center| along(&planes[i], center) + planes[i][3]);
        }
    }

    /// No branch depends on a sphere, since objects lie in no order that could be predicted.
    #[inline(always)]
    fn cull_with(
        &mut self,
        blocks: &[Block],
        layers: u32,
        tests: usize,
        distance_inside: impl Fn(usize, [f32x8; 3]) -> f32x8,
    ) {
        let (layers, none) = (i32x8::splat(layers.cast_signed()), i32x8::splat(0));
        let reach_inside = |&[x, y, z, radius]: &[f32x8; 4]| {
            let distance = |test: usize| distance_inside(test, [x, y, z]);
            let least = (1..tests).map(distance).fold(distance(0), f32x8::fast_min);
            least.cmp_ge(-radius).move_mask()
        };
        for (word, block) in self.words.iter_mut().zip(blocks) {
            let shared = !join(&block.layers, |&own| (own & layers).cmp_eq(none).move_mask());
            // Layers often follow keys, so a view of a few skips most blocks.
            if shared != 0 {
                *word = shared & join(&block.spheres, reach_inside);
            }
        }
    }
}

/// The word whose bytes `test` gives for the groups of a block.
#[inline(always)]
fn join<G>(groups: &[G; 8], test: impl Fn(&G) -> i32) -> u64 {
    // In rising order, which the prefetcher follows.
    groups.iter().fold(0, |word, group| word >> LANES | (test(group) as u64) << (BLOCK - LANES))
}
