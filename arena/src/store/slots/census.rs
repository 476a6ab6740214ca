//! Listing what the slots hold.

use std::collections::HashMap;
use std::ops::Range;

use super::{Lifetime, Slots, VACANT};
use crate::store::bits::runs;
use crate::store::{Block, Shadow, Span};

/// A slot of a slab, or a whole array, that is not free.
pub(crate) struct Tenant<'a> {
    /// The part of the buffer that it takes.
    pub room: Span,
    pub block: &'a Block,
    /// The slots of `block` that hold its values.
    pub slots: Range<u32>,
    /// None if it was removed this frame.
    pub lifetime: Option<Lifetime>,
}

impl Slots {
    pub fn tenants<'a>(&'a self, shadow: &'a Shadow) -> impl Iterator<Item = Tenant<'a>> {
        let cleared: HashMap<_, _> = self.pushed.iter().zip(&self.cleared).collect();
        self.ledgers.iter().zip(0..).flat_map(move |(ledger, id)| {
            let cleared = cleared.get(&id).map_or(0, |&&slots| slots);
            runs(ledger.owned & !ledger.free).flatten().map(move |index| {
                let block = shadow.block(id);
                let start = ledger.offset + index * ledger.stride;
                Tenant {
                    room: start..start + ledger.stride,
                    block,
                    slots: if ledger.pool.is_some() { index..index + 1 } else { 0..block.len },
                    lifetime: match ledger.stamps.get(index as usize) {
                        None => (cleared >> index & 1 == 0).then_some(Lifetime::Frame),
                        Some(&VACANT) => None,
                        Some(_) => Some(Lifetime::UntilRemoved),
                    },
                }
            })
        })
    }

    /// The least capacity that holds every block and every binding of one.
    pub fn reach(&self) -> u64 {
        self.ledgers.iter().map(|ledger| ledger.reach).fold(self.space.used_end(), u32::max).into()
    }
}
