//! Choosing the GPU for a view, and gathering a flush's views into jobs.

use std::sync::Arc;

use super::bins::Bins;
use super::job::{Counts, Job, MOST_VIEWS};
use super::kernels::Kernels;
use super::table::Table;
use super::view::View;
use crate::draw::{BOUNDS_BYTES, Bounds, Lists, Spot};
use crate::error::{Error, Result};
use crate::frame::Tracker;
use crate::gpu::{Capabilities, Gpu};
use crate::pool::{Identity, Pool};
use crate::store::FastMap;
use crate::uniform::Uniform;
use crate::upload::{Staging, Uploader};
use crate::value::Access;

/// The GPU's passes cost the CPU as much as culling about this many objects would. On lavapipe,
/// with four views and 100 meshes, the two ways meet near 10,000.
const OBJECTS_FOR_THE_PASSES: usize = 8192;

/// wgpu validates an indirect draw even if nothing of it is seen. That takes 27 ns, in which the
/// CPU passes over an unseen mesh and culls about this many objects.
const OBJECTS_FOR_A_DRAW: usize = 16;

const TOO_MANY: &str = "keep these objects in several pools, or leave `cull_on_gpu` to the arena";

#[derive(Debug)]
pub(crate) struct Culler {
    /// What the builder was asked for.
    pub(super) forced: Option<bool>,
    is_possible: bool,
    /// Compiled on first use.
    kernels: Option<Kernels>,
    pools: FastMap<Identity, OfPool>,
}

#[derive(Debug, Default)]
struct OfPool {
    job: Job,
    /// What is left of the room that was taken for this frame's views. A job writes to one page,
    /// so they are given their room together, by the last frame's count.
    room: Option<Spot>,
    views: u32,
    views_in_last_frame: u32,
}

impl OfPool {
    fn room_for(&self, bytes: u64) -> Option<&Spot> {
        self.room.as_ref().filter(|room| room.offset + bytes <= room.end)
    }
}

impl Culler {
    pub(super) fn new(can: &Capabilities, lists: Access, forced: Option<bool>) -> Result<Self> {
        let lack = if lists != Access::Storage {
            Some("lists in storage, and these are in uniform windows")
        } else if !Kernels::fit(can) {
            Some("compute shaders with 4 storage buffers and 128 invocations")
        } else {
            can.lack_for_indirect_draws
        };
        if let (Some(true), Some(lack)) = (forced, lack) {
            let problem =
                format!("it needs {lack}; leave it to the arena, which then culls on the CPU");
            return Err(Error::bad_option("cull_on_gpu", problem));
        }
        Ok(Self { forced, is_possible: lack.is_none(), kernels: None, pools: FastMap::default() })
    }

    /// Whether the GPU is to cull for `view`. Only if it is forced to is a lack of room an error.
    pub(super) fn takes<K>(
        &mut self,
        (gpu, lists): (&Gpu, &Lists),
        pool: Identity,
        (bins, table): (&Bins, &Table<K>),
        view: &View,
    ) -> Result<bool> {
        let pays = bins.len() >= OBJECTS_FOR_THE_PASSES + OBJECTS_FOR_A_DRAW * table.order.len();
        let bytes = view_bytes(bins, table);
        let has_room = bytes <= spare_bytes(gpu, lists)
            || self.pools.get(&pool).is_some_and(|pool| pool.room_for(bytes).is_some());
        if view.is_back_to_front || !self.is_possible || !self.forced.unwrap_or(pays && has_room) {
            return Ok(false);
        }
        match check_limits(&gpu.can, Counts::of(bins, table), bytes)
            .and_then(|()| self.compile(gpu))
        {
            Err(error) if self.forced.is_some() => Err(error),
            outcome => Ok(outcome.is_ok()),
        }
    }

