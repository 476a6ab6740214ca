//! What cull.wgsl reads: the bounds of a pool's objects, and the views to cull them for.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::bins::Bins;
use super::planes::Plane;
use super::table::{Draw, Table};
use super::view::View;
use crate::draw::BOUNDS_BYTES;
use crate::gpu::GpuBuffer;
use crate::plan::{Marks, Span, ones};
use crate::upload::{Out, Source};

// As in cull.wgsl, with the structs below.
pub(super) const TILE: u32 = 128;
pub(super) const TALLY_BYTES: u64 = 32;
pub(super) const MOST_VIEWS: usize = 16;

/// Of a job without draws.
pub(super) const HEAD_BYTES: u64 = size_of::<Head>() as u64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PackedObject {
    center: [f32; 3],
    radius: f32,
    layers: u32,
    slot: u32,
    bin: u32,
    padding: u32,
}

const _: () = assert!(size_of::<PackedObject>() == BOUNDS_BYTES as usize);

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct PackedView {
    planes: [Plane; 6],
    eye: [f32; 3],
    levels: u32,
    layers: u32,
    arguments: u32,
    list: u32,
    room: u32,
}

/// The size of the work for one view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Counts {
    pub places: u32,
    tiles: u32,
    levels: u32,
    draws: u32,
}

impl Counts {
    pub fn of<K>(bins: &Bins, table: &Table<K>) -> Self {
        let places = bins.places.len();
        Self {
            places,
            tiles: places / TILE + 1,
            levels: table.levels,
            draws: table.draws.len() as u32,
        }
    }

    pub fn job_bytes(self) -> u64 {
        HEAD_BYTES + u64::from(self.draws) * size_of::<Draw>() as u64
    }

    pub fn tally_bytes(self, views: usize) -> u64 {
        views as u64 * u64::from(self.levels) * u64::from(self.tiles) * TALLY_BYTES
    }

    /// Of `mark`, `scan` and `emit`.
    pub fn workgroups(self) -> [u32; 3] {
        [self.tiles, 1, self.tiles.max(self.draws.div_ceil(TILE))]
    }
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct Head {
    counts: Counts,
    views: [PackedView; MOST_VIEWS],
}

/// Views of one pool that the GPU culls together.
#[derive(Debug, Default)]
pub(super) struct Job {
    head: Head,
    /// A copy, since the table may change before the flush.
    draws: Vec<Draw>,
    pub views: usize,
    /// The bounds that it reads and the page that it writes, once it has a view.
    pub buffers: Option<[Arc<GpuBuffer>; 2]>,
}

impl Job {
    pub fn counts(&self) -> Counts {
        self.head.counts
    }

    /// Whether it has room for another view, and shows the scene as that is now.
    pub fn can_take<K>(&self, bins: &Bins, table: &Table<K>, page: &Arc<GpuBuffer>) -> bool {
        self.views < MOST_VIEWS
            && self.buffers.as_ref().is_some_and(|[_, own]| Arc::ptr_eq(own, page))
            && self.head.counts == Counts::of(bins, table)
            && bins.unsent.as_ref().is_some_and(|unsent| unsent.first().is_none())
            && bytemuck::cast_slice::<Draw, u8>(&self.draws) == bytemuck::cast_slice(&table.draws)
    }

    /// The view's arguments will start at word `arguments` of the page, and its list behind them.
    pub fn add<K>(&mut self, bins: &Bins, table: &Table<K>, view: &View, arguments: u32) {
        if self.views == 0 {
            self.head.counts = Counts::of(bins, table);
            self.draws.clone_from(&table.draws);
        }
        self.head.views[self.views] = PackedView {
            planes: view.planes,
            eye: view.eye.unwrap_or_default(),
            levels: if view.eye.is_some() { table.levels } else { 1 },
            layers: view.layers,
            arguments,
            list: arguments + table.argument_words,
            room: bins.len() as u32,
        };
        self.views += 1;
    }

    pub fn write(&self, out: &mut Out<'_>) {
        out.put(bytemuck::bytes_of(&self.head));
        out.put(bytemuck::cast_slice(&self.draws));
    }

    pub fn clear(&mut self) {
        (self.views, self.buffers) = (0, None);
    }
}

/// An object for each place.
impl Source for Bins {
    const PACKS: bool = true;
    const HOLDS_VALUES: bool = false;

    fn write_span(&self, span: Span, out: &mut Out<'_>) {
        let (mut place, end) = (span.start / BOUNDS_BYTES, span.end / BOUNDS_BYTES);
        while place < end {
            // A bin is looked up once for all its places.
            let bin = bin_at(self, place);
            let of_bin = bin.map(|bin| self.get(bin).places()).filter(|it| it.contains(&place));
            let run = place..of_bin.map_or(place + 1, |places| places.end.min(end));
            place = run.end;
            run.for_each(|place| put(self, place, bin, out));
        }
    }

    fn write_values(&self, values: &[Marks], out: &mut Out<'_>) {
        for marks in values {
            let places = ones(marks.mask).map(|bit| marks.first + bit);
            places.for_each(|place| put(self, place, bin_at(self, place), out));
        }
    }
}

/// It may be any for a vacant place, which is on no layer, so that nothing reads its bin.
#[inline(always)]
fn bin_at(bins: &Bins, place: u32) -> Option<u32> {
    bins.seat(bins.places.get(place).slot).map(|seat| seat.bin)
}

#[inline(always)]
fn put(bins: &Bins, place: u32, bin: Option<u32>, out: &mut Out<'_>) {
    let occupant = bins.places.get(place);
    let (center, radius) = (occupant.bounds.center, occupant.bounds.radius);
    let (layers, slot, bin) = (occupant.layers, occupant.slot, bin.unwrap_or(0));
    out.put(bytemuck::bytes_of(&PackedObject { center, radius, layers, slot, bin, padding: 0 }));
}
