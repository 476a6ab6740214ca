//! Telling the timeline of writes and flushes, without its lock where it knows already.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};

use parking_lot::{Mutex, MutexGuard};

use super::carried::Carried;
use super::readers::{ERAS, Passes, PushedOut, Readers, SharedPasses};
use super::timeline::{Ticket, Timeline};
use crate::error::{Mistake, Subject};
use crate::plan::{Changes, Span, runs};
use crate::store::{FastMap, Store};

/// Each table of [`Tracker`] has this many entries: more than the passes that record at once.
pub(super) const MEMO_LEN: usize = 64;

/// The timeline, as an arena and its receipts share it.
#[derive(Debug)]
pub(crate) struct SharedTimeline {
    timeline: Mutex<Timeline>,
    /// A copy of the timeline's, which spares most writes a look at their readers.
    pub(super) first_live_era: AtomicU32,
}

impl SharedTimeline {
    /// Says what is wrong with submitting it now, if anything.
    pub fn submitted(&self, ticket: Ticket) -> Option<Mistake> {
        self.change(|timeline| timeline.submitted(ticket))
    }

    pub fn dropped(&self, ticket: Ticket) {
        self.change(|timeline| timeline.dropped(ticket));
    }

    pub(super) fn change<R>(&self, change: impl FnOnce(&mut Timeline) -> R) -> R {
        let mut timeline = self.timeline.lock();
        let result = change(&mut timeline);
        self.first_live_era.store(timeline.first_live_era(), Relaxed);
        result
    }
}

#[derive(Debug)]
pub(crate) struct Tracker {
    shared: Arc<SharedTimeline>,
    /// Some passes that the timeline knows: the low half of an id, above its mark.
    pub(super) known_passes: [AtomicU64; MEMO_LEN],
    /// Some needs that it knows. See `Binder::rely`.
    pub(super) known_needs: [AtomicU64; MEMO_LEN],
    /// A copy of the timeline's.
    next_upload: u64,
    pub(super) unit_bits: u32,
    /// For each aligned unit of the buffer, the [`Readers`] of the value or window that starts there.
    /// Only frames with many passes push any out. The timeline's lock comes before that one.
    pub(super) latest: Vec<SharedPasses>,
    pub(super) pushed_out: Mutex<FastMap<u32, PushedOut>>,
    /// The units that have been written under an open pass since the last flush.
    rewritten: Mutex<Vec<u32>>,
    /// Whether this frame has had any.
    pub(super) any_rewritten: AtomicBool,
    pub(super) carried: Carried,
}

impl Tracker {
    pub fn new(timeline: Timeline, alignment: u32, capacity: u32) -> Self {
        let (next_upload, first_live_era) = (timeline.next_upload(), ERAS.into());
        let mut tracker = Self {
            shared: Arc::new(SharedTimeline { timeline: Mutex::new(timeline), first_live_era }),
            known_passes: [const { AtomicU64::new(0) }; MEMO_LEN],
            known_needs: [const { AtomicU64::new(0) }; MEMO_LEN],
            next_upload,
            unit_bits: alignment.ilog2(),
            latest: Vec::new(),
            pushed_out: Mutex::default(),
            rewritten: Mutex::default(),
            any_rewritten: false.into(),
            carried: Carried::default(),
        };
        tracker.resize(capacity);
        tracker
    }

    #[inline]
    pub fn shared(&self) -> &Arc<SharedTimeline> {
        &self.shared
    }

