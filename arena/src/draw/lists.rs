//! All that an arena keeps for lists and pools, and pushing them.
//!
//! A push stages and finds room, which can fail and changes nothing, and then commits.

use std::any::type_name;
use std::borrow::{Borrow, Cow};
use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;
use wgpu::BindGroup;

use super::bounds::{Bounds, BoundsCopy};
use super::copies::{PoolCopy, StagedUpdate, Update, Uploads};
use super::form::{Form, INDEX_BYTES, Selector};
use super::pages::{Pages, Room, SPLIT_THE_LIST, Spot};
use super::pieces::{Pieces, stage_values};
use super::placed::{Entry, ONLY_THE_GPU_KNOWS, Placed, Start, Windows};
use super::turns::Turns;
use crate::error::{Error, Result, Subject};
use crate::frame::{Readers, Timeline, Tracker};
use crate::gpu::{Gpu, GpuBuffer, GroupKey};
use crate::plan::ROW;
use crate::pool::{Id, Identity, Pool};
use crate::store::{FastMap, Idle};
use crate::uniform::Uniform;
use crate::upload::{Load, PoolCargo, Source, Staged, Uploader};
use crate::value::{Access, BatchLayout};

/// What a list or a pool's copy is counted as against the frame's ceiling, beside its bytes.
const OVERHEAD_BYTES: u64 = 256;

/// Lists expire once this many flushes of them were dropped, each of which holds staging memory.
const MOST_REPEATS: u32 = 8;

#[derive(Debug)]
pub(crate) struct Lists {
    pub form: Form,
    pub turns: Turns,
    pages: Pages,
    copies: FastMap<Identity, PoolCopy>,
    /// This frame's, and how many came before them.
    entries: Vec<Entry>,
    first_number: u64,
    /// The indices of this frame's lists in storage, and behind `logged` those of the list at hand.
    log: Vec<u32>,
    logged: usize,
    idle: Idle,
    /// The bytes of the copies that were made in this frame, and of those that were replaced.
    made_bytes: u64,
    replaced_bytes: u64,
}

/// A pool's update that is staged, and the lists that it will end.
struct PendingUpdate {
    staged: StagedUpdate,
    outdated_lists: SmallVec<[usize; 8]>,
    outdates_binds: bool,
}

/// Pushing. Each call returns the new list's number and length.
impl Lists {
    pub fn new(gpu: &Gpu, form: Form, first_number: u64) -> Self {
        Self {
            form,
            turns: Turns::new(gpu.can.backend),
            pages: Pages::default(),
            copies: FastMap::default(),
            entries: Vec::new(),
            first_number,
            log: Vec::new(),
            logged: 0,
            idle: Idle::default(),
            made_bytes: 0,
            replaced_bytes: 0,
        }
    }

    pub fn next_number(&self) -> u64 {
        self.first_number + self.entries.len() as u64
    }

    pub fn push_ids<T: Uniform>(
        &mut self,
        gpu: &Gpu,
        uploader: &mut Uploader,
        tracker: &Tracker,
        pool: &Pool<T>,
        ids: impl Iterator<Item: Borrow<Id<T>>>,
    ) -> Result<u32> {
        let each = self.bytes_for_each(self.form.elements::<T>(&gpu.can)?);
        let most = gpu.can.ceiling(self.form.access).bytes / each;
        self.push_slots(gpu, uploader, tracker, pool, |log, start| {
            pool.find_indices(ids.take(most as usize + 1), log, start)
        })
    }

    /// `find` writes occupied slots of `pool` to the log, from a start on, and says where they end.
    pub fn push_slots<T: Uniform>(
        &mut self,
        gpu: &Gpu,
        uploader: &mut Uploader,
        tracker: &Tracker,
        pool: &Pool<T>,
        find: impl FnOnce(&mut Vec<u32>, usize) -> Result<usize>,
    ) -> Result<u32> {
        let (elements, access) = (self.form.elements::<T>(&gpu.can)?, self.form.access);
        self.check_ceiling(gpu)?;
        let (each, kept) = (self.bytes_for_each(elements), self.log.len());
        let found = find(&mut self.log, self.logged);
        let pushed = found.and_then(|end| {
            let logged = self.logged..end;
            gpu.can.ceiling(access).check(logged.len() as u64 * each, SPLIT_THE_LIST)?;
            match access {
                Access::Storage => self.push_indices(gpu, uploader, tracker, pool, logged),
                Access::Uniform => {
                    self.push_windows(gpu, uploader, tracker, pool, elements, logged)
                }
            }
        });
        if pushed.is_err() {
            // A refused list may have been endless, and have made the log huge.
            self.log.truncate(kept);
            self.log.shrink_to_fit();
        }
        pushed
    }

