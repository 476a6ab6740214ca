//! Telling a list's shader how an instance finds its value.

use std::collections::hash_map::Entry;

use parking_lot::Mutex;
use wgpu::{Buffer, BufferUsages};

use crate::error::Result;
use crate::gpu::Gpu;
use crate::store::{FastMap, Idle};
use crate::value::Shape;

/// An instance's bits that count. A buffer of at most 1 GiB has no more indices than they reach.
pub(super) const INSTANCE_BITS: u32 = 29;

/// The selectors of so many neighbouring places share a buffer, since wgpu tracks each of those.
const IN_A_SHEET: u32 = 64;

/// How the instances of a draw find their values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Selector {
    /// The one place that all of them read. Otherwise each reads its own.
    pub only: Option<u32>,
    pub has_pool: bool,
}

impl Selector {
    pub const SHAPE: Shape = Shape::uniform(size_of::<[u32; 4]>() as u64);

    /// As the generated functions read it: the mask for an instance, what to add to that, the bits
    /// to set in a pool's index, and the mask with which to look a value up through the indices.
    fn words(self) -> [u32; 4] {
        let all_if = |condition: bool| if condition { u32::MAX } else { 0 };
        let mask = all_if(self.only.is_none()) >> (u32::BITS - INSTANCE_BITS);
        let is_indirect = self.has_pool && self.only.is_none();
        [mask, self.only.unwrap_or(0), all_if(!self.has_pool), all_if(is_indirect)]
    }
}

/// The buffers of selectors from which groups have lately been made. A group keeps its own alive.
#[derive(Debug, Default)]
pub(super) struct Selectors(Mutex<(FastMap<Selector, Buffer>, Idle)>);

impl Selectors {
    /// A buffer that holds `selector`, and at which multiple of `stride`.
    pub fn find(&self, gpu: &Gpu, selector: Selector, stride: u32) -> Result<(Buffer, u32)> {
        let (sheets, idle) = &mut *self.0.lock();
        *idle = Idle::default();
        let nth = |nth: u32| Selector {
            only: selector.only.map(|only| only - only % IN_A_SHEET + nth),
            ..selector
        };
        let sheet = match sheets.entry(nth(0)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(vacant) => {
                let count = if selector.only.is_some() { IN_A_SHEET } else { 1 };
                let mut words = vec![0; (count * stride) as usize / size_of::<u32>()];
                for (slot, at) in words.chunks_mut(stride as usize / size_of::<u32>()).zip(0..) {
                    slot[..4].copy_from_slice(&nth(at).words());
                }
                vacant.insert(gpu.create_constant("selectors", &words, BufferUsages::UNIFORM)?)
            }
        };
        Ok((sheet.clone(), selector.only.unwrap_or(0) % IN_A_SHEET * stride))
    }

    pub fn begin_frame(&mut self) {
        if !self.0.get_mut().1.outlasts_frame() {
            *self = Self::default();
        }
    }
}
