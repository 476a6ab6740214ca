//! The numbers that tell the ids of one pool from those of every other.

use parking_lot::Mutex;

use super::id::NUMBER_BITS;

/// A number is not given to a pool that would start with less than half of the generations.
const LATEST_START: u16 = u16::MAX / 2;

/// Each time that pools have used up this many numbers, a number must serve one more slot for all
/// its generations. One slot that is filled and emptied without pause would otherwise use up all
/// numbers in hours. This way they last for 2^47 values, and a pool has at most 1,024 idle slots.
const USED_UP_PER_IDLE_SLOT: u32 = 4096;

/// Tells a pool from every other that the process ever has.
///
/// A dropped pool's number is used again, so that few bits serve for good. Its heir starts above
/// every generation that it issued, and so refuses all of its ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Identity {
    pub(super) number: u32,
    pub(super) first_generation: u16,
}

struct Numbers {
    last: u32,
    returned: Vec<Identity>,
    used_up: u32,
}

static NUMBERS: Mutex<Numbers> = Mutex::new(Numbers { last: 0, returned: Vec::new(), used_up: 0 });

impl Identity {
    pub(super) fn take() -> Self {
        let Numbers { last, returned, .. } = &mut *NUMBERS.lock();
        returned.pop().unwrap_or_else(|| {
            assert!(
                *last + 1 < 1 << NUMBER_BITS,
                "pools hold, or have used up, all {last} numbers"
            );
            *last += 1;
            Self { number: *last, first_generation: 0 }
        })
    }

    /// Takes one in place of another that is used up. Also returns how many slots may use up this
    /// one, and lie idle, before it is replaced in turn.
    pub(super) fn take_another() -> (Self, usize) {
        let identity = Self::take();
        let used_up = &mut NUMBERS.lock().used_up;
        *used_up += 1;
        (identity, (*used_up / USED_UP_PER_IDLE_SLOT) as usize)
    }

    /// Passes the number on, if enough is left after the `newest` generation that may have been issued.
    pub(super) fn give_back(self, newest: u16) {
        if newest < LATEST_START {
            NUMBERS.lock().returned.push(Self { first_generation: newest + 1, ..self });
        }
    }
}
