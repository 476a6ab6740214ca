//! Binding values, through the arena's bind groups or the caller's.

use std::any::type_name;

use wgpu::{BindGroup, BindGroupLayout, BindingResource};

use super::Arena;
use crate::binding::{self, Runs, ValueType, View};
use crate::{Bindable, Error, Pass, Result, Shape, Uniform};

impl Arena {
    /// The layout, for your pipeline, of the group that [`bind`](Self::bind) sets for a `T`:
    /// one uniform at binding 0.
    ///
    /// It states the size of `T`, so types of different sizes cannot share one.
    pub fn bind_group_layout<T: Uniform>(&self) -> BindGroupLayout {
        binding::layout(&self.gpu, type_name::<T>(), Shape::of::<T>(), self.groups.visibility)
    }

    /// Like [`bind_group_layout`](Self::bind_group_layout), for what has no single Rust type,
    /// such as the [windows of a batch](crate::BatchLayout::shape).
    ///
    /// # Errors
    ///
    /// [`Error::DeviceLimit`] for a storage array on a device that has none, such as WebGL2, and
    /// [`Error::TooLarge`] for a shape that is larger than a binding.
    pub fn bind_group_layout_for(&self, shape: Shape) -> Result<BindGroupLayout> {
        self.check_fits_binding("this shape", shape)?;
        Ok(binding::layout(&self.gpu, "a shape", shape, self.groups.visibility))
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
    #[inline]
    pub fn bind(&self, pass: &mut impl Pass, index: u32, value: impl Bindable) -> Result<()> {
        let view = value.view();
        self.check_view(&view, || value.value_type())?;
        self.note_bind(runs(pass), &view);
        let groups = self.groups.showing(&view, runs(pass));
        if view.shape.storage_element.is_none() {
            pass.set_group(index, groups.uniform(view.shape), &[view.offset()]);
        } else {
            pass.set_group(index, &groups.storage(&self.gpu, view.shape), &[view.offset()]);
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
        self.check_fits_binding("this shape", shape)?;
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
    /// report that the value was removed, or flushed too late.
    ///
    /// # Errors
    ///
    /// Those of [`bind`](Self::bind).
    pub fn fixed_binding(&self, value: impl Bindable) -> Result<BindingResource<'_>> {
        let view = value.view();
        self.check_view(&view, || value.value_type())?;
        Ok(view.shape.resource(self.buffer(), view.offset()))
    }

    /// Sets a bind group of your own, with a value for each of its dynamic entries.
    ///
    /// Each value comes with its binding number, in any order: wgpu wants the offsets by rising
    /// number, and gets them so.
    ///
    /// Prefer a [`GroupLayout`](crate::GroupLayout). wgpu does not say what a bind group holds, so
    /// the arena cannot tell that this one shows a replaced buffer, or has other entries.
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
        views.iter().for_each(|view| self.note_bind(runs(pass), view));
        pass.set_group(index, group, &views.map(|view| view.offset()));
        Ok(())
    }

    /// `rebuild` checks that the new device can bind every uniform, but not every storage window.
    #[inline]
    pub(super) fn check_view(&self, view: &View, ty: impl FnOnce() -> ValueType) -> Result<()> {
        if !self.is_live(view.key) {
            return Err(self.refusal(view.key, ty().name()));
        }
        match view.shape.storage_element {
            None => Ok(()),
            Some(_) => self.check_storage_at("this storage window", view.shape, view.offset()),
        }
    }

    #[inline(always)]
    pub(super) fn note_bind(&self, runs: Runs, view: &View) {
        self.targets.expose();
        // A bundle reads nothing until it is replayed, so it may be recorded before the flush.
        if runs == Runs::Later {
            return;
        }
        if self.order.bound_unflushed().is_none() && self.is_unflushed(view) {
            self.order.note_unflushed_bind(view.offset());
        }
        self.order.note_bind(view.span.clone());
    }

    #[inline(always)]
    fn is_unflushed(&self, view: &View) -> bool {
        let shadow = self.store.shadow();
        let is_dirty = || {
            let block = shadow.block(view.key.slot.block);
            block.is_dirty(view.slots.start..view.slots.end.min(block.len))
        };
        !shadow.is_clean() && is_dirty() || self.store.logs.set_value_at(view.offset())
    }
}

#[inline(always)]
pub(super) fn runs<P: Pass>(_: &P) -> Runs {
    P::RUNS
}
