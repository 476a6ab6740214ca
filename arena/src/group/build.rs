//! From a group's entries to its handles, and to wgpu's bind group.

use std::any::type_name;
use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use smallvec::SmallVec;
use wgpu::{BindGroup, BindGroupEntry, BindingResource};

use super::checks;
use super::entries::{Group, Resource};
use crate::error::Result;
use crate::gpu::{Gpu, GpuBuffer, GroupKey};
use crate::uniform::Uniform;
use crate::value::{Handle, ValueType, View};

impl Group {
    /// The handle of the value at `binding`, to set or read it by.
    ///
    /// # Errors
    ///
    /// [`Error::BadGroup`](crate::Error::BadGroup) if there is no `T` there, or it is still [pending](Self::pending).
    pub fn handle<T: Uniform>(&self, binding: u32) -> Result<Handle<T>> {
        let value = self.values().iter().find(|value| value.binding == binding);
        match value.filter(|value| value.ty.is(&ValueType::of::<T>())) {
            Some(value) => Ok(Handle::new(value.view.key)),
            None => Err(self.refuse(checks::no_handle(self, binding, type_name::<T>()))),
        }
    }

    /// wgpu's group, with every value in `buffer`, if it is known without a lock.
    #[inline]
    pub(crate) fn settled_in<'a>(&self, buffer: &'a GpuBuffer) -> Option<&'a BindGroup> {
        buffer.groups.settled(GroupKey::Leased(self.lease().number))
    }

    /// wgpu's group, with each of its values and of `per_draw` in the buffer that `showing` gives.
    /// It lives with the oldest of those, or else with `current`.
    #[cold]
    pub(crate) fn build<'a>(
        &self,
        gpu: &Gpu,
        per_draw: &[View],
        current: &'a GpuBuffer,
        showing: impl Fn(&View) -> &'a GpuBuffer,
    ) -> Result<Cow<'a, BindGroup>> {
        let views = self.values().iter().map(|value| &value.view).chain(per_draw);
        let buffers: SmallVec<[_; 8]> = views.map(showing).collect();
        let home = buffers.iter().copied().min_by_key(|buffer| buffer.number).unwrap_or(current);
        let (lease, numbers) = (self.lease(), buffers.iter().map(|buffer| buffer.number));
        let key = if numbers.clone().all(|number| number == home.number) {
            GroupKey::Leased(lease.number)
        } else {
            let numbers: SmallVec<[_; 8]> = numbers.collect();
            let buffers = BuildHasherDefault::<DefaultHasher>::default().hash_one(numbers);
            GroupKey::Mixed { lease: lease.number, buffers }
        };
        if let Some(group) = home.groups.find(key) {
            return Ok(group);
        }
        checks::entries(self).map_err(|problem| self.refuse(problem))?;
        let refuse = |reason| self.refuse(format!("wgpu refuses it: {reason}"));
        let create = || self.create(gpu, &buffers, per_draw);
        home.groups.build_leased(gpu, (key, lease), create, refuse).map(Cow::Owned)
    }

    fn create(&self, gpu: &Gpu, buffers: &[&GpuBuffer], per_draw: &[View]) -> BindGroup {
        let fixed = self.values().iter().map(|it| (it.binding, it.view.shape, it.view.offset()));
        let dynamic = self.per_draw().iter().zip(per_draw).map(|(it, view)| (it.0, view.shape, 0));
        let values = fixed.chain(dynamic).zip(buffers).map(|((binding, shape, offset), buffer)| {
            BindGroupEntry { binding, resource: shape.resource(&buffer.raw, offset) }
        });
        let others = self.resources().iter().filter_map(|(&binding, resource)| {
            let resource = match resource {
                Resource::Pending(_) => return None,
                Resource::Texture(view) => BindingResource::TextureView(view),
                Resource::Sampler(sampler) => BindingResource::Sampler(sampler),
                Resource::Buffer(own) => own.as_entire_binding(),
            };
            Some(BindGroupEntry { binding, resource })
        });
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(self.label()),
            layout: &self.layout,
            entries: &values.chain(others).collect::<Vec<_>>(),
        })
    }
}
