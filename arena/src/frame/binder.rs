//! Telling the timeline what a pass binds, without its lock where it knows already.

use std::ops::DerefMut;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::MutexGuard;

use super::readers::{Passes, PushedOut, Readers, SharedPasses};
use super::timeline::Ticket;
use super::tracker::{MEMO_LEN, Tracker};
use crate::error::{Result, Subject};
use crate::plan::Span;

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

impl Tracker {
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
        let (mark, ticket) = self.shared().change(|timeline| match timeline.mark_of(id) {
            Some(mark) => (mark, None),
            None => {
                let (ticket, mark, starts_over) = timeline.open_pass(id);
                if starts_over {
                    self.latest.iter().for_each(|passes| passes.set(Passes::default()));
                    self.pushed_out.lock().clear();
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
            let unit = offset >> tracker.unit_bits;
            MutexGuard::map(tracker.pushed_out.lock(), |all| all.entry(unit).or_default())
        });
        if is_unflushed() {
            self.rely(tracker.next_upload(), true, subject);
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
    pub fn read_list(&self, subject: Subject, readers: &Readers, uploads: &[u64], complete: u64) {
        if !readers.latest.get().contains(self.mark) {
            self.join(&readers.latest, self.mark, || readers.pushed_out.lock());
        }
        uploads.iter().for_each(|&upload| self.rely(upload, upload <= complete, || subject));
    }

    #[inline(always)]
    fn join<Guard: DerefMut<Target = PushedOut>>(
        &self,
        latest: &SharedPasses,
        mark: Passes,
        lock_pushed_out: impl FnOnce() -> Guard,
    ) {
        let passes = latest.add(mark);
        if passes.era() >= self.tracker.shared().first_live_era.load(Relaxed) {
            self.keep_if_open(passes, lock_pushed_out);
        }
    }

    #[cold]
    fn keep_if_open<Guard: DerefMut<Target = PushedOut>>(
        &self,
        passes: Passes,
        lock_pushed_out: impl FnOnce() -> Guard,
    ) {
        let timeline = self.tracker.timeline();
        if timeline.is_any_open(passes) {
            lock_pushed_out().add(passes, |known| timeline.is_any_open(known));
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
        let mut newer = is_unflushed.then_some(tracker.next_upload());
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
