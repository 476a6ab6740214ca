//! Accounting for memory.

use super::Arena;

/// Where an arena's memory goes. Live, padding, removed and free bytes add up to the capacity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Stats {
    /// The size of the GPU buffer.
    pub capacity: u64,
    /// Packed values, inserted or pushed.
    pub live_bytes: u64,
    /// The rest of their slots, and the unused capacity of batches.
    pub padding_bytes: u64,
    /// Slots removed this frame, which the next `begin_frame` frees.
    pub removed_bytes: u64,
    /// Room for more values.
    pub free_bytes: u64,
    /// The CPU copy of the values.
    pub shadow_bytes: u64,
    /// Upload memory, idle or in flight, and what is kept for [writers](Arena::writer).
    pub staging_bytes: u64,
}

impl Arena {
    /// Where the memory goes. It visits every value, so keep it out of your hot path.
    pub fn stats(&self) -> Stats {
        let mut stats = Stats {
            capacity: self.slots.space.capacity().into(),
            shadow_bytes: self.shadow.shadow_bytes() as u64,
            staging_bytes: self.uploader.staging_bytes() + self.mailbox.bytes(),
            ..Stats::default()
        };
        for tenant in self.slots.tenants(&self.shadow) {
            let room = tenant.room.len() as u64;
            let live = tenant.block.bytes(tenant.slots).len() as u64;
            if tenant.lifetime.is_some() {
                stats.live_bytes += live;
                stats.padding_bytes += room - live;
            } else {
                stats.removed_bytes += room;
            }
        }
        stats.free_bytes =
            stats.capacity - stats.live_bytes - stats.padding_bytes - stats.removed_bytes;
        stats
    }
}
