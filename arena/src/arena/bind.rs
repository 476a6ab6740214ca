//! Binding values, through the arena's bind groups or the caller's.

use std::any::type_name;

use wgpu::{BindGroup, BindGroupLayout, BindingResource};

use super::state::Arena;
use crate::error::{Error, Result};
use crate::frame::Reading;
use crate::gpu::{GpuBuffer, Pass, ValueBuffers};
use crate::plan::Span;
use crate::store::Lifetime;
use crate::uniform::Uniform;
use crate::value::{Bindable, Shape, ValueType, View};

impl Arena {
    /// The layout, for your pipeline, of the group that [`bind`](Self::bind) sets for a `T`:
    /// one uniform at binding 0.
    ///
    /// It states the size of `T`, so types of different sizes cannot share one.
    pub fn bind_group_layout<T: Uniform>(&self) -> BindGroupLayout {
        self.gpu.layout_for(type_name::<T>(), Shape::of::<T>())
    }

    /// Like [`bind_group_layout`](Self::bind_group_layout), for what has no single Rust type,
    /// such as the [windows of a batch](crate::BatchLayout::shape).
    ///
    /// # Errors
    ///
    /// [`Error::DeviceLimit`] for a storage array on a device that has none, such as WebGL2, and
    /// [`Error::TooLarge`] for a shape that is larger than a binding.
    pub fn bind_group_layout_for(&self, shape: Shape) -> Result<BindGroupLayout> {
        self.gpu.can.check_fits_binding("this shape", shape)?;
        Ok(self.gpu.layout_for("a shape", shape))
    }

    /// Sets bind group `index` of a render pass, compute pass or bundle to show `value`.
    ///
    /// ```
    /// # use {glam::Mat4, uniform_arena::{Arena, Handle}};
    /// fn draw(arena: &Arena, pass: &mut wgpu::RenderPass, models: &[Handle<Mat4>]) -> uniform_arena::Result<()> {
    ///     for &model in models {
    ///         arena.bind(pass, 1, model)?;
    ///         pass.draw(0..36, 0..1);
    ///     }
    ///     Ok(())
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Stale`], [`Error::Expired`] or [`Error::Foreign`] for a handle that is not live.
    /// [`Error::Rewritten`] if the value has changed since an open pass bound it, which would show
    /// the change too. For a bundle, [`Error::ReplacedUnderFlush`].
    #[inline]
    pub fn bind(&self, pass: &mut impl Pass, index: u32, value: impl Bindable) -> Result<()> {
        let view = value.view();
        self.check_view(&view, || value.value_type())?;
        self.note_binds(pass, index, [(&view, || value.value_type().static_name())])?;
        let buffer = self.showing(pass.id().is_some(), &view);
        let (shape, offsets) = (view.shape, &[view.offset()]);
        match buffer.groups.uniform(shape.size).filter(|_| !view.is_storage()) {
            Some(group) => pass.set_group(index, group, offsets),
            None => {
                let what = value.value_type().static_name();
                pass.set_group(
                    index,
                    &*ValueBuffers::group(&self.gpu, buffer, what, shape)?,
                    offsets,
                );
            }
        }
        Ok(())
    }

    /// The resource for a [`Shape::layout_entry`] in a bind group of your own.
    ///
    /// Set that group with [`set_bind_group`](Self::set_bind_group), and keep it in a
    /// [`Cached`](crate::Cached), since it outlives the buffer when the arena grows.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] or [`Error::BadOption`] if the shape is larger than a binding or than
    /// the buffer, or is a storage array, whose size differs from batch to batch.
    pub fn binding(&self, shape: Shape) -> Result<BindingResource<'_>> {
        if shape.storage_element.is_some() {
            let problem =
                "a storage array has the size of its batch; use `fixed_binding` with its window";
            return Err(Error::bad_option("shape", problem));
        }
        self.gpu.can.check_fits_binding("this shape", shape)?;
        let capacity = self.store.capacity();
        if shape.size > u64::from(capacity) {
            let problem = format!(
                "it takes {} bytes and the buffer has {capacity}; \
                 insert such a value first, or raise the capacity",
                shape.size
            );
            return Err(Error::bad_option("shape", problem));
        }
        Ok(shape.resource(self.buffer(), 0))
    }

    /// The resource for a [`Shape::fixed_layout_entry`] in a bind group of your own, which then
    /// always shows `value`.
    ///
    /// Prefer a [`Group`](crate::Group). The arena does not see this one being set, so it cannot
    /// report a flush that comes too late. Once the value is gone, the group goes on showing its
    /// last bytes: no other value gets its room until the buffer is replaced.
    ///
    /// # Errors
    ///
    /// Those of [`bind`](Self::bind).
    pub fn fixed_binding(&self, value: impl Bindable) -> Result<BindingResource<'_>> {
        let view = value.view();
        self.check_view(&view, || value.value_type())?;
        self.check_not_ahead(&view.span)?;
        self.store.pin(view.key.slot);
        Ok(view.shape.resource(self.buffer(), view.offset()))
    }

    /// Sets a bind group of your own, with a value for each of its dynamic entries.
    ///
    /// Each value comes with its binding number, in any order: wgpu wants the offsets by rising
    /// number, and gets them so.
    ///
    /// Prefer a [`GroupLayout`](crate::GroupLayout). wgpu does not say what a bind group holds, so
    /// the arena cannot tell whether this one has those entries.
    ///
    /// ```
    /// # use {glam::{Mat4, Vec4}, uniform_arena::{Arena, Shape}};
    /// # let (device, queue) = wgpu::Device::noop(&Default::default());
    /// # let mut arena = Arena::new(&device, &queue);
    /// let (camera, tint) = (arena.insert(&Mat4::IDENTITY)?, arena.insert(&Vec4::ONE)?);
    /// let stages = wgpu::ShaderStages::COMPUTE;
    /// let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
    ///     label: None,
    ///     entries: &[
    ///         Shape::of::<Mat4>().layout_entry(0, stages),
    ///         Shape::of::<Vec4>().layout_entry(1, stages),
    ///     ],
    /// });
    /// let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
    ///     label: None,
    ///     layout: &layout,
    ///     entries: &[
    ///         wgpu::BindGroupEntry { binding: 0, resource: arena.binding(Shape::of::<Mat4>())? },
    ///         wgpu::BindGroupEntry { binding: 1, resource: arena.binding(Shape::of::<Vec4>())? },
    ///     ],
    /// });
    /// # let mut encoder = device.create_command_encoder(&Default::default());
    /// # let mut pass = encoder.begin_compute_pass(&Default::default());
    /// arena.set_bind_group(&mut pass, 0, &group, [(0, &camera), (1, &tint)])?;
    /// # Ok::<(), uniform_arena::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`bind`](Self::bind).
    #[inline]
    pub fn set_bind_group<const N: usize>(
        &self,
        pass: &mut impl Pass,
        index: u32,
        group: &BindGroup,
        mut values: [(u32, &dyn Bindable); N],
    ) -> Result<()> {
        values.sort_unstable_by_key(|&(binding, _)| binding);
        let views = values.map(|(_, value)| value.view());
        for (view, (_, value)) in views.iter().zip(values) {
            self.check_view(view, || value.value_type())?;
        }
        let types = values.map(|(_, value)| || value.value_type().static_name());
        self.note_binds(pass, index, views.iter().zip(types))?;
        if self.buffers.has_replaced() {
            views.iter().try_for_each(|view| self.check_own_group(pass, view))?;
        }
        self.buffers.expose();
        pass.set_group(index, group, &views.map(|view| view.offset()));
        Ok(())
    }

