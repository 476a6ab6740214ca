//! All that the CPU keeps to draw one pool.

use super::bins::Bins;
use super::drawable::Drawable;
use super::index::Index;
use super::mesh::Mesh;
use super::steps::{Call, Lister, Step};
use super::table::{MultiDraw, Table};
use super::view::View;
use crate::error::Result;
use crate::pool::{Backlog, Identity, Pool, SlotSet};
use crate::store::Idle;

/// One of this frame's views that the GPU culls.
pub(super) struct ViewOnGpu {
    /// Of its list.
    pub number: u64,
    view: View,
    /// The slots for which the index no longer has what it had at the view's push.
    touched: SlotSet,
}

impl ViewOnGpu {
    /// Adds those of `changed` that it shows to `shown`, before `bins` have taken them in.
    pub fn note(&mut self, changed: &SlotSet, bins: &Bins, shown: &mut SlotSet) {
        let new = changed.iter().filter(|&slot| !self.touched.contains(slot));
        let before = new.filter_map(|slot| bins.occupant(slot));
        let seen = before.filter(|it| self.view.may_see(it.bounds, it.layers));
        seen.for_each(|it| shown.add(it.slot));
        self.touched.insert_all(changed);
    }
}

pub(super) struct Scene<K> {
    pub index: Index<K>,
    pub table: Table<K>,
    pub object_changes: Backlog,
    /// Taken from there, since neither the pool nor a `Drawable` may be asked under its lock.
    changed: SlotSet,
    /// Of the pool that the table was made from.
    pub mesh_changes: Option<(Identity, Backlog)>,
    lister: Lister,
    /// Of all this frame's views.
    pub steps: Vec<Step<K>>,
    on_gpu: Vec<ViewOnGpu>,
    idle: Idle,
}

impl<K: Copy + Ord> Scene<K> {
    pub fn new<T>(objects: &Pool<T>) -> Self {
        Self {
            index: Index::new(),
            table: Table::new(),
            object_changes: objects.add_reader(),
            changed: SlotSet::default(),
            mesh_changes: None,
            lister: Lister::default(),
            steps: Vec::new(),
            on_gpu: Vec::new(),
            idle: Idle::default(),
        }
    }

    /// Catches up with the meshes, and with the changes that were [taken](Self::take_changes). One is
    /// forgotten only once it has been dealt with, so the next call meets it after an error or a panic.
    pub fn update<T: Drawable<Key = K>>(
        &mut self,
        objects: &Pool<T>,
        meshes: &Pool<Mesh>,
        has_base_vertex: bool,
    ) -> Result<()> {
        let capacity = self.index.bins.places.capacity();
        self.index.update(objects, &self.changed)?;
        self.changed.clear();
        if self.index.bins.places.capacity() < capacity {
            // The index was laid out afresh, and what is kept for its memory shrinks with it.
            self.table = Table::new();
            self.release_idle();
        }

        let is_stale = &mut self.index.bins.is_rearranged;
        self.mesh_changes.take_if(|(known, _)| *known != meshes.identity());
        *is_stale |= self.mesh_changes.is_none();
        let (_, backlog) =
            self.mesh_changes.get_or_insert_with(|| (meshes.identity(), meshes.add_reader()));
        meshes.hand_over_changes();
        let mut changed = backlog.slots();
        *is_stale |= changed.first().is_some();
        changed.clear();
        drop(changed);

        if *is_stale {
            self.table.fill::<T>(&self.index, meshes, has_base_vertex)?;
            self.index.bins.is_rearranged = false;
        }
        Ok(())
    }

    /// Adds the slots of what `view` sees to `log`, and the steps that draw them.
    pub fn cull(&mut self, view: &View, log: &mut Vec<u32>) {
        self.lister.list(&self.index.bins.places, &self.table, view, log, &mut self.steps);
    }

    /// Adds the steps that draw whatever the GPU finds for `view`, in list `number`.
    pub fn leave_to_gpu(&mut self, number: u64, view: &View) {
        self.on_gpu.push(ViewOnGpu { number, view: *view, touched: SlotSet::default() });
        let step = |&(key, draws): &(K, MultiDraw)| Step { key, call: Call::Indirect(draws) };
        self.steps.extend(self.table.multi_draws.iter().map(step));
    }

    /// Takes what the pool has handed over. `note` sees that while the index still has the old bounds.
    pub fn take_changes(&mut self, note: impl FnOnce(&SlotSet, &Bins, &mut Vec<ViewOnGpu>)) {
        let mut backlog = self.object_changes.slots();
        if backlog.first().is_none() {
            return;
        }
        note(&backlog, &self.index.bins, &mut self.on_gpu);
        if self.changed.first().is_none() {
            std::mem::swap(&mut *backlog, &mut self.changed);
        } else {
            self.changed.insert_all(&backlog);
        }
        backlog.clear();
    }

    pub fn begin_frame(&mut self) {
        let needed = self.steps.len() + self.lister.take_most_sorted();
        let held = self.steps.capacity() + self.lister.room_to_sort();
        self.idle.note_use(needed as u64, held as u64);
        self.steps.clear();
        self.on_gpu.clear();
        if !self.idle.outlasts_frame() {
            self.release_idle();
        }
    }

    pub fn release_idle(&mut self) {
        self.lister = Lister::default();
        self.steps.shrink_to_fit();
    }
}
