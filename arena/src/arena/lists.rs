//! Pushing lists, and drawing them.

use std::any::type_name;
use std::borrow::Borrow;
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};

use wgpu::RenderPass;

use super::state::Arena;
use crate::draw::{List, ListLayout, Placed};
use crate::error::{Error, Result, Subject};
use crate::gpu::{Pass, SealedPass};
use crate::pool::{Id, Pool};
use crate::uniform::Uniform;

impl Arena {
    /// What a pipeline needs to draw lists of `T`: storage where the device has it, and uniform
    /// windows where it does not. The shader's body and your Rust are the same for both.
    ///
    /// ```
    /// # use {glam::Mat4, uniform_arena::{Arena, Declarations}};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let arena = Arena::new(&device, &queue);
    /// let layout = arena.list_layout::<Mat4>()?;
    /// let group = layout.bind_group_layout(); // for your pipeline, as its group 1
    /// let shader = Declarations::new().list(&layout, 1, "model").wgsl()?
    ///     + "@vertex
    ///        fn place(@location(0) at: vec4f, @builtin(instance_index) instance: u32)
    ///            -> @builtin(position) vec4f { return model(instance) * at; }";
    /// # let source = wgpu::ShaderSource::Wgsl(shader.into());
    /// # let _ = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] if `T` does not fit a uniform binding.
    pub fn list_layout<T: Uniform>(&self) -> Result<ListLayout<T>> {
        Ok(self.lists.form.list_layout(&self.gpu, self.lists.form.elements(&self.gpu.can)?))
    }

