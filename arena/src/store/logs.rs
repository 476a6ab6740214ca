//! Values that were set through a shared arena, and wait to be applied.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use super::idle::Idle;
use super::shadow::Shadow;
use super::slots::Slot;
use crate::plan::ROW;

/// One writer's sets: their slots, and their packed bytes back to back.
#[derive(Debug, Default)]
pub(crate) struct Log {
    slots: Vec<Slot>,
    bytes: Vec<u8>,
    idle: Idle,
}

impl Log {
    /// `bytes` is the whole of the slot's value.
    #[inline]
    pub fn push(&mut self, slot: Slot, bytes: &[u8]) {
        self.slots.push(slot);
        self.bytes.extend_from_slice(bytes);
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Logs {
    delivered: Mutex<Delivered>,
    /// Whether there are any, for those who would rather not take the lock.
    any_delivered: AtomicBool,
    /// Applied logs, kept for their memory.
    spare: Mutex<Vec<Log>>,
}

#[derive(Debug, Default)]
struct Delivered {
    logs: Vec<Log>,
    /// A bit for each row of the buffer at which one of the first `indexed` logs sets a value.
    /// Only a bind before the flush has it built.
    rows: Vec<u64>,
    indexed: usize,
}

impl Logs {
    pub fn open(&self) -> Log {
        self.spare.lock().pop().unwrap_or_default()
    }

    pub fn deliver(&self, log: Log) {
        self.delivered.lock().logs.push(log);
        self.any_delivered.store(true, Relaxed);
    }

    /// Whether a delivered log sets the value at `offset`.
    #[inline]
    pub fn set_value_at(&self, offset: u32) -> bool {
        self.any_delivered.load(Relaxed) && self.search(offset)
    }

    pub fn bytes(&self) -> u64 {
        let held = |log: &Log| log.slots.capacity() * size_of::<Slot>() + log.bytes.capacity();
        self.delivered.lock().logs.iter().chain(&*self.spare.lock()).map(held).sum::<usize>() as u64
    }

    #[inline(always)]
    pub(super) fn any_delivered(&mut self) -> bool {
        *self.any_delivered.get_mut()
    }

    #[cold]
    pub(super) fn apply(&mut self, shadow: &mut Shadow) {
        *self.any_delivered.get_mut() = false;
        let delivered = self.delivered.get_mut();
        (delivered.rows, delivered.indexed) = (Vec::new(), 0);
        for mut log in delivered.logs.drain(..) {
            let mut rest = &log.bytes[..];
            for slot in log.slots.drain(..) {
                let bytes;
                (bytes, rest) = rest.split_at(shadow.block(slot.block).geometry.size as usize);
                shadow.write(slot.block, slot.index, 0..bytes.len()).copy_from_slice(bytes);
            }
            log.idle.note_use(log.bytes.len() as u64, log.bytes.capacity() as u64);
            log.bytes.clear();
            self.spare.get_mut().push(log);
        }
    }

    pub(super) fn begin_frame(&mut self) {
        self.spare.get_mut().retain_mut(|log| log.idle.outlasts_frame());
    }

    pub(super) fn release(&mut self) {
        self.spare.get_mut().clear();
    }

    #[cold]
    fn search(&self, offset: u32) -> bool {
        let bit = |offset: u32| ((offset / ROW / 64) as usize, 1 << (offset / ROW % 64));
        let Delivered { logs, rows, indexed } = &mut *self.delivered.lock();
        for slot in logs[*indexed..].iter().flat_map(|log| &log.slots) {
            let (word, mask) = bit(slot.offset);
            rows.resize(rows.len().max(word + 1), 0);
            rows[word] |= mask;
        }
        *indexed = logs.len();
        let (word, mask) = bit(offset);
        rows.get(word).is_some_and(|bits| bits & mask != 0)
    }
}