    pub fn push_values<T: Uniform>(
        &mut self,
        gpu: &Gpu,
        uploader: &mut Uploader,
        tracker: &Tracker,
        values: impl Iterator<Item: Borrow<T>>,
    ) -> Result<u32> {
        let elements = self.form.elements::<T>(&gpu.can)?;
        self.check_ceiling(gpu)?;
        let pieces = self.stage_values(gpu, uploader, elements, values)?;
        self.place_values(gpu, uploader, tracker, elements, None, pieces)
    }

    /// Brings the copy of `pool` up to date, with the ids that a shader checks.
    pub fn push_pool<T: Uniform>(
        &mut self,
        gpu: &Gpu,
        uploader: &mut Uploader,
        tracker: &Tracker,
        pool: &Pool<T>,
    ) -> Result<()> {
        self.check_ceiling(gpu)?;
        let update = self.stage_update(gpu, uploader, tracker, pool, true)?;
        self.commit_update(tracker, pool, update);
        Ok(())
    }

    /// What this frame's lists take of the pages.
    pub fn used_bytes(&self) -> u64 {
        self.pages.used()
    }

    /// Room for what the GPU writes. A list that is pushed to a part of it takes all of it.
    pub fn find_room(&self, gpu: &Gpu, len: u64) -> Result<Spot> {
        self.pages.find(gpu, Access::Storage, Room { len, align: ROW.into(), reach: len })
    }

    /// A list that the next upload will cull into `spot`. Returns the buffer of its `bounds`.
    pub fn push_culled<T: Uniform>(
        &mut self,
        gpu: &Gpu,
        uploader: &mut Uploader,
        tracker: &Tracker,
        pool: &Pool<T>,
        bounds: Bounds<'_, impl Source>,
        spot: Spot,
    ) -> Result<Arc<GpuBuffer>> {
        self.check_ceiling(gpu)?;
        let update = self.stage_update(gpu, uploader, tracker, pool, false)?;
        let values = Arc::clone(&update.staged.buffers.values);
        let group = self.group::<T>(gpu, &values, &spot, true)?;
        let copy = self.copies.get_mut(&pool.identity()).expect("it was staged");
        let is_anew = matches!(update.staged.update, Update::Anew { .. });
        let sent = if is_anew { &mut BoundsCopy::default() } else { &mut copy.bounds };
        let bounds = sent.stage(gpu, uploader, pool.identity(), bounds)?;

        let position = self.entries.len();
        let copy = self.commit_update(tracker, pool, update);
        copy.lists.push(position);
        copy.bounds.commit(Arc::clone(&bounds));
        // A cull reads the bounds as it runs, so no earlier upload can be repeated behind it.
        copy.last_upload = tracker.next_upload();
        copy.uploads.push(copy.last_upload);
        copy.uploads.dedup();
        let uploads = copy.uploads.clone();
        let start = Start::Culled { offset: spot.offset, slots: pool.slot_count() as u32 };
        self.add(tracker, group, values, spot, start, uploads);
        Ok(bounds)
    }

    /// A list as indices into the copy of its pool.
    fn push_indices<T: Uniform>(
        &mut self,
        gpu: &Gpu,
        uploader: &mut Uploader,
        tracker: &Tracker,
        pool: &Pool<T>,
        logged: Range<usize>,
    ) -> Result<u32> {
        let update = self.stage_update(gpu, uploader, tracker, pool, false)?;
        if logged.is_empty() {
            self.commit_update(tracker, pool, update);
            self.entries.push(Entry::Empty);
            return Ok(0);
        }
        let bytes: &[u8] = bytemuck::cast_slice(&self.log[logged.clone()]);
        let (len, align) = (bytes.len() as u64, ROW.into());
        let staged = uploader.staging.write(gpu, len, align, |out| out.put(bytes))?;
        let spot = self.pages.find(gpu, Access::Storage, Room { len, align, reach: len })?;
        let values = Arc::clone(&update.staged.buffers.values);
        let group = self.group::<T>(gpu, &values, &spot, true)?;

        let position = self.entries.len();
        let copy = self.commit_update(tracker, pool, update);
        copy.lists.push(position);
        let uploads = copy.uploads.clone();
        uploader.staging.queue_copy(staged, &spot.page.raw, spot.offset, 0);
        let (count, instance) = (logged.len() as u32, spot.offset as u32 / INDEX_BYTES);
        self.logged = logged.end;
        self.add(tracker, group, values, spot, Start::Indices { instance, logged }, uploads);
        Ok(count)
    }

