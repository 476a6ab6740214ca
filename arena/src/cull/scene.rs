//! All that the CPU keeps to draw one pool.

use super::drawable::Drawable;
use super::index::Index;
use super::mesh::Mesh;
use super::steps::{Call, Lister, Step};
use super::table::{MultiDraw, Table};
use super::view::View;
use crate::error::Result;
use crate::pool::{Backlog, Identity, Pool, SlotSet};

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
        }
    }

    /// Catches up with both pools. A change is forgotten only once it has been dealt with, so
    /// after an error or a panic the next call meets it again.
    pub fn update<T: Drawable<Key = K>>(
        &mut self,
        objects: &Pool<T>,
        meshes: &Pool<Mesh>,
        has_base_vertex: bool,
    ) -> Result<()> {
        objects.hand_over_changes();
        self.take_backlog();
        let capacity = self.index.bins.places.capacity();
        self.index.update(objects, &self.changed)?;
        self.changed.clear();
        if self.index.bins.places.capacity() < capacity {
            // The index was laid out afresh, and what is kept for its memory shrinks with it.
            (self.table, self.lister) = (Table::new(), Lister::default());
            self.steps.shrink_to_fit();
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

    /// Adds the steps that draw whatever the GPU finds.
    pub fn leave_to_gpu(&mut self) {
        let step = |&(key, draws): &(K, MultiDraw)| Step { key, call: Call::Indirect(draws) };
        self.steps.extend(self.table.multi_draws.iter().map(step));
    }

    fn take_backlog(&mut self) {
        let mut backlog = self.object_changes.slots();
        if backlog.first().is_some() {
            // What a failed call has left is seldom anything.
            backlog.insert_all(&self.changed);
            self.changed.clear();
            std::mem::swap(&mut *backlog, &mut self.changed);
        }
    }
}