    /// Adds a list that the next flush will fill with what `view` sees.
    pub(super) fn push<T: Uniform, K>(
        &mut self,
        (gpu, uploader, tracker, lists): (&Gpu, &mut Uploader, &Tracker, &mut Lists),
        pool: &Pool<T>,
        (bins, table): (&mut Bins, &Table<K>),
        view: &View,
    ) -> Result<()> {
        let kernels = self.kernels.as_mut().expect("it has taken the view");
        let of_pool = self.pools.entry(pool.identity()).or_default();
        let bytes = view_bytes(bins, table);
        let left = of_pool.room_for(bytes).cloned();
        let OfPool { job, room, views, views_in_last_frame } = of_pool;
        let spot = match left {
            Some(room) => room,
            None => {
                let most = gpu.can.ceiling(Access::Storage).bytes.min(spare_bytes(gpu, lists));
                let expected = u64::from(views_in_last_frame.saturating_sub(*views));
                lists.find_room(gpu, bytes * expected.min(most / bytes).max(1))?
            }
        };
        if !job.can_take(bins, table, &spot.page) {
            // Ahead of the changes that it must not see.
            kernels.stage(gpu, &mut uploader.staging, job)?;
        }
        let (places, capacity) = (bins.places.len(), bins.places.capacity());
        let bounds = Bounds { source: bins, places, capacity, changed: bins.unsent.as_ref() };
        let bounds = uploader
            .all_or_nothing(|it| lists.push_culled(gpu, it, tracker, pool, bounds, spot.clone()))?;

        bins.unsent.get_or_insert_default().clear();
        job.add(bins, table, view, (spot.offset / WORD_BYTES) as u32);
        job.buffers = Some([bounds, Arc::clone(&spot.page)]);
        *room = Some(Spot { offset: spot.offset + bytes, ..spot });
        *views += 1;
        Ok(())
    }

    /// Has the next flush cull for every view that has been pushed.
    pub fn stage(&mut self, gpu: &Gpu, staging: &mut Staging) -> Result<()> {
        let Some(kernels) = &mut self.kernels else { return Ok(()) };
        self.pools.values_mut().try_for_each(|pool| kernels.stage(gpu, staging, &mut pool.job))
    }

    /// Lets go of every page and every copy of bounds.
    pub(super) fn begin_frame(&mut self) {
        self.pools.retain(|_, pool| {
            pool.job.clear();
            (pool.room, pool.views_in_last_frame) = (None, std::mem::take(&mut pool.views));
            pool.views_in_last_frame > 0
        });
        if let Some(kernels) = &mut self.kernels {
            kernels.begin_frame();
        }
    }

    pub fn release_idle(&mut self) {
        if let Some(kernels) = &mut self.kernels {
            kernels.release_idle();
        }
    }

    pub fn bytes(&self) -> u64 {
        self.kernels.as_ref().map_or(0, Kernels::bytes)
    }

    fn compile(&mut self, gpu: &Gpu) -> Result<()> {
        if self.kernels.is_none() {
            // A driver that has refused once is asked again only if the caller insists.
            let compiled =
                Kernels::compile(gpu).inspect_err(|_| self.is_possible = self.forced.is_some());
            self.kernels = Some(compiled?);
        }
        Ok(())
    }
}

const WORD_BYTES: u64 = size_of::<u32>() as u64;

/// The GPU needs room for every object, and must leave some to the lists that the CPU makes.
fn spare_bytes(gpu: &Gpu, lists: &Lists) -> u64 {
    (gpu.can.ceiling(Access::Uniform).bytes / 2).saturating_sub(lists.used_bytes())
}

/// Its arguments, and a list that could hold every object.
fn view_bytes<K>(bins: &Bins, table: &Table<K>) -> u64 {
    (u64::from(table.argument_words) + bins.len() as u64) * WORD_BYTES
}

fn check_limits(can: &Capabilities, counts: Counts, view_bytes: u64) -> Result<()> {
    let bounds_bytes = u64::from(counts.places) * u64::from(BOUNDS_BYTES);
    for bytes in [bounds_bytes, counts.job_bytes(), counts.tally_bytes(MOST_VIEWS), view_bytes] {
        can.ceiling(Access::Storage).check(bytes, TOO_MANY)?;
    }
    let needed = counts.workgroups().into_iter().fold(MOST_VIEWS as u32, u32::max).into();
    let available = can.limits.max_compute_workgroups_per_dimension.into();
    if needed > available {
        let limit = "max_compute_workgroups_per_dimension";
        return Err(Error::DeviceLimit { limit, available, needed, cure: TOO_MANY });
    }
    Ok(())
}
