//! Noticing binds, writes and flushes in an order that would draw the wrong picture.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};

use crate::plan::{Span, masks};

/// An offset that recording threads can note. Of several, any one is kept.
#[derive(Debug, Default)]
struct Noted(AtomicU32);

impl Noted {
    #[inline]
    fn get(&self) -> Option<u32> {
        self.0.load(Relaxed).checked_sub(1)
    }

    #[inline]
    fn set(&self, offset: u32) {
        self.0.store(offset + 1, Relaxed);
    }
}

/// Something that was bound with changes that no flush had sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unflushed {
    Value { offset: u32 },
    List,
}

impl Unflushed {
    pub fn offset(self) -> Option<u32> {
        if let Self::Value { offset } = self { Some(offset) } else { None }
    }
}

/// Noted in place of an offset, for a list or a pool. Buffers end well before it.
const LIST: u32 = u32::MAX - 1;

#[derive(Debug, Default)]
pub(crate) struct Order {
    bound_unflushed: Noted,
    /// A bit for each aligned unit of the buffer that was bound this frame. It only feeds a
    /// warning, so threads set bits without a locked instruction, and may lose one another's.
    bound: Vec<AtomicU64>,
    any_bound: AtomicBool,
    unit_bits: u32,
    /// A value that was written after it was bound.
    rewritten: Noted,
    warned_of_rewrite: bool,
    warned_of_no_flush: bool,
}

impl Order {
    pub fn new(alignment: u32, capacity: u32) -> Self {
        let mut order = Self { unit_bits: alignment.ilog2(), ..Self::default() };
        order.resize(capacity);
        order
    }

    pub fn resize(&mut self, capacity: u32) {
        let words = (capacity >> self.unit_bits).div_ceil(u64::BITS);
        self.bound.resize_with(words as usize, AtomicU64::default);
    }

    #[inline]
    pub fn bound_unflushed(&self) -> Option<Unflushed> {
        let noted = self.bound_unflushed.get();
        noted.map(
            |offset| if offset == LIST { Unflushed::List } else { Unflushed::Value { offset } },
        )
    }

    #[inline]
    pub fn note_unflushed_list(&self) {
        if self.bound_unflushed.get().is_none() {
            self.bound_unflushed.set(LIST);
        }
    }

    #[inline]
    pub fn note_unflushed_bind(&self, offset: u32) {
        self.bound_unflushed.set(offset);
    }

    /// `span` must not be empty.
    #[inline(always)]
    pub fn note_bind(&self, span: Span) {
        if self.is_bound(span.start) && self.is_bound(span.end - 1) {
            return;
        }
        for (word, mask) in self.units(span) {
            let bits = &self.bound[word as usize];
            bits.store(bits.load(Relaxed) | mask, Relaxed);
        }
        // Reading first keeps the cache line shared among recording threads.
        if !self.any_bound.load(Relaxed) {
            self.any_bound.store(true, Relaxed);
        }
    }

    /// Notes a write to the value, or the element, at `offset`.
    #[inline(always)]
    pub fn note_write(&self, offset: u32) {
        if self.any_bound.load(Relaxed) && self.is_bound(offset) {
            self.rewritten.set(offset);
        }
    }

    pub fn note_writes(&self, span: Span) {
        let is_bound = |(word, mask)| self.bound[word as usize].load(Relaxed) & mask != 0;
        if self.any_bound.load(Relaxed) && self.units(span.clone()).any(is_bound) {
            self.rewritten.set(span.start);
        }
    }

    /// Only a warning, because a submit in between makes it right, and submits cannot be seen.
    pub fn warn_of_rewrite(&mut self) {
        if let Some(offset) = self.rewritten.get().filter(|_| !self.warned_of_rewrite) {
            self.warned_of_rewrite = true;
            log::warn!(
                "the value at offset {offset} changed after it was bound this frame. `flush` lands \
                 before the whole next submit, so both draws will show the newer value. \
                 Give each draw its own value with `push`."
            );
        }
    }

    pub fn flushed(&mut self) {
        (self.bound_unflushed, self.rewritten) = Default::default();
    }

    pub fn begin_frame(&mut self) {
        self.warn_of_no_flush();
        self.flushed();
        if std::mem::take(self.any_bound.get_mut()) {
            self.bound.fill_with(AtomicU64::default);
        }
    }

    /// Only a warning, because a frame that was abandoned before its flush looks the same.
    fn warn_of_no_flush(&mut self) {
        if let Some(unflushed) = self.bound_unflushed().filter(|_| !self.warned_of_no_flush) {
            self.warned_of_no_flush = true;
            let what = match unflushed {
                Unflushed::Value { offset } => format!("the value at offset {offset}"),
                Unflushed::List => "a list or a pool".into(),
            };
            log::warn!(
                "{what} was bound last frame, but its change was never \
                 flushed. If that frame was submitted, it drew zeros or an older value. \
                 Call `flush_into` before the pass, or `flush` before `submit`."
            );
        }
    }

    #[inline(always)]
    fn is_bound(&self, offset: u32) -> bool {
        let unit = offset >> self.unit_bits;
        self.bound[(unit / u64::BITS) as usize].load(Relaxed) >> (unit % u64::BITS) & 1 == 1
    }

    #[inline(always)]
    fn units(&self, span: Span) -> impl Iterator<Item = (u32, u64)> + use<> {
        let end = span.end.checked_sub(1).map_or(0, |last| (last >> self.unit_bits) + 1);
        masks(span.start >> self.unit_bits..end)
    }
}
