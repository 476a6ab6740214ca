//! Bringing a pool's copy up to date, and ending the lists that a change or a lost upload spoils.

use std::any::type_name;

use smallvec::SmallVec;

use super::bounds::BoundsCopy;
use super::copies::{PoolCopy, StagedUpdate, Update};
use super::lists::{Lists, counted};
use super::placed::Entry;
use crate::error::{Error, Result, Subject};
use crate::frame::{Readers, Timeline, Tracker};
use crate::gpu::Gpu;
use crate::pool::{Identity, Pool};
use crate::uniform::Uniform;
use crate::upload::{Load, PoolCargo, Uploader};
use crate::value::Access;

/// Lists expire once this many flushes of them were dropped, each of which holds staging memory.
const MOST_REPEATS: u32 = 8;

/// Copies that are left to earlier lists may take this part of what a frame's lists can hold.
const SPARING_PART: u64 = 4;

/// A pool's update that is staged, and the lists that it will end.
pub(super) struct PendingUpdate {
    pub staged: StagedUpdate,
    outdated_lists: SmallVec<[usize; 8]>,
    outdates_binds: bool,
}

impl Lists {
    /// Stages what the copy of `pool` lacks, unless that would change a picture for sure.
    pub(super) fn stage_update<T: Uniform>(
        &mut self,
        gpu: &Gpu,
        uploader: &mut Uploader,
        tracker: &Tracker,
        pool: &Pool<T>,
        with_ids: bool,
    ) -> Result<PendingUpdate> {
        pool.hand_over_changes();
        let copy = self.copies.entry(pool.identity()).or_insert_with(|| PoolCopy::new(pool));
        copy.check_unsent(gpu, tracker)?;
        let mut update = copy.choose_update(gpu, pool)?;
        let (mut outdated_lists, mut outdates_binds) = (SmallVec::new(), false);
        // The pool's lock comes before a backlog's.
        let (len, changed) = (pool.len() as u64, copy.backlog.slots());
        let first_changed = (update == Update::InPlace).then(|| changed.first()).flatten();
        if let Some(first_changed) = first_changed {
            outdates_binds = copy.pushed_slots.is_some_and(|slots| first_changed < slots);
            outdated_lists = copy.lists.showing(&changed, &self.entries, &self.log);
            let lists = outdated_lists.iter().filter_map(|&it| self.entries[it].placed());
            let binds = outdates_binds.then_some(&copy.readers);
            let mut readers = lists.map(|list| &list.readers).chain(binds);
            let timeline = tracker.timeline();
            let is_refused = readers.any(|readers| timeline.any_unflushed(readers));
            let spoils = !outdated_lists.is_empty()
                || binds.is_some_and(|readers| timeline.any_open(readers));
            let has_room =
                self.replaced_bytes <= gpu.can.ceiling(Access::Uniform).bytes / SPARING_PART;
            if let Some(sparing) = copy.sparing_update(pool).filter(|_| spoils && has_room) {
                (update, outdated_lists, outdates_binds) = (sparing, SmallVec::new(), false);
            } else if is_refused {
                return Err(Error::PoolChanged { pool: type_name::<T>(), len });
            }
        }
        drop(changed);
        let staged = copy.stage(gpu, uploader, pool, update, with_ids)?;
        Ok(PendingUpdate { staged, outdated_lists, outdates_binds })
    }

    pub(super) fn commit_update<T>(
        &mut self,
        tracker: &Tracker,
        pool: &Pool<T>,
        pending: PendingUpdate,
    ) -> &mut PoolCopy {
        let copy = self.copies.get_mut(&pool.identity()).expect("it was staged");
        let timeline = &mut *tracker.timeline();
        for &position in &pending.outdated_lists {
            if let Entry::Placed(list) =
                std::mem::replace(&mut self.entries[position], Entry::Expired)
            {
                timeline.outdate(&list.readers, Subject::List);
            }
        }
        if !pending.outdated_lists.is_empty() {
            copy.lists.forget_expired(&self.entries);
        }
        if pending.outdates_binds {
            timeline.outdate(&std::mem::take(&mut copy.readers), Subject::List);
        }
        if pending.staged.update != Update::InPlace {
            // Earlier lists and passes keep the old buffers, which no later change reaches.
            let old = copy.buffers.as_ref().filter(|_| !copy.lists.is_empty());
            self.replaced_bytes += old.map_or(0, |buffers| buffers.bytes());
            self.made_bytes += counted(pending.staged.buffers.bytes());
            copy.lists.clear();
            copy.readers = Readers::default();
        }
        if matches!(pending.staged.update, Update::Anew { .. }) {
            copy.bounds = BoundsCopy::default();
        }
        copy.commit(pool, pending.staged, timeline);
        copy
    }

    /// Whether the lists of `lost` can be recorded again, as no pool has moved on since.
    pub fn can_repeat(&self, lost: &Load) -> bool {
        let mut copies = lost.pools.iter().filter_map(|(identity, _)| self.copies.get(identity));
        lost.repeats < MOST_REPEATS && copies.all(|copy| copy.last_upload <= lost.number)
    }

    /// Has each pool's next push send its part of `cargo` again.
    pub fn take_back(&mut self, cargo: &[(Identity, PoolCargo)]) {
        for of_pool in cargo.chunk_by(|(first, _), (second, _)| first == second) {
            if let Some(copy) = self.copies.get_mut(&of_pool[0].0) {
                of_pool.iter().for_each(|&(_, cargo)| copy.lose(cargo));
            }
        }
    }

    /// Ends the lists and the pushes that rely on `lost`.
    pub fn lose(&mut self, lost: &Load, timeline: &mut Timeline) {
        let relies = |uploads: &[u64], timeline: &Timeline| {
            uploads.iter().any(|&upload| timeline.is_carried_by(upload, lost.number))
        };
        for entry in &mut self.entries {
            let Entry::Placed(list) = entry else { continue };
            if relies(&list.uploads, timeline) {
                timeline.starve(&list.readers, Subject::List);
                *entry = Entry::Expired;
            }
        }
        for copy in self.copies.values_mut() {
            if relies(&copy.uploads, timeline) {
                timeline.starve(&std::mem::take(&mut copy.readers), Subject::List);
                copy.uploads.retain(|upload| !timeline.is_carried_by(*upload, lost.number));
                copy.pushed_slots = None;
            }
            copy.lists.forget_expired(&self.entries);
        }
        self.take_back(&lost.pools);
    }

    /// Assumes that the GPU has seen nothing.
    pub fn resend_all(&mut self) {
        self.copies.values_mut().for_each(|copy| copy.lose(PoolCargo::Everything));
    }
}
