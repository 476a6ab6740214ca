//! An arena's copy of a pool on the GPU.

use std::sync::Arc;

use wgpu::BufferUsages;

use super::bounds::BoundsCopy;
use super::ids::{IDS_IN_A_ROW, Ids, SentIds};
use super::listings::Listings;
use super::placed::Uploads;
use crate::error::{Error, Result};
use crate::frame::{Readers, Timeline, Tracker, UPLOADS_TOLD_APART};
use crate::gpu::{Gpu, GpuBuffer};
use crate::plan::ROW;
use crate::pool::{Backlog, Pool, SlotSet};
use crate::uniform::{Uniform, slot_size};
use crate::upload::{PoolCargo, Uploader};
use crate::value::Access;

const TOO_MANY: &str = "keep these values in several pools";

/// Zeroing fewer slots than this, or keeping fewer spare, is not worth a new buffer.
const FEW_SLOTS: usize = 1024;

/// Where a pool's changes go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Update {
    /// Into the buffers that this frame's earlier lists show.
    InPlace,
    /// Into others, which the GPU fills from the old.
    Move { slots: u64 },
    /// Into new ones, which start as zeros and get every value.
    Anew { slots: u64 },
}

/// The buffers of a copy, which a later update may leave to this frame's earlier lists.
#[derive(Clone, Debug)]
pub(super) struct Buffers {
    pub values: Arc<GpuBuffer>,
    /// Only for a pool that shaders index.
    pub ids: Option<Arc<GpuBuffer>>,
}

impl Buffers {
    pub fn bytes(&self) -> u64 {
        self.values.size() + self.ids.as_ref().map_or(0, |ids| ids.size())
    }
}

#[derive(Debug)]
pub(crate) struct PoolCopy {
    pub backlog: Backlog,
    pub(super) buffers: Option<Buffers>,
    sent_ids: SentIds,
    /// Only for a pool that the GPU culls.
    pub(super) bounds: BoundsCopy,
    /// Whether the buffers may hold anything at all.
    is_outdated: bool,
    /// How many slots the pool had, if it has been pushed in this frame.
    pub pushed_slots: Option<u32>,
    /// The pool's count of values that lost their owners, at its last push.
    disowned: u64,
    /// Those of this frame that bring the buffers up to date, and may not have run.
    pub uploads: Uploads,
    /// The bytes that those hold in staging memory.
    unsent_bytes: u64,
    /// The one from which on the buffers hold some whole state of the pool in this frame.
    pub complete: u64,
    /// The last that built on what the buffers held before.
    pub last_upload: u64,
    /// The passes that have bound all of it.
    pub readers: Readers,
    /// This frame's, of the current buffers.
    pub(super) lists: Listings,
}

impl PoolCopy {
    pub fn new<T>(pool: &Pool<T>) -> Self {
        Self {
            backlog: pool.add_reader_of_bytes(),
            buffers: None,
            sent_ids: SentIds::default(),
            bounds: BoundsCopy::default(),
            is_outdated: false,
            pushed_slots: None,
            disowned: 0,
            uploads: Uploads::new(),
            unsent_bytes: 0,
            complete: 0,
            last_upload: 0,
            readers: Readers::default(),
            lists: Listings::default(),
        }
    }

    pub fn has_ids(&self) -> bool {
        self.buffers.as_ref().is_some_and(|buffers| buffers.ids.is_some())
    }

    /// Refuses more while updates that are never submitted hold as much as a buffer can.
    pub fn check_unsent(&mut self, gpu: &Gpu, tracker: &Tracker) -> Result<()> {
        if !self.uploads.is_empty() {
            let timeline = tracker.timeline();
            self.uploads.retain(|upload| !timeline.has_run(*upload));
        }
        if self.uploads.is_empty() {
            self.unsent_bytes = 0;
        }
        let (held, ceiling) = (self.unsent_bytes, gpu.can.ceiling(Access::Uniform).bytes);
        if held > ceiling { Err(Error::ListsFull { held, ceiling }) } else { Ok(()) }
    }

