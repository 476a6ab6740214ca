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
}

use Mechanism::*;

pub const ROUTES: [Mechanism; 3] = [OneCopy, MergedCopies, Scatter];

const OTHERS: [Mechanism; 17] = [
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

    /// Demands that the flushes took just these routes, and that all which can meet did.
    #[track_caller]
    pub fn assert_every_pair_met(&self, routes: &[Mechanism]) {
        assert_eq!(self.routes(), routes);
        let all: Mechanisms = routes.iter().chain(&OTHERS).copied().collect();
        let pairs = all.iter().flat_map(|&a| all.range(a..).skip(1).map(move |&b| [a, b]));
        let mut counts: Vec<_> = pairs
            .filter(|&pair| can_meet(pair))
            .map(|pair| (self.meetings.get(&pair).copied().unwrap_or(0), pair))
            .collect();
        counts.sort_unstable();
        println!("the rarest of {} pairs: {:?}", counts.len(), &counts[..8]);
        assert!(counts[0].0 > 0, "{:?} never met in one flush", counts[0].1);
    }
}
