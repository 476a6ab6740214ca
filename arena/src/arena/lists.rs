//! Pushing lists, and drawing them.

use std::any::type_name;
use std::borrow::Borrow;
use std::ops::{Bound, Range, RangeBounds};

use wgpu::{Buffer, RenderPass};

use super::Arena;
use crate::list::{Placed, Room, Start, Wanted, create_group, stage_values};
use crate::plan::ROW;
use crate::upload::{IfDropped, Out};
use crate::{Access, BatchLayout, Error, Id, List, ListLayout, Pool, Result, Shape, Uniform};

const INDEX_BYTES: u64 = size_of::<u32>() as u64;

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
        Ok(self.lists.form.list_layout(&self.gpu, self.list_elements()?))
    }

    /// Lists the values of `pool` to draw in this frame, in the order of `ids`. The next flush
    /// sends the list, and those values that have changed.
    ///
    /// A frame may have many lists of one pool, as for a camera and its shadow maps. They all show
    /// the same values, so make the frame's changes before the first.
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
    /// [`Error::DeadId`] for an id that the pool does not contain, [`Error::PoolChanged`] if the pool
    /// changed after its first list of this frame, [`Error::DeviceLimit`] if the pool or the list
    /// is too large for the device, and [`Error::Device`] if that is out of memory. The pool then
    /// keeps its changes for the next call.
    pub fn push_list<T: Uniform>(
        &mut self,
        pool: &Pool<T>,
        ids: impl IntoIterator<Item: Borrow<Id<T>>>,
    ) -> Result<List<T>> {
        let elements = self.list_elements::<T>()?;
        let mut memory = std::mem::take(&mut self.lists.indices);
        let most = self.lists.form.longest_list(&self.gpu, elements.stride);
        let ids = ids.into_iter().take(most + 1);
        let list = pool.find_indices(ids, &mut memory).and_then(|indices| {
            if self.lists.form.access == Access::Storage {
                return self.list_indices(pool, elements, indices);
            }
            let values = indices.iter().map(|&index| pool.at(index).expect("its id was checked"));
            self.list_values(elements, values, |arena| arena.update_pool(pool, Wanted::Version))
        });
        // A refused list may have been endless, and have made it huge.
        self.lists.indices = if list.is_ok() { memory } else { Vec::new() };
        list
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
    /// [`Error::DeviceLimit`] if the list is too large for the device, and [`Error::Device`] if
    /// that is out of memory.
    pub fn push_values<T: Uniform>(
        &mut self,
        values: impl IntoIterator<Item: Borrow<T>>,
    ) -> Result<List<T>> {
        self.list_values(self.list_elements()?, values.into_iter(), |_| Ok(()))
    }

    /// Sets bind group `index` to show `range` of `list`, and has `draw` draw it.
    ///
    /// Hand the instances that `draw` gets, unchanged, to a direct draw. They are not positions in
    /// the list, so a vertex buffer that steps by instance will not line up with them. `draw` runs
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
    /// and [`Error::OutsideList`] unless `range` lies within it.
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
        let range = self.check_list(list, range)?;
        if range.is_empty() {
            return Ok(());
        }
        if list.number >= self.lists.flushed {
            self.order.note_unflushed_list();
        }
        let Placed { group, start } = &self.lists.placed[list.number];
        match *start {
            Start::Instance(first) => {
                pass.set_bind_group(index, group, &[]);
                draw(pass, first + range.start..first + range.end);
            }
            Start::Window { offset, len, stride } => {
                for first in (range.start / len * len..range.end).step_by(len as usize) {
                    pass.set_bind_group(index, group, &[offset + first * stride]);
                    draw(pass, range.start.saturating_sub(first)..len.min(range.end - first));
                }
            }
        }
        Ok(())
    }

    fn list_elements<T: Uniform>(&self) -> Result<BatchLayout<T>> {
        self.check_fits_binding(type_name::<T>(), Shape::of::<T>())?;
        self.lists.form.elements(&self.gpu)
    }

    /// A list as indices into the copy of its pool.
    fn list_indices<T: Uniform>(
        &mut self,
        pool: &Pool<T>,
        elements: BatchLayout<T>,
        indices: &[u32],
    ) -> Result<List<T>> {
        if indices.is_empty() {
            self.update_pool(pool, Wanted::Copy)?;
            return Ok(self.lists.name(self.id, 0));
        }
        let len = indices.len() as u64 * INDEX_BYTES;
        let room = Room { len, align: ROW.into(), reach: len };
        let (page, start) = self.lists.pages.place(&self.gpu, Access::Storage, room)?;
        let page = page.buffer.clone();
        let write = |out: &mut Out<'_>| out.put(bytemuck::cast_slice(indices));
        let staged = self.uploader.staging.write(&self.gpu, len, IfDropped::Repeat, write)?;
        self.update_pool(pool, Wanted::Copy)?;

        let (gpu, form) = (&self.gpu, self.lists.form);
        let group = self.lists.pools.beside(pool, &page, |copy| {
            let layout = form.list_layout(gpu, elements).group;
            create_group(gpu, &layout, [copy, &page].map(Buffer::as_entire_binding))
        });
        self.uploader.staging.queue_copy(staged, &page, start, 0);
        self.lists
            .placed
            .push(Placed { group, start: Start::Instance((start / INDEX_BYTES) as u32) });
        Ok(self.lists.name(self.id, indices.len() as u32))
    }

    /// A list that carries its values. `last_step` runs when nothing else can fail.
    fn list_values<T: Uniform>(
        &mut self,
        elements: BatchLayout<T>,
        values: impl Iterator<Item: Borrow<T>>,
        last_step: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<List<T>> {
        let (access, stride) = (self.lists.form.access, u64::from(elements.stride));
        let pieces = stage_values(&self.gpu, &mut self.uploader.staging, access, stride, values)?;
        let len: u64 = pieces.iter().map(|piece| piece.len).sum();
        let placed = (len > 0).then(|| self.place_values(elements, len)).transpose()?;
        last_step(self)?;
        if let Some((page, mut offset, placed)) = placed {
            for piece in pieces {
                self.uploader.staging.queue_copy(piece, &page, offset, piece.len);
                offset += piece.len;
            }
            self.lists.placed.push(placed);
        }
        Ok(self.lists.name(self.id, (len / stride) as u32))
    }

    /// Finds a page and an offset for `len` bytes of values.
    fn place_values<T: Uniform>(
        &mut self,
        elements: BatchLayout<T>,
        len: u64,
    ) -> Result<(Buffer, u64, Placed)> {
        let (gpu, form, stride) = (&self.gpu, self.lists.form, u64::from(elements.stride));
        let layout = || form.list_layout(gpu, elements).group;
        if form.access == Access::Storage {
            let room = Room { len, align: stride, reach: len };
            let (page, offset) = self.lists.pages.place(gpu, form.access, room)?;
            let group = page.group(stride, |page| {
                create_group(gpu, &layout(), [page; 2].map(Buffer::as_entire_binding))
            });
            let first = page.buffer.size() / INDEX_BYTES + offset / stride;
            return Ok((
                page.buffer.clone(),
                offset,
                Placed { group, start: Start::Instance(first as u32) },
            ));
        }
        // The last window is bound at full size, however few values it has.
        let window = elements.shape(Access::Uniform);
        let room =
            Room { len, align: form.alignment.into(), reach: len.next_multiple_of(window.size) };
        let (page, offset) = self.lists.pages.place(gpu, form.access, room)?;
        let group = page
            .group(window.size, |page| create_group(gpu, &layout(), [window.resource(page, 0)]));
        let start = Start::Window {
            offset: offset as u32,
            len: elements.window_len,
            stride: elements.stride,
        };
        Ok((page.buffer.clone(), offset, Placed { group, start }))
    }

    #[inline]
    fn check_list<T>(&self, list: List<T>, range: impl RangeBounds<usize>) -> Result<Range<u32>> {
        if list.arena != self.id {
            return Err(Error::Foreign { made_by: list.arena.get(), given_to: self.id.get() });
        }
        if list.frame != self.lists.frame {
            let (of, frames_ago) = (type_name::<T>(), self.lists.frame - list.frame);
            return Err(Error::ExpiredList { of, len: list.len.into(), frames_ago });
        }
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => list.len(),
        };
        if start > end || end > list.len() {
            return Err(Error::OutsideList {
                start: start as u64,
                end: end as u64,
                len: list.len.into(),
            });
        }
        Ok(start as u32..end as u32)
    }
}
