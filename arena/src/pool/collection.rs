//! The collection itself.

use std::borrow::Borrow;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use parking_lot::Mutex;

use super::changed::Changed;
use super::generations::Generations;
use super::id::Id;
use super::owned_id::OwnedId;
use super::owners::{Dropped, Owners};
use super::slot_set::SlotSet;
use crate::plan::ones;
use crate::uniform::{Uniform, differs, with_slot};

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
/// Creating a pool panics if 4,194,303 are alive, and inserting panics past 67,108,864 slots.
pub struct Pool<T> {
    pub(super) slots: Vec<Option<T>>,
    pub(super) generations: Generations,
    pub(super) occupied: SlotSet,
    occupied_count: usize,
    /// An arena takes these through `&self`.
    pub(super) changed: Mutex<Changed>,
    /// Made when the first value is owned.
    pub(super) owners: Option<Box<Owners>>,
    /// How many values it has removed because their owners were gone.
    pub(crate) disowned: u64,
}

impl<T> Pool<T> {
    /// An empty pool.
    pub fn new() -> Self {
        Self {
            slots: Vec::new(),
            generations: Generations::new(),
            occupied: SlotSet::default(),
            occupied_count: 0,
            changed: Mutex::default(),
            owners: None,
            disowned: 0,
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
        let new_slots = additional.saturating_sub(self.slots.len() - self.occupied_count);
        self.slots.reserve(new_slots);
        self.generations.reserve(new_slots);
    }

    /// Gives back the vacant slots behind the last value, and all spare room. Every live id stays
    /// good, since no value moves.
    pub fn shrink_to_fit(&mut self) {
        self.remove_dropped();
        let count = self.occupied.end();
        self.generations.truncate(count);
        self.slots.truncate(count as usize);
        self.slots.shrink_to_fit();
        self.occupied.shrink_to(count);
        self.changed.get_mut().shrink_to(count);
        if let Some(owners) = &mut self.owners {
            owners.shrink_to(count);
        }
    }

    /// How many values it holds.
    pub fn len(&self) -> usize {
        self.len_without(self.dropped().as_deref())
    }

    /// Whether it holds no value.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many slots it has, vacant ones included. Every [index](Id::index) is below this.
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// Adds a value, in the lowest vacant slot if there is one.
    #[inline(always)]
    pub fn insert(&mut self, value: T) -> Id<T> {
        let index = self.take_slot();
        self.slots[index as usize] = Some(value);
        self.generations.id(index)
    }

    /// Adds a value that goes when the [`OwnedId`] and its clones are dropped.
    #[inline]
    pub fn insert_owned(&mut self, value: T) -> OwnedId<T> {
        let id = self.insert(value);
        self.own(id).expect("it has just been inserted")
    }

    /// Makes an owner for a value, or one more. Returns `None` if the value is gone.
    #[inline]
    pub fn own(&mut self, id: impl Borrow<Id<T>>) -> Option<OwnedId<T>> {
        let id = *id.borrow();
        self.get(id)?;
        let claim = self.owners.get_or_insert_default().share(id.index())?;
        Some(OwnedId::new(id, claim))
    }

    /// Removes the values whose [`OwnedId`]s have all been dropped.
    ///
    /// Each call that inserts, visits mutably, clears or shrinks starts with this, so they never
    /// pile up. Call it yourself to have them dropped now, or gone from a
    /// [bound pool](crate::Arena::bind_pool).
    #[inline]
    pub fn remove_dropped(&mut self) {
        if self.owners.as_ref().is_some_and(|owners| owners.has_news()) {
            self.vacate_dropped();
        }
    }

    /// Takes a value out. Its id is dead from then on, and lists already pushed still show it.
    #[inline(always)]
    pub fn remove(&mut self, id: impl Borrow<Id<T>>) -> Option<T> {
        let id = *id.borrow();
        if self.contains(id) { self.vacate(id.index()) } else { None }
    }

    /// Removes the values for which `keep` returns false.
    ///
    /// Since `keep` may change them, **every value counts as changed**. Where few go in a frame,
    /// find them with [`iter`](Self::iter) and [`remove`](Self::remove) them.
    pub fn retain(&mut self, mut keep: impl FnMut(Id<T>, &mut T) -> bool) {
        self.remove_dropped();
        let mut words = self.occupied.all_words();
        while let Some((first, mask)) = self.occupied.next_mask(&mut words) {
            self.changed.get_mut().marks.insert_mask(first, mask);
            for index in ones(mask).map(|bit| first + bit) {
                let value = self.slots[index as usize].as_mut().expect("it is occupied");
                if !keep(self.generations.id(index), value) {
                    self.vacate(index);
                }
            }
        }
    }

    /// Removes every value, and keeps the memory.
    pub fn clear(&mut self) {
        self.retain(|_, _| false);
    }

    /// Whether `id` names a value of this pool.
    #[inline(always)]
    pub fn contains(&self, id: impl Borrow<Id<T>>) -> bool {
        self.generations.checker()(*id.borrow())
    }

    /// The value, unless `id` is dead or from another pool.
    #[inline(always)]
    pub fn get(&self, id: impl Borrow<Id<T>>) -> Option<&T> {
        let id = *id.borrow();
        if self.contains(id) { self.slots[id.index() as usize].as_ref() } else { None }
    }

    /// Like [`get`](Self::get), and marks the value as changed.
    #[inline(always)]
    pub fn get_mut(&mut self, id: impl Borrow<Id<T>>) -> Option<&mut T> {
        let id = *id.borrow();
        if self.contains(id) { self.mark(id.index()) } else { None }
    }

    /// Stores `value`, and has it sent only if its packed bytes differ from the old value's.
    /// Returns whether they do. Skipped fields are stored either way.
    ///
    /// ```
    /// # use {glam::Vec4, uniform_arena::Pool};
    /// let mut tints = Pool::new();
    /// let red = tints.insert(Vec4::X);
    /// assert!(!tints.set_if_changed(red, Vec4::X));
    /// assert!(tints.set_if_changed(red, Vec4::Y));
    /// ```
    ///
    /// # Panics
    ///
    /// As `pool[id] = value` does, if `id` is dead or from another pool.
    #[inline(always)]
    #[track_caller]
    pub fn set_if_changed(&mut self, id: impl Borrow<Id<T>>, value: T) -> bool
    where
        T: Uniform,
    {
        let id = *id.borrow();
        let differs = with_slot(
            &self[id],
            #[inline(always)]
            |old| differs(&value, old),
        );
        let Changed { marks, same_bytes, .. } = self.changed.get_mut();
        if differs { marks } else { same_bytes }.insert(id.index());
        self.slots[id.index() as usize] = Some(value);
        differs
    }

    /// The id of the value at `index`, or `None` if that slot is vacant or past the last.
    ///
    /// This is for picking: a shader writes the index of the value that it draws, and you read it
    /// back. A slot is reused, so ask before you insert again, or the answer may be a newcomer.
    ///
    /// ```
    /// # use uniform_arena::Pool;
    /// let mut names = Pool::new();
    /// let door = names.insert("door");
    /// assert_eq!(names.id_at(door.index()), Some(door));
    /// names.remove(door);
    /// assert_eq!(names.id_at(door.index()), None);
    /// ```
    #[inline]
    pub fn id_at(&self, index: u32) -> Option<Id<T>> {
        let is_dropped = self.owners.as_ref().is_some_and(|owners| owners.is_dropped(index));
        self.stored_id_at(index).filter(|_| !is_dropped)
    }

    /// The values that have lost their owners, if there may be any.
    #[inline]
    pub(super) fn dropped(&self) -> Option<Arc<Dropped>> {
        self.owners.as_ref().filter(|owners| owners.has_news()).map(|owners| owners.dropped())
    }

    pub(super) fn len_without(&self, dropped: Option<&Dropped>) -> usize {
        self.occupied_count - dropped.map_or(0, |dropped| dropped.count)
    }

    #[inline(always)]
    fn mark(&mut self, index: u32) -> Option<&mut T> {
        self.changed.get_mut().marks.insert(index);
        self.slots[index as usize].as_mut()
    }

    /// A value may own others of its pool, so this goes on until no drop has led to another.
    #[cold]
    fn vacate_dropped(&mut self) {
        while let Some(index) = self.owners.as_mut().and_then(|owners| owners.next_dropped()) {
            self.disowned += 1;
            self.vacate(index);
        }
    }

    /// Out of line, it would copy the value through the stack, and wait for each miss in turn.
    #[inline(always)]
    fn vacate(&mut self, index: u32) -> Option<T> {
        self.slots[index as usize].as_ref()?;
        self.release_slot(index);
        self.slots[index as usize].take()
    }

    fn release_slot(&mut self, index: u32) {
        self.changed.get_mut().marks.insert(index);
        self.occupied.remove(index);
        self.occupied_count -= 1;
        if let Some(owners) = &mut self.owners {
            owners.forget(index);
        }
        self.generations.release(index);
    }

    fn take_slot(&mut self) -> u32 {
        self.remove_dropped();
        let index = self.generations.take_slot();
        let changed = self.changed.get_mut();
        if index as usize == self.slots.len() {
            self.slots.push(None);
            self.occupied.make_room(index);
            changed.make_room(index);
        }
        changed.marks.insert(index);
        self.occupied.insert(index);
        self.occupied_count += 1;
        index
    }

    #[cold]
    #[track_caller]
    fn refuse_index(&self, id: Id<T>) -> ! {
        let problem =
            if self.generations.issued(id) { "was removed" } else { "is of another pool" };
        panic!("{id:?} {problem}; `get` returns `None` for such an id")
    }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T, I: Borrow<Id<T>>> Index<I> for Pool<T> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, id: I) -> &T {
        match self.get(id.borrow()) {
            Some(value) => value,
            None => self.refuse_index(*id.borrow()),
        }
    }
}

impl<T, I: Borrow<Id<T>>> IndexMut<I> for Pool<T> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, id: I) -> &mut T {
        let id = *id.borrow();
        if !self.contains(id) {
            self.refuse_index(id);
        }
        self.mark(id.index()).expect("a live id has a value")
    }
}
