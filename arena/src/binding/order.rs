//! Noticing binds, writes and flushes in an order that would draw the wrong picture.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use crate::store::{Span, masks};

const NONE: u32 = u32::MAX;

#[derive(Debug)]
pub(crate) struct Order {
    /// The offset of a value that was bound with changes that no flush had sent.
    bound_unflushed: AtomicU32,
    alignment: u32,
    /// In debug builds, a bit for each aligned unit of the buffer that was bound this frame.
    bound: Vec<AtomicU64>,
    /// The offset of a value that was written after it was bound.
    rewritten: Option<u32>,
    warned: bool,
    warned_of_no_flush: bool,
}

impl Order {
    pub fn new(alignment: u32, capacity: u32) -> Self {
        let bound_unflushed = AtomicU32::new(NONE);
        let mut order = Self {
            bound_unflushed,
            alignment,
            bound: Vec::new(),
            rewritten: None,
            warned: false,
            warned_of_no_flush: false,
        };
        order.resize(capacity);
        order
    }

    pub fn resize(&mut self, capacity: u32) {
        if cfg!(debug_assertions) {
            let words = (capacity / self.alignment).div_ceil(u64::BITS);
            self.bound.resize_with(words as usize, AtomicU64::default);
        }
    }

    #[inline]
    pub fn bound_unflushed(&self) -> Option<u32> {
        Some(self.bound_unflushed.load(Relaxed)).filter(|&offset| offset != NONE)
    }

    #[inline]
    pub fn note_unflushed_bind(&self, offset: u32) {
        self.bound_unflushed.store(offset, Relaxed);
    }

    #[inline]
    pub fn note_bind(&self, span: impl FnOnce() -> Span) {
        if cfg!(debug_assertions) {
            for (word, mask) in self.units(&span()) {
                self.bound[word].fetch_or(mask, Relaxed);
            }
        }
    }

    #[inline]
    pub fn note_write(&mut self, span: impl FnOnce() -> Span) {
        if cfg!(debug_assertions) {
            let span = span();
            if self.units(&span).any(|(word, mask)| *self.bound[word].get_mut() & mask != 0) {
                self.rewritten = Some(span.start);
            }
        }
    }

    /// Only a warning, because a submit in between makes it right, and submits cannot be seen.
    pub fn warn_of_rewrite(&mut self) {
        if let Some(offset) = self.rewritten.filter(|_| !self.warned) {
            self.warned = true;
            log::warn!(
                "the value at offset {offset} changed after it was bound this frame. `flush` lands \
                 before the whole next submit, so both draws will show the newer value. \
                 Give each draw its own value with `push`."
            );
        }
    }

    pub fn flushed(&mut self) {
        *self.bound_unflushed.get_mut() = NONE;
        self.rewritten = None;
    }

    /// Only a warning, because a frame that was abandoned before its flush looks the same.
    fn warn_of_no_flush(&mut self) {
        if let Some(offset) = self.bound_unflushed().filter(|_| !self.warned_of_no_flush) {
            self.warned_of_no_flush = true;
            log::warn!(
                "the value at offset {offset} was bound last frame, but its change was never \
                 flushed. If that frame was submitted, it drew zeros or an older value. \
                 Call `flush_into` before the pass, or `flush` before `submit`."
            );
        }
    }

    pub fn begin_frame(&mut self) {
        self.warn_of_no_flush();
        self.flushed();
        self.bound.fill_with(AtomicU64::default);
    }

    fn units(&self, span: &Span) -> impl Iterator<Item = (usize, u64)> + use<> {
        masks(span.start / self.alignment..span.end.div_ceil(self.alignment))
    }
}
