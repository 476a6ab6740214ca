//! Telling the timeline of binds and writes, without its lock where it knows already.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, MutexGuard};

use super::carried::Carried;
use super::readers::{ERAS, Passes, Readers, SharedPasses};
use super::timeline::{Ticket, Timeline};
use crate::error::{Mistake, Result, Subject};
use crate::plan::{Changes, Span, runs};
use crate::store::Store;

/// Each table of [`Tracker`] has this many entries: more than the passes that record at once.
const MEMO_LEN: usize = 64;

/// The timeline, as an arena and its receipts share it.
#[derive(Debug)]
pub(crate) struct SharedTimeline {
    timeline: Mutex<Timeline>,
    /// A copy of the timeline's, which spares most writes a look at their readers.
    first_live_era: AtomicU32,
}

impl SharedTimeline {
    /// Says what is wrong with submitting it now, if anything.
    pub fn submitted(&self, ticket: Ticket) -> Option<Mistake> {
        self.change(|timeline| timeline.submitted(ticket))
    }

    pub fn dropped(&self, ticket: Ticket) {
        self.change(|timeline| timeline.dropped(ticket));
    }

    fn change<R>(&self, change: impl FnOnce(&mut Timeline) -> R) -> R {
        let mut timeline = self.timeline.lock();
        let result = change(&mut timeline);
        self.first_live_era.store(timeline.first_live_era(), Relaxed);
        result
    }
}

/// What one binding reads of the arena's buffer.
#[derive(Clone)]
pub(crate) struct Reading {
    pub span: Span,
    /// Where its last element in use ends.
    pub filled_end: u32,
    /// The start of the array of which it is a window, or else its own.
    pub array: u32,
    /// Whether that is all of an array which can also be bound in windows.
    pub is_whole_array: bool,
}

#[derive(Debug)]
pub(crate) struct Tracker {
    shared: Arc<SharedTimeline>,
    /// Some passes that the timeline knows: the low half of an id, above its mark.
    known_passes: [AtomicU64; MEMO_LEN],
    /// Some needs that it knows. See [`Binder::rely`].
    known_needs: [AtomicU64; MEMO_LEN],
    /// A copy of the timeline's.
    next_upload: u64,
    unit_bits: u32,
    /// For each aligned unit of the buffer, the [`Readers`] of the value or window that starts there.
    /// Only frames with many passes need the oldest.
    latest: Vec<SharedPasses>,
    oldest: OnceLock<Vec<SharedPasses>>,
    /// The units that have been written under an open pass since the last flush.
    rewritten: Mutex<Vec<u32>>,
    /// Whether this frame has had any.
    any_rewritten: AtomicBool,
    carried: Carried,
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
            oldest: OnceLock::new(),
            rewritten: Mutex::default(),
            any_rewritten: false.into(),
            carried: Carried::default(),
        };
        tracker.resize(capacity);
        tracker
    }

    pub fn shared(&self) -> &Arc<SharedTimeline> {
        &self.shared
    }

    /// Nothing that holds a receipt may be dropped or submitted under this lock.
    pub fn timeline(&self) -> MutexGuard<'_, Timeline> {
        self.shared.timeline.lock()
    }

    pub fn next_upload(&self) -> u64 {
        self.next_upload
    }

    pub fn resize(&mut self, capacity: u32) {
        let units = capacity >> self.unit_bits;
        for table in std::iter::once(&mut self.latest).chain(self.oldest.get_mut()) {
            table.resize_with(units as usize, SharedPasses::default);
            table.shrink_to_fit();
        }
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

    /// Begins a bind in the pass that wgpu calls `id`. A new one gets a ticket, for its receipt.
    #[inline(always)]
    pub fn binder(&self, id: u64, attach_receipt: impl FnOnce(Ticket)) -> Binder<'_> {
        let known = self.known_passes[id as usize % MEMO_LEN].load(Relaxed);
        let is_known = known >> 32 == id & u64::from(u32::MAX) && known as u32 != 0;
        let mark = if is_known { Passes(known as u32) } else { self.enter(id, attach_receipt) };
        Binder { tracker: self, id, mark }
    }

    #[cold]
    fn enter(&self, id: u64, attach_receipt: impl FnOnce(Ticket)) -> Passes {
        let (mark, ticket) = self.shared.change(|timeline| match timeline.mark_of(id) {
            Some(mark) => (mark, None),
            None => {
                let (ticket, mark, starts_over) = timeline.open_pass(id);
                if starts_over {
                    let all = self.latest.iter().chain(self.oldest.get().into_iter().flatten());
                    all.for_each(|passes| passes.set(Passes::default()));
                }
                (mark, Some(ticket))
            }
        });
        if let Some(ticket) = ticket {
            attach_receipt(ticket);
        }
        self.known_passes[id as usize % MEMO_LEN].store(id << 32 | u64::from(mark.0), Relaxed);
        mark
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
    fn latest_at(&self, offset: u32) -> &SharedPasses {
        &self.latest[(offset >> self.unit_bits) as usize]
    }

    fn oldest_at(&self, offset: u32) -> Option<&SharedPasses> {
        Some(&self.oldest.get()?[(offset >> self.unit_bits) as usize])
    }

    fn readers_of(&self, offset: u32) -> Readers {
        let readers = Readers::default();
        readers.latest.set(self.latest_at(offset).get());
        readers.oldest.set(self.oldest_at(offset).map(SharedPasses::get).unwrap_or_default());
        readers
    }

    fn forget_readers(&self, offset: u32) {
        self.latest_at(offset).set(Passes::default());
        self.oldest_at(offset).inspect(|oldest| oldest.set(Passes::default()));
    }

    /// `span` must not be empty.
    #[inline(always)]
    fn units(&self, span: Span) -> Range<u32> {
        span.start >> self.unit_bits..((span.end - 1) >> self.unit_bits) + 1
    }
}

