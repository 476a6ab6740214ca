//! Pushing lists and pools.
//!
//! A push stages and finds room, which can fail and changes nothing, and then commits.

use std::borrow::{Borrow, Cow};
use std::ops::Range;
use std::sync::Arc;

use wgpu::BindGroup;

use super::bounds::{Bounds, BoundsCopy};
use super::copies::Update;
use super::form::{Form, INDEX_BYTES};
use super::lists::Lists;
use super::pages::{Room, SPLIT_THE_LIST, Spot};
use super::pieces::{Pieces, stage_values};
use super::placed::{Entry, Placed, Start, Uploads, Windows};
use super::selectors::Selector;
use crate::error::Result;
use crate::frame::{Readers, Tracker};
use crate::gpu::{Gpu, GpuBuffer};
use crate::plan::ROW;
use crate::pool::{Id, Pool, SlotSet};
use crate::uniform::Uniform;
use crate::upload::{Source, Staged, Uploader};
use crate::value::{Access, BatchLayout};

/// A push of ids, slots or values returns the new list's length.
impl Lists {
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
            pool.find_indices(ids, log, start, most as usize)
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
        copy.lists.add(position);
        copy.bounds.commit(Arc::clone(&bounds));
        // A cull reads the bounds as it runs, so no earlier upload can be repeated behind it.
        copy.last_upload = tracker.next_upload();
        copy.uploads.push(copy.last_upload);
        copy.uploads.dedup();
        let uploads = copy.uploads.clone();
        let start = Start::Culled { offset: spot.offset, shown: SlotSet::default() };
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
        copy.lists.add(position);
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
        self.list_group::<T>(gpu, values, &spot.page, selector).map(Cow::into_owned)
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
}
