//! What culling reads of each object, laid out for vector registers.

use bytemuck::Zeroable;
use wide::{f32x8, i32x8};

use super::sphere::Sphere;

pub(super) const LANES: usize = 8;

/// The places of one word of a mask.
pub(super) const BLOCK: usize = u64::BITS as usize;

/// What one place holds. A vacant one is on no layer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Occupant {
    pub bounds: Sphere,
    pub layers: u32,
    /// In the pool.
    pub slot: u32,
}

#[derive(Clone, Copy, Debug, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Block {
    pub layers: [i32x8; BLOCK / LANES],
    /// x, y, z and the radius. A move writes two neighbouring cache lines.
    pub spheres: [[f32x8; 4]; BLOCK / LANES],
}

/// An array of places, which is filled from the front and never reallocated.
#[derive(Debug, Default)]
pub(super) struct Places {
    pub blocks: Vec<Block>,
    /// Apart from the blocks, since only what was seen needs them.
    pub slots: Vec<[u32; BLOCK]>,
    len: u32,
}

impl Places {
    pub fn with_capacity(capacity: u32) -> Self {
        let blocks = (capacity as usize).div_ceil(BLOCK);
        Self { blocks: Vec::with_capacity(blocks), slots: Vec::with_capacity(blocks), len: 0 }
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    pub fn capacity(&self) -> u32 {
        (self.blocks.capacity() * BLOCK) as u32
    }

    /// Adds `count` vacant places, and returns the first.
    pub fn extend(&mut self, count: u32) -> u32 {
        self.len += count;
        let blocks = (self.len as usize).div_ceil(BLOCK);
        self.blocks.resize(blocks, Block::zeroed());
        self.slots.resize(blocks, [0; BLOCK]);
        self.len - count
    }

    #[inline(always)]
    pub fn get(&self, place: u32) -> Occupant {
        let (block, group, lane) = locate(place);
        let Block { layers, spheres } = &self.blocks[block];
        let [x, y, z, radius] = spheres[group].each_ref().map(|lanes| lanes.as_array_ref()[lane]);
        Occupant {
            bounds: Sphere { center: [x, y, z], radius },
            layers: layers[group].as_array_ref()[lane].cast_unsigned(),
            slot: self.slots[block][place as usize % BLOCK],
        }
    }

    /// It stops at the first difference, which for a move spares it two cache lines.
    #[inline(always)]
    pub fn holds(&self, place: u32, bounds: Sphere, layers: u32) -> bool {
        let (block, group, lane) = locate(place);
        let (block, [x, y, z]) = (&self.blocks[block], bounds.center);
        let mut pairs = block.spheres[group].iter().zip([x, y, z, bounds.radius]);
        pairs.all(|(lanes, number)| lanes.as_array_ref()[lane] == number)
            && block.layers[group].as_array_ref()[lane] == layers.cast_signed()
    }

    /// Asks for each cache line of a place.
    #[inline(always)]
    pub fn prefetch(&self, place: u32) {
        let (block, group, _) = locate(place);
        let Block { layers, spheres } = &self.blocks[block];
        let [x, _, z, _] = &spheres[group];
        prefetch(x);
        prefetch(z);
        prefetch(&layers[group]);
        prefetch(&self.slots[block][place as usize % BLOCK]);
    }

    #[inline(always)]
    pub fn set(&mut self, place: u32, occupant: Occupant) {
        self.update(place, occupant.bounds, occupant.layers);
        self.slots[place as usize / BLOCK][place as usize % BLOCK] = occupant.slot;
    }

    /// For an occupant that stays.
    #[inline(always)]
    pub fn update(&mut self, place: u32, bounds: Sphere, layers: u32) {
        let (block, group, lane) = locate(place);
        let (block, [x, y, z]) = (&mut self.blocks[block], bounds.center);
        for (lanes, number) in block.spheres[group].iter_mut().zip([x, y, z, bounds.radius]) {
            lanes.as_array_mut()[lane] = number;
        }
        block.layers[group].as_array_mut()[lane] = layers.cast_signed();
    }

    #[inline]
    pub fn vacate(&mut self, place: u32) {
        let (block, group, lane) = locate(place);
        self.blocks[block].layers[group].as_array_mut()[lane] = 0;
    }
}

#[inline(always)]
fn locate(place: u32) -> (usize, usize, usize) {
    let place = place as usize;
    (place / BLOCK, place % BLOCK / LANES, place % LANES)
}

#[inline(always)]
pub(super) fn prefetch<T>(item: &T) {
    branches::prefetch_read_data::<T, 0>(item);
}