    /// Lists the values of `pool` to draw in this frame, in the order of `ids`. The next flush
    /// sends the list, and those values that have changed.
    ///
    /// A frame may have many lists of one pool, as for a camera and its shadow maps. Each shows
    /// the values as they were when it was pushed. If a later push brings changes to those, as for
    /// a mirror, the earlier list expires, and the passes that drew it must run before the next upload.
    ///
    /// ```
    /// # use {glam::{Mat4, Vec3}, uniform_arena::{Arena, Pool}};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let mut arena = Arena::new(&device, &queue);
    /// let mut models: Pool<Mat4> = (0..10).map(|x| Mat4::from_translation(Vec3::X * x as f32)).collect();
    /// let near = models.iter().filter(|(_, model)| model.w_axis.x < 3.0).map(|(id, _)| id);
    /// let seen = arena.push_list(&models, near)?;
    /// assert_eq!(seen.len(), 3);
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::DeadId`] for an id that the pool does not contain, [`Error::PoolChanged`] if no order
    /// could keep the changes from an open pass, [`Error::DeviceLimit`] if the pool or the list is
    /// too large for the device, [`Error::ListsFull`] if `begin_frame` is overdue, and [`Error::Device`] if that is out of memory. The pool then
    /// keeps its changes for the next call.
    pub fn push_list<T: Uniform>(
        &mut self,
        pool: &Pool<T>,
        ids: impl IntoIterator<Item: Borrow<Id<T>>>,
    ) -> Result<List<T>> {
        self.catch_up();
        self.scenes.note_changes(pool, &mut self.lists);
        let Self { gpu, uploader, tracker, lists, .. } = self;
        let ids = ids.into_iter();
        let len = uploader.all_or_nothing(|it| lists.push_ids(gpu, it, tracker, pool, ids))?;
        Ok(self.last_list(len))
    }

    /// Lists values that live only for this frame, such as particles. They suit the same pipeline
    /// as a list from a pool.
    ///
    /// Each is packed straight into mapped memory, so the iterator must not submit to the queue or
    /// poll the device.
    ///
    /// ```
    /// # use {glam::Vec4, uniform_arena::Arena};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let mut arena = Arena::new(&device, &queue);
    /// let sparks = [Vec4::X, Vec4::Y, Vec4::ZERO];
    /// let lit = arena.push_values::<Vec4>(sparks.iter().filter(|spark| spark.length() > 0.0))?;
    /// assert_eq!(lit.len(), 2);
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::DeviceLimit`] if the list is too large for the device, [`Error::ListsFull`] if
    /// `begin_frame` is overdue, and [`Error::Device`] if the device is out of memory.
    pub fn push_values<T: Uniform>(
        &mut self,
        values: impl IntoIterator<Item: Borrow<T>>,
    ) -> Result<List<T>> {
        self.catch_up();
        let Self { gpu, uploader, tracker, lists, .. } = self;
        let values = values.into_iter();
        let len = uploader.all_or_nothing(|it| lists.push_values::<T>(gpu, it, tracker, values))?;
        Ok(self.last_list(len))
    }

    /// Sets bind group `index` to show `range` of `list`, and has `draw` draw it.
    ///
    /// Hand the instances that `draw` gets, unchanged, to a direct draw. They are not positions in
    /// the list, so a vertex buffer that steps by instance will not line up with them: for that,
    /// see [`bind_listed`](Self::bind_listed). `draw` runs
    /// once with storage, once for each uniform window without, and not at all for an empty range.
    ///
    /// ```
    /// # use {glam::Mat4, uniform_arena::{Arena, List}};
    /// fn draw(arena: &Arena, pass: &mut wgpu::RenderPass, cubes: List<Mat4>) -> uniform_arena::Result<()> {
    ///     arena.draw_list(pass, 1, cubes, .., |pass, instances| pass.draw(0..36, instances))
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::ExpiredList`] or [`Error::Foreign`] unless this arena made the list in this frame,
    /// and [`Error::OutOfRange`] unless `range` lies within it.
    #[inline]
    pub fn draw_list<'pass, T>(
        &self,
        pass: &mut RenderPass<'pass>,
        index: u32,
        list: impl Borrow<List<T>>,
        range: impl RangeBounds<usize>,
        mut draw: impl FnMut(&mut RenderPass<'pass>, Range<u32>),
    ) -> Result<()> {
        let list = *list.borrow();
        let (placed, range) = (self.find_list(list)?, positions(range, list.len())?);
        let Some(placed) = placed.filter(|_| !range.is_empty()) else { return Ok(()) };
        self.note_list(pass, placed)?;
        let id = pass.id().unwrap_or_default();
        placed.draw(pass, index, range, |pass, instances| {
            draw(pass, self.lists.turns.take(id, instances))
        });
        Ok(())
    }

    /// Sets bind group `index` so that every instance reads the one value at `position` of `list`,
    /// in the list's own pipeline and shader. Then draw any instances you like, as for a node that
    /// has its own instance buffer.
    ///
    /// The first call for a value makes a bind group, which is kept while it is in use.
    ///
    /// ```
    /// # use {glam::Mat4, uniform_arena::{Arena, List}};
    /// fn draw(arena: &Arena, pass: &mut wgpu::RenderPass, nodes: List<Mat4>, blades: u32) -> uniform_arena::Result<()> {
    ///     arena.bind_listed(pass, 1, nodes, 7)?;
    ///     pass.draw(0..3, 0..blades);
    ///     Ok(())
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`draw_list`](Self::draw_list), and [`Error::InBundle`].
    pub fn bind_listed<T: Uniform>(
        &self,
        pass: &mut impl Pass,
        index: u32,
        list: impl Borrow<List<T>>,
        position: usize,
    ) -> Result<()> {
        let list = *list.borrow();
        let placed = self.find_list(list)?;
        Error::check_index("position", position, ("the list", 0..list.len()), WITHIN_THE_LIST)?;
        let placed = placed.expect("a list with a value is placed");
        let (group, offsets) = self.lists.single::<T>(&self.gpu, placed, position as u32)?;
        self.note_list(pass, placed)?;
        pass.set_group(index, &group, offsets.as_ref().map_or(&[], |offsets| offsets));
        Ok(())
    }

    /// Names the list that was pushed last.
    pub(super) fn last_list<T>(&self, len: u32) -> List<T> {
        let (frame, number) = (self.tracker.timeline().frame(), self.lists.next_number() - 1);
        List { arena: self.id, frame, number, len, about: PhantomData }
    }

    /// Where `list` lies, unless it is empty.
    #[inline]
    pub(super) fn find_list<T>(&self, list: List<T>) -> Result<Option<&Placed>> {
        if list.arena != self.id {
            return Err(Error::Foreign { made_by: list.arena.get(), given_to: self.id.get() });
        }
        self.lists.get(list.number).ok_or_else(|| Error::ExpiredList {
            of: type_name::<T>(),
            len: list.len.into(),
            frames_ago: self.tracker.timeline().frame() - list.frame,
        })
    }

    /// Tells the timeline that `pass` reads `list`.
    #[inline]
    pub(super) fn note_list(&self, pass: &impl Pass, list: &Placed) -> Result<()> {
        let binder = self.receipts.binder(&self.tracker, pass);
        let Some(binder) = binder else { return Err(Error::InBundle { what: "a list" }) };
        binder.read_list(Subject::List, &list.readers, &list.uploads, u64::MAX);
        Ok(())
    }
}

const WITHIN_THE_LIST: &str = "give positions in the list, with a start no later than the end";

#[inline]
fn positions(range: impl RangeBounds<usize>, len: usize) -> Result<Range<u32>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&before) => before.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => last.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    if start > end || end > len {
        let problem =
            move |_| format!("the list holds {len}, and got a range from {start} to {end}");
        return Err(Error::out_of_range(
            "position",
            start.max(end),
            0..len + 1,
            WITHIN_THE_LIST,
            problem,
        ));
    }
    Ok(start as u32..end as u32)
}