    /// A list that carries the values of its pool, behind their indices.
    fn push_windows<T: Uniform>(
        &mut self,
        gpu: &Gpu,
        uploader: &mut Uploader,
        tracker: &Tracker,
        pool: &Pool<T>,
        elements: BatchLayout<T>,
        logged: Range<usize>,
    ) -> Result<u32> {
        let (indices, step) = (&self.log[logged], self.index_step(elements) as usize);
        let mut windows = indices.chunks(elements.window_len as usize);
        let staged_indices = windows.next_back().map(|last| {
            let len = (windows.len() * step + size_of_val(last)) as u64;
            uploader.staging.write(gpu, len, self.form.alignment.into(), |out| {
                for window in windows {
                    out.put(bytemuck::cast_slice(window));
                    out.next(step - size_of_val(window)).fill(0);
                }
                out.put(bytemuck::cast_slice(last));
            })
        });
        let staged_indices = staged_indices.transpose()?;
        let values = indices.iter().map(|&index| pool.at(index).expect("its id was checked"));
        let pieces = self.stage_values(gpu, uploader, elements, values)?;
        self.place_values(gpu, uploader, tracker, elements, staged_indices, pieces)
    }

    fn stage_values<T: Uniform>(
        &self,
        gpu: &Gpu,
        uploader: &mut Uploader,
        elements: BatchLayout<T>,
        values: impl Iterator<Item: Borrow<T>>,
    ) -> Result<Pieces> {
        let Form { access, alignment, .. } = self.form;
        let align = if access == Access::Storage { ROW } else { alignment };
        let spacing = (elements.stride.into(), align.into());
        stage_values(gpu, &mut uploader.staging, gpu.can.ceiling(access), spacing, values)
    }

    fn place_values<T: Uniform>(
        &mut self,
        gpu: &Gpu,
        uploader: &mut Uploader,
        tracker: &Tracker,
        elements: BatchLayout<T>,
        indices: Option<Staged>,
        pieces: Pieces,
    ) -> Result<u32> {
        let (Form { access, alignment, .. }, stride) = (self.form, u64::from(elements.stride));
        let len: u64 = pieces.iter().map(|piece| piece.len).sum();
        if len == 0 {
            self.entries.push(Entry::Empty);
            return Ok(0);
        }
        let before = indices.map_or(0, |it| it.len.next_multiple_of(alignment.into()));
        let room = match access {
            Access::Storage => Room { len, align: stride, reach: len },
            // The last window is bound at full size, however few values it has.
            Access::Uniform => Room {
                len: before + len,
                align: alignment.into(),
                reach: before + len.next_multiple_of(elements.shape(access).size),
            },
        };
        let spot = self.pages.find(gpu, access, room)?;
        let group = self.group::<T>(gpu, &spot.page, &spot, indices.is_some())?;

        let mut offset = spot.offset + before;
        let start = match access {
            Access::Storage => Start::Values { instance: (offset / stride) as u32 },
            Access::Uniform => Start::Windows(Windows {
                len: elements.window_len,
                values: (offset as u32, elements.stride),
                indices: indices.map(|_| (spot.offset as u32, self.index_step(elements))),
            }),
        };
        if let Some(indices) = indices {
            uploader.staging.queue_copy(indices, &spot.page.raw, spot.offset, 0);
        }
        for piece in pieces {
            uploader.staging.queue_copy(piece, &spot.page.raw, offset, piece.len);
            offset += piece.len;
        }
        self.add(tracker, group, Arc::clone(&spot.page), spot, start, Uploads::new());
        Ok((len / stride) as u32)
    }