/// Notes what one pass binds.
pub(crate) struct Binder<'a> {
    tracker: &'a Tracker,
    id: u64,
    mark: Passes,
}

impl Binder<'_> {
    /// Notes a value or a window. It is refused if an open pass has bound it, and can no longer
    /// show what it held then.
    #[inline(always)]
    pub fn read(
        &self,
        reading: Reading,
        ty: impl Fn() -> &'static str,
        is_unflushed: impl Fn() -> bool,
    ) -> Result<()> {
        let (tracker, offset) = (self.tracker, reading.span.start);
        let (readers, subject) =
            (tracker.latest_at(offset), || Subject::Value { offset, ty: Some(ty()) });
        let (before, mark) = (readers.get(), self.mark.of_whole_array(reading.is_whole_array));
        if before.is_rewritten() {
            self.read_again(offset, reading.span.clone(), is_unflushed())?;
            tracker.forget_readers(offset);
        } else if before.contains(mark) {
            return Ok(());
        }
        let is_part_of_array = reading.is_whole_array || reading.array != offset;
        if is_part_of_array && tracker.any_rewritten.load(Relaxed) {
            self.read_array_again(reading.clone(), is_unflushed())?;
        }
        self.join(readers, mark, || {
            let table = || tracker.latest.iter().map(|_| SharedPasses::default()).collect();
            &tracker.oldest.get_or_init(table)[(offset >> tracker.unit_bits) as usize]
        });
        if is_unflushed() {
            self.rely(tracker.next_upload, true, subject);
        }
        let rely = |upload, is_fresh| self.rely(upload, is_fresh, subject);
        if reading.span.end == offset + 1 {
            tracker.carried.visit_one(offset >> tracker.unit_bits, rely);
        } else {
            let filled_end = reading.filled_end.div_ceil(1 << tracker.unit_bits);
            tracker.carried.visit(tracker.units(reading.span), filled_end, rely);
        }
        Ok(())
    }

    /// Notes that a buffer shows `span` which has none of its states from before upload `filled`.
    #[cold]
    pub fn read_as_of(&self, span: Span, filled: u64) {
        let subject = || Subject::value_at(span.start);
        let rely = |upload, _| self.rely(upload, upload <= filled, subject);
        self.tracker.carried.visit(self.tracker.units(span.clone()), 0, rely);
    }

    /// Notes a list or a pool, which `uploads` carry. Those behind `complete` only change it.
    #[inline]
    pub fn read_list(&self, readers: &Readers, uploads: &[u64], complete: u64) {
        if !readers.latest.get().contains(self.mark) {
            self.join(&readers.latest, self.mark, || &readers.oldest);
        }
        uploads.iter().for_each(|&upload| self.rely(upload, upload <= complete, || Subject::List));
    }

    #[inline(always)]
    fn join<'a>(
        &self,
        latest: &SharedPasses,
        mark: Passes,
        oldest: impl FnOnce() -> &'a SharedPasses,
    ) {
        let pushed_out = latest.add(mark);
        if pushed_out.era() >= self.tracker.shared.first_live_era.load(Relaxed) {
            self.keep_if_oldest(oldest(), pushed_out);
        }
    }

    #[cold]
    fn keep_if_oldest(&self, oldest: &SharedPasses, passes: Passes) {
        if !self.tracker.timeline().is_any_open(oldest.get()) {
            oldest.set(passes);
        }
    }

    /// The passes that bound the older value at `offset` are right only if they run before the
    /// newer one, in `span`, is sent.
    #[cold]
    fn read_again(&self, offset: u32, span: Span, is_unflushed: bool) -> Result<()> {
        let (tracker, subject) = (self.tracker, Subject::value_at(span.start));
        if !tracker.may_be_bound(offset) {
            return Ok(());
        }
        let earlier = &tracker.readers_of(offset);
        let mut newer = is_unflushed.then_some(tracker.next_upload);
        tracker.carried.visit(tracker.units(span), 0, |upload, _| newer = newer.max(Some(upload)));
        let mut timeline = tracker.timeline();
        match newer.filter(|&upload| !timeline.has_run(upload)) {
            Some(_) if is_unflushed && earlier.latest.get().contains(self.mark) => {
                Err(subject.rewritten())
            }
            None if timeline.any_open(earlier) => Err(subject.rewritten()),
            newer => {
                newer.inspect(|&upload| timeline.outdate_by(upload, earlier, subject));
                Ok(())
            }
        }
    }

    /// The same for the passes that bound an array in windows, if this one binds all of it, and
    /// the other way round.
    #[cold]
    fn read_array_again(&self, reading: Reading, is_unflushed: bool) -> Result<()> {
        let (tracker, span) = (self.tracker, reading.span.clone());
        if !reading.is_whole_array {
            let of_array = tracker.latest_at(reading.array).get();
            let is_changed =
                is_unflushed && of_array.is_rewritten() && of_array.reads_whole_array();
            return if is_changed { self.read_again(reading.array, span, true) } else { Ok(()) };
        }
        let starts = span.clone().step_by(1 << tracker.unit_bits).skip(1);
        for start in starts.filter(|&start| tracker.latest_at(start).get().is_rewritten()) {
            self.read_again(start, start..span.end, is_unflushed)?;
            tracker.forget_readers(start);
        }
        Ok(())
    }

    /// A need is known by the low bits of its pass and its upload, which are far more than are
    /// ever open together.
    #[inline(always)]
    fn rely(&self, upload: u64, is_fresh: bool, subject: impl FnOnce() -> Subject) {
        let kind = u64::from((upload as u32) << 2 | u32::from(is_fresh) << 1 | 1);
        let known = &self.tracker.known_needs[(self.id * 5 + kind / 2) as usize % MEMO_LEN];
        if known.load(Relaxed) != self.id << 32 | kind {
            self.tell_need(upload, is_fresh, subject());
            known.store(self.id << 32 | kind, Relaxed);
        }
    }

    #[cold]
    fn tell_need(&self, upload: u64, is_fresh: bool, subject: Subject) {
        self.tracker.timeline().rely(self.id, upload, is_fresh, subject);
    }
}