    /// `rebuild` checks that the new device can bind every uniform, but not every storage window.
    #[inline(always)]
    pub(super) fn check_view(&self, view: &View, ty: impl FnOnce() -> ValueType) -> Result<()> {
        if !self.is_live(view.key) {
            return Err(self.refusal(view.key, ty().name()));
        }
        match view.shape.storage_element {
            None => Ok(()),
            Some(_) => {
                self.gpu.can.check_storage_at("this storage window", view.shape, view.offset())
            }
        }
    }

    /// Tells the timeline what `pass` is about to read as group `index`, and of which types.
    #[inline(always)]
    pub(super) fn note_binds<'a>(
        &self,
        pass: &mut impl Pass,
        index: u32,
        views: impl IntoIterator<Item = (&'a View, impl Fn() -> &'static str)>,
    ) -> Result<()> {
        let Some(binder) = self.receipts.binder(&self.tracker, pass) else {
            return views
                .into_iter()
                .try_for_each(|(view, _)| self.guard_bundle(pass, index, view));
        };
        for (view, ty) in views {
            let reading = Reading {
                span: view.span.clone(),
                filled_end: view.filled_end,
                array: view.key.slot.offset,
                is_whole_array: view.is_storage(),
            };
            binder
                .read(reading, ty, || self.store.has_changed(view.key.slot, view.slots.clone()))?;
        }
        Ok(())
    }

    /// A bundle runs in later frames too, which write only the current buffer.
    #[inline(always)]
    pub(super) fn showing(&self, is_pass: bool, view: &View) -> &GpuBuffer {
        if is_pass { self.buffers.showing(view) } else { self.buffers.expose() }
    }

    /// After growth, a group of the caller's may show the old buffer or the new.
    #[cold]
    fn check_own_group(&self, pass: &impl Pass, view: &View) -> Result<()> {
        let filled = self.buffers.check_own_group(&view.span)?;
        if let Some((filled, binder)) = filled.zip(self.receipts.binder(&self.tracker, pass)) {
            binder.read_as_of(view.span.clone(), filled);
        }
        Ok(())
    }

    /// A bundle is replayed out of the arena's sight, so it must never find another value here.
    fn guard_bundle(&self, bundle: &mut impl Pass, index: u32, view: &View) -> Result<()> {
        self.check_not_ahead(&view.span)?;
        match view.key.slot.lifetime() {
            Lifetime::UntilRemoved => self.store.pin(view.key.slot),
            Lifetime::Frame => bundle.set_group(index, self.buffers.frame_token(&self.gpu)?, &[]),
        }
        Ok(())
    }

    fn check_not_ahead(&self, span: &Span) -> Result<()> {
        self.buffers.check_not_ahead(span, || self.tracker.timeline().open_flushes().next())
    }
}