    /// A copy ends with the last value, so that a pool is drawn again once that fits the device.
    pub(super) fn choose_update<T: Uniform>(&self, gpu: &Gpu, pool: &Pool<T>) -> Result<Update> {
        let (size, ceiling) = (slot_size::<T>() as u64, gpu.can.ceiling(Access::Storage));
        let needed = u64::from(pool.occupied().end().max(1));
        ceiling.check(needed * size, TOO_MANY)?;
        let slots = needed.next_power_of_two().min(ceiling.bytes / size);
        let buffers = self.buffers.as_ref().filter(|_| !self.is_outdated);
        let Some(room) = buffers.map(|it| it.values.size() / size) else {
            return Ok(Update::Anew { slots });
        };
        let many = 2 * pool.len() + FEW_SLOTS;
        let is_mostly_vacated = room > many as u64 && self.backlog.slots().len() > many;
        Ok(if is_mostly_vacated || room > 4 * slots + FEW_SLOTS as u64 {
            Update::Anew { slots }
        } else if room < needed {
            Update::Move { slots }
        } else {
            Update::InPlace
        })
    }

    /// The update that spares this frame's lists, if the caller may have had no hand in what spoils
    /// them: an `OwnedId` can be dropped at any moment, on any thread.
    pub(super) fn sparing_update<T: Uniform>(&self, pool: &Pool<T>) -> Option<Update> {
        let buffers = self.buffers.as_ref().filter(|_| self.disowned != pool.disowned)?;
        Some(Update::Move { slots: buffers.values.size() / slot_size::<T>() as u64 })
    }

    /// Stages `update`, and changes nothing that a failure or a panic would leave wrong.
    pub(super) fn stage<T: Uniform>(
        &mut self,
        gpu: &Gpu,
        uploader: &mut Uploader,
        pool: &Pool<T>,
        update: Update,
        with_ids: bool,
    ) -> Result<StagedUpdate> {
        let (size, identity) = (slot_size::<T>() as u64, pool.identity());
        let kept = self.buffers.as_ref().filter(|_| !matches!(update, Update::Anew { .. }));
        let slots = match (update, kept) {
            (Update::InPlace, Some(kept)) => kept.values.size() / size,
            (Update::Move { slots } | Update::Anew { slots }, _) => slots,
            (Update::InPlace, None) => unreachable!("a first update is made anew"),
        };
        let mut backlog = self.backlog.slots();
        if kept.is_some() {
            // What lies past the buffer came and went between two pushes.
            backlog.truncate(slots as u32);
        }
        let changed: &SlotSet = if kept.is_some() { &backlog } else { pool.occupied() };
        let before = uploader.staging.queued();
        if matches!(update, Update::Move { .. }) {
            uploader.staging.next.pools.push((identity, PoolCargo::Everything));
        }

        let values = fitted(gpu, uploader, update, kept.map(|it| &it.values), slots * size)?;
        changed.list(size as u32, &mut uploader.changes);
        uploader.stage(gpu, pool, &[&values])?;
        let cargo = uploader.changes.values.iter();
        let cargo = cargo.map(|it| (identity, PoolCargo::Slots { first: it.first, mask: it.mask }));
        uploader.staging.next.pools.extend(cargo);

        let has_values = uploader.staging.queued().commands > before.commands;
        let buffers = Buffers { values, ids: None };
        let mut staged =
            StagedUpdate { buffers, update, new_ids: None, has_values, is_empty: false, bytes: 0 };
        if with_ids || self.has_ids() {
            let kept = kept.and_then(|it| it.ids.as_ref());
            let (sent, changed) = match kept {
                Some(_) => (&mut self.sent_ids, changed),
                None => (staged.new_ids.insert(SentIds::default()), pool.occupied()),
            };
            let len = slots.div_ceil(IDS_IN_A_ROW.into()) * u64::from(ROW);
            let ids = fitted(gpu, uploader, update, kept, len)?;
            sent.list_changes(&Ids(pool), changed, &mut uploader.changes);
            uploader.stage(gpu, &Ids(pool), &[&ids])?;
            if kept.is_none() && !matches!(update, Update::Anew { .. }) {
                uploader.staging.next.pools.push((identity, PoolCargo::Everything));
            }
            staged.buffers.ids = Some(ids);
        }
        staged.is_empty = uploader.staging.queued().commands == before.commands;
        staged.bytes = uploader.staging.queued().uploaded_bytes - before.uploaded_bytes;
        Ok(staged)
    }

