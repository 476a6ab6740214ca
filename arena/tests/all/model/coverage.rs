//! What the scripts came across, so that a test can tell that it proved something.

use std::collections::{BTreeMap, BTreeSet};

/// Something that shapes a flush, as far as it can be known from outside the arena.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mechanism {
    OneCopy,
    MergedCopies,
    Scatter,
    Flush,
    FlushInto,
    Insert,
    Set,
    Push,
    /// A value was removed with changes that a recorded draw may still need.
    ChangedThenRemoved,
    /// A new value's padding lies on the bytes of an old one.
    RecycledRoom,
    PartOfLargeValue,
    WriterLog,
    Batch,
    Prefix,
    PushChunks,
    PanickingPack,
    /// An encoder that is not yet submitted reads or writes a buffer that has been replaced.
    ReplacedBufferInUse,
    /// An encoder that is not yet submitted holds an earlier upload.
    EarlierUploadPending,
    DroppedEncoder,
    ResendAll,
    PoolList,
    ValueList,
    BoundPool,
    PoolChange,
    PoolGrowth,
    ReusedSlot,
    /// A pool was dropped after it had been pushed.
    DroppedPool,
    /// A second arena took changes that this one had not seen.
    OtherArena,
    WrongHint,
    PanickingIterator,
    /// A report has one route for all of a flush, so these four are known only where it was forced.
    PoolByCopies,
    PoolByScatter,
    HandlesByCopies,
    HandlesByScatter,
}

use Mechanism::*;

pub const ROUTES: [Mechanism; 3] = [OneCopy, MergedCopies, Scatter];

pub const OF_HANDLES: [Mechanism; 17] = [
    Flush,
    FlushInto,
    Insert,
    Set,
    Push,
    ChangedThenRemoved,
    RecycledRoom,
    PartOfLargeValue,
    WriterLog,
    Batch,
    Prefix,
    PushChunks,
    PanickingPack,
    ReplacedBufferInUse,
    EarlierUploadPending,
    DroppedEncoder,
    ResendAll,
];

pub const OF_LISTS: [Mechanism; 10] = [
    PoolList,
    ValueList,
    BoundPool,
    PoolChange,
    PoolGrowth,
    ReusedSlot,
    DroppedPool,
    OtherArena,
    WrongHint,
    PanickingIterator,
];

/// What a list or a pool stages when it is pushed, and loses if the frame ends before a flush.
pub const STAGED_EARLY: [Mechanism; 5] =
    [PoolList, ValueList, BoundPool, PoolByCopies, PoolByScatter];

pub type Mechanisms = BTreeSet<Mechanism>;

fn can_meet(pair: [Mechanism; 2]) -> bool {
    !pair.iter().all(|mechanism| ROUTES.contains(mechanism))
        && !matches!(pair, [Flush, FlushInto | EarlierUploadPending])
}

#[derive(Debug, Default)]
pub struct Coverage {
    /// For each pair, in order, the flushes in which it met and whose result a draw then read.
    meetings: BTreeMap<[Mechanism; 2], usize>,
    pub refusals: usize,
    pub scatters_past_one_binding: usize,
    /// Reads of a value that had been flushed again, into a later encoder and a newer buffer.
    pub reads_behind_growth: usize,
}

impl Coverage {
    pub fn add_flush(&mut self, mechanisms: &Mechanisms) {
        for &first in mechanisms {
            for &second in mechanisms.range(first..) {
                *self.meetings.entry([first, second]).or_default() += 1;
            }
        }
    }

    pub fn routes(&self) -> Vec<Mechanism> {
        ROUTES.into_iter().filter(|&route| self.meetings.contains_key(&[route; 2])).collect()
    }

    /// Demands that all among `routes` and `others` which can meet did.
    #[track_caller]
    pub fn assert_every_pair_met(&self, routes: &[Mechanism], others: &[Mechanism]) {
        let all: Mechanisms = routes.iter().chain(others).copied().collect();
        let pairs = all.iter().flat_map(|&a| all.range(a..).skip(1).map(move |&b| [a, b]));
        self.assert_met(pairs.filter(|&pair| can_meet(pair)));
    }

    /// Demands that each of `uploads` met every mechanism of handles and of lists.
    #[track_caller]
    pub fn assert_each_met_all(&self, uploads: &[Mechanism]) {
        let others = [&OF_HANDLES[..], &OF_LISTS, &[HandlesByCopies, HandlesByScatter], uploads];
        let pairs = |other: Mechanism| uploads.iter().map(move |&a| [a.min(other), a.max(other)]);
        self.assert_met(others.concat().into_iter().flat_map(pairs));
    }

    #[track_caller]
    fn assert_met(&self, pairs: impl Iterator<Item = [Mechanism; 2]>) {
        let count = |pair| (self.meetings.get(&pair).copied().unwrap_or(0), pair);
        let mut counts: Vec<_> = pairs.map(count).collect();
        counts.sort_unstable();
        println!("the rarest of {} pairs: {:?}", counts.len(), &counts[..8]);
        assert!(counts[0].0 > 0, "{:?} never met in one flush", counts[0].1);
    }
}
