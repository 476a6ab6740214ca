//! All that an arena keeps for lists and pools.

use std::any::type_name;
use std::borrow::Cow;
use std::sync::Arc;

use wgpu::BindGroup;

use super::copies::PoolCopy;
use super::form::{Form, INDICES_BINDING, SELECTOR_BINDING};
use super::pages::Pages;
use super::placed::{Entry, ONLY_THE_GPU_KNOWS, Placed, Start};
use super::selectors::{Selector, Selectors};
use super::turns::Turns;
use crate::error::{Error, Result};
use crate::gpu::{Gpu, GpuBuffer, GroupKey};
use crate::pool::{Identity, Pool, SlotSet};
use crate::store::{FastMap, Idle};
use crate::uniform::{Uniform, slot_size};
use crate::value::Access;

/// What a list or a pool's copy is counted as against the frame's ceiling, beside its bytes.
const OVERHEAD_BYTES: u64 = 256;

#[derive(Debug)]
pub(crate) struct Lists {
    pub form: Form,
    pub turns: Turns,
    pub(super) pages: Pages,
    selectors: Selectors,
    pub(super) copies: FastMap<Identity, PoolCopy>,
    /// This frame's, and how many came before them.
    pub(super) entries: Vec<Entry>,
    first_number: u64,
    /// The indices of this frame's lists in storage, and behind `logged` those of the list at hand.
    pub(super) log: Vec<u32>,
    pub(super) logged: usize,
    idle: Idle,
    /// The bytes of the copies that were made in this frame, and of those that were replaced.
    pub(super) made_bytes: u64,
    pub(super) replaced_bytes: u64,
}

impl Lists {
    pub fn new(gpu: &Gpu, form: Form, first_number: u64) -> Self {
        Self {
            form,
            turns: Turns::new(gpu.can.backend),
            pages: Pages::default(),
            selectors: Selectors::default(),
            copies: FastMap::default(),
            entries: Vec::new(),
            first_number,
            log: Vec::new(),
            logged: 0,
            idle: Idle::default(),
            made_bytes: 0,
            replaced_bytes: 0,
        }
    }

    pub fn next_number(&self) -> u64 {
        self.first_number + self.entries.len() as u64
    }

    /// Where list `number` is among the entries, unless it is of an earlier frame.
    #[inline]
    fn position(&self, number: u64) -> Option<usize> {
        usize::try_from(number.checked_sub(self.first_number)?).ok()
    }

    /// What is known of the slots that a culled list shows, unless it has expired.
    pub fn shown_by_culled(&mut self, number: u64) -> Option<&mut SlotSet> {
        let position = self.position(number)?;
        match self.entries.get_mut(position)? {
            Entry::Placed(Placed { start: Start::Culled { shown, .. }, .. }) => Some(shown),
            _ => None,
        }
    }

    /// Refuses more while what only `begin_frame` frees is as large as a buffer can be.
    pub(super) fn check_ceiling(&self, gpu: &Gpu) -> Result<()> {
        let ceiling = gpu.can.ceiling(Access::Uniform).bytes;
        let mut held = self.pages.used() + self.replaced_bytes;
        held += self.entries.len() as u64 * OVERHEAD_BYTES;
        if held + self.made_bytes > ceiling {
            let orphans = self.copies.values().filter(|copy| copy.backlog.is_orphaned());
            held += orphans.flat_map(|it| &it.buffers).map(|it| counted(it.bytes())).sum::<u64>();
        }
        if held > ceiling { Err(Error::ListsFull { held, ceiling }) } else { Ok(()) }
    }
}

/// What a copy of `bytes` is counted as. A buffer of its own costs a driver about a page.
pub(super) fn counted(bytes: u64) -> u64 {
    bytes.max(16 * OVERHEAD_BYTES)
}

/// Drawing.
impl Lists {
    /// None if the list has expired, and nothing within that if it is empty.
    #[inline]
    pub fn get(&self, number: u64) -> Option<Option<&Placed>> {
        match self.entries.get(self.position(number)?)? {
            Entry::Empty => Some(None),
            Entry::Placed(placed) => Some(Some(placed)),
            Entry::Expired => None,
        }
    }

