//! The buffers that hold a frame's lists.
//!
//! A page is only ever appended to, and lasts at least until the frame ends. It has no copy on the
//! CPU from which a larger one could be filled, so a list that does not fit gets another page.

use std::sync::Arc;

use wgpu::BufferUsages;

use crate::error::Result;
use crate::gpu::{Gpu, GpuBuffer};
use crate::store::Idle;
use crate::value::Access;

/// It holds one value of any type, and the lists of a small scene.
const SMALLEST_PAGE: u64 = 64 << 10;

pub(super) const SPLIT_THE_LIST: &str = "split the list, and see that it ends";

/// What a list needs of a page.
#[derive(Clone, Copy, Debug)]
pub(super) struct Room {
    pub len: u64,
    pub align: u64,
    /// How far past its start its last binding ends: at least `len`.
    pub reach: u64,
}

/// Room that has been found, and is not [taken](Pages::take) yet.
#[derive(Clone, Debug)]
pub(crate) struct Spot {
    pub page: Arc<GpuBuffer>,
    pub offset: u64,
    pub end: u64,
}

#[derive(Debug)]
struct Page {
    buffer: Arc<GpuBuffer>,
    used: u64,
    idle: Idle,
}

#[derive(Debug, Default)]
pub(super) struct Pages(Vec<Page>);

impl Pages {
    pub fn find(&self, gpu: &Gpu, access: Access, room: Room) -> Result<Spot> {
        let start_in = |page: &Page| page.used.next_multiple_of(room.align);
        let (page, offset) =
            match self.0.iter().find(|it| start_in(it) + room.reach <= it.buffer.size()) {
                Some(page) => (Arc::clone(&page.buffer), start_in(page)),
                None => (Arc::new(self.create(gpu, access, room.reach)?), 0),
            };
        Ok(Spot { page, offset, end: offset + room.len })
    }

    pub fn take(&mut self, Spot { page: buffer, end: used, .. }: &Spot) {
        match self.0.iter_mut().find(|page| Arc::ptr_eq(&page.buffer, buffer)) {
            Some(page) => page.used = page.used.max(*used),
            None => {
                self.0.push(Page { buffer: Arc::clone(buffer), used: *used, idle: Idle::default() })
            }
        }
    }

    /// No list may be left that holds a page.
    pub fn begin_frame(&mut self) {
        let needed = self.used().max(SMALLEST_PAGE);
        self.0.retain_mut(|page| {
            if let Some(buffer) = Arc::get_mut(&mut page.buffer) {
                buffer.groups.begin_frame();
            }
            if std::mem::take(&mut page.used) > 0 {
                page.idle.note_use(needed, page.buffer.size());
            }
            page.idle.outlasts_frame()
        });
    }

    pub fn release_unused(&mut self) {
        self.0.retain(|page| page.used > 0);
    }

    pub fn bytes(&self) -> u64 {
        self.0.iter().map(|page| page.buffer.size()).sum()
    }

    pub fn used(&self) -> u64 {
        self.0.iter().map(|page| page.used).sum()
    }

    /// Each page is as large as all that the frame has used before, so that there are few.
    #[cold]
    fn create(&self, gpu: &Gpu, access: Access, needed: u64) -> Result<GpuBuffer> {
        let ceiling = gpu.can.ceiling(access);
        ceiling.check(needed, SPLIT_THE_LIST)?;
        let size = ceiling.size_for(needed.max(self.used()).max(SMALLEST_PAGE));
        let usage = match (access, gpu.can.lack_for_indirect_draws) {
            (Access::Storage, None) => BufferUsages::STORAGE | BufferUsages::INDIRECT,
            (Access::Storage, Some(_)) => BufferUsages::STORAGE,
            (Access::Uniform, _) => BufferUsages::UNIFORM,
        };
        GpuBuffer::new(gpu, "lists", size, usage)
    }
}
