//! Telling the timeline of binds and writes, without its lock where it knows already.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use parking_lot::{Mutex, MutexGuard};

use super::carried::Carried;
use super::readers::{ERAS, Passes, Readers};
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
pub(crate) struct Reading {
    pub span: Span,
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
    /// For each aligned unit of the buffer, the passes that bound the value or window starting there.
    readers: Vec<Readers>,
    /// The units that have been written under an open pass since the last flush.
    rewritten: Mutex<Vec<u32>>,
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
            readers: Vec::new(),
            rewritten: Mutex::default(),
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
        self.readers.resize_with(units as usize, Readers::default);
        self.readers.shrink_to_fit();
        self.rewritten.get_mut().retain(|&unit| unit < units);
        self.carried.resize(units);
    }

    pub fn begin_frame(&mut self) {
        self.shared.change(Timeline::begin_frame);
        self.known_passes.iter_mut().chain(&mut self.known_needs).for_each(|it| *it.get_mut() = 0);
        self.rewritten.get_mut().clear();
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
        for unit in self.rewritten.get_mut().drain(..) {
            let passes = std::mem::take(&mut self.readers[unit as usize]).get();
            let subject = Subject::Value { offset: unit << self.unit_bits };
            self.shared.timeline.lock().supersede(passes, upload, subject);
        }
        for marks in &changes.values {
            let fresh = store.shadow().fresh(marks);
            if marks.stride == 1 << self.unit_bits {
                self.carried.add_from(upload, marks.offset >> self.unit_bits, marks.mask, fresh);
                continue;
            }
            for (mask, is_fresh) in [(marks.mask & !fresh, false), (fresh, true)] {
                for run in runs(mask) {
                    self.carried.add_range(upload, self.units(marks.span(run)), is_fresh);
                }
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
        first_live_era < ERAS && self.readers_at(offset).get().era() >= first_live_era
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
        if self.may_be_bound(offset) && self.readers_at(offset).get().reads_whole_array() {
            self.note_rewrite(offset);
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
                    self.readers.iter().for_each(|readers| readers.set(Passes::default()));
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
        let readers = self.readers_at(offset);
        if !readers.get().is_rewritten() {
            readers.set(readers.get().rewritten());
            self.rewritten.lock().push(offset >> self.unit_bits);
        }
    }

    #[inline(always)]
    fn readers_at(&self, offset: u32) -> &Readers {
        &self.readers[(offset >> self.unit_bits) as usize]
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
    pub fn read(&self, reading: Reading, is_unflushed: impl Fn() -> bool) -> Result<()> {
        let (tracker, offset) = (self.tracker, reading.span.start);
        let (readers, subject) = (tracker.readers_at(offset), Subject::Value { offset });
        let (mut before, mark) = (readers.get(), self.mark.of_whole_array(reading.is_whole_array));
        if before.is_rewritten() {
            if tracker.may_be_bound(offset) {
                self.read_again(before, is_unflushed(), subject)?;
            }
            before = Passes::default();
        } else if before.contains(mark) {
            return Ok(());
        }
        readers.set(before.and(mark));
        if is_unflushed() {
            self.rely(tracker.next_upload, true, subject);
        }
        let rely = |upload, is_fresh| self.rely(upload, is_fresh, subject);
        tracker.carried.visit(tracker.units(reading.span), rely);
        Ok(())
    }

    /// Notes a list or a pool, which `uploads` carry.
    #[inline]
    pub fn read_list(&self, readers: &Readers, uploads: &[u64]) {
        let before = readers.get();
        if !before.contains(self.mark) {
            readers.set(before.and(self.mark));
        }
        uploads.iter().for_each(|&upload| self.rely(upload, true, Subject::List));
    }

    /// The passes that bound the older value are right only if they run before the newer is sent.
    #[cold]
    fn read_again(&self, earlier: Passes, is_unflushed: bool, subject: Subject) -> Result<()> {
        let mut timeline = self.tracker.timeline();
        if earlier.contains(self.mark) || !is_unflushed && timeline.any_open(earlier) {
            return Err(subject.rewritten());
        }
        timeline.outdate(earlier, subject);
        Ok(())
    }

    /// A need is known by the low bits of its pass and its upload, which are far more than are
    /// ever open together.
    #[inline(always)]
    fn rely(&self, upload: u64, is_fresh: bool, subject: Subject) {
        let kind = u64::from((upload as u32) << 2 | u32::from(is_fresh) << 1 | 1);
        let known = &self.tracker.known_needs[(self.id * 5 + kind / 2) as usize % MEMO_LEN];
        if known.load(Relaxed) != self.id << 32 | kind {
            self.tell_need(upload, is_fresh, subject);
            known.store(self.id << 32 | kind, Relaxed);
        }
    }

    #[cold]
    fn tell_need(&self, upload: u64, is_fresh: bool, subject: Subject) {
        self.tracker.timeline().rely(self.id, upload, is_fresh, subject);
    }
}
