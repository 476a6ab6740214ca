//! The collection itself.

use std::any::type_name;
use std::borrow::Borrow;
use std::fmt;
use std::ops::{Index, IndexMut};

use parking_lot::Mutex;

use super::changed::{Backlog, Changed};
use super::generations::{Generations, Identity};
use super::id::Id;
use super::slot_set::SlotSet;
use crate::error::{Error, Result};

/// The memory for a list's indices grows by a page.
const INDICES_AT_ONCE: usize = 1024;

/// Many values of one type that come, go and change, and stay on the GPU between frames.
///
/// It is a plain collection, like a slot map: it needs no device, and is `Send` and `Sync` if `T`
/// is. Any mutable access marks a value as changed. [`Arena::push_list`](crate::Arena::push_list)
/// sends the changed ones, and lists those to draw.
///
/// ```
/// # use {glam::Vec4, uniform_arena::Pool};
/// let mut tints = Pool::new();
/// let red = tints.insert(Vec4::X);
/// tints[red].w = 0.5;
/// assert_eq!(tints.remove(red), Some(Vec4::new(1.0, 0.0, 0.0, 0.5)));
/// assert_eq!(tints.get(red), None);
/// ```
///
/// # Panics
///
/// Indexing panics for an id that is dead or from another pool; [`get`](Self::get) returns `None`.
///
/// Creating a pool panics if 4,194,303 are alive, and inserting panics past 67,108,864 slots. A
/// slot is retired once it has held from 32,768 to 65,535 values, so that no id can return.
pub struct Pool<T> {
    pub(super) slots: Vec<Slot<T>>,
    pub(super) generations: Generations,
    occupied: SlotSet,
    first_vacant: Option<u32>,
    len: usize,
    /// An arena takes these through `&self`.
    pub(super) changed: Mutex<Changed>,
}

#[derive(Debug)]
pub(super) enum Slot<T> {
    Occupied(T),
    Vacant { next: Option<u32> },
}

impl<T> Slot<T> {
    #[inline(always)]
    pub fn value(&self) -> Option<&T> {
        if let Self::Occupied(value) = self { Some(value) } else { None }
    }

    #[inline(always)]
    pub fn value_mut(&mut self) -> Option<&mut T> {
        if let Self::Occupied(value) = self { Some(value) } else { None }
    }
}

impl<T> Pool<T> {
    /// An empty pool.
    pub fn new() -> Self {
        Self {
            slots: Vec::new(),
            generations: Generations::new(),
            occupied: SlotSet::default(),
            first_vacant: None,
            len: 0,
            changed: Mutex::default(),
        }
    }

    /// An empty pool with [room](Self::reserve) for `capacity` values.
    pub fn with_capacity(capacity: usize) -> Self {
        let mut pool = Self::new();
        pool.reserve(capacity);
        pool
    }

    /// Makes room for `additional` more values. The copy on the GPU grows only as slots are used.
    ///
    /// # Panics
    ///
    /// Where [`Vec::reserve`] does.
    pub fn reserve(&mut self, additional: usize) {
        // Not counting on vacant slots, which may be retired.
        self.slots.reserve(additional);
        self.generations.by_slot.reserve(additional);
        self.changed.get_mut().marks.words.reserve(additional.div_ceil(u64::BITS as usize));
    }

    /// How many values it holds.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it holds no value.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// How many slots it has, vacant ones included. Every [index](Id::index) is below this.
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// Adds a value, in a vacant slot if there is one.
    #[inline]
    pub fn insert(&mut self, value: T) -> Id<T> {
        let index = self.first_vacant.unwrap_or_else(|| self.add_slot());
        let Slot::Vacant { next } = self.replace(index, Slot::Occupied(value)) else {
            unreachable!("only vacant slots are linked")
        };
        self.first_vacant = next;
        self.occupied.insert(index);
        self.len += 1;
        self.generations.id(index)
    }

    /// Takes a value out. Its id is dead from then on, and lists already pushed still show it.
    #[inline]
    pub fn remove(&mut self, id: impl Borrow<Id<T>>) -> Option<T> {
        let id = *id.borrow();
        self.contains(id).then(|| self.vacate(id.index()))
    }

    /// Removes the values for which `keep` returns false.
    ///
    /// Since `keep` may change them, **every value counts as changed**. Where few go in a frame,
    /// find them with [`iter`](Self::iter) and [`remove`](Self::remove) them.
    pub fn retain(&mut self, mut keep: impl FnMut(Id<T>, &mut T) -> bool) {
        for index in 0..self.slots.len() as u32 {
            let Some(value) = self.slots[index as usize].value_mut() else { continue };
            self.changed.get_mut().marks.insert(index);
            if !keep(self.generations.id(index), value) {
                self.vacate(index);
            }
        }
    }

