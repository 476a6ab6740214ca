//! All that an arena keeps for the pools that draw themselves, and pushing a view of one.

use std::any::Any;
use std::fmt;
use std::ops::Bound::Unbounded;
use std::ops::RangeBounds;

use super::culler::Culler;
use super::drawable::Drawable;
use super::mesh::Mesh;
use super::scene::Scene;
use super::steps::Step;
use super::view::View;
use super::visible::{Culled, Script};
use crate::draw::{Form, Lists};
use crate::error::Result;
use crate::frame::Tracker;
use crate::gpu::{Capabilities, Gpu};
use crate::pool::{Identity, Pool};
use crate::store::FastMap;
use crate::uniform::Uniform;
use crate::upload::Uploader;

const ONE_KEY: &str = "a pool has one type of value, and so one of key";

/// A scene, whatever its type of key.
trait AnyScene: Any + Send + Sync {
    /// Says whether its pool is still alive.
    fn begin_frame(&mut self) -> bool;

    /// Tells the lists that the GPU culls which of the changed objects they show.
    fn note_changes(&mut self, lists: &mut Lists);

    fn release_idle(&mut self);

    fn forget_meshes(&mut self);
}

impl<K: Copy + Ord + Send + Sync + 'static> AnyScene for Scene<K> {
    fn begin_frame(&mut self) -> bool {
        Scene::begin_frame(self);
        !self.object_changes.is_orphaned()
    }

    fn note_changes(&mut self, lists: &mut Lists) {
        self.take_changes(|changed, bins, on_gpu| {
            on_gpu.retain_mut(|view| {
                let shown = lists.shown_by_culled(view.number);
                shown.map(|shown| view.note(changed, bins, shown)).is_some()
            });
        });
    }

    fn release_idle(&mut self) {
        Scene::release_idle(self);
    }

    fn forget_meshes(&mut self) {
        self.mesh_changes = None;
    }
}

pub(crate) struct Scenes {
    /// A pool has none until its first view.
    by_pool: FastMap<Identity, Box<dyn AnyScene>>,
    pub culler: Culler,
}

impl Scenes {
    pub fn new(can: &Capabilities, form: Form, on_gpu: Option<bool>) -> Result<Self> {
        Ok(Self { by_pool: FastMap::default(), culler: Culler::new(can, form.access, on_gpu)? })
    }

    /// An empty one with the same options, for another device.
    pub fn successor(&self, can: &Capabilities, form: Form) -> Result<Self> {
        Self::new(can, form, self.culler.forced)
    }

    /// Keeps its scenes, and so the order of their objects. The new device judges their meshes anew.
    pub fn rebuild(&mut self, successor: Self) {
        self.culler = successor.culler;
        self.by_pool.values_mut().for_each(|scene| scene.forget_meshes());
    }

    /// Every other push of `pool` starts with this, so that it can tell which views it spoils.
    pub fn note_changes<T>(&mut self, pool: &Pool<T>, lists: &mut Lists) {
        if let Some(scene) = self.by_pool.get_mut(&pool.identity()) {
            pool.hand_over_changes();
            scene.note_changes(lists);
        }
    }

    /// Adds a list of what `view` sees, and returns how long it is, or on the GPU can be.
    pub fn push<T: Uniform + Drawable>(
        &mut self,
        (gpu, uploader, tracker, lists): (&Gpu, &mut Uploader, &Tracker, &mut Lists),
        objects: &Pool<T>,
        meshes: &Pool<Mesh>,
        view: &View,
    ) -> Result<(u32, Script)> {
        view.check()?;
        Form::check_element::<T>(&gpu.can)?;
        let pool = objects.identity();
        let scene =
            self.by_pool.entry(pool).or_insert_with(|| Box::new(Scene::<T::Key>::new(objects)));
        let scene: &mut Scene<T::Key> =
            (&mut **scene as &mut dyn Any).downcast_mut().expect(ONE_KEY);
        objects.hand_over_changes();
        scene.note_changes(lists);
        scene.update(objects, meshes, gpu.can.has_base_vertex())?;

        let (bins, table, start) = (&mut scene.index.bins, &scene.table, scene.steps.len());
        let on_gpu = self.culler.takes((gpu, lists), pool, (bins, table), view)?;
        let len = if on_gpu && !table.order.is_empty() {
            self.culler.push((gpu, uploader, tracker, lists), objects, (bins, table), view)?;
            scene.leave_to_gpu(lists.next_number() - 1, view);
            objects.len() as u32
        } else {
            let cull = |log: &mut Vec<u32>, start: usize| {
                log.truncate(start);
                scene.cull(view, log);
                Ok(log.len())
            };
            let pushed =
                uploader.all_or_nothing(|it| lists.push_slots(gpu, it, tracker, objects, cull));
            pushed.inspect_err(|_| scene.steps.truncate(start))?
        };
        let culled = match (on_gpu, view.is_back_to_front) {
            (true, _) => Culled::OnGpu,
            (false, true) => Culled::BackToFront,
            (false, false) => Culled::OnCpu,
        };
        Ok((len, Script { pool, start, end: scene.steps.len(), culled }))
    }

    /// The steps of one of this frame's views that have one of `keys`, in runs of one key.
    pub fn runs<'a, K: Copy + Ord + 'static>(
        &'a self,
        script: Script,
        keys: &'a impl RangeBounds<K>,
    ) -> impl Iterator<Item = &'a [Step<K>]> {
        let scene: &Scene<K> =
            (&*self.by_pool[&script.pool] as &dyn Any).downcast_ref().expect(ONE_KEY);
        let mut steps = &scene.steps[script.steps()];
        if script.culled != Culled::BackToFront {
            // Keys rise, so a pass that draws few of them visits no others.
            let from = (keys.start_bound(), Unbounded);
            steps = &steps
                [steps.partition_point(|step| !RangeBounds::<K>::contains(&from, &step.key))..];
            steps = &steps[..steps.partition_point(|step| keys.contains(&step.key))];
        }
        steps.chunk_by(|a, b| a.key == b.key).filter(|run| keys.contains(&run[0].key))
    }

    pub fn begin_frame(&mut self) {
        self.by_pool.retain(|_, scene| scene.begin_frame());
        self.culler.begin_frame();
    }

    pub fn release_idle(&mut self) {
        self.by_pool.values_mut().for_each(|scene| scene.release_idle());
        self.culler.release_idle();
    }
}

impl fmt::Debug for Scenes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { by_pool, culler } = self;
        f.debug_struct("Scenes").field("pools", &by_pool.keys()).field("culler", culler).finish()
    }
}
