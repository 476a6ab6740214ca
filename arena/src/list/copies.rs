//! What one arena knows of each pool, and its copy of it on the GPU.

use std::any::type_name;
use std::collections::HashMap;
use std::sync::OnceLock;

use wgpu::{BindGroup, Buffer, BufferUsages};

use super::form::{check_size, find_or_add, largest_buffer};
use super::pieces::put;
use crate::gpu::Gpu;
use crate::packing::slot_size;
use crate::plan::{Changes, Marks, Span, Terms, ones};
use crate::pool::{Backlog, Identity, Pool};
use crate::upload::{IfDropped, Out, Source, Upload, Uploader};
use crate::{Access, Error, Result, Uniform};

/// The parts of an arena that send things.
pub(crate) struct Sender<'a> {
    pub gpu: &'a Gpu,
    pub uploader: &'a mut Uploader,
    pub changes: &'a mut Changes,
    pub terms: Terms,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    Copy,
    /// A list on windows carries its own values, and only needs the pool to stay as it is.
    Version,
}

#[derive(Debug)]
struct Seen {
    backlog: Backlog,
    /// The frame in which it saw that version.
    frame: u64,
    copy: Option<PoolCopy>,
}

/// A dense array, in which a vacant slot is zeros.
#[derive(Debug)]
pub(crate) struct PoolCopy {
    pub buffer: Buffer,
    /// Whether it holds the version that was seen, once all that is staged has arrived.
    is_complete: bool,
    /// How many flushes came before its last upload was staged.
    staged_after: u64,
    /// The group that shows it beside each page.
    beside_pages: Vec<(Buffer, BindGroup)>,
    pub alone: OnceLock<BindGroup>,
}

#[derive(Debug, Default)]
pub(crate) struct PoolCopies {
    seen: HashMap<Identity, Seen>,
    frame: u64,
    flushes: u64,
}

impl PoolCopies {
    /// Stages what the copy of `pool` lacks, and only then takes the pool's changes.
    pub fn update<T: Uniform>(
        &mut self,
        sender: Sender<'_>,
        pool: &Pool<T>,
        wanted: Wanted,
    ) -> Result<()> {
        let Sender { gpu, uploader, changes, terms } = sender;
        pool.hand_over_changes();
        let seen = self.seen.entry(pool.identity()).or_insert_with(|| Seen {
            backlog: pool.add_reader(),
            frame: u64::MAX,
            copy: None,
        });
        let mut changed = seen.backlog.slots();
        if seen.frame == self.frame && changed.len() > 0 {
            return Err(Error::PoolChanged { pool: type_name::<T>(), len: pool.len() as u64 });
        }

        if wanted == Wanted::Copy || seen.copy.is_some() {
            let size = slot_size::<T>() as u32;
            // A pool that has grown has changed, so no draw of this frame reads the old buffer.
            let copy = fit(&mut seen.copy, gpu, uploader, pool.slot_count(), size)?;
            if !copy.is_complete {
                let all = crate::plan::masks(0..pool.slot_count() as u32);
                all.for_each(|(word, mask)| changed.insert_mask(word * 64, mask));
            }
            changed.list(size, changes);
            let targets = std::slice::from_ref(&copy.buffer);
            let upload = Upload { changes, source: pool, targets, if_dropped: IfDropped::Repeat };
            uploader.stage(gpu, upload, Terms { costs: terms.costs.with_packing(), ..terms })?;
            copy.is_complete = true;
            if changes.bytes > 0 {
                copy.staged_after = self.flushes;
            }
        }
        changed.clear();
        seen.frame = self.frame;
        Ok(())
    }

    /// The group that shows the copy of `pool`, which must have one, beside `page`.
    pub fn beside<T>(
        &mut self,
        pool: &Pool<T>,
        page: &Buffer,
        create: impl FnOnce(&Buffer) -> BindGroup,
    ) -> BindGroup {
        let copy = self.seen.get_mut(&pool.identity()).and_then(|seen| seen.copy.as_mut());
        let PoolCopy { buffer, beside_pages, .. } = copy.expect("it has been updated");
        find_or_add(beside_pages, page, || create(buffer))
    }

    /// The copy of `pool`, if it was updated in this frame, and whether that still awaits a flush.
    pub fn current<T>(&self, pool: &Pool<T>) -> Option<(&PoolCopy, bool)> {
        let seen = self.seen.get(&pool.identity()).filter(|seen| seen.frame == self.frame)?;
        seen.copy.as_ref().map(|copy| (copy, copy.staged_after == self.flushes))
    }

    /// Assumes that the GPU has seen nothing.
    pub fn resend_all(&mut self) {
        self.copies_mut().for_each(|copy| copy.is_complete = false);
    }

    pub fn bytes(&self) -> u64 {
        self.seen.values().flat_map(|seen| &seen.copy).map(|copy| copy.buffer.size()).sum()
    }

    pub(super) fn note_flush(&mut self) {
        self.flushes += 1;
    }

    pub(super) fn forget_list_groups(&mut self) {
        self.copies_mut().for_each(|copy| copy.beside_pages.clear());
    }

    pub(super) fn begin_frame(&mut self, mut forget: impl FnMut(&Buffer)) {
        self.frame += 1;
        // What the last frame never flushed is no longer waiting for a flush.
        self.note_flush();
        self.seen.retain(|_, seen| {
            let is_alive = !seen.backlog.is_orphaned();
            seen.copy.iter().filter(|_| !is_alive).for_each(|copy| forget(&copy.buffer));
            is_alive
        });
    }

    fn copies_mut(&mut self) -> impl Iterator<Item = &mut PoolCopy> {
        self.seen.values_mut().flat_map(|seen| &mut seen.copy)
    }
}

/// Makes `copy` hold `slots` values of `size` bytes, and one at least, so that it can be bound.
fn fit<'a>(
    copy: &'a mut Option<PoolCopy>,
    gpu: &Gpu,
    uploader: &mut Uploader,
    slots: usize,
    size: u32,
) -> Result<&'a mut PoolCopy> {
    let (slots, size) = (slots.max(1) as u64, u64::from(size));
    if copy.as_ref().is_none_or(|copy| copy.buffer.size() < slots * size) {
        let cure = "keep these values in several pools, or request a higher limit";
        check_size(gpu, Access::Storage, slots * size, cure)?;
        let room = slots.next_power_of_two().min(largest_buffer(gpu, Access::Storage).0 / size);
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST;
        let larger = PoolCopy {
            buffer: gpu.create_buffer(&gpu.label_of("pool"), room * size, usage)?,
            is_complete: false,
            staged_after: u64::MAX,
            beside_pages: Vec::new(),
            alone: OnceLock::new(),
        };
        copy.replace(larger).iter().for_each(|old| uploader.scatter.forget(&old.buffer));
    }
    Ok(copy.as_mut().expect("it was there, or has just been made"))
}

impl<T: Uniform> Source for Pool<T> {
    fn write_span(&self, span: Span, out: &mut Out<'_>) {
        let size = slot_size::<T>() as u32;
        (span.start / size..span.end / size).for_each(|index| put_slot(self.at(index), out));
    }

    fn write_values(&self, values: &[Marks], out: &mut Out<'_>) {
        for marks in values {
            ones(marks.mask).for_each(|slot| put_slot(self.at(marks.first + slot), out));
        }
    }
}

#[inline(always)]
fn put_slot<T: Uniform>(value: Option<&T>, out: &mut Out<'_>) {
    match value {
        Some(value) => put(value, 0, out),
        None => out.next(slot_size::<T>()).fill(0),
    }
}
