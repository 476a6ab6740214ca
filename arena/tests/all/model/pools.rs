//! Pools of each sample type behind one interface, each beside a plain list of what it must hold.

use std::cell::RefCell;
use std::rc::Rc;

use fastrand::Rng;
use uniform_arena::{Arena, Error, Id, Pool, Result};

use super::coverage::{Mechanism, Mechanisms};
use super::lists::{Bound, Shown, misbehaving};
use super::samples::{Sample, with_sample};
use super::script::lists::{Edit, Ids, Manner};

/// How many of the oldest, and of the newest, dead ids are kept to be tried.
const DEAD_KEPT: usize = 20;

pub trait AnyPool {
    fn edit(&mut self, edit: Edit, random: &mut Rng);

    /// Returns nothing if the call was rightly refused for a dead id.
    fn push(
        &self,
        arena: &mut Arena,
        ids: Ids,
        manner: Manner,
        random: &mut Rng,
    ) -> Result<Option<Shown>>;

    /// The size of its copy on the GPU, without any spare room.
    fn bytes(&self) -> usize;

    fn history(&mut self) -> &mut History;
}

/// What has happened to a pool, as far as the arena under test is concerned.
#[derive(Default)]
pub struct History {
    pub is_pushed: bool,
    /// Since it was last pushed.
    pub events: Mechanisms,
}

pub fn new_pool(size: usize) -> Box<dyn AnyPool> {
    with_sample!(size, T => Box::new(Modelled::<T> {
        pool: Rc::default(),
        live: Vec::new(),
        dead: Vec::new(),
        history: History::default(),
    }))
}

struct Modelled<T> {
    /// Shared with this frame's draws, if they bind it whole.
    pool: Rc<RefCell<Pool<T>>>,
    /// Each id with the seed of its value, by index.
    live: Vec<(Id<T>, u32)>,
    /// Those of earlier pools too.
    dead: Vec<Id<T>>,
    history: History,
}

impl<T: Sample> Modelled<T> {
    fn insert(&mut self, count: usize, random: &mut Rng) {
        let pool = &mut *self.pool.borrow_mut();
        let old_slots = pool.slot_count();
        for _ in 0..count {
            let seed = random.u32(..);
            let id = pool.insert(T::new(seed));
            self.live.push((id, seed));
            let is_reused = (id.index() as usize) < old_slots;
            let event = if is_reused { Mechanism::ReusedSlot } else { Mechanism::PoolGrowth };
            self.history.events.extend([Mechanism::PoolChange, event]);
        }
        self.live.sort_unstable_by_key(|(id, _)| id.index());
    }

    /// Takes out of the model the values at the positions that `is_gone` chooses.
    fn bury(&mut self, is_gone: impl Fn(usize) -> bool) -> Vec<(Id<T>, u32)> {
        let mut positions = 0..;
        let gone = self.live.extract_if(.., |_| positions.next().is_some_and(&is_gone));
        let gone: Vec<_> = gone.collect();
        self.dead.extend(gone.iter().map(|&(id, _)| id));
        if self.dead.len() > 2 * DEAD_KEPT {
            self.dead.drain(DEAD_KEPT..self.dead.len() - DEAD_KEPT);
        }
        gone
    }

    /// Every slot, with zeros in the vacant ones.
    fn dense(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.bytes()];
        for &(id, seed) in &self.live {
            bytes[id.index() as usize * T::size()..][..T::size()].copy_from_slice(&T::packed(seed));
        }
        bytes
    }

    fn check(&self) {
        let pool = &mut *self.pool.borrow_mut();
        assert_eq!(pool.len(), self.live.len());
        assert!(pool.ids().eq(self.live.iter().map(|&(id, _)| id)));
        let mut sample = self.live.iter().step_by(self.live.len() / 100 + 1);
        assert!(sample.all(|&(id, seed)| pool[id] == T::new(seed)));
        for &id in &self.dead {
            assert!(!pool.contains(id) && pool.get(id).is_none(), "{id:?} has come back");
            assert!(pool.get_mut(id).is_none() && pool.remove(id).is_none());
        }
    }
}

