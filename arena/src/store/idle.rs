//! When memory that is kept for reuse should go.

/// A second at 60 Hz.
const IDLE_FRAMES: u32 = 60;

/// For how many frames some memory has been unused, or far too large for its use.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Idle(u32);

impl Idle {
    /// Notes that `needed` of its `capacity` bytes were of use. What grew by doubling is at least
    /// half full, so a quarter leaves frames room to vary.
    #[inline]
    pub fn note_use(&mut self, needed: u64, capacity: u64) {
        if needed >= capacity / 4 {
            self.0 = 0;
        }
    }

    /// Counts a frame, and says whether to keep the memory.
    pub fn outlasts_frame(&mut self) -> bool {
        self.0 = self.0.saturating_add(1);
        self.0 <= IDLE_FRAMES
    }
}