    /// What a pool's list takes for each id.
    fn bytes_for_each<T>(&self, elements: BatchLayout<T>) -> u64 {
        if self.form.access == Access::Storage { INDEX_BYTES } else { elements.stride }.into()
    }

    /// The bytes from the indices of one uniform window to those of the next.
    fn index_step<T>(&self, elements: BatchLayout<T>) -> u32 {
        (Form::index_window(elements).size as u32).next_multiple_of(self.form.alignment)
    }

    fn group<T: Uniform>(
        &self,
        gpu: &Gpu,
        values: &GpuBuffer,
        spot: &Spot,
        has_pool: bool,
    ) -> Result<BindGroup> {
        let selector = Selector { only: None, has_pool };
        self.form.list_group::<T>(gpu, values, &spot.page, selector).map(Cow::into_owned)
    }

    fn add(
        &mut self,
        tracker: &Tracker,
        group: BindGroup,
        values: Arc<GpuBuffer>,
        spot: Spot,
        start: Start,
        mut uploads: Uploads,
    ) {
        self.pages.take(&spot);
        uploads.push(tracker.next_upload());
        uploads.dedup();
        let (page, readers) = (spot.page, Readers::default());
        self.entries.push(Entry::Placed(Placed { group, values, page, start, uploads, readers }));
    }

    /// Refuses more while what only `begin_frame` frees is as large as a buffer can be.
    fn check_ceiling(&self, gpu: &Gpu) -> Result<()> {
        let ceiling = gpu.can.ceiling(Access::Uniform).bytes;
        let mut held = self.pages.used() + self.replaced_bytes;
        held += self.entries.len() as u64 * OVERHEAD_BYTES;
        if held + self.made_bytes > ceiling {
            let orphans = self.copies.values().filter(|copy| copy.backlog.is_orphaned());
            held += orphans.flat_map(|it| &it.buffers).map(|it| counted(it.bytes())).sum::<u64>();
        }
        if held > ceiling { Err(Error::ListsFull { held, ceiling }) } else { Ok(()) }
    }
}

/// What a copy of `bytes` is counted as. A buffer of its own costs a driver about a page.
fn counted(bytes: u64) -> u64 {
    bytes.max(16 * OVERHEAD_BYTES)
}

/// Pools' copies.
impl Lists {
    /// Stages what the copy of `pool` lacks, unless that would change a picture for sure.
    fn stage_update<T: Uniform>(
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
        let update = copy.choose_update(gpu, pool)?;
        let (mut outdated_lists, mut outdates_binds) = (SmallVec::new(), false);
        // The pool's lock comes before a backlog's.
        let (len, changed) = (pool.len() as u64, copy.backlog.slots());
        let first_changed = (update == Update::InPlace).then(|| changed.first()).flatten();
        if let Some(first_changed) = first_changed {
            outdates_binds = copy.pushed_slots.is_some_and(|slots| first_changed < slots);
            let timeline = tracker.timeline();
            let mut is_refused = outdates_binds && timeline.any_unflushed(&copy.readers);
            for &position in &copy.lists {
                let Entry::Placed(list) = &self.entries[position] else { continue };
                let shows_a_change = match &list.start {
                    Start::Indices { logged, .. } => {
                        self.log[logged.clone()].iter().any(|&index| changed.contains(index))
                    }
                    Start::Culled { slots, .. } => first_changed < *slots,
                    Start::Values { .. } | Start::Windows(_) => false,
                };
                if shows_a_change {
                    is_refused |= timeline.any_unflushed(&list.readers);
                    outdated_lists.push(position);
                }
            }
            if is_refused {
                return Err(Error::PoolChanged { pool: type_name::<T>(), len });
            }
        }
        drop(changed);
        let staged = copy.stage(gpu, uploader, pool, update, with_ids)?;
        Ok(PendingUpdate { staged, outdated_lists, outdates_binds })
    }

    fn commit_update<T>(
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
            copy.lists.retain(|&position| matches!(self.entries[position], Entry::Placed(_)));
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
            copy.lists.retain(|&position| matches!(self.entries[position], Entry::Placed(_)));
        }
        self.take_back(&lost.pools);
    }

    /// Assumes that the GPU has seen nothing.
    pub fn resend_all(&mut self) {
        self.copies.values_mut().for_each(|copy| copy.lose(PoolCargo::Everything));
    }
}