impl<T: Sample> AnyPool for Modelled<T> {
    fn edit(&mut self, edit: Edit, random: &mut Rng) {
        let (len, pool) = (self.live.len(), Rc::clone(&self.pool));
        let first = random.usize(..len.max(1));
        let mut rewrite = |(id, value): (Id<T>, &mut T), (known, seed): &mut (Id<T>, u32)| {
            assert_eq!(id, *known);
            *seed = random.u32(..);
            *value = T::new(*seed);
        };
        let mut touches_a_value = len > 0;
        match edit {
            Edit::Insert(count) => {
                self.insert(count, random);
                touches_a_value = false;
            }
            Edit::Reserve(count) => {
                pool.borrow_mut().reserve(count);
                touches_a_value = false;
            }
            Edit::Set { step, count } => {
                for known in self
                    .live
                    .iter_mut()
                    .skip(first % (step * 8).min(len.max(1)))
                    .step_by(step)
                    .take(count)
                {
                    rewrite((known.0, &mut pool.borrow_mut()[known.0]), known);
                }
            }
            Edit::SetFirst(count) => {
                let pool = &mut *pool.borrow_mut();
                let pairs = self.live.iter_mut().take(count).zip(pool);
                pairs.for_each(|(known, entry)| rewrite(entry, known));
            }
            Edit::SetLastChunk(slots) => {
                let pool = &mut *pool.borrow_mut();
                let entries: Vec<_> = pool.chunks_mut(slots).last().into_iter().flatten().collect();
                touches_a_value = !entries.is_empty();
                let known = &mut self.live[len - entries.len()..];
                entries.into_iter().zip(known).for_each(|(entry, known)| rewrite(entry, known));
            }
            Edit::Remove(count) => {
                for (id, seed) in self.bury(|at| (first..first + count).contains(&at)) {
                    assert!(pool.borrow_mut().remove(id) == Some(T::new(seed)));
                }
            }
            Edit::SetIfChanged(step) => {
                for (at, (id, seed)) in self.live.iter_mut().enumerate() {
                    let old = *seed;
                    *seed = if at % step == first % step { random.u32(..) } else { old };
                    let differs = pool.borrow_mut().set_if_changed(*id, T::new(*seed));
                    assert_eq!(differs, T::packed(*seed) != T::packed(old));
                }
            }
            Edit::Disown(count) => {
                for (id, _) in self.bury(|at| (first..first + count).contains(&at)) {
                    drop(pool.borrow_mut().own(id).unwrap());
                }
                assert_eq!(pool.borrow().len(), self.live.len());
                pool.borrow_mut().remove_dropped();
            }
            Edit::Shrink => {
                pool.borrow_mut().shrink_to_fit();
                touches_a_value = false;
            }
            Edit::Retain { drops_every } => {
                let mut known = self.live.iter_mut().enumerate();
                pool.borrow_mut().retain(|id, value| {
                    let (at, known) = known.next().expect("only live values are visited");
                    rewrite((id, value), known);
                    !at.is_multiple_of(drops_every)
                });
                self.bury(|at| at.is_multiple_of(drops_every));
            }
            Edit::Clear => {
                pool.borrow_mut().clear();
                self.bury(|_| true);
            }
            Edit::Replace(count) => {
                self.bury(|_| true);
                // The new pool comes after the old has gone, and so may be given its number.
                drop((pool, std::mem::take(&mut self.pool)));
                (self.pool, self.history) = Default::default();
                self.insert(count, random);
                touches_a_value = false;
            }
        }
        self.history.events.extend(touches_a_value.then_some(Mechanism::PoolChange));
        self.check();
    }

    fn push(
        &self,
        arena: &mut Arena,
        ids: Ids,
        manner: Manner,
        random: &mut Rng,
    ) -> Result<Option<Shown>> {
        let pool = &*self.pool.borrow();
        let chosen = match ids {
            Ids::NoList => {
                arena.push_pool(pool)?;
                return Ok(Some(Shown::new::<T>(Bound(Rc::clone(&self.pool)), self.dense())));
            }
            Ids::Random(count) if !self.live.is_empty() => {
                (0..count).map(|_| self.live[random.usize(..self.live.len())]).collect()
            }
            _ => self.live.clone(),
        };
        let mut listed: Vec<_> = chosen.iter().map(|&(id, _)| id).collect();
        if let (Ids::WithDead, Some(&dead)) = (ids, random.choice(&self.dead)) {
            let at = random.usize(..=listed.len());
            listed.insert(at, dead);
            return match arena.push_list(pool, misbehaving(listed, manner)) {
                Err(Error::DeadId { position, .. }) if position == at as u64 => Ok(None),
                other => panic!("{dead:?} at position {at}: {other:?}"),
            };
        }
        let list = arena.push_list(pool, misbehaving(listed, manner))?;
        assert_eq!(list.len(), chosen.len());
        let bytes: Vec<_> = chosen.iter().map(|&(_, seed)| T::packed(seed)).collect();
        Ok(Some(Shown::new::<T>(list, bytes.concat())))
    }

    fn bytes(&self) -> usize {
        self.pool.borrow().slot_count() * T::size()
    }

    fn history(&mut self) -> &mut History {
        &mut self.history
    }
}
