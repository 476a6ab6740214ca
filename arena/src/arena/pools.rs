//! Whole pools, for shaders that index them.

use wgpu::BindGroupLayout;

use super::state::Arena;
use crate::draw::Form;
use crate::error::{Error, Result, Subject};
use crate::gpu::Pass;
use crate::pool::Pool;
use crate::uniform::Uniform;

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
        Ok(Form::pool_layout::<T>(&self.gpu))
    }

    /// Has the next flush send what has changed in `pool`, for [`bind_pool`](Self::bind_pool).
    /// Call it in each frame that binds the pool, after the frame's changes.
    ///
    /// # Errors
    ///
    /// Those of [`pool_layout`](Self::pool_layout) and [`push_list`](Self::push_list).
    pub fn push_pool<T: Uniform>(&mut self, pool: &Pool<T>) -> Result<()> {
        self.check_pool::<T>()?;
        self.catch_up();
        self.scenes.note_changes(pool, &mut self.lists);
        let Self { gpu, uploader, tracker, lists, .. } = self;
        uploader.all_or_nothing(|uploader| lists.push_pool(gpu, uploader, tracker, pool))
    }

    /// Sets bind group `index` of a render or compute pass to show all of `pool`, as it was pushed
    /// in this frame. A shader reads a value by its id or its [index](crate::Id::index), and
    /// finds zeros for a dead id and in a vacant slot.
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
    /// frame, and [`Error::InBundle`] for a bundle, which would miss the pool's growth.
    pub fn bind_pool<P: Pass, T: Uniform>(
        &self,
        pass: &mut P,
        index: u32,
        pool: &Pool<T>,
    ) -> Result<()> {
        let binder = self.receipts.binder(&self.tracker, pass);
        let Some(binder) = binder else { return Err(Error::InBundle { what: "a pool" }) };
        let (group, copy) = self.lists.whole_pool(&self.gpu, pool)?;
        binder.read_list(Subject::Pool, &copy.readers, &copy.uploads, copy.complete);
        pass.set_group(index, &group, &[]);
        Ok(())
    }

    fn check_pool<T: Uniform>(&self) -> Result<()> {
        Form::check_element::<T>(&self.gpu.can)?;
        self.gpu.can.check_storage(2, "draw the pool through `push_list`, which needs no storage")
    }
}
