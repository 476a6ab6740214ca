//! The cheapest way to upload a set of changes.

use super::changes::{Changes, Marks, Span, merge, runs, total_len};
use super::costs::Costs;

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

/// What the choice depends on, beside the changes and the device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pricing {
    pub costs: Costs,
    pub forced: Option<Route>,
}

/// What to record, in this order. The spans are sorted and disjoint.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub clears: Vec<Span>,
    pub copies: Vec<Span>,
    /// Whether every change is scattered.
    pub scatter: bool,
}

impl Plan {
    /// Becomes the cheapest plan. Of what it was before, only the memory is used.
    ///
    /// One large copy needs no case of its own: where it is cheapest, no gap is worth skipping, and
    /// merging arrives at it.
    pub fn choose(&mut self, changes: &Changes, pricing: Pricing, can_scatter: bool) {
        let costs = pricing.costs.within(changes.extent());
        let one_copy = pricing.forced == Some(Route::OneCopy);
        self.find_copies(changes, if one_copy { u32::MAX } else { costs.merge_gap() });
        let by_copies = costs.of_copies(self.copies.len(), total_len(&self.copies));
        let by_scatter = costs.of_scatter(changes) + costs.of_copies(changes.stale.len(), 0);
        self.scatter = can_scatter
            && pricing.forced.map_or(by_scatter < by_copies, |route| route == Route::Scatter);
        self.clears.clear();
        if self.scatter {
            self.clears.extend_from_slice(&changes.stale);
            self.copies.clear();
        }
    }

    pub fn route(&self) -> Route {
        match self.copies.len() {
            _ if self.scatter => Route::Scatter,
            0 => Route::Clean,
            1 => Route::OneCopy,
            _ => Route::MergedCopies,
        }
    }

    fn find_copies(&mut self, changes: &Changes, gap: u32) {
        let copies = &mut self.copies;
        copies.clear();
        for marks @ &Marks { stride, mask, .. } in &changes.values {
            // If even the widest gap among them would be copied over, they are one run.
            let whole = u64::MAX >> mask.leading_zeros() & u64::MAX << mask.trailing_zeros();
            let is_one_run = u64::from(stride) * 63 <= gap.into();
            for run in runs(if is_one_run { whole } else { mask }) {
                let span = marks.span(run);
                // Joining what already comes in order leaves far less to sort.
                match copies.last_mut() {
                    Some(last) if last.end <= span.start && span.start - last.end <= gap => {
                        last.end = span.end;
                    }
                    _ => copies.push(span),
                }
            }
        }
        copies.extend_from_slice(&changes.parts);
        copies.extend_from_slice(&changes.stale);
        merge(copies, gap);
    }
}