    /// The group that shows `values`, beside the indices in `page`.
    pub(super) fn list_group<'a, T: Uniform>(
        &self,
        gpu: &Gpu,
        values: &'a GpuBuffer,
        page: &GpuBuffer,
        selector: Selector,
    ) -> Result<Cow<'a, BindGroup>> {
        let (size, Selector { only, has_pool }) = (slot_size::<T>() as u32, selector);
        values.groups.get(GroupKey::List { page: page.number, size, only, has_pool }, || {
            let layout = self.form.list_layout::<T>(gpu, self.form.elements(&gpu.can)?);
            let (sheet, offset) = self.selectors.find(gpu, selector, self.form.alignment)?;
            let [values, indices] = match self.form.access {
                Access::Storage => [values, page].map(|buffer| buffer.raw.as_entire_binding()),
                Access::Uniform => {
                    [layout.elements.shape(self.form.access), Form::index_window(layout.elements)]
                        .map(|window| window.resource(&page.raw, 0))
                }
            };
            let resources = [
                (layout.values_binding, values),
                (INDICES_BINDING, indices),
                (SELECTOR_BINDING, Selector::SHAPE.resource(&sheet, offset)),
            ];
            gpu.create_group("list", &layout.group, resources)
        })
    }

    /// The group, and its dynamic offsets, that shows every instance the value at `position`.
    pub fn single<'a, T: Uniform>(
        &self,
        gpu: &Gpu,
        list: &'a Placed,
        position: u32,
    ) -> Result<(Cow<'a, BindGroup>, Option<[u32; 2]>)> {
        // A value's index lasts from frame to frame, and so does the group that is made for it.
        let (only, has_pool, offsets) = match &list.start {
            Start::Indices { logged, .. } => {
                (self.log[logged.start + position as usize], true, None)
            }
            Start::Values { instance } => (instance + position, false, None),
            Start::Windows(windows) => {
                let within = position % windows.len;
                (within, windows.indices.is_some(), Some(windows.offsets(position - within)))
            }
            Start::Culled { .. } => unreachable!("{ONLY_THE_GPU_KNOWS}"),
        };
        let selector = Selector { only: Some(only), has_pool };
        Ok((self.list_group::<T>(gpu, &list.values, &list.page, selector)?, offsets))
    }

    /// The group that shows all of `pool`, and its copy.
    pub fn whole_pool<T: Uniform>(
        &self,
        gpu: &Gpu,
        pool: &Pool<T>,
    ) -> Result<(Cow<'_, BindGroup>, &PoolCopy)> {
        let copy = self.copies.get(&pool.identity()).filter(|copy| copy.pushed_slots.is_some());
        let buffers = copy.and_then(|copy| copy.buffers.as_ref());
        let ids = buffers.and_then(|buffers| buffers.ids.as_ref());
        let (Some(copy), Some(buffers), Some(ids)) = (copy, buffers, ids) else {
            return Err(Error::PoolNotPushed { pool: type_name::<T>(), len: pool.len() as u64 });
        };
        let group = buffers.values.groups.get(GroupKey::Pool { ids: ids.number }, || {
            let resources = [&buffers.values, ids].map(|buffer| buffer.raw.as_entire_binding());
            gpu.create_group("pool", &Form::pool_layout::<T>(gpu), (0..).zip(resources))
        })?;
        Ok((group, copy))
    }
}

/// Memory.
impl Lists {
    pub fn begin_frame(&mut self) {
        let needed = self.logged + self.entries.len();
        self.idle.note_use(
            needed.max(4096) as u64,
            (self.log.capacity() + self.entries.capacity()) as u64,
        );
        self.first_number = self.next_number();
        self.entries.clear();
        (self.logged, self.made_bytes, self.replaced_bytes) = (0, 0, 0);
        self.copies.retain(|_, copy| !copy.backlog.is_orphaned());
        self.copies.values_mut().for_each(PoolCopy::begin_frame);
        self.pages.begin_frame();
        self.selectors.begin_frame();
        if !self.idle.outlasts_frame() {
            self.shrink_tables();
        }
    }

    pub fn release_idle(&mut self) {
        self.pages.release_unused();
        self.selectors = Selectors::default();
        self.shrink_tables();
        let buffers = self.copies.values_mut().flat_map(|copy| &mut copy.buffers);
        buffers
            .filter_map(|it| Arc::get_mut(&mut it.values))
            .for_each(|it| it.groups.release_idle());
    }

    pub fn bytes(&self) -> u64 {
        let copies = self.copies.values().flat_map(|copy| &copy.buffers);
        let bounds = self.copies.values().flat_map(|copy| &copy.bounds.buffer).map(|it| it.size());
        copies.map(|buffers| buffers.bytes()).chain(bounds).sum::<u64>() + self.pages.bytes()
    }

    fn shrink_tables(&mut self) {
        self.log.truncate(self.logged);
        self.log.shrink_to_fit();
        self.entries.shrink_to_fit();
        self.copies.shrink_to_fit();
    }
}