    /// Nothing that holds a receipt may be dropped or submitted under this lock.
    pub fn timeline(&self) -> MutexGuard<'_, Timeline> {
        self.shared.timeline.lock()
    }

    #[inline]
    pub fn next_upload(&self) -> u64 {
        self.next_upload
    }

    pub fn resize(&mut self, capacity: u32) {
        let units = capacity >> self.unit_bits;
        self.latest.resize_with(units as usize, SharedPasses::default);
        self.latest.shrink_to_fit();
        self.pushed_out.get_mut().retain(|&unit, _| unit < units);
        self.pushed_out.get_mut().shrink_to_fit();
        self.rewritten.get_mut().retain(|&unit| unit < units);
        self.carried.resize(units);
    }

    pub fn begin_frame(&mut self) {
        self.shared.change(Timeline::begin_frame);
        self.known_passes.iter_mut().chain(&mut self.known_needs).for_each(|it| *it.get_mut() = 0);
        self.rewritten.get_mut().clear();
        *self.any_rewritten.get_mut() = false;
        self.carried.first_upload = self.next_upload;
    }

    /// Numbers a flush that submits for itself.
    pub fn flush(&mut self) -> u64 {
        // It lands before the open passes, so what they bound stays rewritten.
        self.rewritten.get_mut().clear();
        self.open_upload(false)
    }

    /// Numbers a flush into an encoder, of `changes` that `store` has yet to commit.
    pub fn flush_into(&mut self, is_empty: bool, changes: &Changes, store: &Store) -> u64 {
        let upload = self.open_upload(is_empty);
        for unit in self.rewritten.lock().drain(..) {
            let offset = unit << self.unit_bits;
            if self.latest_at(offset).get().is_rewritten() {
                self.timeline().supersede(
                    &self.readers_of(offset),
                    upload,
                    Subject::value_at(offset),
                );
            }
        }
        for marks in &changes.values {
            let fresh = store.shadow().fresh(marks);
            if marks.stride == 1 << self.unit_bits {
                self.carried.add_from(upload, marks.offset >> self.unit_bits, marks.mask, fresh);
                continue;
            }
            for run in runs(marks.mask) {
                self.carried.add_range(upload, self.units(marks.span(run)), false);
            }
            // A unit that begins with an older element is not fresh.
            for span in runs(fresh).map(|run| marks.span(run)) {
                let units = span.start.div_ceil(1 << self.unit_bits)..self.units(span).end;
                self.carried.add_range(upload, units, true);
            }
        }
        for part in &changes.parts {
            let start = store.shadow().start_of_value_at(part.start);
            self.carried.add_range(upload, self.units(start..part.end), false);
        }
        upload
    }

    /// What the flushes behind `oldest` carry that had an earlier value, and which carries each.
    pub fn rewrites_after(&self, oldest: u64) -> impl Iterator<Item = (Span, u64)> {
        let bytes = |units: Range<u32>| units.start << self.unit_bits..units.end << self.unit_bits;
        self.carried.rewrites_after(oldest).map(move |(units, upload)| (bytes(units), upload))
    }

    #[inline]
    pub fn has_open_pass(&self) -> bool {
        self.shared.first_live_era.load(Relaxed) < ERAS
    }

    /// Whether an open pass may have bound the value or window at `offset`.
    #[inline(always)]
    pub fn may_be_bound(&self, offset: u32) -> bool {
        let first_live_era = self.shared.first_live_era.load(Relaxed);
        first_live_era < ERAS && self.latest_at(offset).get().era() >= first_live_era
    }

    /// Notes a write to the value or the window at `offset`.
    #[inline(always)]
    pub fn note_write(&self, offset: u32) {
        if self.may_be_bound(offset) {
            self.note_rewrite(offset);
        }
    }

    /// Notes a write to some element of the array at `offset`, for those who bound all of it.
    #[inline]
    pub fn note_write_in_array(&self, offset: u32) {
        if self.may_be_bound(offset) && self.latest_at(offset).get().reads_whole_array() {
            self.note_rewrite(offset);
        }
    }

    /// Notes a write to the value at `offset` that was made out of sight, before its latest bind.
    pub fn note_earlier_write(&self, offset: u32) {
        if !self.latest_at(offset).get().is_rewritten() {
            self.timeline().rely_on_next(&self.readers_of(offset), Subject::value_at(offset));
        }
    }

    fn open_upload(&mut self, is_empty: bool) -> u64 {
        let mut timeline = self.shared.timeline.lock();
        let upload = timeline.open_upload(is_empty);
        (self.next_upload, self.carried.first_upload) = (upload + 1, timeline.first_pending());
        upload
    }

    #[cold]
    fn note_rewrite(&self, offset: u32) {
        let readers = self.latest_at(offset);
        if !readers.get().is_rewritten() {
            readers.set(readers.get().rewritten());
            self.rewritten.lock().push(offset >> self.unit_bits);
            self.any_rewritten.store(true, Relaxed);
        }
    }

    #[inline(always)]
    pub(super) fn latest_at(&self, offset: u32) -> &SharedPasses {
        &self.latest[(offset >> self.unit_bits) as usize]
    }

    pub(super) fn readers_of(&self, offset: u32) -> Readers {
        let pushed_out = self.pushed_out.lock().get(&(offset >> self.unit_bits)).cloned();
        let readers =
            Readers { pushed_out: pushed_out.unwrap_or_default().into(), ..Readers::default() };
        readers.latest.set(self.latest_at(offset).get());
        readers
    }

    pub(super) fn forget_readers(&self, offset: u32) {
        if self.may_be_bound(offset) {
            self.pushed_out.lock().entry(offset >> self.unit_bits).and_modify(PushedOut::clear);
        }
        self.latest_at(offset).set(Passes::default());
    }

    /// `span` must not be empty.
    #[inline(always)]
    pub(super) fn units(&self, span: Span) -> Range<u32> {
        span.start >> self.unit_bits..((span.end - 1) >> self.unit_bits) + 1
    }
}
