//! Choosing how to upload a set of changes. It works on plain integers and knows nothing of wgpu.

mod costs;

pub use costs::Costs;

use crate::store::{Shadow, Span, merge};

/// The most that one scatter record holds. One shader invocation writes a record, so this bounds
/// how long the slowest one runs.
pub(crate) const RECORD_BYTES: u32 = 256;

/// How a flush got its changes to the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Route {
    /// Nothing had changed, and nothing was recorded.
    #[default]
    Clean,
    /// One copy, from the first changed byte to the last.
    OneCopy,
    /// A copy for each group of nearby changes.
    MergedCopies,
    /// The changed values were packed tightly, copied once, and put in place by a compute shader.
    Scatter,
}

/// The size of a set of changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Changes {
    pub bytes: u64,
    pub records: u64,
}

impl Changes {
    pub fn of(shadow: &Shadow) -> Self {
        let values =
            shadow.changed_blocks().map(|block| (block.dirty.count(), block.geometry.size));
        let patches = shadow.patches().iter().map(|patch| (1, patch.end - patch.start));
        let each = values.chain(patches).map(|(count, size)| Self::of_values(count, size));
        each.fold(Self::default(), |sum, more| Self {
            bytes: sum.bytes + more.bytes,
            records: sum.records + more.records,
        })
    }

    fn of_values(count: u32, size: u32) -> Self {
        Self { bytes: (count * size).into(), records: (count * size.div_ceil(RECORD_BYTES)).into() }
    }
}

/// A chosen route.
#[derive(Debug)]
pub(crate) enum Plan<'a> {
    /// Copy these spans, which are sorted and disjoint.
    Copy(&'a [Span]),
    /// Zero these spans, then scatter every change.
    Scatter { zero: &'a [Span] },
}

impl Plan<'_> {
    pub fn route(&self) -> Route {
        match self {
            Self::Copy([]) => Route::Clean,
            Self::Copy([_]) => Route::OneCopy,
            Self::Copy(_) => Route::MergedCopies,
            Self::Scatter { .. } => Route::Scatter,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Planner {
    pub costs: Costs,
    pub forced: Option<Route>,
    // Kept between flushes for their memory.
    copies: Vec<Span>,
    zero: Vec<Span>,
}

impl Planner {
    pub fn new(costs: Costs) -> Self {
        Self { costs, forced: None, copies: Vec::new(), zero: Vec::new() }
    }

    /// Picks the cheapest route. One large copy needs no case of its own: where it is cheapest,
    /// no gap is worth skipping, and merging arrives at it.
    pub fn plan(&mut self, shadow: &Shadow, changes: Changes, can_scatter: bool) -> Plan<'_> {
        self.zero.clear();
        shadow.unclean_padding(&mut self.zero);
        merge(&mut self.zero, 0);

        let costs = self.costs.within(shadow.changed_extent());
        let can_scatter = can_scatter && changes.records > 0;
        let gap = match self.forced {
            Some(Route::Scatter) if can_scatter => return Plan::Scatter { zero: &self.zero },
            Some(Route::OneCopy) => u32::MAX,
            _ => costs.merge_gap(),
        };
        self.find_copies(shadow, gap);
        let copies = costs.of_copies(self.copies.len(), total_len(&self.copies));
        let scatter =
            costs.per_scatter + costs.of_records(changes) + costs.of_copies(self.zero.len(), 0);
        if can_scatter && self.forced.is_none() && scatter < copies {
            Plan::Scatter { zero: &self.zero }
        } else {
            Plan::Copy(&self.copies)
        }
    }

    /// The longest stretch of blocks that have mostly changed and are best copied whole, if it is
    /// worth a mirror.
    pub fn rewritten(&self, shadow: &Shadow, changes: Changes, can_scatter: bool) -> Option<Span> {
        if self.forced.is_some() || changes.bytes < self.costs.mirror_from.into() {
            return None;
        }
        let costs = self.costs.within(shadow.changed_extent());
        let (mut longest, mut stretch) = (0..0, 0..0);
        for block in shadow.changed_blocks() {
            let used = if block.len > 0 { block.len } else { block.geometry.slots };
            let (changed, span) = (block.dirty.count(), block.geometry.strides(0..used));
            let scatter = costs.of_records(Changes::of_values(changed, block.geometry.size));
            let copy = costs.of_copies(0, span.len() as u64);
            if changed <= used - used.div_ceil(4) || (can_scatter && scatter < copy) {
                continue;
            }
            let joins = !stretch.is_empty() && span.start <= stretch.end + span.len() as u32;
            stretch = if joins { stretch.start..stretch.end.max(span.end) } else { span };
            if stretch.len() > longest.len() {
                longest = stretch.clone();
            }
        }
        (longest.len() > self.costs.mirror_from as usize).then_some(longest)
    }

    fn find_copies(&mut self, shadow: &Shadow, gap: u32) {
        let copies = &mut self.copies;
        copies.clear();
        for block in shadow.changed_blocks() {
            block.dirty.for_each_run(|slots| {
                let span = block.geometry.values(slots);
                // Joining what already comes in order leaves far less to sort.
                match copies.last_mut() {
                    Some(last) if last.end <= span.start && span.start - last.end <= gap => {
                        last.end = span.end;
                    }
                    _ => copies.push(span),
                }
            });
        }
        copies.extend_from_slice(shadow.patches());
        copies.extend_from_slice(&self.zero);
        merge(copies, gap);
    }
}

pub(crate) fn total_len(spans: &[Span]) -> u64 {
    spans.iter().map(|span| u64::from(span.end - span.start)).sum()
}
