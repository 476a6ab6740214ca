//! The bind groups that show one buffer, and go when it does.
//!
//! One is built under a lock when it is first needed. The next call that has the arena to itself
//! *settles* it, in a table that binds only read.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::task::Poll;

use parking_lot::Mutex;
use wgpu::BindGroup;

use super::device::Gpu;
use super::scopes::Verdict;
use crate::error::{Error, Result};
use crate::store::{FastMap, Idle, SerialMap};
use crate::value::Shape;

/// What a group shows of its buffer. Other buffers are named by their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum GroupKey {
    /// Any value of that size. It lasts, since a bind must find it without a lock.
    Uniform(u64),
    /// A caller's `Group`, which lasts as long as its lease.
    Leased(u64),
    /// The same, with values in several buffers.
    Mixed {
        lease: u64,
        buffers: u64,
    },
    Storage(Shape),
    Scatter {
        input: u64,
        part: u32,
    },
    Pool {
        ids: u64,
    },
    List {
        page: u64,
        size: u32,
        only: Option<u32>,
        has_pool: bool,
    },
    Cull {
        scratch: u64,
        page: u64,
    },
}

#[derive(Debug)]
struct Settled {
    group: BindGroup,
    is_used: AtomicBool,
}

#[derive(Debug, Default)]
struct Recent {
    built: FastMap<GroupKey, BindGroup>,
    /// Leases that have ended.
    ended: Vec<u64>,
    unjudged: Vec<(GroupKey, Verdict)>,
    /// What a browser has said against a group, for the next bind to report.
    refused: FastMap<GroupKey, String>,
}

#[derive(Debug, Default)]
pub(crate) struct GroupCache {
    /// The groups that are bound for each draw have tables of their own, with small keys.
    uniforms: Vec<(u64, BindGroup)>,
    leased: SerialMap<BindGroup>,
    /// These go when they lie idle.
    others: FastMap<GroupKey, Settled>,
    recent: Arc<Mutex<Recent>>,
    since_sweep: Idle,
}

impl GroupCache {
    #[inline(always)]
    pub fn get(
        &self,
        key: GroupKey,
        build: impl FnOnce() -> Result<BindGroup>,
    ) -> Result<Cow<'_, BindGroup>> {
        match self.settled(key) {
            Some(group) => Ok(Cow::Borrowed(group)),
            None => self.get_recent(key, |_| build()).map(Cow::Owned),
        }
    }

    #[inline(always)]
    pub fn settled(&self, key: GroupKey) -> Option<&BindGroup> {
        match key {
            GroupKey::Uniform(size) => self.uniform(size),
            GroupKey::Leased(number) => self.leased.get(&number),
            _ => self.other(key),
        }
    }

    #[inline(always)]
    pub fn uniform(&self, size: u64) -> Option<&BindGroup> {
        self.uniforms.iter().find(|(known, _)| *known == size).map(|(_, group)| group)
    }

    fn other(&self, key: GroupKey) -> Option<&BindGroup> {
        let Settled { group, is_used } = self.others.get(&key)?;
        // Reading first keeps the cache line shared among recording threads.
        if !is_used.load(Relaxed) {
            is_used.store(true, Relaxed);
        }
        Some(group)
    }

    pub fn find(&self, key: GroupKey) -> Option<Cow<'_, BindGroup>> {
        let recent = || self.recent.lock().built.get(&key).cloned().map(Cow::Owned);
        self.settled(key).map(Cow::Borrowed).or_else(recent)
    }

    /// Builds a group of the caller's entries, which wgpu may refuse. `refuse` words that.
    pub fn build_leased(
        &self,
        gpu: &Gpu,
        (key, lease): (GroupKey, &Lease),
        create: impl FnOnce() -> BindGroup,
        refuse: impl FnOnce(String) -> Error,
    ) -> Result<BindGroup> {
        self.get_recent(key, |recent| {
            lease.notify(&self.recent);
            if let Some(reason) = recent.refused.get(&key) {
                return Err(refuse(reason.clone()));
            }
            if gpu.can.is_webgpu() {
                let (group, verdict) = Verdict::on(&gpu.device, create);
                recent.unjudged.push((key, verdict));
                return Ok(group);
            }
            let group = gpu.attempt(create);
            gpu.check_alive()?;
            group.map_err(|error| refuse(error.to_string()))
        })
    }

    pub fn settle(&mut self) {
        let Self { uniforms, leased, others, recent, .. } = self;
        let Recent { built, ended, unjudged, refused } = &mut *recent.lock();
        for (key, group) in std::mem::take(built) {
            match key {
                GroupKey::Uniform(size) => uniforms.push((size, group)),
                GroupKey::Leased(number) => _ = leased.insert(number, group),
                _ => _ = others.insert(key, Settled { group, is_used: true.into() }),
            }
        }
        let mut remove = |key: GroupKey| match key {
            GroupKey::Leased(number) => leased.remove(&number).is_some(),
            _ => others.remove(&key).is_some(),
        };
        unjudged.retain_mut(|(key, verdict)| {
            let Poll::Ready(error) = verdict.poll() else { return true };
            if let Some(error) = error.filter(|_| remove(*key)) {
                refused.insert(*key, error.to_string());
            }
            false
        });
        for key in std::mem::take(ended).into_iter().map(GroupKey::Leased) {
            remove(key);
            refused.remove(&key);
        }
    }

    pub fn begin_frame(&mut self) {
        self.settle();
        if !self.since_sweep.outlasts_frame() {
            self.since_sweep = Idle::default();
            self.keep_lasting_and(|settled| std::mem::take(settled.is_used.get_mut()));
        }
    }

    pub fn release_idle(&mut self) {
        self.settle();
        self.keep_lasting_and(|_| false);
    }

    fn keep_lasting_and(&mut self, keeps: impl Fn(&mut Settled) -> bool) {
        self.others.retain(|_, settled| keeps(settled));
        self.others.shrink_to(2 * self.others.len());
        self.leased.shrink_to(2 * self.leased.len());
    }

    #[cold]
    fn get_recent(
        &self,
        key: GroupKey,
        build: impl FnOnce(&mut Recent) -> Result<BindGroup>,
    ) -> Result<BindGroup> {
        let recent = &mut *self.recent.lock();
        if let Some(group) = recent.built.get(&key) {
            return Ok(group.clone());
        }
        let group = build(recent)?;
        recent.built.insert(key, group.clone());
        Ok(group)
    }
}

/// Tells one set of a caller's entries from all others. Dropping it frees what was built for them.
#[derive(Debug)]
pub(crate) struct Lease {
    pub number: u64,
    caches: Mutex<Vec<Weak<Mutex<Recent>>>>,
}

impl Lease {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { number: NEXT.fetch_add(1, Relaxed), caches: Mutex::default() }
    }

    fn notify(&self, cache: &Arc<Mutex<Recent>>) {
        let (cache, mut caches) = (Arc::downgrade(cache), self.caches.lock());
        caches.retain(|other| other.strong_count() > 0 && !other.ptr_eq(&cache));
        caches.push(cache);
    }
}

/// A clone is dropped at another time, so it is another lease.
impl Clone for Lease {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        for cache in self.caches.get_mut().iter().filter_map(Weak::upgrade) {
            let mut recent = cache.lock();
            recent.built.remove(&GroupKey::Leased(self.number));
            recent.ended.push(self.number);
        }
    }
}
