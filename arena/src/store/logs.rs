//! Values that were set through a shared arena, and wait to be applied.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use super::idle::Idle;
use super::map::FastMap;
use super::shadow::Shadow;
use super::slots::Slot;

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

    /// Each set, and where its bytes are.
    fn places(&self, shadow: &Shadow) -> impl Iterator<Item = (Slot, Range<usize>)> {
        self.slots.iter().scan(0, |end, &slot| {
            let start = *end;
            *end += shadow.block(slot.block).geometry.size as usize;
            Some((slot, start..*end))
        })
    }

    pub fn sets(&self, shadow: &Shadow) -> impl Iterator<Item = (Slot, &[u8])> {
        self.places(shadow).map(|(slot, place)| (slot, &self.bytes[place]))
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
    /// By offset, the log and the bytes of each value that the first `indexed` logs set.
    /// Only a bind before the flush has it built.
    latest: FastMap<u32, (usize, Range<usize>)>,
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

    /// Gives `look` the bytes to which the delivered logs set the value at `offset`, if they do.
    #[inline]
    pub(super) fn look_at<R>(
        &self,
        offset: u32,
        shadow: &Shadow,
        look: impl FnOnce(&[u8]) -> R,
    ) -> Option<R> {
        self.any_delivered.load(Relaxed).then(|| self.search(offset, shadow, look))?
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
        (delivered.latest, delivered.indexed) = Default::default();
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
    fn search<R>(&self, offset: u32, shadow: &Shadow, look: impl FnOnce(&[u8]) -> R) -> Option<R> {
        let Delivered { logs, latest, indexed } = &mut *self.delivered.lock();
        for (number, log) in logs.iter().enumerate().skip(*indexed) {
            latest.extend(log.places(shadow).map(|(slot, place)| (slot.offset, (number, place))));
        }
        *indexed = logs.len();
        latest.get(&offset).map(|(number, place)| look(&logs[*number].bytes[place.clone()]))
    }
}
