//! wgpu's bind groups for the `Group`s that an arena has bound.
//!
//! They are kept here and not in each `Group`, which is shared between threads and could only
//! replace its own under a lock. One is built under a lock when it is first needed. The next
//! `begin_frame` has the arena to itself, and moves it to a table that binds only read.

use std::collections::HashMap;
use std::hash::BuildHasherDefault;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use smallvec::SmallVec;
use wgpu::{BindGroup, Buffer};

use crate::Result;

type ByNumber<T> = HashMap<u64, T, BuildHasherDefault<rustc_hash::FxHasher>>;

/// Tells one set of entries from all others. Dropping it frees what was built for them.
#[derive(Debug)]
pub(super) struct Identity {
    number: u64,
    /// One for each arena that has built it.
    built_in: Mutex<Vec<Weak<Mutex<ThisFrame>>>>,
}

impl Identity {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { number: NEXT.fetch_add(1, Ordering::Relaxed), built_in: Mutex::default() }
    }
}

/// A clone is dropped at another time, so it is another group.
impl Clone for Identity {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl Drop for Identity {
    fn drop(&mut self) {
        for this_frame in self.built_in.get_mut().iter().filter_map(Weak::upgrade) {
            let mut this_frame = this_frame.lock();
            this_frame.built.remove(&self.number);
            this_frame.dropped.push(self.number);
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Built {
    /// Built in earlier frames, with every value in the current buffer.
    settled: ByNumber<BindGroup>,
    this_frame: Arc<Mutex<ThisFrame>>,
}

/// A group, and the buffer of each of its values. Small allocations here would leave holes between
/// those of wgpu, which slow every later one of the driver's.
type Choice = (SmallVec<[Buffer; 2]>, BindGroup);

#[derive(Debug, Default)]
struct ThisFrame {
    /// In a frame with growth, draws may need several choices.
    built: ByNumber<SmallVec<[Choice; 1]>>,
    dropped: Vec<u64>,
}

impl Built {
    #[inline]
    pub fn settled(&self, identity: &Identity) -> Option<&BindGroup> {
        self.settled.get(&identity.number)
    }

    pub fn get_or_build(
        &self,
        identity: &Identity,
        buffers: &[&Buffer],
        build: impl FnOnce() -> Result<BindGroup>,
    ) -> Result<BindGroup> {
        let mut this_frame = self.this_frame.lock();
        let mut known = this_frame.built.get(&identity.number).into_iter().flatten();
        if let Some((_, group)) = known.find(|(on, _)| on.iter().eq(buffers.iter().copied())) {
            return Ok(group.clone());
        }
        let group = build()?;
        let on = buffers.iter().copied().cloned().collect();
        this_frame.built.entry(identity.number).or_default().push((on, group.clone()));

        let (here, mut built_in) = (Arc::downgrade(&self.this_frame), identity.built_in.lock());
        built_in.retain(|other| other.strong_count() > 0 && !other.ptr_eq(&here));
        built_in.push(here);
        Ok(group)
    }

    pub fn begin_frame(&mut self, current: &Buffer) {
        let ThisFrame { built, dropped } = std::mem::take(&mut *self.this_frame.lock());
        for number in dropped {
            self.settled.remove(&number);
        }
        for (number, choices) in built {
            let lasting = choices.into_iter().find(|(on, _)| on.iter().all(|it| it == current));
            self.settled.extend(lasting.map(|(_, group)| (number, group)));
        }
    }

    pub fn clear(&mut self) {
        self.settled.clear();
        *self.this_frame.lock() = ThisFrame::default();
    }
}
