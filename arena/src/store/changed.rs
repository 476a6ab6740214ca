//! The list of blocks that are not clean.

/// Values are mostly written in order, so a block counts as settled once this many others have
/// been begun: enough for a few types that are written in turn.
const IN_PROGRESS: usize = 3;

/// Settled blocks are given out this many at a time, which still fit in the core's own cache.
const SETTLED: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Changed {
    /// Offset and number of each block, in the order of their first writes until they are sorted.
    blocks: Vec<(u32, u32)>,
    /// How many of them [`take_settled`](Self::take_settled) has given out.
    taken: usize,
}

impl Changed {
    #[inline]
    pub fn push(&mut self, offset: u32, id: u32) {
        self.blocks.push((offset, id));
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    #[inline]
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.blocks.iter().map(|&(_, id)| id)
    }

    #[inline]
    pub fn has_settled(&self) -> bool {
        self.blocks.len() >= self.taken + SETTLED + IN_PROGRESS
    }

    /// The blocks that are unlikely to be written again soon, each once.
    pub fn take_settled(&mut self) -> impl Iterator<Item = u32> {
        let from = self.taken;
        self.taken = self.blocks.len().saturating_sub(IN_PROGRESS);
        self.blocks[from..self.taken].iter().map(|&(_, id)| id)
    }

    /// Puts the blocks in the order of the buffer.
    pub fn sort(&mut self) {
        // Values are mostly set in long rising runs, which the stable sort makes use of.
        self.blocks.sort();
    }

    pub fn clear(&mut self) {
        self.blocks.clear();
        self.taken = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_settle_once_each_behind_those_in_progress() {
        let mut changed = Changed::default();
        for _frame in 0..2 {
            let mut settled: Vec<Vec<u32>> = Vec::new();
            for id in 0..12 {
                changed.push(0, id);
                if changed.has_settled() {
                    settled.push(changed.take_settled().collect());
                }
            }
            assert_eq!(settled, [[0, 1, 2, 3], [4, 5, 6, 7]]);
            changed.clear();
        }
    }
}
