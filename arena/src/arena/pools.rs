//! Whole pools, for shaders that index them.

use std::any::type_name;

use wgpu::BindGroupLayout;

use super::Arena;
use crate::binding::Runs;
use crate::list::{Sender, Wanted, create_group};
use crate::{Error, Pass, Pool, Result, Shape, Uniform};

impl Arena {
    /// The layout, for your pipeline, of the group that [`bind_pool`](Self::bind_pool) sets.
    /// [`Declarations::pool`](crate::Declarations::pool) writes the shader's side.
    ///
    /// # Errors
    ///
    /// [`Error::DeviceLimit`] on a device without storage, such as WebGL2, and
    /// [`Error::TooLarge`] if `T` does not fit a uniform binding.
    pub fn pool_layout<T: Uniform>(&self) -> Result<BindGroupLayout> {
        self.check_pool::<T>()?;
        Ok(self.lists.form.pool_layout::<T>(&self.gpu))
    }

    /// Has the next flush send what has changed in `pool`, for [`bind_pool`](Self::bind_pool).
    /// Call it in each frame that binds the pool, after the frame's changes.
    ///
    /// # Errors
    ///
    /// Those of [`pool_layout`](Self::pool_layout) and [`push_list`](Self::push_list).
    pub fn push_pool<T: Uniform>(&mut self, pool: &Pool<T>) -> Result<()> {
        self.check_pool::<T>()?;
        self.update_pool(pool, Wanted::Copy)
    }

    /// Sets bind group `index` of a render or compute pass to show all of `pool`, as it was pushed
    /// in this frame. A shader reads a value by its [index](crate::Id::index), and finds zeros in a
    /// vacant slot.
    ///
    /// ```
    /// # use {glam::Vec4, uniform_arena::{Arena, Pool}};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let mut arena = Arena::new(&device, &queue);
    /// let spheres: Pool<Vec4> = [Vec4::W; 1000].into_iter().collect();
    /// arena.push_pool(&spheres)?;
    ///
    /// let mut encoder = device.create_command_encoder(&Default::default());
    /// arena.flush_into(&mut encoder)?;
    /// let mut pass = encoder.begin_compute_pass(&Default::default());
    /// arena.bind_pool(&mut pass, 0, &spheres)?;
    /// let workgroups = spheres.slot_count().div_ceil(64);
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::PoolNotPushed`] unless [`push_pool`](Self::push_pool) has had the pool in this
    /// frame, and [`Error::BadOption`] for a bundle, which would miss the pool's growth.
    pub fn bind_pool<P: Pass, T: Uniform>(
        &self,
        pass: &mut P,
        index: u32,
        pool: &Pool<T>,
    ) -> Result<()> {
        if P::RUNS == Runs::Later {
            let problem = "a bundle would outlive the pool's buffer; bind the pool in a pass";
            return Err(Error::bad_option("pass", problem));
        }
        let Some((copy, is_unflushed)) = self.lists.pools.current(pool) else {
            return Err(Error::PoolNotPushed { pool: type_name::<T>(), len: pool.len() as u64 });
        };
        if is_unflushed {
            self.order.note_unflushed_list();
        }
        let group = copy.alone.get_or_init(|| {
            let layout = self.lists.form.pool_layout::<T>(&self.gpu);
            create_group(&self.gpu, &layout, [copy.buffer.as_entire_binding()])
        });
        pass.set_group(index, group, &[]);
        Ok(())
    }

    pub(super) fn update_pool<T: Uniform>(&mut self, pool: &Pool<T>, wanted: Wanted) -> Result<()> {
        self.recover_lost_uploads();
        let Self { gpu, uploader, changes, terms, lists, .. } = self;
        lists.pools.update(Sender { gpu, uploader, changes, terms: *terms }, pool, wanted)
    }

    fn check_pool<T: Uniform>(&self) -> Result<()> {
        self.check_fits_binding(type_name::<T>(), Shape::of::<T>())?;
        self.lists.form.check_storage("draw the pool through `push_list`, which needs no storage")
    }
}