/// Drawing.
impl Lists {
    /// None if the list has expired, and nothing within that if it is empty.
    #[inline]
    pub fn get(&self, number: u64) -> Option<Option<&Placed>> {
        match self.entries.get(usize::try_from(number.checked_sub(self.first_number)?).ok()?)? {
            Entry::Empty => Some(None),
            Entry::Placed(placed) => Some(Some(placed)),
            Entry::Expired => None,
        }
    }

    /// The group, and its dynamic offsets, that shows every instance the value at `position`.
    pub fn single<'a, T: Uniform>(
        &self,
        gpu: &Gpu,
        list: &'a Placed,
        position: u32,
    ) -> Result<(Cow<'a, BindGroup>, Option<[u32; 2]>)> {
        // A value's index lasts from frame to frame, and so does the group that is made for it.
        let (only, has_pool, offsets) = match &list.start {
            Start::Indices { logged, .. } => {
                (self.log[logged.start + position as usize], true, None)
            }
            Start::Values { instance } => (instance + position, false, None),
            Start::Windows(windows) => {
                let within = position % windows.len;
                (within, windows.indices.is_some(), Some(windows.offsets(position - within)))
            }
            Start::Culled { .. } => unreachable!("{ONLY_THE_GPU_KNOWS}"),
        };
        let selector = Selector { only: Some(only), has_pool };
        Ok((self.form.list_group::<T>(gpu, &list.values, &list.page, selector)?, offsets))
    }

    /// The group that shows all of `pool`, and its copy.
    pub fn whole_pool<T: Uniform>(
        &self,
        gpu: &Gpu,
        pool: &Pool<T>,
    ) -> Result<(Cow<'_, BindGroup>, &PoolCopy)> {
        let copy = self.copies.get(&pool.identity()).filter(|copy| copy.pushed_slots.is_some());
        let buffers = copy.and_then(|copy| copy.buffers.as_ref());
        let ids = buffers.and_then(|buffers| buffers.ids.as_ref());
        let (Some(copy), Some(buffers), Some(ids)) = (copy, buffers, ids) else {
            return Err(Error::PoolNotPushed { pool: type_name::<T>(), len: pool.len() as u64 });
        };
        let group = buffers.values.groups.get(GroupKey::Pool { ids: ids.number }, || {
            let resources = [&buffers.values, ids].map(|buffer| buffer.raw.as_entire_binding());
            gpu.create_group("pool", &Form::pool_layout::<T>(gpu), (0..).zip(resources))
        })?;
        Ok((group, copy))
    }
}

/// Memory.
impl Lists {
    pub fn begin_frame(&mut self) {
        let needed = self.logged + self.entries.len();
        self.idle.note_use(
            needed.max(4096) as u64,
            (self.log.capacity() + self.entries.capacity()) as u64,
        );
        self.first_number = self.next_number();
        self.entries.clear();
        (self.logged, self.made_bytes, self.replaced_bytes) = (0, 0, 0);
        self.copies.retain(|_, copy| !copy.backlog.is_orphaned());
        self.copies.values_mut().for_each(PoolCopy::begin_frame);
        self.pages.begin_frame();
        if !self.idle.outlasts_frame() {
            self.shrink_tables();
        }
    }

    pub fn release_idle(&mut self) {
        self.pages.release_unused();
        self.shrink_tables();
        let buffers = self.copies.values_mut().flat_map(|copy| &mut copy.buffers);
        buffers
            .filter_map(|it| Arc::get_mut(&mut it.values))
            .for_each(|it| it.groups.release_idle());
    }

    pub fn bytes(&self) -> u64 {
        let copies = self.copies.values().flat_map(|copy| &copy.buffers);
        let bounds = self.copies.values().flat_map(|copy| &copy.bounds.buffer).map(|it| it.size());
        copies.map(|buffers| buffers.bytes()).chain(bounds).sum::<u64>() + self.pages.bytes()
    }

    fn shrink_tables(&mut self) {
        self.log.truncate(self.logged);
        self.log.shrink_to_fit();
        self.entries.shrink_to_fit();
        self.copies.shrink_to_fit();
    }
}