    /// Takes the pool's changes, which the next upload of `timeline` now carries.
    pub(super) fn commit<T>(&mut self, pool: &Pool<T>, staged: StagedUpdate, timeline: &Timeline) {
        let has_new_buffers = staged.update != Update::InPlace || staged.new_ids.is_some();
        if has_new_buffers || self.pushed_slots.is_none() {
            self.complete = timeline.next_upload();
        }
        if let Some(new_ids) = staged.new_ids {
            self.sent_ids = new_ids;
        }
        if staged.buffers.ids.is_some() {
            self.sent_ids.commit(&Ids(pool));
        }
        match staged.update {
            Update::Anew { .. } => self.uploads.clear(),
            _ if staged.has_values => self.last_upload = timeline.next_upload(),
            _ => {}
        }
        if !staged.is_empty {
            self.uploads.push(timeline.next_upload());
            self.uploads.dedup();
        }
        while self.uploads.len() > UPLOADS_TOLD_APART {
            self.uploads.remove(1);
        }
        self.unsent_bytes += staged.bytes;
        self.backlog.slots().clear();
        (self.buffers, self.is_outdated) = (Some(staged.buffers), false);
        (self.pushed_slots, self.disowned) = (Some(pool.slot_count() as u32), pool.disowned);
    }

    /// Has the next update send `cargo` again.
    pub fn lose(&mut self, cargo: PoolCargo) {
        let is_shown = !self.lists.is_empty() || self.has_ids() && self.pushed_slots.is_some();
        match cargo {
            PoolCargo::Bounds { first, mask } => self.bounds.owed.insert_mask(first, mask),
            PoolCargo::Slots { first, mask } if !is_shown => {
                self.backlog.slots().insert_mask(first, mask);
                self.sent_ids.lose(first, mask);
            }
            // Sent in place, they would count as changes, and end the lists and binds that show them.
            _ => self.is_outdated = true,
        }
    }

    /// No list may be left that holds its buffers.
    pub fn begin_frame(&mut self) {
        (self.pushed_slots, self.readers) = Default::default();
        self.uploads.clear();
        self.lists.clear();
        if let Some(values) = self.buffers.as_mut().and_then(|it| Arc::get_mut(&mut it.values)) {
            values.groups.begin_frame();
        }
        if let Some(bounds) = self.bounds.buffer.as_mut().and_then(Arc::get_mut) {
            bounds.groups.begin_frame();
        }
    }
}

#[derive(Debug)]
pub(super) struct StagedUpdate {
    pub buffers: Buffers,
    new_ids: Option<SentIds>,
    pub update: Update,
    /// Whether it has a command for the values, and whether it has any at all.
    has_values: bool,
    is_empty: bool,
    bytes: u64,
}

/// The buffer of `size` bytes for `update`, which will hold all that `old` does.
fn fitted(
    gpu: &Gpu,
    uploader: &mut Uploader,
    update: Update,
    old: Option<&Arc<GpuBuffer>>,
    size: u64,
) -> Result<Arc<GpuBuffer>> {
    if let Some(old) = old.filter(|_| update == Update::InPlace) {
        return Ok(Arc::clone(old));
    }
    let new = GpuBuffer::new(gpu, "pool", size, BufferUsages::STORAGE | BufferUsages::COPY_SRC)?;
    if let Some(old) = old {
        uploader.staging.queue_move(&old.raw, &new.raw);
    }
    Ok(Arc::new(new))
}
