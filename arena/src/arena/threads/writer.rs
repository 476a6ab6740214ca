//! `set` through a shared arena.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::arena::values::{pack, slot_size};
use crate::store::{ROW, Slot};
use crate::upload::IDLE_FRAMES;
use crate::{Arena, Handle, Result, Uniform};

/// One writer's sets: their slots, and their packed bytes back to back.
#[derive(Debug, Default)]
struct Log {
    slots: Vec<Slot>,
    bytes: Vec<u8>,
    /// Frames since a writer needed a log about this large.
    idle_frames: u64,
}

impl Log {
    fn held_bytes(&self) -> u64 {
        (self.slots.capacity() * size_of::<Slot>() + self.bytes.capacity()) as u64
    }
}

/// Where writers leave their logs, and find used ones whose memory they can take over.
#[derive(Debug, Default)]
pub(crate) struct Mailbox {
    delivered: Mutex<Vec<Log>>,
    spare: Mutex<Vec<Log>>,
    /// Whether a log has been delivered, for those who would rather not take the lock.
    has_mail: AtomicBool,
    index: Mutex<Index>,
}

/// Which values the delivered logs set. Only a bind before the flush has it built.
#[derive(Debug, Default)]
struct Index {
    /// How many logs it covers.
    logs: usize,
    /// A bit for each row of the buffer.
    rows: Vec<u64>,
}

impl Mailbox {
    /// Whether a delivered log sets the value at `offset`.
    #[inline]
    pub fn holds(&self, offset: u32) -> bool {
        self.has_mail.load(Relaxed) && self.search(offset)
    }

    #[cold]
    fn search(&self, offset: u32) -> bool {
        let bit = |offset: u32| ((offset / ROW / 64) as usize, 1 << (offset / ROW % 64));
        let (delivered, mut index) = (self.delivered.lock(), self.index.lock());
        for slot in delivered[index.logs..].iter().flat_map(|log| &log.slots) {
            let (word, mask) = bit(slot.offset);
            if word >= index.rows.len() {
                index.rows.resize(word + 1, 0);
            }
            index.rows[word] |= mask;
        }
        index.logs = delivered.len();
        let (word, mask) = bit(offset);
        index.rows.get(word).is_some_and(|bits| bits & mask != 0)
    }

    pub fn begin_frame(&mut self) {
        self.spare.get_mut().retain_mut(|log| {
            log.idle_frames += 1;
            log.idle_frames <= IDLE_FRAMES
        });
    }

    pub fn release(&mut self) {
        self.spare.get_mut().clear();
    }

    pub fn bytes(&self) -> u64 {
        let sum = |logs: &Mutex<Vec<Log>>| logs.lock().iter().map(Log::held_bytes).sum::<u64>();
        sum(&self.delivered) + sum(&self.spare)
    }
}

impl Arena {
    /// A way for one worker to `set` any values through a shared arena.
    ///
    /// ```
    /// # use {glam::Vec4, uniform_arena::Arena};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let mut arena = Arena::new(&device, &queue);
    /// let tints = [arena.insert(&Vec4::ONE)?, arena.insert(&Vec4::ONE)?];
    /// std::thread::scope(|scope| {
    ///     for tint in tints {
    ///         let mut writer = arena.writer();
    ///         scope.spawn(move || writer.set(tint, &Vec4::ZERO).unwrap());
    ///     }
    /// });
    /// arena.flush()?;
    /// assert_eq!(arena.bytes(tints[1])?, [0; 16]);
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    pub fn writer(&self) -> Writer<'_> {
        Writer { arena: self, log: self.mailbox.spare.lock().pop().unwrap_or_default() }
    }

    /// Runs before every write, flush and new frame, so that the later write always wins and no
    /// logged slot can have been reused. `&mut self` spares it the lock.
    #[inline]
    pub(in crate::arena) fn apply_writers(&mut self) {
        if *self.mailbox.has_mail.get_mut() {
            self.apply_logs();
        }
    }

    #[cold]
    fn apply_logs(&mut self) {
        *self.mailbox.has_mail.get_mut() = false;
        *self.mailbox.index.get_mut() = Index::default();
        for mut log in self.mailbox.delivered.get_mut().drain(..) {
            let mut rest = &log.bytes[..];
            for slot in log.slots.drain(..) {
                self.order.note_write(|| slot.offset..slot.offset + 1);
                let out = self.shadow.write(slot.block, slot.index);
                let (bytes, after) = rest.split_at(out.len());
                out.copy_from_slice(bytes);
                rest = after;
            }
            // A log that grew by doubling is at least half full.
            if log.bytes.len() >= log.bytes.capacity() / 4 {
                log.idle_frames = 0;
            }
            log.bytes.clear();
            self.mailbox.spare.get_mut().push(log);
        }
    }
}

/// Collects one worker's `set`s, with no lock per write. It comes from [`Arena::writer`].
///
/// Dropping it hands them to the arena, which applies them at the next flush, or earlier if it is
/// written to directly. Of two writers that set one value, the one dropped last wins.
#[must_use]
pub struct Writer<'a> {
    arena: &'a Arena,
    log: Log,
}

impl Writer<'_> {
    /// Like [`Arena::set`]. The handle is checked now.
    ///
    /// # Errors
    ///
    /// Those of `Arena::set`.
    #[inline]
    pub fn set<T: Uniform>(&mut self, handle: Handle<T>, value: &T) -> Result<()> {
        self.arena.check_part(handle.key, slot_size::<T>())?;
        let start = self.log.bytes.len();
        self.log.bytes.resize(start + slot_size::<T>(), 0);
        self.log.slots.push(handle.key.slot);
        pack(value, &mut self.log.bytes[start..]);
        Ok(())
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        self.arena.mailbox.delivered.lock().push(std::mem::take(&mut self.log));
        self.arena.mailbox.has_mail.store(true, Relaxed);
    }
}

impl fmt::Debug for Writer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").field("sets", &self.log.slots.len()).finish_non_exhaustive()
    }
}