    /// Removes every value, and keeps the memory.
    pub fn clear(&mut self) {
        // Backwards, so that the slots fill again from the front.
        for index in (0..self.slots.len()).rev() {
            if self.slots[index].value().is_some() {
                self.vacate(index as u32);
            }
        }
    }

    /// Whether `id` names a value of this pool.
    #[inline(always)]
    pub fn contains(&self, id: impl Borrow<Id<T>>) -> bool {
        self.generations.checker()(*id.borrow())
    }

    /// The value, unless `id` is dead or from another pool.
    #[inline]
    pub fn get(&self, id: impl Borrow<Id<T>>) -> Option<&T> {
        let id = *id.borrow();
        if self.contains(id) { self.at(id.index()) } else { None }
    }

    /// Like [`get`](Self::get), and marks the value as changed.
    #[inline]
    pub fn get_mut(&mut self, id: impl Borrow<Id<T>>) -> Option<&mut T> {
        let id = *id.borrow();
        if !self.contains(id) {
            return None;
        }
        self.changed.get_mut().marks.insert(id.index());
        self.slots[id.index() as usize].value_mut()
    }

    fn add_slot(&mut self) -> u32 {
        let index = self.generations.add_slot();
        self.slots.push(Slot::Vacant { next: None });
        if index.is_multiple_of(u64::BITS) {
            self.changed.get_mut().marks.words.push(0);
            self.occupied.words.push(0);
        }
        index
    }

    #[inline]
    fn vacate(&mut self, index: u32) -> T {
        let Slot::Occupied(value) = self.replace(index, Slot::Vacant { next: self.first_vacant })
        else {
            unreachable!("the caller saw a value there")
        };
        if self.generations.advance(index) {
            self.first_vacant = Some(index);
        }
        self.occupied.remove(index);
        self.len -= 1;
        value
    }

    #[inline]
    fn replace(&mut self, index: u32, slot: Slot<T>) -> Slot<T> {
        self.changed.get_mut().marks.insert(index);
        std::mem::replace(&mut self.slots[index as usize], slot)
    }

    #[cold]
    #[track_caller]
    fn refuse_index(&self, id: Id<T>) -> ! {
        let problem =
            if self.generations.issued(id) { "was removed" } else { "is of another pool" };
        panic!("{id:?} {problem}; `get` returns `None` for such an id")
    }
}

/// What an arena needs to keep a copy.
impl<T> Pool<T> {
    #[inline(always)]
    pub(crate) fn at(&self, index: u32) -> Option<&T> {
        self.slots[index as usize].value()
    }

    pub(crate) fn identity(&self) -> Identity {
        self.generations.identity
    }

    pub(crate) fn occupied(&self) -> &SlotSet {
        &self.occupied
    }

    /// The id of the value in a slot, if there is one.
    #[inline]
    pub fn id_at(&self, index: u32) -> Option<Id<T>> {
        self.occupied.contains(index).then(|| self.generations.id(index))
    }

    /// A backlog that starts with every value, and gains each later change.
    pub(crate) fn add_reader(&self) -> Backlog {
        self.changed.lock().add_reader(&self.occupied)
    }

    /// Brings every backlog up to date. None may be locked.
    pub(crate) fn hand_over_changes(&self) {
        self.changed.lock().hand_over();
    }

    /// Writes the indices of `ids` to the start of `memory`, unless the pool lacks one of them.
    #[inline(always)]
    pub(crate) fn find_indices<'a>(
        &self,
        mut ids: impl Iterator<Item: Borrow<Id<T>>>,
        memory: &'a mut Vec<u32>,
    ) -> Result<&'a [u32]> {
        let (is_live, mut len) = (self.generations.checker(), 0);
        loop {
            // Filling a slice keeps the loop in registers, as pushing would not.
            for place in &mut memory[len..] {
                let Some(id) = ids.next().map(|id| *id.borrow()) else { break };
                if !is_live(id) {
                    return Err(self.refuse_listed(id, len));
                }
                *place = id.index();
                len += 1;
            }
            if len < memory.len() {
                return Ok(&memory[..len]);
            }
            memory.resize(len + INDICES_AT_ONCE, 0);
        }
    }

    #[cold]
    fn refuse_listed(&self, id: Id<T>, position: usize) -> Error {
        let (position, foreign) = (position as u64, !self.generations.issued(id));
        Error::DeadId { pool: type_name::<T>(), position, index: id.index(), foreign }
    }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T, I: Borrow<Id<T>>> Index<I> for Pool<T> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, id: I) -> &T {
        match self.get(id.borrow()) {
            Some(value) => value,
            None => self.refuse_index(*id.borrow()),
        }
    }
}

impl<T, I: Borrow<Id<T>>> IndexMut<I> for Pool<T> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, id: I) -> &mut T {
        let id = *id.borrow();
        if !self.contains(id) {
            self.refuse_index(id);
        }
        self.get_mut(id).expect("a live id has a value")
    }
}

impl<T: fmt::Debug> fmt::Debug for Pool<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}
