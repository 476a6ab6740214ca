//! Listing what the slots hold.

use std::collections::HashMap;
use std::ops::Range;

use super::block::Block;
use super::slots::{Lifetime, VACANT};
use super::state::Store;
use crate::plan::ones;

/// A slot of a slab, or a whole array, that is not free.
pub(crate) struct Allocation<'a> {
    /// How many bytes of the buffer it takes.
    pub room: u32,
    pub block: &'a Block,
    /// The slots of `block` that hold its values.
    pub slots: Range<u32>,
    /// None if its value is gone, and a draw or a bundle may still read it.
    pub lifetime: Option<Lifetime>,
}

impl Store {
    pub fn allocations(&self) -> impl Iterator<Item = Allocation<'_>> {
        let cleared: HashMap<_, _> = self.slots.pushed.iter().zip(&self.slots.cleared).collect();
        self.slots.claims.iter().zip(0..).flat_map(move |(claims, id)| {
            let (cleared, block) =
                (cleared.get(&id).map_or(0, |&&slots| slots), self.shadow.block(id));
            ones(claims.owned & !claims.free).map(move |index| Allocation {
                room: claims.stride,
                block,
                slots: if claims.class.is_some() { index..index + 1 } else { 0..block.len },
                lifetime: match claims.stamps.get(index as usize) {
                    None => ((cleared | claims.held) >> index & 1 == 0).then_some(Lifetime::Frame),
                    Some(&VACANT) => None,
                    Some(_) => Some(Lifetime::UntilRemoved),
                },
            })
        })
    }

    /// The least capacity that holds every block and every binding of one.
    pub fn reach(&self) -> u32 {
        let ends = self.slots.claims.iter().map(|claims| claims.offset + claims.reach);
        ends.fold(self.space.used_end(), u32::max)
    }
}
