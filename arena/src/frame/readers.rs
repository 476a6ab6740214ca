//! Which passes have read something, in one word that recording threads share.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use parking_lot::Mutex;
use smallvec::SmallVec;

/// Passes are numbered in *eras* of this many, so that one word can name any of an era's.
pub(super) const LANES: u32 = 16;
const REWRITTEN: u32 = 1 << LANES;
const WHOLE_ARRAY: u32 = 2 << LANES;
const ERA_SHIFT: u32 = LANES + 2;

/// Eras count from 1 to below this.
pub(super) const ERAS: u32 = 1 << (u32::BITS - ERA_SHIFT);

/// Some passes of one era.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Passes(pub(super) u32);

impl Passes {
    pub(super) fn one(era: u32, lane: u32) -> Self {
        Self(era << ERA_SHIFT | 1 << lane)
    }

    #[inline]
    pub(super) fn era(self) -> u32 {
        self.0 >> ERA_SHIFT
    }

    /// Whether it has all the passes and flags of `other`.
    #[inline]
    pub(super) fn contains(self, other: Self) -> bool {
        self.era() == other.era() && self.0 & other.0 == other.0
    }

    /// Whether what they read has been written since.
    #[inline]
    pub(super) fn is_rewritten(self) -> bool {
        self.0 & REWRITTEN != 0
    }

    pub(super) fn rewritten(self) -> Self {
        Self(self.0 | REWRITTEN)
    }

    /// Whether they read all of the array that starts here, and not just its first window.
    pub(super) fn reads_whole_array(self) -> bool {
        self.0 & WHOLE_ARRAY != 0
    }

    #[inline]
    pub(super) fn of_whole_array(self, whole: bool) -> Self {
        Self(self.0 | if whole { WHOLE_ARRAY } else { 0 })
    }
}

/// Passes that recording threads add to.
///
/// A locked instruction would cost as much as the rest of a bind. Without one, two threads that
/// first bind one value in the same instant may leave only one of their passes here.
#[derive(Debug, Default)]
pub(super) struct SharedPasses(AtomicU32);

impl SharedPasses {
    #[inline]
    pub fn get(&self) -> Passes {
        Passes(self.0.load(Relaxed))
    }

    #[inline]
    pub fn set(&self, passes: Passes) {
        self.0.store(passes.0, Relaxed);
    }

    /// Adds `pass`, and returns the passes of another era that it has pushed out.
    #[inline]
    pub fn add(&self, pass: Passes) -> Passes {
        let before = self.get();
        let is_same_era = before.era() == pass.era();
        self.set(if is_same_era { Passes(before.0 | pass.0) } else { pass });
        if is_same_era { Passes::default() } else { before }
    }
}

/// Passes that those of another era have pushed out, by rising era.
#[derive(Clone, Debug, Default)]
pub(super) struct PushedOut(SmallVec<[Passes; 4]>);

impl PushedOut {
    pub fn add(&mut self, passes: Passes, is_any_open: impl Fn(Passes) -> bool) {
        let Self(eras) = self;
        if eras.len() == eras.capacity() {
            eras.retain(|&mut known| is_any_open(known));
            // So that as many come before the next sweep as this one has kept.
            eras.reserve(eras.len());
        }
        match eras.binary_search_by_key(&passes.era(), |known| known.era()) {
            Ok(index) => eras[index].0 |= passes.0,
            Err(index) => eras.insert(index, passes),
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

/// The passes that read something.
#[derive(Debug, Default)]
pub(crate) struct Readers {
    pub(super) latest: SharedPasses,
    pub(super) pushed_out: Mutex<PushedOut>,
}

impl Readers {
    pub(super) fn for_each_era(&self, mut visit: impl FnMut(Passes)) {
        self.pushed_out.lock().0.iter().copied().for_each(&mut visit);
        visit(self.latest.get());
    }
}
