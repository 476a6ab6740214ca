//! Which slots of a pool have changed since an arena last took them.

use crate::plan::{Changes, Marks, masks};

#[derive(Debug, Default)]
pub(crate) struct Changed {
    /// A bit for each slot.
    pub(super) words: Vec<u64>,
    /// False only if no bit is set.
    pub(super) maybe_any: bool,
    /// How often changes have been taken. An arena that saw an older version has missed some.
    version: u64,
}

impl Changed {
    #[inline(always)]
    pub(super) fn mark(&mut self, index: u32) {
        self.words[(index / u64::BITS) as usize] |= 1 << (index % u64::BITS);
        self.maybe_any = true;
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn any(&self) -> bool {
        self.maybe_any && self.words.iter().any(|&word| word != 0)
    }

    /// Lists the changed slots, of `size` bytes each.
    pub fn list(&self, size: u32, changes: &mut Changes) {
        let words = if self.maybe_any { &self.words[..] } else { &[] };
        list_words((0..).zip(words.iter().copied()), size, changes);
    }

    /// Forgets the changes, and returns the version that has them all.
    pub fn take(&mut self) -> u64 {
        if self.any() {
            self.words.fill(0);
            self.version += 1;
        }
        self.maybe_any = false;
        self.version
    }
}

/// Lists the first `slots` slots, of `size` bytes each, as changed.
pub(crate) fn list_all(slots: u32, size: u32, changes: &mut Changes) {
    list_words(masks(0..slots), size, changes);
}

fn list_words(words: impl Iterator<Item = (u32, u64)>, size: u32, changes: &mut Changes) {
    changes.clear();
    changes.values.extend(words.filter(|&(_, mask)| mask != 0).map(|(word, mask)| {
        let first = word * u64::BITS;
        Marks { offset: first * size, stride: size, size, mask, block: 0, first }
    }));
    changes.count();
}
