//! The GPU's copy of what it culls a pool by.

use std::sync::Arc;

use wgpu::BufferUsages;

use crate::error::Result;
use crate::gpu::{Gpu, GpuBuffer};
use crate::plan::masks;
use crate::pool::{Identity, SlotSet};
use crate::upload::{PoolCargo, Source, Uploader};
use crate::value::Access;

/// Of each place.
pub(crate) const BOUNDS_BYTES: u32 = 32;

/// An array whose places are not the pool's slots.
pub(crate) struct Bounds<'a, S> {
    pub source: &'a S,
    pub places: u32,
    /// How far `places` can grow before all of them change.
    pub capacity: u32,
    /// None if it has never been sent.
    pub changed: Option<&'a SlotSet>,
}

#[derive(Debug, Default)]
pub(super) struct BoundsCopy {
    pub buffer: Option<Arc<GpuBuffer>>,
    /// The places that must be sent, whether or not they have changed.
    pub owed: SlotSet,
}

impl BoundsCopy {
    /// Stages what it lacks, and returns the buffer that will then be up to date.
    pub fn stage(
        &mut self,
        gpu: &Gpu,
        uploader: &mut Uploader,
        pool: Identity,
        bounds: Bounds<'_, impl Source>,
    ) -> Result<Arc<GpuBuffer>> {
        let [needed, ample] =
            [bounds.places, bounds.capacity].map(|it| u64::from(it) * u64::from(BOUNDS_BYTES));
        let buffer =
            match self.buffer.clone().filter(|it| (needed..=2 * ample).contains(&it.size())) {
                Some(buffer) => buffer,
                None => {
                    masks(0..bounds.places)
                        .for_each(|(word, mask)| self.owed.insert_mask(word * u64::BITS, mask));
                    let size = ample.min(gpu.can.ceiling(Access::Storage).bytes);
                    Arc::new(GpuBuffer::new(gpu, "bounds", size, BufferUsages::STORAGE)?)
                }
            };
        let sent = match bounds.changed {
            Some(changed) if self.owed.first().is_none() => changed,
            changed => {
                self.owed.insert_all(changed.unwrap_or(&SlotSet::default()));
                self.owed.truncate(bounds.places);
                &self.owed
            }
        };
        sent.list(BOUNDS_BYTES, &mut uploader.changes);
        uploader.stage(gpu, bounds.source, &[&buffer])?;
        let cargo = uploader.changes.values.iter().map(|it| (it.first, it.mask));
        // Even with no change, the load must tell that it has a cull of this pool.
        let cargo =
            cargo.chain([(0, 0)]).map(|(first, mask)| (pool, PoolCargo::Bounds { first, mask }));
        uploader.staging.next.pools.extend(cargo);
        Ok(buffer)
    }

    pub fn commit(&mut self, buffer: Arc<GpuBuffer>) {
        self.buffer = Some(buffer);
        self.owed.clear();
    }
}
