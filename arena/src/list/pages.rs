//! The buffers that hold a frame's lists.
//!
//! A page is only ever appended to, and lasts at least until the frame ends. It has no copy on the
//! CPU from which a larger one could be filled, so a list that does not fit gets another page.

use wgpu::{BindGroup, Buffer, BufferUsages};

use super::form::{check_size, find_or_add, largest_buffer};
use crate::gpu::Gpu;
use crate::store::IDLE_FRAMES;
use crate::{Access, Result};

/// It holds one value of any type, and the lists of a small scene.
const SMALLEST_PAGE: u64 = 64 << 10;

pub(super) const SPLIT_THE_LIST: &str = "split the list, or request a higher limit";

/// What a list needs of a page.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Room {
    pub len: u64,
    pub align: u64,
    /// How far past its start its last binding ends: at least `len`.
    pub reach: u64,
}

#[derive(Debug)]
pub(crate) struct Page {
    pub buffer: Buffer,
    used: u64,
    /// Frames for which it has been unused, or far too large.
    idle_frames: u64,
    /// The groups that show only this page, by the size of an element or of a window.
    groups: Vec<(u64, BindGroup)>,
}

impl Page {
    pub fn group(&mut self, size: u64, create: impl FnOnce(&Buffer) -> BindGroup) -> BindGroup {
        find_or_add(&mut self.groups, &size, || create(&self.buffer))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Pages(Vec<Page>);

impl Pages {
    /// Returns a page, and where in it the list starts.
    pub fn place(&mut self, gpu: &Gpu, access: Access, room: Room) -> Result<(&mut Page, u64)> {
        let start_in = |page: &Page| page.used.next_multiple_of(room.align);
        let found =
            self.0.iter().position(|page| start_in(page) + room.reach <= page.buffer.size());
        let index = found.map_or_else(|| self.add(gpu, access, room.reach), Ok)?;
        let page = &mut self.0[index];
        let start = start_in(page);
        page.used = start + room.len;
        Ok((page, start))
    }

    /// Says whether it released a page.
    pub fn begin_frame(&mut self) -> bool {
        let (count, ample) = (self.0.len(), 4 * self.used().max(SMALLEST_PAGE));
        self.0.retain_mut(|page| {
            let is_idle = std::mem::take(&mut page.used) == 0 || page.buffer.size() > ample;
            page.idle_frames = if is_idle { page.idle_frames + 1 } else { 0 };
            page.idle_frames <= IDLE_FRAMES
        });
        self.0.len() < count
    }

    pub fn release_unused(&mut self) {
        self.0.retain(|page| page.used > 0);
    }

    pub fn bytes(&self) -> u64 {
        self.0.iter().map(|page| page.buffer.size()).sum()
    }

    fn used(&self) -> u64 {
        self.0.iter().map(|page| page.used).sum()
    }

    /// Each page is as large as all that the frame has used before, so that there are few.
    #[cold]
    fn add(&mut self, gpu: &Gpu, access: Access, needed: u64) -> Result<usize> {
        check_size(gpu, access, needed, SPLIT_THE_LIST)?;
        let wanted = needed.max(self.used()).max(SMALLEST_PAGE).next_power_of_two();
        let size = wanted.min(largest_buffer(gpu, access).0);
        let usage =
            if access == Access::Storage { BufferUsages::STORAGE } else { BufferUsages::UNIFORM };
        let buffer =
            gpu.create_buffer(&gpu.label_of("lists"), size, usage | BufferUsages::COPY_DST)?;
        self.0.push(Page { buffer, used: 0, idle_frames: 0, groups: Vec::new() });
        Ok(self.0.len() - 1)
    }
}
