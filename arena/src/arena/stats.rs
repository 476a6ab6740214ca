//! Accounting for memory.

use super::state::Arena;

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
    /// Slots removed this frame, which the next `begin_frame` frees, and those that a bundle has
    /// shown, which wait for the buffer to be replaced.
    pub removed_bytes: u64,
    /// Room for more values.
    pub free_bytes: u64,
    /// The CPU copy of the values.
    pub shadow_bytes: u64,
    /// Upload memory, idle or in flight, and what is kept for [writers](Arena::writer) and for
    /// [`write_batch`](Arena::write_batch).
    pub staging_bytes: u64,
    /// The GPU buffers that hold pools and lists, beside the capacity.
    pub list_bytes: u64,
}

impl Arena {
    /// Where the memory goes. It visits every value, so keep it out of your hot path.
    pub fn stats(&self) -> Stats {
        let (shadow, uploader) = (self.store.shadow(), &self.uploader);
        let for_writes = self.store.logs.bytes() + shadow.spare_bytes();
        let mut stats = Stats {
            capacity: self.store.capacity().into(),
            shadow_bytes: shadow.bytes(),
            staging_bytes: uploader.bytes() + for_writes,
            list_bytes: self.lists.bytes() + self.scenes.culler.bytes(),
            ..Stats::default()
        };
        for allocation in self.store.allocations() {
            let room = u64::from(allocation.room);
            let live = allocation.block.bytes(allocation.slots).len() as u64;
            if allocation.lifetime.is_some() {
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
